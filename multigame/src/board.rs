//! The view of a state that knowledge is written against. It stays the same whatever layout the compiler chose.

use std::sync::Arc;

use plywood_game::State;

use crate::geometry::{Field, Geometry};
use crate::layout::{Formula, Layout};
use crate::rules::{Piece, Rules};

/// Reads the board in one game's states.
#[derive(Clone, Debug)]
pub struct Board {
    pub(crate) rules: Arc<Rules>,
    layout: Arc<Layout>,
}

/// A set of pieces, prepared for [`Board::bitboard`].
#[derive(Clone, Debug)]
pub struct Selection(Formula);

impl Board {
    pub(crate) fn new(rules: Arc<Rules>, layout: Arc<Layout>) -> Self {
        Self { rules, layout }
    }

    /// The board's size and shape.
    pub fn geometry(&self) -> &Geometry {
        &self.rules.geometry
    }

    /// The pieces that are drawn with these symbols, where `.` is an empty field. `None` if one is not in the game.
    pub fn select(&self, symbols: &str) -> Option<Selection> {
        Some(Selection(
            self.layout.formula(symbols.chars().map(|symbol| self.rules.piece(symbol)).collect::<Option<_>>()?),
        ))
    }

    /// The piece on a field.
    #[inline]
    pub fn piece_at(&self, state: State<'_>, field: Field) -> Piece {
        self.layout.piece_at(state.words(), field)
    }

    /// Which of the first 64 fields hold a selected piece: bit `n` is field `n`.
    #[inline]
    pub fn bitboard(&self, state: State<'_>, selection: &Selection) -> u64 {
        self.bitboard_word(state, selection, 0)
    }

    /// Like [`Board::bitboard`], for the 64 fields from `64 * word` on.
    #[inline]
    pub fn bitboard_word(&self, state: State<'_>, selection: &Selection, word: usize) -> u64 {
        let (planes, stride) = (&state.words()[self.layout.first_plane_word + word..], self.layout.words_per_plane);
        let mut union = 0;
        for term in &selection.0.terms {
            let each = crate::set_bits(term.care.into());
            union |= each.fold(u64::MAX, |all, plane| {
                all & (planes[plane * stride] ^ u64::from(term.value >> plane & 1).wrapping_sub(1))
            });
        }
        self.rules.geometry.playable.0[word] & if selection.0.negated { !union } else { union }
    }

    /// Which of the first 64 fields hold different things in two states.
    #[inline]
    pub fn changes(&self, one: State<'_>, other: State<'_>) -> u64 {
        let [one, other] = [one, other].map(|state| &state.words()[self.layout.first_plane_word..]);
        one.iter().zip(other).step_by(self.layout.words_per_plane).fold(0, |all, (one, other)| all | (one ^ other))
    }
}
