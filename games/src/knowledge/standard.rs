//! Whether a game is the one that some facts were proven for.

use plywood_multigame::{Multigame, Rules};

use crate::Source;

/// Whether the rules are those of a bundled game, whatever their names and comments.
pub fn plays_like(game: &Multigame, bundled: &str) -> bool {
    let rules = Source::bundled(bundled).and_then(|source| Rules::parse(&source.name, &source.text).ok());
    rules.is_some_and(|rules| game.rules().plays_like(&rules))
}
