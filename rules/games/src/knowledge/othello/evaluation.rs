//! The evaluation and the order of moves.

use plywood_game::{Endgame, Fault, Knowledge, Role, State};
use plywood_knowledge::{Processor, mover};
use plywood_multigame::{Multigame, Selection};

use super::stability::{full_lines, stable};
use crate::knowledge::common::{count, plays_like};
use crate::knowledge::eight_by_eight::{EDGES, selections, with_neighbours};

pub(super) const CORNERS: u64 = 0x8100_0000_0000_0081;

// Weights, in tenths of a disc.
const MOBILITY: i32 = 260;
pub(super) const CORNER: i32 = 45;
const DIAGONAL_TO_OPEN_CORNER: i32 = -35;
pub(super) const BESIDE_OPEN_CORNER: i32 = -12;
const FRONTIER: i32 = -5;
const STABLE: i32 = 9;
/// From this many empty fields down, the discs themselves count more and more.
const ENDGAME: i32 = 12;

pub struct Othello {
    pub(super) game: Multigame,
    discs: [Selection; 2],
    /// The rules are the very ones that the endgame's facts are true of.
    is_standard: bool,
    /// Counting bits takes one instruction where the processor has it.
    pub(super) processor: Processor,
}

impl Othello {
    pub fn new(game: &Multigame) -> Option<Self> {
        let (is_standard, processor) = (plays_like(game, "othello"), Processor::detect());
        Some(Self { discs: selections(game, ["X", "O"])?, game: game.clone(), is_standard, processor })
    }

    /// The mover's discs and the opponent's.
    #[inline(always)]
    pub(super) fn discs(&self, state: State<'_>) -> [u64; 2] {
        let board = self.game.board();
        [board.bitboard(state, &self.discs[mover(state)]), board.bitboard(state, &self.discs[1 - mover(state)])]
    }

    /// The evaluation, in tenths of a disc.
    #[inline(always)]
    pub(super) fn tenths(&self, state: State<'_>) -> Result<i32, Fault> {
        let [own, other] = self.discs(state);
        let empty = !(own | other);
        let own_moves = self.game.mobility(state, Role(mover(state) as u8))? as i32;
        let other_moves = self.game.mobility(state, Role(1 - mover(state) as u8))? as i32;
        let mut tenths = MOBILITY * (own_moves - other_moves) / (own_moves + other_moves + 4);
        tenths += placement(own, empty) - placement(other, empty);
        if CORNERS & !empty != 0 {
            let full = full_lines(empty);
            tenths += STABLE * (count(stable(own, full)) - count(stable(other, full)));
        }
        let lateness = (ENDGAME - count(empty)).max(0);
        tenths += (10 * (count(own) - count(other)) - tenths) * lateness / (2 * ENDGAME);
        Ok(tenths)
    }
}

#[inline(always)]
pub(super) fn placement(discs: u64, empty: u64) -> i32 {
    let risky = discs & with_neighbours(CORNERS & empty);
    CORNER * count(discs & CORNERS)
        + DIAGONAL_TO_OPEN_CORNER * count(risky & !EDGES)
        + BESIDE_OPEN_CORNER * count(risky & EDGES)
        + FRONTIER * count(discs & with_neighbours(empty))
}

impl Knowledge for Othello {
    fn evaluate(&self, state: State<'_>) -> Result<i32, Fault> {
        let tenths = self.processor.run(
            #[inline(always)]
            || self.tenths(state),
        )?;
        Ok((tenths / 10).clamp(-63, 63))
    }

    /// Leave the opponent few replies, take corners and stay off the frontier.
    fn rank(&self, _parent: State<'_>, child: State<'_>) -> i32 {
        let [other, own] = self.discs(child);
        let replies = self.game.mobility(child, Role(mover(child) as u8)).unwrap_or(0) as i32;
        let empty = !(own | other);
        self.processor.run(
            #[inline(always)]
            || placement(own, empty) - placement(other, empty),
        ) - 20 * replies
    }

    fn moves_left(&self, state: State<'_>) -> Option<u16> {
        let [own, other] = self.discs(state);
        Some(count(!(own | other)) as u16)
    }

    fn endgame(&self) -> Option<&dyn Endgame> {
        self.is_standard.then_some(self)
    }
}
