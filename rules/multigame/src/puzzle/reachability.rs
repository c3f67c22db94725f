//! Which boards of a puzzle lead to which, proven from its skeleton.
//!
//! The ways that leave the target's arrangement and come back to it permute the tokens, and those permutations form a
//! group (Wilson, 1974, for sliding puzzles). Two boards are connected only if one of them turns the first into the
//! second, once both are brought to that arrangement. The parity of tiles and the twist of a cube's corners are special
//! cases. The skeleton has every move, so no rare one is missed.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use super::group::{Group, Permutation, compose, identity, inverse};
use super::skeleton::{Skeleton, SkeletonMove};
use crate::rules::Piece;

pub(super) struct Reachability {
    skeleton: Arc<Skeleton>,
    /// For each arrangement that moves join to the target's, in either direction: where one such way takes each cell.
    ways_home: Vec<Option<Permutation>>,
    group: Group,
    /// Whether every move can be undone by others. If not, the group also has permutations that no moves give.
    is_reversible: bool,
}

impl Reachability {
    pub fn new(skeleton: Arc<Skeleton>) -> Self {
        let (cells, home) = (skeleton.fields.len(), skeleton.arrangement(&skeleton.target).unwrap_or(0));
        let is_token: Vec<bool> = skeleton.classes.iter().map(|&class| skeleton.is_token(class)).collect();
        let edges =
            skeleton.moves.iter().enumerate().flat_map(|(from, moves)| moves.iter().map(move |step| (from, step)));
        let edges: Vec<_> =
            edges.map(|(from, step)| (from, step.next, permutation(&skeleton, &is_token, from, step))).collect();

        let (mut forward, mut backward) =
            (vec![Vec::new(); skeleton.moves.len()], vec![Vec::new(); skeleton.moves.len()]);
        for (from, to, step) in &edges {
            forward[*from].push((*to, inverse(step)));
            backward[*to].push((*from, step.clone()));
        }
        let ways_home = ways_to(home, cells, &[&backward, &forward]);
        let count = |ways: &[Option<Permutation>]| ways.iter().flatten().count();
        let is_reversible =
            [&forward, &backward].into_iter().all(|links| count(&ways_to(home, cells, &[links])) == count(&ways_home));

        let round_trip = |(from, to, step): &(usize, usize, Permutation)| {
            let (out, back) = (inverse(ways_home[*from].as_ref()?), ways_home[*to].as_ref()?);
            Some(compose(&compose(&out, step), back))
        };
        let round_trips: BTreeSet<Permutation> = edges.iter().filter_map(round_trip).collect();
        Self { group: Group::generated_by(cells, round_trips), skeleton, ways_home, is_reversible }
    }

    /// Whether moves lead from one board to the other, if that can be told. Boards have a piece for each field.
    pub fn connects(&self, from: &[Piece], to: &[Piece]) -> Option<bool> {
        let (from, to) = match (self.brought_home(from)?, self.brought_home(to)?) {
            (Some(from), Some(to)) => (from, to),
            (None, None) => return None,
            _ => return Some(false),
        };
        let sorted = |pieces: &[Piece]| {
            let mut pieces = pieces.to_vec();
            pieces.sort();
            pieces
        };
        let is_in_group = sorted(&from) == sorted(&to) && self.group.rearranges(&from, &to)?;
        (!is_in_group || self.is_reversible).then_some(is_in_group)
    }

    /// The cells after the way to the target's arrangement, or `Some(None)` if there is no such way. The skeleton says
    /// nothing of a board with other classes of pieces than the target.
    fn brought_home(&self, board: &[Piece]) -> Option<Option<Vec<Piece>>> {
        let cells: Vec<Piece> = self.skeleton.fields.iter().map(|field| board[field.index()]).collect();
        let way = self.ways_home[self.skeleton.arrangement(&cells)?].as_ref();
        Some(way.map(|way| inverse(way).into_iter().map(|cell| cells[usize::from(cell)]).collect()))
    }
}

/// Where a move takes each cell. Pieces that are not tokens are all alike within a class, so they keep their order.
fn permutation(skeleton: &Skeleton, is_token: &[bool], from: usize, step: &SkeletonMove) -> Permutation {
    let others = |arrangement: usize| {
        let cells = skeleton.arrangements[arrangement].iter().zip(0..);
        let mut others: Vec<(&Piece, u8)> = cells.filter(|(class, _)| !is_token[class.index()]).collect();
        others.sort();
        others.into_iter().map(|(_, cell)| cell)
    };
    let mut images = identity(skeleton.fields.len());
    for (before, after) in others(from).zip(others(step.next)).chain(step.shifts.iter().copied()) {
        images[usize::from(before)] = after;
    }
    images
}

/// A breadth-first search from `home`. A link names a neighbour, with the permutation that leads from it.
fn ways_to(home: usize, cells: usize, links: &[&Vec<Vec<(usize, Permutation)>>]) -> Vec<Option<Permutation>> {
    let (mut ways, mut queue) = (vec![None; links[0].len()], VecDeque::from([(home, identity(cells))]));
    ways[home] = Some(identity(cells));
    while let Some((arrangement, way)) = queue.pop_front() {
        for (neighbour, step) in links.iter().flat_map(|links| &links[arrangement]) {
            if ways[*neighbour].is_none() {
                queue.push_back((*neighbour, ways[*neighbour].insert(compose(step, &way)).clone()));
            }
        }
    }
    ways
}
