//! One signature for a state and its mirror images: the least of theirs.

use std::sync::Arc;

use plywood_game::{Folded, Signature, State};

use super::reflection::Reflection;
use crate::layout::Layout;
use crate::{Field, Geometry, Piece, set_bits};

const MOST_IMAGES: usize = 7;

/// For each plane, each of its bytes and each value of that byte: how it changes the signature in each image.
type ByteTables<const IMAGES: usize> = Vec<[[[u64; IMAGES]; 256]; 8]>;

enum Method {
    OneImageByBytes(ByteTables<1>),
    ByBytes(ByteTables<MOST_IMAGES>),
    ByFields,
}

pub struct Folding {
    layout: Arc<Layout>,
    /// Where each field is in each image. Spare images leave it in place.
    images: Vec<[Field; MOST_IMAGES]>,
    method: Method,
}

impl Folding {
    pub fn new(board: &Geometry, layout: Arc<Layout>, reflections: &[Reflection]) -> Self {
        let images = (0..board.size() as u16).map(|field| {
            std::array::from_fn(|image| reflections.get(image).copied().unwrap_or_default().field(board, Field(field)))
        });
        let mut folding = Self { images: images.collect(), layout, method: Method::ByFields };
        let is_a_plane = |(code, &piece): (usize, &Piece)| piece == Piece::NONE || code.is_power_of_two();
        if folding.layout.words_per_plane == 1 && folding.layout.pieces.iter().enumerate().all(is_a_plane) {
            folding.method = match reflections {
                [_] => Method::OneImageByBytes(folding.byte_tables()),
                _ => Method::ByBytes(folding.byte_tables()),
            };
        }
        folding
    }

    #[inline]
    pub fn fold(&self, state: State<'_>) -> Folded {
        match &self.method {
            Method::OneImageByBytes(tables) => least(state.signature(), self.changes_by_bytes(tables, state)),
            Method::ByBytes(tables) => least(state.signature(), self.changes_by_bytes(tables, state)),
            Method::ByFields => least(state.signature(), self.changes_by_fields(state)),
        }
    }

    #[inline(always)]
    fn changes_by_bytes<const IMAGES: usize>(&self, tables: &ByteTables<IMAGES>, state: State<'_>) -> [u64; IMAGES] {
        let planes = &state.first_words(self.layout.state_words)[self.layout.first_plane_word..];
        planes.iter().zip(tables).fold([0; IMAGES], |changes, (plane, tables)| {
            let bytes = plane.to_le_bytes();
            bytes.iter().zip(tables).fold(changes, |all, (&byte, table)| xor(all, table[usize::from(byte)]))
        })
    }

    #[inline(never)]
    fn changes_by_fields(&self, state: State<'_>) -> [u64; MOST_IMAGES] {
        let occupied = (0..self.layout.words_per_plane).flat_map(|word| {
            let mut occupied = 0;
            self.layout.each_plane(state, word, |_, bits| occupied |= bits);
            set_bits(occupied).map(move |bit| Field((64 * word + bit) as u16))
        });
        occupied.fold([0; MOST_IMAGES], |all, field| xor(all, self.changes(self.layout.piece_at(state, field), field)))
    }

    /// How one piece changes the signature in each image.
    fn changes<const IMAGES: usize>(&self, piece: Piece, field: Field) -> [u64; IMAGES] {
        let Some(images) = self.images.get(field.index()) else { return [0; IMAGES] };
        std::array::from_fn(|image| self.layout.key(piece, field) ^ self.layout.key(piece, images[image]))
    }

    fn byte_tables<const IMAGES: usize>(&self) -> ByteTables<IMAGES> {
        let mut tables = vec![[[[0; IMAGES]; 256]; 8]; self.layout.planes];
        for (plane, bytes) in tables.iter_mut().enumerate() {
            for (byte, table) in bytes.iter_mut().enumerate() {
                for bits in 1..256usize {
                    let field = Field(8 * byte as u16 + bits.trailing_zeros() as u16);
                    table[bits] = xor(table[bits & (bits - 1)], self.changes(self.layout.pieces[1 << plane], field));
                }
            }
        }
        tables
    }
}

#[inline(always)]
fn xor<const IMAGES: usize>(one: [u64; IMAGES], other: [u64; IMAGES]) -> [u64; IMAGES] {
    std::array::from_fn(|image| one[image] ^ other[image])
}

#[inline(always)]
fn least<const IMAGES: usize>(signature: Signature, changes: [u64; IMAGES]) -> Folded {
    changes.into_iter().zip(1..).fold(Folded::alone(signature), |least, (change, orientation)| {
        let image = signature ^ Signature(change);
        let (signature, orientation) = std::hint::select_unpredictable(
            image < least.signature,
            (image, orientation),
            (least.signature, least.orientation),
        );
        Folded { signature, orientation, second: least.second.max(image) }
    })
}
