//! A game as each role sees it: its own moves, and its own goal.

use rand::Rng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::{Fault, MAX_MOVES, Move, Payoff, Role};

/// The most roles a game may have.
pub const MAX_ROLES: usize = 64;

/// A role's score at the end of a game, from 0 to 100.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Goal(u8);

impl TryFrom<u8> for Goal {
    type Error = Fault;

    fn try_from(points: u8) -> Result<Self, Fault> {
        Self::new(points).ok_or(Fault::BadGoal)
    }
}

impl Goal {
    /// The worst, which is also what search counts where the rules give a role no goal, or several.
    pub const WORST: Self = Self(0);
    /// What a draw is worth.
    pub const EVEN: Self = Self(50);
    /// The best.
    pub const BEST: Self = Self(100);

    /// The goal with this many points, if there is one.
    pub fn new(points: u8) -> Option<Self> {
        (points <= Self::BEST.0).then_some(Self(points))
    }

    /// The points.
    #[inline]
    pub fn points(self) -> u8 {
        self.0
    }

    /// What the other role has, if the two share 100 points.
    pub fn opposite(self) -> Self {
        Self(Self::BEST.0 - self.0)
    }

    /// A win or a positive final score is the best goal, and a loss or a negative one the worst.
    pub fn of(payoff: Payoff) -> Self {
        match payoff {
            Payoff::Win | Payoff::Points(1..) => Self::BEST,
            Payoff::Loss | Payoff::Points(..=-1) => Self::WORST,
            Payoff::Draw | Payoff::Points(0) => Self::EVEN,
        }
    }
}

/// Each role's moves in one state. A step is the [`Move::join`] of one move by each role that has any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RoleMoves {
    moves: Vec<Move>,
    ends: Vec<usize>,
}

impl RoleMoves {
    /// Forgets all moves, which is how a finished game is listed.
    #[inline]
    pub fn clear(&mut self) {
        self.moves.clear();
        self.ends.clear();
    }

    /// Gives the next role the moves that `list` appends.
    #[inline]
    pub fn add_role<T>(&mut self, list: impl FnOnce(&mut Vec<Move>) -> T) -> T {
        let listed = list(&mut self.moves);
        self.ends.push(self.moves.len());
        listed
    }

    /// A role's moves.
    #[inline]
    pub fn of(&self, role: Role) -> &[Move] {
        let start = role.index().checked_sub(1).and_then(|before| self.ends.get(before)).copied().unwrap_or(0);
        self.ends.get(role.index()).map_or(&[], |&end| &self.moves[start..end])
    }

    /// The roles that have moves, with their moves.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Role, &[Move])> {
        (0..self.ends.len() as u8).map(|role| (Role(role), self.of(Role(role)))).filter(|(_, moves)| !moves.is_empty())
    }

    /// Whether the game is over.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.moves.is_empty()
    }

    /// The number of steps, or `usize::MAX` if there are more.
    pub fn step_count(&self) -> usize {
        self.iter().map(|(_, moves)| moves.len()).reduce(usize::saturating_mul).unwrap_or(0)
    }

    /// A step in which each role's move is uniformly random.
    pub fn random_step(&self, random: &mut impl Rng) -> Option<Move> {
        self.iter().filter_map(|(_, moves)| moves.choose(random).copied()).reduce(Move::join)
    }

    /// Appends every step, unless there are more than [`MAX_MOVES`].
    pub fn try_append_steps(&self, out: &mut Vec<Move>) -> Result<(), Fault> {
        (self.step_count() <= MAX_MOVES).then(|| self.append_steps(out)).ok_or(Fault::TooManyMoves)
    }

    /// Appends every step. The last role's move changes fastest.
    pub fn append_steps(&self, out: &mut Vec<Move>) {
        let start = out.len();
        out.extend((!self.is_empty()).then_some(Move::NONE));
        for (_, moves) in self.iter() {
            let end = out.len();
            for index in start..end {
                let so_far = out[index];
                out.extend(moves.iter().map(|&part| so_far.join(part)));
            }
            out.drain(start..end);
        }
    }
}
