//! Chess: material, placement, pawn structure and the king, in centipawns. Captures are followed past the horizon.

use plywood_game::{Fault, Knowledge, Quiescence, State};
use plywood_knowledge::mover;
use plywood_multigame::{Board, Field, Multigame, Selection, set_bits};

use super::common::count;
use super::eight_by_eight::{FILE_A, RANK_8, and_south, beside, seen_by, selections, with_neighbours};

const PAWN: usize = 0;
const KNIGHT: usize = 1;
const BISHOP: usize = 2;
const ROOK: usize = 3;
const QUEEN: usize = 4;
const KING: usize = 5;

const WORTH: [i32; 6] = [100, 320, 330, 500, 950, 0];
/// For each step that a piece stands from the rim.
const CENTRALITY: [i32; 6] = [3, 9, 5, 1, 2, 0];
const PAWN_RANK: [i32; 8] = [0, 0, 2, 6, 12, 22, 40, 0];
const PASSED_PAWN: [i32; 8] = [0, 5, 10, 20, 35, 60, 95, 0];
const DOUBLED_PAWN: i32 = -15;
const ISOLATED_PAWN: i32 = -12;
const BISHOP_PAIR: i32 = 35;
const ROOK_ON_OPEN_FILE: i32 = 18;
const SHIELD_PAWN: i32 = 12;
/// One side's pieces other than pawns at the start.
const FULL_ARMY: i32 = 2 * WORTH[KNIGHT] + 2 * WORTH[BISHOP] + 2 * WORTH[ROOK] + WORTH[QUEEN];

pub struct Chess {
    board: Board,
    kinds: [Selection; 6],
    sides: [Selection; 2],
    worth_of: [i32; 256],
}

fn steps_from_rim(field: usize) -> i32 {
    [field % 8, field / 8].map(|line| line.min(7 - line) as i32).iter().sum()
}

fn sum_over(fields: u64, worth: impl Fn(usize) -> i32) -> i32 {
    set_bits(fields).map(worth).sum()
}

fn files_of(fields: u64) -> u64 {
    (and_south(fields) & 0xff) * FILE_A
}

fn pawn_structure(pawns: u64, other_pawns: u64) -> i32 {
    let stopped = and_south((other_pawns | beside(other_pawns)) >> 8);
    sum_over(pawns, |field| PAWN_RANK[field / 8])
        + sum_over(pawns & !stopped, |field| PASSED_PAWN[field / 8])
        + DOUBLED_PAWN * count(pawns & and_south(pawns >> 8))
        + ISOLATED_PAWN * count(pawns & !beside(files_of(pawns)))
}

/// One side's worth, with that side moving north.
fn worth(own: [u64; 6], other: [u64; 6]) -> i32 {
    let pieces: i32 = (PAWN..KING)
        .map(|kind| sum_over(own[kind], |field| WORTH[kind] + CENTRALITY[kind] * steps_from_rim(field)))
        .sum();
    // The king hides while the opponent has an army, and comes out as it leaves the board.
    let danger = (KNIGHT..KING).map(|kind| WORTH[kind] * count(other[kind])).sum::<i32>().min(FULL_ARMY);
    let hiding = SHIELD_PAWN * count(with_neighbours(own[KING]) & own[PAWN])
        - sum_over(own[KING], |field| 8 * steps_from_rim(field) + 15 * (field / 8) as i32);
    let active = sum_over(own[KING], |field| 8 * steps_from_rim(field));
    pieces
        + pawn_structure(own[PAWN], other[PAWN])
        + BISHOP_PAIR * i32::from(count(own[BISHOP]) >= 2)
        + ROOK_ON_OPEN_FILE * count(own[ROOK] & !files_of(own[PAWN]))
        + (hiding * danger + active * (FULL_ARMY - danger)) / FULL_ARMY
}

impl Chess {
    pub fn new(game: &Multigame) -> Option<Self> {
        let kinds = selections(game, ["Pp", "Nn", "Bb", "Rr", "Qq", "Kk"])?;
        let mut worth_of = [0; 256];
        for (symbol, worth) in "PNBRQKpnbrqk".chars().zip(WORTH.into_iter().cycle()) {
            worth_of[game.rules().piece(symbol)?.index()] = worth;
        }
        Some(Self { kinds, worth_of, sides: selections(game, ["PNBRQK", "pnbrqk"])?, board: game.board().clone() })
    }

    fn worth_on(&self, state: State<'_>, fields: u64) -> i32 {
        sum_over(fields, |field| self.worth_of[self.board.piece_at(state, Field(field as u16)).index()])
    }

    /// What a move wins by capture and promotion, and the worth of the piece that it moves. Zeros for a quiet move.
    fn gain(&self, parent: State<'_>, child: State<'_>) -> (i32, i32) {
        let side = mover(parent);
        let changed = self.board.changes(parent, child);
        let captured = changed & self.board.bitboard(parent, &self.sides[1 - side]);
        let may_promote = changed & seen_by(side, RANK_8) != 0;
        if captured == 0 && !may_promote {
            return (0, 0);
        }
        let moved = self.worth_on(parent, changed & !captured);
        (self.worth_on(parent, captured) + self.worth_on(child, changed) - moved, moved)
    }
}

impl Knowledge for Chess {
    fn evaluate(&self, state: State<'_>) -> Result<i32, Fault> {
        let kinds = self.kinds.each_ref().map(|kind| self.board.bitboard(state, kind));
        let sides = self.sides.each_ref().map(|side| self.board.bitboard(state, side));
        let [own, other] = [mover(state), 1 - mover(state)].map(|side| {
            let view = |whose: usize| kinds.map(|kind| seen_by(side, kind & sides[whose]));
            worth(view(side), view(1 - side))
        });
        Ok(own - other)
    }

    /// The most valuable victim first, by the least valuable attacker.
    fn rank(&self, parent: State<'_>, child: State<'_>) -> i32 {
        match self.gain(parent, child) {
            (0, _) => 0,
            (gain, moved) => 16 * gain - moved,
        }
    }

    fn quiescence(&self, _state: State<'_>) -> Quiescence {
        Quiescence::Optional
    }

    fn is_noisy(&self, parent: State<'_>, child: State<'_>) -> bool {
        self.gain(parent, child).0 > 0
    }
}
