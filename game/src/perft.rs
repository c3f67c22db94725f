//! Counting move sequences, to check and to time a move generator.

use crate::{Fault, Game, Move, State, Word};

/// How perft treats the last ply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaves {
    /// Count the moves without playing them.
    Counted,
    /// Build every leaf state.
    Built,
}

/// The number of move sequences of exactly `depth` moves. A finished game is not played on; draw rules are ignored.
pub fn perft(game: &dyn Game, state: State<'_>, depth: u8, leaves: Leaves) -> Result<u64, Fault> {
    if depth == 0 {
        return Ok(1);
    }
    let stride = game.profile().state_words;
    let mut room = vec![0; stride * usize::from(depth)];
    Counter { game, leaves, stride, moves: Vec::new() }.count(state, depth, &mut room)
}

struct Counter<'a> {
    game: &'a dyn Game,
    leaves: Leaves,
    stride: usize,
    moves: Vec<Move>,
}

impl Counter<'_> {
    fn count(&mut self, state: State<'_>, depth: u8, room: &mut [Word]) -> Result<u64, Fault> {
        let game = self.game;
        if depth == 1 && self.leaves == Leaves::Counted {
            return Ok(game.count_moves(state, &mut self.moves)? as u64);
        }
        let start = self.moves.len();
        game.moves(state, &mut self.moves)?;
        let (child, deeper) = room.split_at_mut(self.stride);
        let mut total = 0;
        if depth == 1 {
            for &step in &self.moves[start..] {
                game.play(state, step, child)?;
                total += 1;
            }
        } else {
            for index in start..self.moves.len() {
                game.play(state, self.moves[index], child)?;
                total += self.count(State::new(child), depth - 1, deeper)?;
            }
        }
        self.moves.truncate(start);
        Ok(total)
    }
}
