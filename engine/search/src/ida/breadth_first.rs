//! A breadth-first search beside IDA*, for puzzles that may have no solution.
//!
//! Where moves can be undone, IDA* never runs out of longer lines to try, so it cannot prove that. Visiting every
//! position that can be reached does, if they are few enough to keep.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use plywood_game::{Fault, Fingerprint, Game, Payoff, Role, State, StateBuf};

pub(super) enum Found {
    /// A shortest solution.
    Solution(Vec<Fingerprint>),
    NoSolution,
    NotYet,
    TooManyPositions,
}

pub(super) struct BreadthFirst {
    game: Arc<dyn Game>,
    most_positions: usize,
    seen: HashSet<Fingerprint>,
    /// In the order of their discovery, each with its parent's place in this list.
    positions: Vec<(Fingerprint, usize)>,
    /// The states of the last of those, which are not expanded yet.
    frontier: VecDeque<StateBuf>,
}

impl BreadthFirst {
    /// A search that keeps to about this many bytes.
    pub fn new(game: Arc<dyn Game>, root: State<'_>, bytes: usize) -> Self {
        Self {
            most_positions: bytes / (48 + size_of_val(root.words())),
            game,
            seen: HashSet::from([root.fingerprint()]),
            positions: vec![(root.fingerprint(), 0)],
            frontier: VecDeque::from([root.to_buf()]),
        }
    }

    /// Goes on for about this many nodes.
    pub fn advance(&mut self, mut nodes: u64) -> Result<Found, Fault> {
        let mut moves = Vec::new();
        while nodes > 0 && self.positions.len() <= self.most_positions {
            let place = self.positions.len() - self.frontier.len();
            let Some(state) = self.frontier.pop_front() else { return Ok(Found::NoSolution) };
            self.game.moves(state.as_state(), &mut moves)?;
            if moves.is_empty() && self.game.payoff(state.as_state(), Role(0))? == Payoff::Win {
                return Ok(Found::Solution(self.line_to(place)));
            }
            nodes = nodes.saturating_sub(moves.len() as u64 + 1);
            for step in moves.drain(..) {
                let child = self.game.successor(state.as_state(), step)?;
                if self.seen.insert(child.as_state().fingerprint()) {
                    self.positions.push((child.as_state().fingerprint(), place));
                    self.frontier.push_back(child);
                }
            }
        }
        Ok(if nodes == 0 { Found::NotYet } else { Found::TooManyPositions })
    }

    fn line_to(&self, end: usize) -> Vec<Fingerprint> {
        let places = std::iter::successors(Some(end), |&place| Some(self.positions[place].1));
        let mut line: Vec<_> = places.take_while(|&place| place > 0).map(|place| self.positions[place].0).collect();
        line.reverse();
        line
    }
}
