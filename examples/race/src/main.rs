//! Plywood with one more piece of knowledge, `race`: an evaluation for Breakthrough.
//!
//! The binary has every command that `plywood` has. See `README.md` beside this crate's manifest.

use std::process::ExitCode;
use std::sync::Arc;

use plywood::{Board, Fault, Knowledge, LoadedGame, Registry, Selection, State};

/// What a pawn is worth on each row, counted from its own side. Those at home are the last defence.
const WORTH: [i32; 8] = [115, 100, 102, 106, 114, 130, 170, 0];
const ROW: u64 = 0xff;

struct Race {
    board: Board,
    /// The first player's pawns, and the second's.
    pawns: [Selection; 2],
}

impl Race {
    /// Knowledge is fitted to a game once. It looks pieces up by their symbols, and says no to a game that lacks them.
    fn fitted_to(game: &LoadedGame) -> Option<Self> {
        let board = game.multigame()?.board().clone();
        let is_8_by_8 = (board.geometry().columns(), board.geometry().rows()) == (8, 8);
        is_8_by_8.then_some(Self { pawns: [board.select("W")?, board.select("B")?], board })
    }

    fn worth(&self, state: State<'_>, player: usize) -> i32 {
        // Bit 0 is a1 and bit 8 is a2, so swapping the bytes shows the board from the other side.
        let pawns = self.board.bitboard(state, &self.pawns[player]);
        let pawns = if player == 0 { pawns } else { pawns.swap_bytes() };
        WORTH.iter().zip(0..).map(|(worth, row)| worth * (pawns & ROW << (8 * row)).count_ones() as i32).sum()
    }

    fn lead(&self, state: State<'_>, player: usize) -> i32 {
        self.worth(state, player) - self.worth(state, 1 - player)
    }
}

fn mover(state: State<'_>) -> usize {
    state.mover().map_or(0, |role| role.index())
}

impl Knowledge for Race {
    fn evaluate(&self, state: State<'_>) -> Result<i32, Fault> {
        Ok(self.lead(state, mover(state)))
    }

    /// The moves that gain most at once are searched first.
    fn rank(&self, parent: State<'_>, child: State<'_>) -> i32 {
        self.lead(child, mover(parent))
    }
}

fn main() -> ExitCode {
    let mut registry = Registry::default();
    registry.add("race", |game| match Race::fitted_to(game) {
        Some(race) => Ok(Arc::new(race)),
        None => Err("an 8 x 8 board and the pieces W and B".to_owned()),
    });
    plywood::run(registry)
}
