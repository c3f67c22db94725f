//! Counting move sequences, to check and to time a move generator.

use crate::{Fault, Game, Move, Signing, State, Word};

/// How perft treats the last ply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaves {
    /// Count the moves without playing them.
    Counted,
    /// Build every leaf state.
    Built,
}

/// The number of move sequences of exactly `depth` moves. A finished game is not played on; draw rules are ignored.
///
/// A count that does not fit is `u64::MAX`.
pub fn perft(game: &dyn Game, state: State<'_>, depth: u8, leaves: Leaves) -> Result<u64, Fault> {
    let mut plies = vec![Vec::new(); depth.into()];
    Counter { game, leaves, stride: game.profile().state_words, moves: Vec::new() }.count(state, &mut plies)
}

struct Counter<'a> {
    game: &'a dyn Game,
    leaves: Leaves,
    stride: usize,
    moves: Vec<Move>,
}

impl Counter<'_> {
    /// `plies` has room for the children at each ply that is left.
    #[inline(always)]
    fn count(&mut self, state: State<'_>, plies: &mut [Vec<Word>]) -> Result<u64, Fault> {
        match plies {
            [] => Ok(1),
            [_] if self.leaves == Leaves::Counted => Ok(self.game.count_moves(state, &mut self.moves)? as u64),
            [leaves] => Ok(self.expand(state, leaves)? as u64),
            [children, deeper @ ..] => self.count_under_each(state, children, deeper),
        }
    }

    #[inline(never)]
    fn count_under_each(
        &mut self,
        state: State<'_>,
        children: &mut Vec<Word>,
        deeper: &mut [Vec<Word>],
    ) -> Result<u64, Fault> {
        let mut total = 0u64;
        for index in 0..self.expand(state, children)? {
            total = total.saturating_add(self.count(State::new(&children[index * self.stride..]), deeper)?);
        }
        Ok(total)
    }

    /// Builds the children, and gives their number.
    #[inline(always)]
    fn expand(&mut self, state: State<'_>, children: &mut Vec<Word>) -> Result<usize, Fault> {
        self.moves.clear();
        self.game.expand(state, Signing::Signed, &mut self.moves, children, 0)?;
        Ok(self.moves.len())
    }
}
