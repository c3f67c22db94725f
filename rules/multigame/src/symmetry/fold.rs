//! One signature for a state and its mirror images: the least of theirs.

use std::sync::Arc;

use plywood_game::{Fold, Folded, Role, Signature, State};

use super::image::Image;
use crate::layout::Layout;
use crate::{Field, Piece, Rules, set_bits};

const MOST_IMAGES: usize = 7;

/// For each plane, each of its bytes and each value of that byte: how it changes the signature in each image.
type ByteTables<const IMAGES: usize> = Vec<[[[u64; IMAGES]; 256]; 8]>;

enum Method {
    OneImageByBytes(ByteTables<1>),
    ByBytes(ByteTables<MOST_IMAGES>),
    /// For each field and piece.
    ByFields(Vec<Vec<[u64; MOST_IMAGES]>>),
}

/// How a state's signature in one image differs from that in each of up to seven others.
struct Changes {
    layout: Arc<Layout>,
    method: Method,
}

pub struct Folding {
    plain: Changes,
    /// If the players can be swapped, the second player's states are folded onto the first player's: to one such
    /// image, and from that to the others.
    swapped: Option<[Changes; 2]>,
}

impl Folding {
    /// With the game as it is, the images must form a group.
    pub fn new(rules: &Rules, layout: &Arc<Layout>, images: &[Image]) -> Self {
        let (swapped, plain): (Vec<Image>, Vec<Image>) = images.iter().partition(|image| image.swaps_players);
        let changes = |from, to: &[Image]| Changes::new(rules, layout.clone(), from, to);
        let swapped =
            swapped.split_first().map(|(&one, others)| [changes(Image::default(), &[one]), changes(one, others)]);
        Self { plain: changes(Image::default(), &plain), swapped }
    }
}

impl Fold for Folding {
    #[inline]
    fn fold(&self, state: State<'_>) -> Folded {
        match &self.swapped {
            Some([swap, others]) if state.mover() == Some(Role(1)) => {
                others.fold(state.signature() ^ swap.layout.second_player_key ^ swap.first(state), state)
            }
            _ => self.plain.fold(state.signature(), state),
        }
    }
}

impl Changes {
    fn new(rules: &Rules, layout: Arc<Layout>, from: Image, to: &[Image]) -> Self {
        let key = |image: Image, piece, field| layout.key(image.piece(rules, piece), image.field(rules, field));
        // Spare images change nothing.
        let changes = |piece, field| {
            std::array::from_fn(|image| to.get(image).map_or(0, |&to| key(from, piece, field) ^ key(to, piece, field)))
        };
        let of_field = |field| rules.anything().iter().map(|piece| changes(piece, Field(field))).collect();
        let by_fields: Vec<Vec<_>> = (0..rules.geometry.size() as u16).map(of_field).collect();
        // A piece that sets several planes is nobody's. If it is the only one, the first plane will do for it.
        let is_a_plane = |(code, &piece): (usize, &Piece)| piece == Piece::NONE || code.is_power_of_two();
        let planes = match rules.piece_count() {
            _ if layout.words_per_plane > 1 => None,
            1 if layout.code(Piece(1)) % 2 == 1 => Some(vec![Piece(1)]),
            _ => layout
                .pieces
                .iter()
                .enumerate()
                .all(is_a_plane)
                .then(|| (0..layout.planes).map(|it| layout.pieces[1 << it]).collect()),
        };
        let method = match planes {
            Some(planes) if to.len() <= 1 => Method::OneImageByBytes(byte_tables(&planes, &by_fields)),
            Some(planes) => Method::ByBytes(byte_tables(&planes, &by_fields)),
            None => Method::ByFields(by_fields),
        };
        Self { layout, method }
    }

    #[inline]
    fn fold(&self, signature: Signature, state: State<'_>) -> Folded {
        match &self.method {
            Method::OneImageByBytes(tables) => least(signature, self.by_bytes(tables, state)),
            Method::ByBytes(tables) => least(signature, self.by_bytes(tables, state)),
            Method::ByFields(table) => least(signature, self.by_fields(table, state)),
        }
    }

    /// The change to the first image.
    #[inline]
    fn first(&self, state: State<'_>) -> Signature {
        Signature(match &self.method {
            Method::OneImageByBytes(tables) => self.by_bytes(tables, state)[0],
            Method::ByBytes(tables) => self.by_bytes(tables, state)[0],
            Method::ByFields(table) => self.by_fields(table, state)[0],
        })
    }

    #[inline(always)]
    fn by_bytes<const IMAGES: usize>(&self, tables: &ByteTables<IMAGES>, state: State<'_>) -> [u64; IMAGES] {
        let planes = &state.first_words(self.layout.state_words)[self.layout.first_plane_word..];
        planes.iter().zip(tables).fold([0; IMAGES], |changes, (plane, tables)| {
            let bytes = plane.to_le_bytes();
            bytes.iter().zip(tables).fold(changes, |all, (&byte, table)| xor(all, table[usize::from(byte)]))
        })
    }

    #[inline(never)]
    fn by_fields(&self, table: &[Vec<[u64; MOST_IMAGES]>], state: State<'_>) -> [u64; MOST_IMAGES] {
        let occupied = (0..self.layout.words_per_plane).flat_map(|word| {
            let mut occupied = 0;
            self.layout.each_plane(state, word, |_, bits| occupied |= bits);
            set_bits(occupied).map(move |bit| Field((64 * word + bit) as u16))
        });
        let changes = |field: Field| table[field.index()][self.layout.piece_at(state, field).index()];
        occupied.fold([0; MOST_IMAGES], |all, field| xor(all, changes(field)))
    }
}

/// `planes` has the piece that each plane stands for.
fn byte_tables<const IMAGES: usize>(planes: &[Piece], by_fields: &[Vec<[u64; MOST_IMAGES]>]) -> ByteTables<IMAGES> {
    let mut tables = vec![[[[0; IMAGES]; 256]; 8]; planes.len()];
    for (piece, bytes) in planes.iter().zip(&mut tables) {
        for (byte, table) in bytes.iter_mut().enumerate() {
            for bits in 1..256usize {
                let field = by_fields.get(8 * byte + bits.trailing_zeros() as usize);
                let change = std::array::from_fn(|image| field.map_or(0, |it| it[piece.index()][image]));
                table[bits] = xor(table[bits & (bits - 1)], change);
            }
        }
    }
    tables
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
