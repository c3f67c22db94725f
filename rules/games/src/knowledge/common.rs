//! What knowledge of two-player games on bitboards shares, and whether a game is one that some facts were proven for.

use plywood_game::State;
use plywood_multigame::{Multigame, Rules};

use crate::bundled::Source;

/// 0 if the first player is to move, and 1 if the second is.
#[inline]
pub(super) fn mover(state: State<'_>) -> usize {
    state.mover().map_or(0, |role| role.index() & 1)
}

#[inline]
pub(super) fn count(fields: u64) -> i32 {
    fields.count_ones() as i32
}

/// Whether the rules are those of a bundled game, whatever their names and comments.
pub fn plays_like(game: &Multigame, bundled: &str) -> bool {
    let rules = Source::bundled(bundled).and_then(|source| Rules::parse(&source.name, &source.text).ok());
    rules.is_some_and(|rules| game.rules().plays_like(&rules))
}
