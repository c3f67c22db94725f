//! Bitboards of an 8 x 8 board, where bit 0 is a1 and bit 8 is a2.

use plywood_multigame::{Multigame, Selection};

pub const FILE_A: u64 = 0x0101_0101_0101_0101;
pub const FILE_H: u64 = FILE_A << 7;
pub const RANK_1: u64 = 0xff;
pub const RANK_8: u64 = RANK_1 << 56;

/// A selection for each group of symbols, if the board is 8 x 8 and the game of two has them all.
pub fn selections<const N: usize>(game: &Multigame, groups: [&str; N]) -> Option<[Selection; N]> {
    let board = game.board();
    let fits = (board.geometry().columns(), board.geometry().rows(), game.rules().players().len()) == (8, 8, 2);
    let each = groups.into_iter().map(|symbols| board.select(symbols).filter(|_| fits));
    each.collect::<Option<Vec<_>>>()?.try_into().ok()
}

#[inline]
pub fn east(fields: u64) -> u64 {
    (fields & !FILE_H) << 1
}

#[inline]
pub fn west(fields: u64) -> u64 {
    (fields & !FILE_A) >> 1
}

#[inline]
pub fn beside(fields: u64) -> u64 {
    east(fields) | west(fields)
}

/// The fields, and their eight neighbours.
#[inline]
pub fn with_neighbours(fields: u64) -> u64 {
    let row = fields | beside(fields);
    row | row << 8 | row >> 8
}

/// The fields, and all that lie south of them.
#[inline]
pub fn and_south(fields: u64) -> u64 {
    [8, 16, 32].into_iter().fold(fields, |all, shift| all | all >> shift)
}

/// The board as `side` sees it: the second player's is upside down, so that forward is always north.
#[inline]
pub fn seen_by(side: usize, fields: u64) -> u64 {
    if side == 0 { fields } else { fields.swap_bytes() }
}

pub(super) const EDGES: u64 = FILE_A | FILE_H | RANK_1 | RANK_8;
