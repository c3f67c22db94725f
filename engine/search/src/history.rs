//! The history heuristic: moves that were best elsewhere are tried first.

use plywood_game::Move;

use crate::{Depth, Found};

const SLOT_BITS: u32 = 13;

/// Credit for each move, by a hash of its encoding.
#[derive(Clone)]
pub(crate) struct History(Box<[u32; 1 << SLOT_BITS]>);

impl Default for History {
    fn default() -> Self {
        Self(Box::new([0; 1 << SLOT_BITS]))
    }
}

#[inline]
fn slot(step: Move) -> usize {
    (step.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOT_BITS)) as usize
}

impl History {
    #[inline]
    pub fn credit(&self, step: Move) -> u32 {
        self.0[slot(step)]
    }

    #[inline]
    pub fn reward(&mut self, step: Move, depth: Depth) {
        // A solver's depths are huge, and mean no more than a deep search's.
        let plies = u32::from(depth.plies().min(24));
        let credit = &mut self.0[slot(step)];
        *credit = credit.saturating_add(plies * plies);
    }

    /// The slots that have more credit than in `earlier`, and by how much.
    pub fn gains_since(&self, earlier: &Self) -> Vec<(u16, u32)> {
        let each = self.0.iter().zip(earlier.0.iter()).zip(0..);
        each.filter(|((now, then), _)| now > then).map(|((now, then), slot)| (slot, now - then)).collect()
    }

    /// The slots that have credit, and how much.
    pub fn credits(&self) -> Vec<(u16, u32)> {
        (0..).zip(self.0.iter().copied()).filter(|&(_, credit)| credit > 0).collect()
    }

    /// `None` while it is empty.
    pub fn checkpoint(&self) -> Option<Found> {
        Some(self.credits()).filter(|credits| !credits.is_empty()).map(Found::History)
    }

    pub fn add(&mut self, gains: &[(u16, u32)]) {
        for &(slot, gain) in gains {
            if let Some(credit) = self.0.get_mut(usize::from(slot)) {
                *credit = credit.saturating_add(gain);
            }
        }
    }
}
