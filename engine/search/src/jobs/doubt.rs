//! How likely it is that a job is needed. It is not if an elder brother, at any node above it, cuts that node off.

use std::ops::Add;

use serde::{Deserialize, Serialize};

use crate::NodeType;

/// Minus the logarithm of the chance that a job is needed, in hundredths. Doubts along a path add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Doubt(pub u16);

impl Doubt {
    pub(crate) fn of_chance(chance: f32) -> Self {
        Self((-100.0 * chance.ln()) as u16)
    }

    pub(crate) fn less(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    pub(crate) fn distance(self, other: Self) -> Self {
        Self(self.0.abs_diff(other.0))
    }
}

impl Add for Doubt {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

const KINDS: [NodeType; 3] = [NodeType::Principal, NodeType::Cut, NodeType::All];
const RANKS: usize = 4;
/// Further ones say no more.
pub(super) const MOST_FAILURES: u8 = 4;
/// The first guess counts as so many results, and the chances rest on about so many at most.
const WEIGHTS: [f32; 2] = [8.0, 256.0];
/// No cutoff counts as likelier than this.
const SUREST: f32 = 0.9;

/// A child that is being searched.
#[derive(Clone, Copy)]
pub(super) struct Brother {
    pub parent: NodeType,
    /// How many were begun before it.
    pub rank: u16,
    /// Its moves that were to refute it and have not.
    pub failures: u8,
}

#[derive(Clone, Copy)]
struct Chance {
    of_cutoff: f32,
    weight: f32,
    /// What it casts on its younger brothers.
    doubt: Doubt,
}

/// How often each kind of child has cut its node off in this analysis.
pub(super) struct Odds([[[Chance; MOST_FAILURES as usize + 1]; RANKS]; KINDS.len()]);

impl Chance {
    fn new(of_cutoff: f32, weight: f32) -> Self {
        Self { of_cutoff, weight, doubt: Doubt::of_chance(1.0 - of_cutoff.min(SUREST)) }
    }
}

impl Default for Odds {
    fn default() -> Self {
        // By the parent's type and then by the rank. These are about those of solving Othello.
        let guess = |first: f32| std::array::from_fn(|failures| Chance::new(first + 0.1 * failures as f32, WEIGHTS[0]));
        Self([[0.05; RANKS], [0.5, 0.3, 0.3, 0.2], [0.2, 0.08, 0.08, 0.08]].map(|by_rank| by_rank.map(guess)))
    }
}

impl Brother {
    fn kind(self) -> Option<(usize, usize)> {
        Some((KINDS.iter().position(|&it| it == self.parent)?, usize::from(self.rank).min(RANKS - 1)))
    }
}

impl Odds {
    /// The doubt that a child casts on those after it.
    pub fn cast_by(&self, brother: Brother) -> Doubt {
        let failures = usize::from(brother.failures.min(MOST_FAILURES));
        brother.kind().map_or_else(Doubt::default, |(parent, rank)| self.0[parent][rank][failures].doubt)
    }

    /// Takes in how a child has ended. It had each smaller number of failures on the way.
    pub fn observe(&mut self, brother: Brother, has_cut: bool) {
        let Some((parent, rank)) = brother.kind() else { return };
        for chance in self.0[parent][rank].iter_mut().take(usize::from(brother.failures) + 1) {
            let weight = (chance.weight + 1.0).min(WEIGHTS[1]);
            *chance = Chance::new(chance.of_cutoff + (f32::from(has_cut) - chance.of_cutoff) / weight, weight);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_odds_follow_the_results_of_like_children_alone() {
        let child = |parent, failures| Brother { parent, rank: 1, failures };
        let mut odds = Odds::default();
        let untouched = |odds: &Odds| [child(NodeType::All, 2), child(NodeType::Cut, 0)].map(|it| odds.cast_by(it));
        let before = untouched(&odds);
        for round in 0..2000 {
            odds.observe(child(NodeType::All, 1), round % 2 == 0);
            odds.observe(child(NodeType::Independent, 0), true);
        }
        for failures in [0, 1] {
            assert!(odds.cast_by(child(NodeType::All, failures)).distance(Doubt::of_chance(0.5)) <= Doubt(1));
        }
        assert_eq!((untouched(&odds), odds.cast_by(child(NodeType::Independent, 0))), (before, Doubt(0)));
    }
}
