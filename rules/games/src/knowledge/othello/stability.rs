//! Discs that can never be turned.

use crate::knowledge::eight_by_eight::{EDGES, FILE_A, FILE_H, RANK_1, RANK_8};

/// For each of the four axes: the distance between neighbours.
const STEPS: [u32; 4] = [1, 8, 7, 9];

/// For each axis, the fields where no disc can be turned along it: those at the end of a line, or in a full one.
#[inline(always)]
pub fn full_lines(empty: u64) -> [u64; 4] {
    let open = |step: u32, mut may_rise: u64, mut may_fall: u64| {
        let mut open = empty;
        for shift in [step, 2 * step, 4 * step] {
            open |= (open & may_rise) << shift | (open & may_fall) >> shift;
            (may_rise, may_fall) = (may_rise & may_rise >> shift, may_fall & may_fall << shift);
        }
        open
    };
    [
        !open(1, !FILE_H, !FILE_A) | FILE_A | FILE_H,
        !open(8, !0, !0) | RANK_1 | RANK_8,
        !open(7, !FILE_A, !FILE_H) | EDGES,
        !open(9, !FILE_H, !FILE_A) | EDGES,
    ]
}

/// The discs that on each axis are in a full line, at its end, or next to another such disc.
#[inline(always)]
pub fn stable(discs: u64, full: [u64; 4]) -> u64 {
    let mut stable = 0;
    loop {
        let mut safe = discs;
        for (step, full) in STEPS.into_iter().zip(full) {
            safe &= full | stable << step | stable >> step;
        }
        if safe == stable {
            return stable;
        }
        stable = safe;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stable_discs(own: u64, other: u64) -> u64 {
        stable(own, full_lines(!(own | other)))
    }

    #[test]
    fn stability_spreads_from_a_corner_and_along_a_full_edge() {
        assert_eq!(stable_discs(0b0010_0111, 0), 0b0111);
        assert_eq!(stable_discs(0b0001_1000, 0b1110_0111), 0b0001_1000);
        assert_eq!(stable_discs(0b0001_1000, 0b0110_0111), 0);
    }
}
