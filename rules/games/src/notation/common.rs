//! What the notations share.

use plywood_game::InputError;
use plywood_multigame::{Piece, Rules};

pub(super) fn has_pieces(rules: &Rules, symbols: &str) -> bool {
    rules.players().len() == 2 && symbols.chars().all(|symbol| rules.piece(symbol).is_some())
}

/// A piece that the notation's `fitting` has seen to exist.
pub(super) fn piece(rules: &Rules, symbol: char) -> Piece {
    rules.piece(symbol).unwrap_or(Piece::NONE)
}

pub fn refuse<T>(message: impl Into<String>) -> Result<T, InputError> {
    Err(InputError::new(message))
}
