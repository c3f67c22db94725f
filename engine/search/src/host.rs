//! What the analyses on one machine have in common.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use plywood_table::Table;

use crate::{AnalysisId, Checkpoint, Message, PeerId, PeerKind, Progress, SearchError, Work};

/// What a machine asks of its driver.
pub enum Action {
    /// Send a message.
    Send(PeerId, Message),
    /// An analysis whose root is here has finished an iteration.
    Iteration(AnalysisId, Progress),
    /// Record this, to [`crate::Machine::resume`] from.
    Checkpoint(AnalysisId, Checkpoint),
    /// An analysis whose root is here is over. Every one that is submitted ends with this, once.
    Finished(AnalysisId, Result<Progress, SearchError>),
}

pub(crate) struct Host {
    pub me: PeerId,
    pub table: Arc<Table>,
    pub linked: BTreeMap<PeerId, PeerKind>,
    /// For each processor, whether it has nothing to do.
    pub idle: Vec<bool>,
    /// How many analyses have been opened.
    pub opened: u64,
    /// Of all its analyses, past ones too.
    pub work: Work,
    pub actions: Vec<Action>,
    pub now: Duration,
}
