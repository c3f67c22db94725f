//! What knowledge of two-player games on bitboards shares, and whether a game is one that some facts were proven for.

use plywood_multigame::{Multigame, Rules};

use crate::bundled::Source;

#[inline]
pub(super) fn count(fields: u64) -> i32 {
    fields.count_ones() as i32
}

/// Whether the rules are those of a bundled game, whatever their names and comments.
pub fn plays_like(game: &Multigame, bundled: &str) -> bool {
    let rules = Source::bundled(bundled).and_then(|source| Rules::parse(&source.name, &source.text).ok());
    rules.is_some_and(|rules| game.rules().plays_like(&rules))
}
