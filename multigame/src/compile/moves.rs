//! How compiled code encodes a move.
//!
//! | Bits | Meaning |
//! |---|---|
//! | 0-11 | the shape |
//! | 12-41 | up to three fields that the shape chose |
//! | 42-57 | which way through the rest of the rules it is, where there are several |

use crate::layout::FIELD_BITS;

pub const SHAPE_MASK: u64 = (1 << 12) - 1;
pub const MOST_FIELDS: usize = 3;
pub const WAY_SHIFT: u32 = 42;
pub const WAY_MASK: u64 = 0xffff;

pub fn field_shift(index: usize) -> u32 {
    12 + FIELD_BITS * index as u32
}
