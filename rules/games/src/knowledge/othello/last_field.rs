//! The final score of a board with one empty field.

use crate::knowledge::common::count;

/// For each field, the fields beyond it in the four directions in which their numbers rise.
static RISING: [[u64; 4]; 64] = rays(1);
static FALLING: [[u64; 4]; 64] = rays(-1);

const fn rays(sense: i32) -> [[u64; 4]; 64] {
    let (mut rays, mut index) = ([[0; 4]; 64], 0);
    while index < 64 * 4 {
        let (field, direction) = (index / 4, index % 4);
        let (east, north) = [(1, 0), (-1, 1), (0, 1), (1, 1)][direction];
        let (mut column, mut row) = ((field % 8) as i32 + sense * east, (field / 8) as i32 + sense * north);
        while column >= 0 && column < 8 && row >= 0 && row < 8 {
            rays[field][direction] |= 1 << (8 * row + column);
            (column, row) = (column + sense * east, row + sense * north);
        }
        index += 1;
    }
    rays
}

/// The discs that a player gains by turning. All other fields are full, so each ray turns up to that player's first disc.
#[inline(always)]
fn turned(discs: u64, field: usize) -> i32 {
    let mut turned = 0;
    for (rising, falling) in RISING[field].into_iter().zip(FALLING[field]) {
        let (above, below) = (rising & discs, falling & discs);
        turned |= if above == 0 { 0 } else { rising & above.wrapping_sub(1) & !above };
        turned |= if below == 0 { 0 } else { falling & !(u64::MAX >> (below | 1).leading_zeros()) };
    }
    count(turned)
}

/// For the side to move.
#[inline(always)]
pub fn final_score(own: u64, other: u64) -> i32 {
    let (field, lead) = ((own | other).trailing_ones() as usize % 64, 2 * count(own) - 63);
    match turned(own, field) {
        0 => match turned(other, field) {
            0 => lead + lead.signum(),
            lost => lead - 1 - 2 * lost,
        },
        gained => lead + 1 + 2 * gained,
    }
}
