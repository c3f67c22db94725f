//! A conjunction of what may be on single fields.

use crate::geometry::{Field, set_bits};
use crate::rules::{Piece, PieceSet};

/// Facts are derived for games with so many different pieces, where the empty field counts as one.
pub const MOST_PIECES: usize = 8;

/// For each piece, the fields where it must not be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Cube(pub [u64; MOST_PIECES]);

impl Cube {
    /// Says that none of these pieces is on the field.
    pub fn excluding(field: Field, pieces: PieceSet) -> Self {
        Self(std::array::from_fn(|piece| (pieces.0 >> piece & 1) << field.0))
    }

    /// The fields that it says something about.
    pub fn support(&self) -> u64 {
        self.0.iter().fold(0, |all, fields| all | fields)
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        set_bits(self.support()).map(|bit| Field(bit as u16))
    }

    pub fn excluded(&self, field: Field) -> PieceSet {
        PieceSet((0..MOST_PIECES).fold(0, |set, piece| set | (self.0[piece] >> field.0 & 1) << piece))
    }

    /// Those of `anything` that may be on the field.
    pub fn allowed(&self, field: Field, anything: PieceSet) -> PieceSet {
        PieceSet(anything.0 & !self.excluded(field).0)
    }

    pub fn allows(&self, field: Field, piece: Piece) -> bool {
        self.0[piece.index()] >> field.0 & 1 == 0
    }

    /// The fields that it is about, if it says that this piece is on each.
    pub fn all_holding(&self, piece: Piece, anything: PieceSet) -> Option<u64> {
        self.fields().all(|field| self.allowed(field, anything).only() == Some(piece)).then(|| self.support())
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|piece| self.0[piece] | other.0[piece]))
    }

    pub fn is_possible(&self, anything: PieceSet) -> bool {
        anything.iter().fold(u64::MAX, |all, piece| all & self.0[piece.index()]) == 0
    }

    pub fn follows_from(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own & !other == 0)
    }

    pub fn without(&self, fields: u64) -> Self {
        Self(self.0.map(|excluded| excluded & !fields))
    }
}
