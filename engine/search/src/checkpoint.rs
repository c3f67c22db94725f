//! What a coordinator writes down, so that a restart does not search it again.

use std::time::Duration;

use plywood_game::{Fingerprint, Signature};

use crate::Solved;

/// A finished search of the root, or of one of its children. Its value is true whatever has happened since.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    /// Identifies the search of the root: its position and its query.
    pub pass: Signature,
    /// The child, or `None` if the whole pass is finished.
    pub child: Option<Fingerprint>,
    /// What was found.
    pub solved: Solved,
    /// The analysis's search time so far.
    pub elapsed: Duration,
    /// Its nodes so far.
    pub total_nodes: u64,
}

impl Checkpoint {
    /// The pass of a checkpoint that only says that a fault has made the root change its plan.
    pub(crate) const CHANGE_OF_PLAN: Signature = Signature(0);
}
