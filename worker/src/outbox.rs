//! What one participation may send.
//!
//! Its machine hears of a lost link only after the events before that. Until then it must send nothing to that peer: the
//! message would go down a new link, to a machine that has forgotten what it is about.

use std::sync::{PoisonError, RwLock};

use plywood_mesh::Links;
use plywood_proto::COORDINATOR;
use plywood_search::PeerId;

pub(crate) struct Outbox {
    links: Links,
    /// A peer is here from each loss of its link until the machine hears of the next.
    lost: RwLock<Vec<PeerId>>,
}

impl Outbox {
    pub fn new(links: Links) -> Self {
        Self { links, lost: RwLock::default() }
    }

    /// Lets `send` use the links, unless that to this peer or to the coordinator has been lost.
    pub fn to(&self, peer: PeerId, send: impl FnOnce(&Links)) {
        let lost = self.lost.read().unwrap_or_else(PoisonError::into_inner);
        if !lost.contains(&peer) && !lost.contains(&COORDINATOR) {
            send(&self.links);
        }
    }

    pub fn close_to(&self, peer: PeerId) {
        self.lost.write().unwrap_or_else(PoisonError::into_inner).push(peer);
    }

    /// Undoes one [`Outbox::close_to`].
    pub fn open_to(&self, peer: PeerId) {
        self.lost.write().unwrap_or_else(PoisonError::into_inner).extract_if(.., |lost| *lost == peer).next();
    }
}
