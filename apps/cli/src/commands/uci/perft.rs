//! `go perft`, which answers as Stockfish does.

use plywood_game::{Fault, Leaves, Ruleset, State, perft};

use super::tell;
use crate::failure::Result;
use crate::interrupt::Interrupt;
use crate::output::print;

/// A count this deep is too short to need stopping.
const UNINTERRUPTED_PLIES: u8 = 3;

/// `None` if it was interrupted.
fn count(game: &dyn Ruleset, state: State<'_>, depth: u8, stop: &Interrupt) -> std::result::Result<Option<u64>, Fault> {
    if depth <= UNINTERRUPTED_PLIES {
        return perft(game, state, depth, Leaves::Counted).map(Some);
    }
    let (mut steps, mut total) = (Vec::new(), 0);
    game.moves(state, &mut steps)?;
    for step in steps {
        match count(game, game.successor(state, step)?.as_state(), depth - 1, stop)? {
            Some(leaves) if !stop.is_raised() => total += leaves,
            _ => return Ok(None),
        }
    }
    Ok(Some(total))
}

/// Prints the count under each move, and then their sum.
pub fn divide(game: &dyn Ruleset, state: State<'_>, depth: u8, stop: &Interrupt) -> Result {
    let Some(below) = depth.checked_sub(1) else { return print("\nNodes searched: 1\n") };
    let mut total = 0;
    for (step, name) in game.named_moves(state)? {
        let Some(leaves) = count(game, game.successor(state, step)?.as_state(), below, stop)? else {
            return tell("perft was stopped");
        };
        print(format_args!("{name}: {leaves}"))?;
        total += leaves;
    }
    print(format_args!("\nNodes searched: {total}\n"))
}
