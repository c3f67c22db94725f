//! The end of a game of Othello: stable discs bound the score, and the moves that leave few replies go first.

use plywood_game::{Bounds, Children, Endgame, Fault, Knowledge, Outlook, Signing, State, Worth};

use super::evaluation::{BESIDE_OPEN_CORNER, CORNER, CORNERS, Othello, placement};
use super::last_field::final_score;
use super::stability::{full_lines, stable};
use crate::knowledge::common::count;
use crate::knowledge::eight_by_eight::with_neighbours;

// Weights of a move, in tenths of a disc.
const REPLY: i32 = -40;
const ODD_QUARTER: i32 = 10;
const ODD_QUARTER_AT_THE_END: i32 = 110;

// The fewest empty fields at which each way of ranking repays its time.
const LEAST_FOR_REPLIES: i32 = 5;
const LEAST_FOR_PLACEMENT: i32 = 8;
const LEAST_FOR_PREVIEW: i32 = 13;
const EMPTIES_PER_PREVIEW_PLY: i32 = 3;
/// A search cannot pause within a preview.
const DEEPEST_PREVIEW: i32 = 4;

const QUARTERS: [u64; 4] = [0x0f0f_0f0f, 0xf0f0_f0f0, 0x0f0f_0f0f << 32, 0xf0f0_f0f0 << 32];

/// The quarters of the board with an odd number of empty fields. Who moves there first tends to move there last.
#[inline(always)]
fn odd_quarters(empty: u64) -> u64 {
    let mut odd = 0;
    for quarter in QUARTERS {
        odd |= quarter & u64::from((empty & quarter).count_ones() % 2).wrapping_neg();
    }
    odd
}

impl Othello {
    #[inline(always)]
    fn certain(own: u64, other: u64, threshold: i32) -> Bounds {
        let (empty, points) = (!(own | other), |score: i32| Some(Worth::Points(score as i16)));
        if count(empty) <= 1 {
            let score = points(if empty == 0 { 2 * count(own) - 64 } else { final_score(own, other) });
            return Bounds { floor: score, ceiling: score };
        }
        // Below that, the discs are so seldom stable enough that looking costs more than it saves.
        if threshold < (2 * count(empty)).max(64 - 2 * count(other)) {
            return Bounds::default();
        }
        Bounds { floor: None, ceiling: points(64 - 2 * count(stable(other, full_lines(empty)))) }
    }

    /// The fewer fields are empty, the less time a better order is worth.
    #[inline(always)]
    fn rank_all(&self, parent: State<'_>, children: Children<'_>, outlooks: &mut [Outlook]) -> Result<(), Fault> {
        let [own, other] = self.discs(parent);
        let before = !(own | other);
        let (odd, empties, risky) = (odd_quarters(before), count(before), with_neighbours(CORNERS & before) & !CORNERS);
        let (game, mut scratch) = (&**self.game.game(), Vec::new());
        for (child, outlook) in children.iter().zip(outlooks) {
            let [other, own] = self.discs(child);
            let empty = !(own | other);
            let is_in = |fields: u64| i32::from((before ^ empty) & fields != 0);
            outlook.rank = if empties < LEAST_FOR_REPLIES {
                ODD_QUARTER_AT_THE_END * is_in(odd)
            } else {
                ODD_QUARTER * is_in(odd) + REPLY * game.count_moves(child, &mut scratch)? as i32
            };
            outlook.rank += if empties < LEAST_FOR_PLACEMENT {
                CORNER * is_in(CORNERS) + BESIDE_OPEN_CORNER * is_in(risky)
            } else {
                placement(own, empty) - placement(other, empty)
            };
            if empties >= LEAST_FOR_PREVIEW {
                let depth = ((empties - LEAST_FOR_PREVIEW) / EMPTIES_PER_PREVIEW_PLY).min(DEEPEST_PREVIEW);
                outlook.rank -= 2 * self.preview(child, depth, -i32::MAX, i32::MAX)?;
            }
        }
        Ok(())
    }

    /// A shallow search, in tenths of a disc.
    fn preview(&self, state: State<'_>, depth: i32, mut alpha: i32, beta: i32) -> Result<i32, Fault> {
        let (game, mut moves, mut words) = (self.game.game(), Vec::new(), Vec::new());
        if depth > 0 {
            game.expand(state, Signing::Unsigned, &mut moves, &mut words, 0)?;
        }
        if moves.is_empty() {
            return self.processor.run(
                #[inline(always)]
                || self.tenths(state),
            );
        }
        let mut children: Vec<_> = Children::new(&words, game.profile().state_words).iter().take(moves.len()).collect();
        if depth > 1 {
            children.sort_by_cached_key(|&child| -self.rank(state, child));
        }
        for child in children {
            alpha = alpha.max(-self.preview(child, depth - 1, -beta, -alpha)?);
            if alpha >= beta {
                break;
            }
        }
        Ok(alpha)
    }
}

impl Endgame for Othello {
    fn bounds(&self, state: State<'_>, threshold: Worth) -> Bounds {
        let Worth::Points(threshold) = threshold else { return Bounds::default() };
        let [own, other] = self.discs(state);
        self.processor.run(
            #[inline(always)]
            || Self::certain(own, other, threshold.into()),
        )
    }

    fn survey(&self, parent: State<'_>, children: Children<'_>, outlooks: &mut [Outlook]) -> Result<(), Fault> {
        self.processor.run(
            #[inline(always)]
            || self.rank_all(parent, children, outlooks),
        )
    }
}
