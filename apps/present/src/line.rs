//! Moves as people read them, which in chess is SAN. JSON and protocols keep the moves' names.

use plywood_game::{Ruleset, State};

/// A line of named moves from `state`, with spaces between them.
pub fn describe_line(game: &dyn Ruleset, state: State<'_>, line: &[String]) -> String {
    game.display_line(state, line).join(" ")
}

/// One named move in `state`.
pub fn describe_move(game: &dyn Ruleset, state: State<'_>, name: &str) -> String {
    describe_line(game, state, &[name.to_owned()])
}
