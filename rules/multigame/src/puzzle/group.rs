//! A permutation group as a stabiliser chain, built by the Schreier-Sims algorithm in Knuth's form.

use crate::rules::Piece;

/// A search for a matching permutation tries at most this many. Only pieces that look alike make it backtrack.
const MOST_TRIES: u32 = 200_000;

/// The image of each point.
pub(super) type Permutation = Vec<u8>;

pub(super) fn identity(degree: usize) -> Permutation {
    (0..degree as u8).collect()
}

/// The permutation that applies `first` and then `second`.
pub(super) fn compose(first: &[u8], second: &[u8]) -> Permutation {
    first.iter().map(|&point| second[usize::from(point)]).collect()
}

pub(super) fn inverse(permutation: &[u8]) -> Permutation {
    let mut inverse = vec![0; permutation.len()];
    permutation.iter().zip(0..).for_each(|(&image, point)| inverse[usize::from(image)] = point);
    inverse
}

/// The subgroup that fixes every point before this level's own.
struct Level {
    generators: Vec<Permutation>,
    /// For each point that the level's own can go to, a permutation that takes it there, and its inverse.
    transversal: Vec<Option<(Permutation, Permutation)>>,
}

pub(super) struct Group {
    levels: Vec<Level>,
}

impl Group {
    pub fn generated_by(degree: usize, generators: impl IntoIterator<Item = Permutation>) -> Self {
        let level = |point| Level {
            generators: Vec::new(),
            transversal: (0..degree).map(|to| (to == point).then(|| (identity(degree), identity(degree)))).collect(),
        };
        let mut group = Self { levels: (0..degree).map(level).collect() };
        generators.into_iter().for_each(|generator| group.add(0, generator));
        group
    }

    /// Whether some permutation of the group turns one row of pieces into the other. `None` if the search gave up.
    pub fn rearranges(&self, from: &[Piece], to: &[Piece]) -> Option<bool> {
        self.matches_from(0, from, to, &mut { MOST_TRIES })
    }

    fn matches_from(&self, point: usize, from: &[Piece], to: &[Piece], tries: &mut u32) -> Option<bool> {
        let Some(level) = self.levels.get(point) else { return Some(true) };
        for (permutation, _) in level.transversal.iter().flatten() {
            if from[usize::from(permutation[point])] == to[point] {
                *tries = tries.checked_sub(1)?;
                let moved: Vec<Piece> = permutation.iter().map(|&source| from[usize::from(source)]).collect();
                if self.matches_from(point + 1, &moved, to, tries)? {
                    return Some(true);
                }
            }
        }
        Some(false)
    }

    fn contains(&self, first_level: usize, permutation: &[u8]) -> bool {
        let mut rest = permutation.to_vec();
        self.levels.iter().enumerate().skip(first_level).all(|(point, level)| {
            let Some((_, back)) = &level.transversal[usize::from(rest[point])] else { return false };
            rest.iter_mut().for_each(|image| *image = back[usize::from(*image)]);
            true
        })
    }

    /// Adds a permutation that fixes every point before `point`.
    fn add(&mut self, point: usize, generator: Permutation) {
        if self.contains(point, &generator) {
            return;
        }
        let level = &mut self.levels[point];
        let mut pending: Vec<_> = level.transversal.iter().flatten().map(|(way, _)| compose(way, &generator)).collect();
        level.generators.push(generator);
        while let Some(way) = pending.pop() {
            let level = &mut self.levels[point];
            match &mut level.transversal[usize::from(way[point])] {
                Some((_, back)) => {
                    let schreier_generator = compose(&way, back);
                    self.add(point + 1, schreier_generator);
                }
                unreached => {
                    pending.extend(level.generators.iter().map(|generator| compose(&way, generator)));
                    *unreached = Some((way.clone(), inverse(&way)));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(group: &Group) -> usize {
        group.levels.iter().map(|level| level.transversal.iter().flatten().count()).product()
    }

    #[test]
    fn known_groups_have_their_orders() {
        let alternating = [vec![1, 2, 0, 3, 4], vec![1, 2, 3, 4, 0]];
        let mathieu = [vec![1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0], vec![0, 1, 6, 9, 5, 3, 10, 2, 8, 4, 7]];
        assert_eq!(order(&Group::generated_by(5, alternating)), 60);
        assert_eq!(order(&Group::generated_by(11, mathieu)), 7920);
    }

    #[test]
    fn pieces_that_look_alike_undo_a_parity() {
        let even = Group::generated_by(4, [vec![1, 2, 0, 3], vec![0, 2, 3, 1]]);
        let rearranges = |from: [u8; 4], to: [u8; 4]| even.rearranges(&from.map(Piece), &to.map(Piece));
        assert_eq!(rearranges([2, 1, 3, 4], [1, 2, 3, 4]), Some(false));
        assert_eq!(rearranges([2, 1, 3, 3], [1, 2, 3, 3]), Some(true));
    }
}
