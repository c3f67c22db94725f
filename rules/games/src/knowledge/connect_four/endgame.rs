//! What is certain in Connect Four on 7 x 6: immediate threats, and what answering every move in its column achieves.
//!
//! The second part is Victor Allis's rules "claimeven" and "baseinverse", with and without a threat on an odd row.
//! Bitboards have a byte for each row.

use plywood_game::{Bounds, Children, Endgame, Fault, Outlook, State, Worth};
use plywood_multigame::{Board, Selection, set_bits};

use crate::knowledge::common::{count, mover};

const UP: u32 = 8;
const COLUMN: u64 = 0x0101_0101_0101;
const FIELDS: u64 = 0x7f * COLUMN;
/// The first, third and fifth rows.
const ODD_ROWS: u64 = 0x007f_007f_007f;
const STEPS: [u32; 4] = [1, UP - 1, UP, UP + 1];

pub struct Zugzwang {
    pub board: Board,
    pub discs: [Selection; 2],
}

/// Spreads rows of seven bits over bytes.
#[inline]
fn spread(packed: u64) -> u64 {
    let pairs = packed & 0x3fff | packed << 2 & 0x3fff << 16 | packed << 4 & 0x3fff << 32;
    pairs & ODD_ROWS | pairs << 1 & ODD_ROWS << UP
}

/// The fields that would complete a line, empty or not.
#[inline]
fn completions(discs: u64) -> u64 {
    let along = |step: u32| {
        let (before, after) = (discs << step & discs << (2 * step), discs >> step & discs >> (2 * step));
        before & (discs << (3 * step) | discs >> step) | after & (discs >> (3 * step) | discs << step)
    };
    along(1) | along(UP - 1) | along(UP + 1) | discs << UP & discs << (2 * UP) & discs << (3 * UP)
}

#[inline]
fn has_line(discs: u64) -> bool {
    let along = |step: u32| {
        let pairs = discs & discs >> step;
        pairs & pairs >> (2 * step)
    };
    STEPS.into_iter().fold(0, |lines, step| lines | along(step)) != 0
}

#[inline]
fn above(fields: u64) -> u64 {
    [UP, 2 * UP, 4 * UP].into_iter().fold(fields << UP, |all, shift| all | all << shift)
}

#[inline]
fn has_several(fields: u64) -> bool {
    fields & fields.wrapping_sub(1) != 0
}

/// A position, for the side to move.
struct Position {
    own: u64,
    other: u64,
    empty: u64,
    playable: u64,
    own_threats: u64,
    other_threats: u64,
    moves_left: u8,
}

impl Position {
    #[inline]
    fn new(own: u64, other: u64) -> Self {
        let empty = FIELDS & !(own | other);
        let (own_threats, other_threats) = (completions(own) & empty, completions(other) & empty);
        let (playable, moves_left) = (empty & !(empty << UP), count(empty) as u8);
        Self { own, other, empty, playable, own_threats, other_threats, moves_left }
    }

    /// The next position, unless the move wins.
    #[inline]
    fn after(&self, field: u64) -> Self {
        let (other, empty) = (self.own | field, self.empty & !field);
        Self {
            own: self.other,
            other,
            empty,
            playable: empty & !(empty << UP),
            own_threats: self.other_threats & empty,
            other_threats: completions(other) & empty,
            moves_left: self.moves_left - 1,
        }
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        let exactly = |worth| Bounds { floor: Some(worth), ceiling: Some(worth) };
        let forced = self.playable & self.other_threats;
        let safe = if forced == 0 { self.playable } else { forced } & !(self.other_threats >> UP);
        if self.playable & self.own_threats != 0 {
            return exactly(Worth::WinIn(1));
        } else if self.moves_left >= 2 && (safe == 0 || has_several(forced)) {
            return exactly(Worth::LossIn(2));
        } else if self.moves_left <= 2 {
            return exactly(Worth::Points(0));
        }
        let floor = if self.moves_left >= 4 { Worth::LossIn(4) } else { Worth::Points(0) };
        Bounds { floor: Some(floor), ceiling: Some(self.ceiling_if_followed().unwrap_or(Worth::WinIn(3))) }
    }

    /// The most that the mover can get if the opponent just answers on top of each move.
    #[inline]
    fn ceiling_if_followed(&self) -> Option<Worth> {
        if self.moves_left.is_multiple_of(2) {
            return self.ceiling_if_opponent_gets(self.empty & !ODD_ROWS);
        }
        // One field is left over, so the opponent needs a column that never fills: one with a threat on an odd row.
        set_bits(self.other_threats & ODD_ROWS & !self.playable).find_map(|threat| {
            self.ceiling_if_opponent_gets(self.empty & !(ODD_ROWS ^ COLUMN << (threat % UP as usize)))
        })
    }

    /// `claimed` has every second field of each column. Those with none of the mover's under them are even in number,
    /// and the opponent answers one with another.
    #[inline]
    fn ceiling_if_opponent_gets(&self, claimed: u64) -> Option<Worth> {
        let contested = claimed & self.playable;
        let (claimed, first) = (claimed & !contested, contested & contested.wrapping_neg());
        let reachable = self.empty & !claimed & !contested & !above(claimed & self.other_threats);
        let (own, other) = (self.own | reachable, self.other | claimed);
        if has_line(own) {
            return None;
        }
        // Of two such fields each side gets one. Of more, the mover may get any.
        let is_pair = !has_several(contested & !first);
        let shares =
            if is_pair { [(first, contested & !first), (contested & !first, first)] } else { [(contested, 0); 2] };
        if contested != 0 && shares.iter().any(|&(share, _)| has_line(own | share)) {
            return None;
        }
        let loses = shares.iter().all(|&(_, share)| has_line(other | share));
        Some(if loses { Worth::LossIn(self.moves_left & !1) } else { Worth::Points(0) })
    }
}

impl Zugzwang {
    #[inline]
    fn position(&self, state: State<'_>) -> Position {
        let discs = |side: usize| spread(self.board.bitboard(state, &self.discs[side]));
        Position::new(discs(mover(state)), discs(1 - mover(state)))
    }
}

impl Endgame for Zugzwang {
    /// No disc floats, and no line is complete.
    fn holds_from(&self, root: State<'_>) -> bool {
        let Position { own, other, empty, .. } = self.position(root);
        (own | other) >> UP & empty == 0 && !has_line(own) && !has_line(other)
    }

    fn bounds(&self, state: State<'_>, _threshold: Worth) -> Bounds {
        self.position(state).bounds()
    }

    /// Make threats that last, take away the opponent's win, and play near the middle.
    fn survey(&self, parent: State<'_>, children: Children<'_>, outlooks: &mut [Outlook]) -> Result<(), Fault> {
        let position = self.position(parent);
        for (child, outlook) in children.iter().zip(outlooks) {
            if child.has_ended() {
                outlook.rank = i32::MAX;
                continue;
            }
            let field = spread(self.board.changes(parent, child));
            let next = position.after(field);
            let column = (field.trailing_zeros() % UP) as i32;
            outlook.bounds = next.bounds();
            outlook.rank = match outlook.bounds.floor {
                Some(Worth::WinIn(_)) => i32::MIN,
                _ => {
                    let forces = next.other_threats & next.playable != 0;
                    let holds = outlook.bounds.ceiling != Some(Worth::WinIn(3));
                    8 * count(next.other_threats) + column.min(6 - column) - 4 * i32::from(forces)
                        + 5 * i32::from(holds)
                }
            };
        }
        Ok(())
    }
}
