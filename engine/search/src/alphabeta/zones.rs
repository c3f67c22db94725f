//! Relevance zones (Thomsen; the must-play region of Hayward and others).
//!
//! Once a move is refuted by a win within a zone, every move outside that zone loses to the same win. A zone is found with
//! its proof, and passed up the stack beside the value. The table has no room for it, so each processor remembers its own.

use plywood_game::{Move, Signature, Zone};

use super::node::Minimax;
use crate::algorithm::{Attempt, Effect};
use crate::{Bound, Score, Value};

const SLOT_BITS: u32 = 18;
/// A table entry with less work than this is searched again if its zone is not remembered, since a node with no zone leaves
/// every node above it without one.
pub(super) const LEAST_WORK_WITHOUT_ZONE: u8 = 15;

/// The zones of one node's children so far.
#[derive(Clone, Copy)]
pub(super) struct MustPlay {
    /// Moves elsewhere lose.
    fields: u64,
    /// The moves that they last at most.
    plies: u8,
    /// The zone of the node's loss, while every child so far has had one.
    loss: Option<Zone>,
    win: Option<Zone>,
}

impl MustPlay {
    pub const ANYWHERE: Self = Self { fields: u64::MAX, plies: 0, loss: Some(Zone { fields: 0, plies: 0 }), win: None };

    /// Takes in a move to a field, its value for the opponent, and the zone of that if it is a win or a loss.
    #[inline]
    pub fn absorb(&mut self, field: u64, child: Value, zone: Option<Zone>, alpha: Score) {
        let Some(Zone { fields, plies }) = zone.map(|zone| Zone { plies: zone.plies + 1, ..zone }) else {
            self.loss = None;
            return;
        };
        if child.ceiling.score < Score::default() {
            (self.loss, self.win) = (None, Some(Zone { fields: fields | field, plies }));
            return;
        }
        self.loss = self.loss.map(|all| Zone { fields: all.fields | fields, plies: all.plies.max(plies) });
        if -Score::win_in(plies.into()) <= alpha {
            (self.fields, self.plies) = (self.fields & fields, self.plies.max(plies));
        }
    }

    /// Whether a move to a field is outside the region. If so, the minimax has taken in its loss.
    #[inline]
    pub fn refutes(&self, field: u64, step: Move, minimax: &mut Minimax) -> bool {
        let win = Value::at_least(Bound::certain(Score::win_in(u16::from(self.plies).saturating_sub(1))));
        field & self.fields == 0
            && minimax.absorb_known(Attempt { flips: true, ..Attempt::test(step, 0) }, win) == Effect::Refuted
    }

    /// The zone of the finished node.
    #[inline]
    pub fn zone(&self, value: Value) -> Option<Zone> {
        match winner(value)? {
            true => self.win,
            false => self.loss,
        }
    }
}

/// Whether the side to move is the winner, if the value proves that there is one.
#[inline]
pub(super) fn winner(Value { floor, ceiling }: Value) -> Option<bool> {
    let is_won = |bound: Bound, score: Score| bound.proven && score > Score::default() && score.distance().is_some();
    if is_won(floor, floor.score) { Some(true) } else { is_won(ceiling, -ceiling.score).then_some(false) }
}

/// The zones of the positions that were finished last. It takes no memory until it has one.
#[derive(Default)]
pub(super) struct ZoneMemory(Vec<Option<(Signature, Zone)>>);

impl ZoneMemory {
    #[inline]
    pub fn get(&self, position: Signature) -> Option<Zone> {
        self.0.get(slot(position)).copied().flatten().filter(|kept| kept.0 == position).map(|kept| kept.1)
    }

    #[inline]
    pub fn keep(&mut self, position: Signature, zone: Zone) {
        self.0.resize(1 << SLOT_BITS, None);
        self.0[slot(position)] = Some((position, zone));
    }
}

#[inline]
fn slot(position: Signature) -> usize {
    (position.0 >> (u64::BITS - SLOT_BITS)) as usize
}
