//! Othello: mobility, corners, frontier and stability.

use plywood_game::{Fault, Knowledge, Role, State};
use plywood_multigame::{Multigame, Selection};

use super::eight_by_eight::{FILE_A, FILE_H, RANK_1, RANK_8, around, selections};
use super::{count, mover};

const CORNERS: u64 = 0x8100_0000_0000_0081;
const EDGES: u64 = FILE_A | FILE_H | RANK_1 | RANK_8;

// Weights, in tenths of a disc.
const MOBILITY: i32 = 260;
const CORNER: i32 = 45;
const DIAGONAL_TO_OPEN_CORNER: i32 = -35;
const BESIDE_OPEN_CORNER: i32 = -12;
const FRONTIER: i32 = -5;
const STABLE: i32 = 9;
/// From this many empty fields down, the discs themselves count more and more.
const ENDGAME: i32 = 12;

pub struct Othello {
    game: Multigame,
    discs: [Selection; 2],
}

impl Othello {
    pub fn new(game: &Multigame) -> Option<Self> {
        Some(Self { discs: selections(game, ["X", "O"])?, game: game.clone() })
    }

    /// The mover's discs and the opponent's.
    #[inline]
    fn discs(&self, state: State<'_>) -> [u64; 2] {
        [mover(state), 1 - mover(state)].map(|side| self.game.board().bitboard(state, &self.discs[side]))
    }
}

/// For each of the four axes: the distance between neighbours, and the fields at the ends of its lines.
const AXES: [(u32, u64); 4] = [(1, FILE_A | FILE_H), (8, RANK_1 | RANK_8), (7, EDGES), (9, EDGES)];

/// The fields whose whole line along an axis is occupied.
fn full_lines(empty: u64, step: u32) -> u64 {
    let (may_rise, may_fall) = match step {
        8 => (!0, !0),
        7 => (!FILE_A, !FILE_H),
        _ => (!FILE_H, !FILE_A),
    };
    !(0..7).fold(empty, |open, _| open | (open & may_rise) << step | (open & may_fall) >> step)
}

/// Discs that can never be turned: on each axis, at the edge, in a full line, or next to another such disc.
fn stable(discs: u64, full: [u64; 4]) -> u64 {
    let mut stable = 0;
    loop {
        let safe = AXES
            .iter()
            .zip(full)
            .fold(discs, |safe, (&(step, ends), full)| safe & (ends | full | stable << step | stable >> step));
        if safe == stable {
            return stable;
        }
        stable = safe;
    }
}

fn placement(discs: u64, empty: u64) -> i32 {
    let risky = discs & around(CORNERS & empty);
    CORNER * count(discs & CORNERS)
        + DIAGONAL_TO_OPEN_CORNER * count(risky & !EDGES)
        + BESIDE_OPEN_CORNER * count(risky & EDGES)
        + FRONTIER * count(discs & around(empty))
}

impl Knowledge for Othello {
    fn evaluate(&self, state: State<'_>) -> Result<i32, Fault> {
        let [own, other] = self.discs(state);
        let empty = !(own | other);
        let own_moves = self.game.mobility(state, Role(mover(state) as u8))? as i32;
        let other_moves = self.game.mobility(state, Role(1 - mover(state) as u8))? as i32;
        let mut tenths = MOBILITY * (own_moves - other_moves) / (own_moves + other_moves + 4);
        tenths += placement(own, empty) - placement(other, empty);
        if CORNERS & !empty != 0 {
            let full = AXES.map(|(step, _)| full_lines(empty, step));
            tenths += STABLE * (count(stable(own, full)) - count(stable(other, full)));
        }
        let lateness = (ENDGAME - count(empty)).max(0);
        tenths += (10 * (count(own) - count(other)) - tenths) * lateness / (2 * ENDGAME);
        Ok((tenths / 10).clamp(-63, 63))
    }

    /// Leave the opponent few replies, take corners and stay off the frontier.
    fn rank(&self, _parent: State<'_>, child: State<'_>) -> i32 {
        let [other, own] = self.discs(child);
        let replies = self.game.mobility(child, Role(mover(child) as u8)).unwrap_or(0) as i32;
        placement(own, !(own | other)) - placement(other, !(own | other)) - 20 * replies
    }

    fn moves_left(&self, state: State<'_>) -> Option<u16> {
        let [own, other] = self.discs(state);
        Some(count(!(own | other)) as u16)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stable_discs(own: u64, other: u64) -> u64 {
        stable(own, AXES.map(|(step, _)| full_lines(!(own | other), step)))
    }

    #[test]
    fn stability_spreads_from_a_corner_and_along_a_full_edge() {
        assert_eq!(stable_discs(0b0010_0111, 0), 0b0111);
        assert_eq!(stable_discs(0b0001_1000, 0b1110_0111), 0b0001_1000);
        assert_eq!(stable_discs(0b0001_1000, 0b0110_0111), 0);
    }
}
