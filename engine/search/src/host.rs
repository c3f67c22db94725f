//! What the searches on one machine have in common.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use plywood_table::Table;

use crate::{AnalysisId, BatchId, Checkpoint, Crew, Message, PeerId, PeerKind, Place, Progress, SearchError, Work};

/// What a machine asks of its driver.
pub enum Action {
    /// Send a message.
    Send(PeerId, Message),
    /// Have another machine join, before any later message reaches it.
    Invite(Invitation),
    /// Something has happened to a position whose root is here.
    News(BatchId, Place, News),
    /// Pass this on to the machine that [holds](crate::Machine::hold) an analysis which this one has admitted.
    Direct(AnalysisId, Direction),
}

/// What the queue tells an analysis.
pub enum Direction {
    /// It may have these processors.
    Allot(Crew),
    /// It is to end with what it has found.
    Stop,
}

/// Asks a machine to [join](crate::Machine::join) an analysis, or [a batch's trials](crate::Machine::join_trials).
#[derive(Clone, Copy, Debug)]
pub struct Invitation {
    /// The machine.
    pub to: PeerId,
    /// What it is to join.
    pub id: AnalysisId,
    /// The batch.
    pub batch: BatchId,
    /// The analysis's position, or `None` for the trials.
    pub place: Option<Place>,
}

/// What has happened to a position.
pub enum News {
    /// It needs an analysis: prepare its search, and [start](crate::Machine::start) it.
    Promoted,
    /// It has finished an iteration.
    Iteration(Progress),
    /// It is still under way. This comes once a second.
    Progress(Progress),
    /// Record this, to start from after a restart.
    Checkpoint(Checkpoint),
    /// It is over. Every position ends with this, once, unless its batch is stopped first.
    Finished(Result<Progress, SearchError>),
}

pub(crate) struct Host {
    pub me: PeerId,
    pub table: Arc<Table>,
    pub linked: BTreeMap<PeerId, PeerKind>,
    /// For each processor, whether it has nothing to do.
    pub idle: Vec<bool>,
    /// Of all its searches, past ones too.
    pub work: Work,
    pub actions: Vec<Action>,
    /// What it has asked of itself.
    pub own_actions: VecDeque<Action>,
    pub now: Duration,
    serials: u64,
}

impl Host {
    pub fn new(me: PeerId, table: Arc<Table>, processors: usize) -> Self {
        let (linked, work, actions, own_actions, now) = Default::default();
        Self { me, table, linked, idle: vec![true; processors], work, actions, own_actions, now, serials: 0 }
    }

    pub fn send(&mut self, to: PeerId, message: Message) {
        self.ask(to, Action::Send(to, message));
    }

    pub fn invite(&mut self, invitation: Invitation) {
        self.ask(invitation.to, Action::Invite(invitation));
    }

    /// Tells apart the times that one id is opened, as it can be under another coordinator.
    pub fn new_serial(&mut self) -> u64 {
        self.serials += 1;
        self.serials
    }

    fn ask(&mut self, of: PeerId, action: Action) {
        if of == self.me { self.own_actions.push_back(action) } else { self.actions.push(action) }
    }
}
