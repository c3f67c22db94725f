//! Random stealing (Blumofe and Leiserson): every victim is as likely as any other.

use plywood_game::Signature;

use super::policy::Policy;
use crate::PeerId;

/// The state of a generator.
pub(super) struct Random(u64);

impl Random {
    pub fn boxed(me: PeerId) -> Box<dyn Policy> {
        Box::new(Self(me.0))
    }
}

impl Policy for Random {
    fn victim(&mut self, workers: &[PeerId]) -> Option<PeerId> {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        workers.get((Signature(self.0).scrambled().0 % (workers.len() as u64 + 1)) as usize).copied()
    }
}
