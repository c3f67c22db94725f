//! A job, and where it is.

use plywood_game::{Fault, Fingerprint};

use super::split::Split;
use crate::algorithm::{Attempt, LeafId, Node, Task};
use crate::{Doubt, Forecast, JobId, NodeType, Payload, PeerId, Solved};

/// Who is waiting for a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Client {
    /// The root driver on this machine.
    Root,
    /// The machine that it was stolen from, and its id there.
    Owner(PeerId, JobId),
}

pub(super) enum Parent {
    Client(Client, Box<Task>),
    Node(JobId, Attempt, Fingerprint),
    TopTree(LeafId),
}

pub(super) enum Place {
    Queued,
    /// In a kernel. If its query has changed since, it must come out to take the new one.
    Running {
        retargeted: bool,
    },
    Split(Box<Split>),
    Stolen(PeerId),
}

pub(super) struct Job {
    pub parent: Parent,
    pub query: Payload,
    pub place: Place,
    /// What its parent expects of it.
    pub expects: NodeType,
    /// How many of its brothers were begun before it.
    pub rank: u16,
    pub doubt: Doubt,
    /// What its thief knows of that, if it is stolen.
    pub told_doubt: Doubt,
    /// Its children that were expected to cut it off, and have not.
    pub failures: u8,
    /// What its owner knows of those, if it is another machine's.
    pub told_failures: u8,
    /// The last news from the kernel or the thief that has it.
    pub forecast: Forecast,
}

/// Where a new job can come from.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Node(JobId),
    TopTree,
}

/// What the tree needs done outside it.
pub(crate) enum Event {
    Deliver(Client, Box<Task>, Solved),
    Cancel(PeerId, JobId),
    Retarget(PeerId, JobId, Payload),
    /// A node is finished, and can be stored.
    Finished(Node),
    Failed(Fault),
}

/// A job that was just handed out.
pub(crate) struct Assignment {
    pub job: JobId,
    pub task: Task,
    pub expects: NodeType,
    /// The seat whose node it came from, or `None` for a job that was queued whole.
    pub origin: Option<usize>,
}
