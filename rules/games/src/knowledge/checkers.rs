//! Checkers: material, advancement, the back rank and runaways. A position with a capture is never evaluated.

use plywood_game::{Fault, Knowledge, Quiescence, State};
use plywood_knowledge::mover;
use plywood_multigame::{Board, Multigame, Selection};

use super::common::count;
use super::eight_by_eight::{RANK_1, beside, east, seen_by, selections, west};

const CENTRE: u64 = 0x0000_3c3c_3c3c_0000;

const MAN: i32 = 100;
const KING: i32 = 135;
/// For a man on each rank.
const ADVANCEMENT: [i32; 8] = [0, 0, 1, 3, 6, 10, 14, 0];
const BACK_RANK_GUARD: i32 = 9;
const RUNAWAY: i32 = 18;
const CENTRAL: i32 = 3;

pub struct Checkers {
    board: Board,
    /// Black's men and kings, then White's.
    pieces: [Selection; 4],
}

/// One side's pieces and the opponent's, with that side moving north.
struct View {
    men: u64,
    kings: u64,
    other_men: u64,
    others: u64,
}

impl Checkers {
    pub fn new(game: &Multigame) -> Option<Self> {
        Some(Self { pieces: selections(game, ["b", "B", "w", "W"])?, board: game.board().clone() })
    }

    /// The mover's view and the opponent's.
    fn views(&self, state: State<'_>) -> [View; 2] {
        let all = self.pieces.each_ref().map(|pieces| self.board.bitboard(state, pieces));
        [mover(state), 1 - mover(state)].map(|side| {
            let [men, kings, other_men, other_kings] = [0, 1, 2, 3].map(|index| seen_by(side, all[index ^ (2 * side)]));
            View { men, kings, other_men, others: other_men | other_kings }
        })
    }
}

impl View {
    fn material(&self) -> i32 {
        MAN * count(self.men) + KING * count(self.kings)
    }

    /// Men with no opponent in the cone that widens ahead of them.
    fn runaways(&self) -> u64 {
        let watched = (0..7).fold(self.others, |cone, _| cone | (cone | beside(cone)) >> 8);
        self.men & !watched
    }

    fn position(&self) -> i32 {
        let advancement: i32 =
            ADVANCEMENT.iter().zip(self.men.to_le_bytes()).map(|(bonus, rank)| bonus * count(rank.into())).sum();
        let guards = if self.other_men == 0 { 0 } else { count(self.men & RANK_1) };
        advancement
            + BACK_RANK_GUARD * guards
            + RUNAWAY * count(self.runaways())
            + CENTRAL * count((self.men | self.kings) & CENTRE)
    }

    fn threatens(&self) -> bool {
        let empty = !(self.men | self.kings | self.others);
        [east, west].into_iter().any(|sideways| {
            let ahead = sideways(sideways(self.men | self.kings) << 8 & self.others) << 8;
            let behind = sideways(sideways(self.kings) >> 8 & self.others) >> 8;
            (ahead | behind) & empty != 0
        })
    }
}

impl Knowledge for Checkers {
    fn evaluate(&self, state: State<'_>) -> Result<i32, Fault> {
        let [own, other] = self.views(state);
        let lead = own.material() - other.material();
        // The side that is ahead gains by trading.
        let trading = 250 * lead / (own.material() + other.material()).max(1);
        Ok(lead + trading + own.position() - other.position())
    }

    fn rank(&self, _parent: State<'_>, child: State<'_>) -> i32 {
        let [other, own] = self.views(child);
        own.material() - other.material()
    }

    fn quiescence(&self, state: State<'_>) -> Quiescence {
        if self.views(state)[0].threatens() { Quiescence::Forced } else { Quiescence::Quiet }
    }
}
