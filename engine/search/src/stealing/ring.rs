//! Round-robin stealing: a thief asks the machines in turn, from the one after itself.

use super::policy::Policy;
use crate::PeerId;

/// Whom it asked last.
pub(super) struct Ring(Option<PeerId>);

impl Ring {
    pub fn boxed(me: PeerId) -> Box<dyn Policy> {
        Box::new(Self(Some(me)))
    }
}

impl Policy for Ring {
    fn victim(&mut self, workers: &[PeerId]) -> Option<PeerId> {
        self.0 = workers.iter().copied().find(|&worker| Some(worker) > self.0);
        self.0
    }
}
