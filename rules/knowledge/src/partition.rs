//! Which tokens go into which pattern. Any choice is sound; a good one keeps together those that get in each other's way.

use plywood_game::Signature;
use plywood_multigame::{Skeleton, set_bits};

use crate::pattern::{CELLS, Group, Pattern};

const RESTARTS: u64 = 100;
/// Two tokens that can both make the last move count as this much closer. Only a pattern that has them all knows that
/// one of them must first go out of its way.
const LAST_MOVE_BONUS: i32 = 8;

/// Fills patterns of at most `most_groups` groups and `most_placements` placements. A group too large for any is left out.
pub(crate) fn fill(mut groups: Vec<Group>, most_groups: usize, most_placements: u64) -> Vec<Pattern> {
    groups.retain(|group| group.placements() <= most_placements);
    groups.sort_by_key(|group| std::cmp::Reverse(group.placements()));
    let mut patterns: Vec<Pattern> = Vec::new();
    for group in groups {
        let has_room = |pattern: &&mut Pattern| {
            pattern.0.len() < most_groups && pattern.placements() <= most_placements / group.placements()
        };
        match patterns.iter_mut().find(has_room) {
            Some(pattern) => pattern.0.push(group),
            None => patterns.push(Pattern(vec![group])),
        }
    }
    patterns
}

/// Exchanges groups between additive patterns until each pattern's homes are close together. It climbs from several
/// starts, which are the same on every machine.
pub(crate) fn gather(patterns: &mut [Pattern], skeleton: &Skeleton) {
    let groups: Vec<Group> = patterns.iter().flat_map(|pattern| pattern.0.clone()).collect();
    let apart = separations(&groups, skeleton);
    let mut owners: Vec<usize> =
        patterns.iter().enumerate().flat_map(|(owner, pattern)| vec![owner; pattern.0.len()]).collect();
    let pairs = (0..groups.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
    let swaps: Vec<_> = pairs.filter(|&(one, other)| groups[one].placements() == groups[other].placements()).collect();
    let (mut best, mut chance) = ((i32::MAX, owners.clone()), Signature(0));
    for _ in 0..RESTARTS {
        for _ in 0..swaps.len().min(groups.len()) {
            chance = chance.scrambled();
            let (one, other) = swaps[(chance.0 % swaps.len() as u64) as usize];
            owners.swap(one, other);
        }
        let spread = climb(&mut owners, &swaps, &apart);
        if spread < best.0 {
            best = (spread, owners.clone());
        }
    }
    for (owner, pattern) in patterns.iter_mut().enumerate() {
        pattern.0 = groups.iter().zip(&best.1).filter(|&(_, &of)| of == owner).map(|(&group, _)| group).collect();
    }
}

/// Makes swaps for as long as they help. Gives the sum of the separations within patterns.
fn climb(owners: &mut [usize], swaps: &[(usize, usize)], apart: &[Vec<i32>]) -> i32 {
    // For each pattern and group, the separations between that group and the pattern's.
    let mut sums = vec![[0; CELLS]; owners.len()];
    let add = |sums: &mut [i32; CELLS], group: usize, sign: i32| {
        sums.iter_mut().zip(&apart[group]).for_each(|(sum, separation)| *sum += sign * separation);
    };
    owners.iter().enumerate().for_each(|(group, &owner)| add(&mut sums[owner], group, 1));
    let mut has_improved = true;
    while std::mem::take(&mut has_improved) {
        for &(one, other) in swaps {
            let (here, there) = (owners[one], owners[other]);
            let after = sums[there][one] + sums[here][other] - 2 * apart[one][other];
            if here != there && after < sums[here][one] + sums[there][other] {
                for (owner, leaving, joining) in [(here, one, other), (there, other, one)] {
                    add(&mut sums[owner], leaving, -1);
                    add(&mut sums[owner], joining, 1);
                }
                owners.swap(one, other);
                has_improved = true;
            }
        }
    }
    owners.iter().enumerate().map(|(group, &owner)| sums[owner][group]).sum()
}

/// For each two groups, the moves that a token takes from the home of one to that of the other.
fn separations(groups: &[Group], skeleton: &Skeleton) -> Vec<Vec<i32>> {
    let (goal, mut neighbours, mut finishers) = (skeleton.arrangement(&skeleton.target), [0u64; CELLS], 0u64);
    for step in skeleton.moves.iter().flatten() {
        for &(from, to) in &step.shifts {
            neighbours[usize::from(from)] |= 1 << to;
            neighbours[usize::from(to)] |= 1 << from;
            finishers |= u64::from(Some(step.next) == goal) << to;
        }
    }
    let widened = |&cells: &u64| Some(set_bits(cells).fold(cells, |wider, cell| wider | neighbours[cell]));
    let separation = |one: &Group, other: &Group| {
        let rings = std::iter::successors(Some(one.home), widened).take(CELLS);
        let both_finish = one != other && one.home & finishers != 0 && other.home & finishers != 0;
        rings.take_while(|ring| ring & other.home == 0).count() as i32 - LAST_MOVE_BONUS * i32::from(both_finish)
    };
    groups.iter().map(|one| groups.iter().map(|other| separation(one, other)).collect()).collect()
}
