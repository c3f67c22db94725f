//! What machines say to each other. Nothing here depends on a back end's layout.

use std::time::Duration;

use plywood_game::{Fault, Fingerprint, Signature};
use plywood_table::PackedEntry;

use crate::{ArmCount, Depth, Heuristic, Prospect, Summary, Timeline, Value, Window, Work};

/// A table entry with its key.
pub type Keyed = (Signature, PackedEntry);

/// A machine. The coordinator hands these out, and never the same one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PeerId(pub u64);

/// What a machine does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PeerKind {
    /// It holds the roots, and searches nothing.
    Coordinator,
    /// It searches.
    Worker,
    /// It holds a table, and searches nothing.
    TableServer,
}

/// One position under analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AnalysisId(pub u64);

/// One search of one subtree. Its owner never uses the same id twice in an analysis, so a late result matches nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct JobId(pub u64);

/// An idle machine's request for work, which can be passed on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lease {
    /// The idle machine.
    pub thief: PeerId,
    /// How long it will wait.
    pub time: Duration,
    /// How long a node takes it, or zero if it does not know yet.
    pub node_time: Duration,
}

/// A subtree for a thief to search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobOrder {
    /// The owner's id for it.
    pub job: JobId,
    /// The state, in the game's canonical form.
    pub state: Vec<u8>,
    /// The positions above it since the last irreversible move.
    pub trail: Vec<Signature>,
    /// The depth, or the moves allowed in a puzzle.
    pub depth: Depth,
    /// The window.
    pub window: Window,
    /// In a puzzle, the estimate to prune with.
    pub heuristic: Heuristic,
    /// The owner's entries along its best line.
    pub entries: Vec<Keyed>,
    /// Idle machines that can help with it.
    pub leases: Vec<Lease>,
    /// How long the owner has had work to give.
    pub on_offer: Duration,
}

/// What a thief found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobResult {
    /// The owner's id for the job.
    pub job: JobId,
    /// The value.
    pub value: Value,
    /// The best line.
    pub line: Vec<Fingerprint>,
    /// The size of the subtree.
    pub nodes: u64,
    /// From max-n, in place of the value.
    pub prospect: Option<Prospect>,
    /// The thief's entries along the best line.
    pub entries: Vec<Keyed>,
    /// Machines that are idle now that it is done.
    pub leases: Vec<Lease>,
}

/// A message about one analysis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SearchMessage {
    /// These machines are idle. A job for one comes as a `Grant`.
    Steal(Vec<Lease>),
    /// Here is a job.
    Grant(JobOrder),
    /// The sender has no job and expects none, so the receiver's lease is over.
    Refuse,
    /// The thief gives a job back unsearched.
    Decline(JobId),
    /// The thief has finished a job.
    Result(JobResult),
    /// The owner no longer needs a job.
    Cancel(JobId),
    /// The owner has a new window for a job.
    Retarget(JobId, Window),
    /// Credit for the history heuristic, by slot.
    History(Vec<(u16, u32)>),
    /// In Monte Carlo search: what the sender has counted since it last said.
    Counts(Vec<ArmCount>),
    /// In Monte Carlo search: how things stand on a worker.
    Summary(Summary),
    /// A worker's work so far. Its first says that it is ready, and its last answers `Close`.
    Work {
        /// The totals.
        work: Work,
        /// Each processor's timeline, in the last report only.
        timelines: Option<Vec<Timeline>>,
    },
    /// The analysis must give way to another, or may go on.
    Paused(bool),
    /// The analysis is over, after this much search time.
    Close(Duration),
    /// The rules misbehaved in the sender's part of the search.
    Fault(Fault),
    /// The sender cannot do its part, for this reason.
    Failed(String),
}

/// Whom a batch of entries is for. Each relay narrows it, so nothing goes round in circles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// The receiver alone.
    Receiver,
    /// The receiver, which is a hub, and its members.
    Group,
    /// Every table.
    Everyone,
}

/// A message between tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TableMessage {
    /// Entries to keep.
    Store {
        /// Each with its key.
        entries: Vec<Keyed>,
        /// Whom they are for.
        audience: Audience,
    },
    /// Keys to look up. What is found comes back as a `Store`.
    Fetch(Vec<Signature>),
}

/// Anything that one machine sends another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Message {
    /// About an analysis.
    Search(AnalysisId, SearchMessage),
    /// Between tables, on behalf of an analysis.
    Table(AnalysisId, TableMessage),
}

impl Message {
    /// The number of table entries and keys that it carries.
    pub fn entries(&self) -> usize {
        match self {
            Self::Table(_, TableMessage::Store { entries, .. })
            | Self::Search(_, SearchMessage::Grant(JobOrder { entries, .. }))
            | Self::Search(_, SearchMessage::Result(JobResult { entries, .. })) => entries.len(),
            Self::Table(_, TableMessage::Fetch(keys)) => keys.len(),
            Self::Search(..) => 0,
        }
    }

    /// About how long it is on a link, with the framing of gRPC and HTTP/2.
    pub fn bytes(&self) -> usize {
        const FRAMED_ENVELOPE: usize = 20;
        let content = match self {
            Self::Table(_, TableMessage::Fetch(keys)) => return FRAMED_ENVELOPE + 8 * keys.len(),
            Self::Search(_, SearchMessage::Grant(order)) => {
                24 + 12 * order.leases.len() + order.state.len() + 8 * order.trail.len()
            }
            Self::Search(_, SearchMessage::Result(result)) => 20 + 12 * result.leases.len() + 8 * result.line.len(),
            Self::Search(_, SearchMessage::Steal(leases)) => 12 * leases.len(),
            Self::Search(_, SearchMessage::Counts(arms) | SearchMessage::Summary(Summary { arms, .. })) => {
                20 * arms.len()
            }
            Self::Search(_, SearchMessage::Retarget(..)) => 10,
            Self::Search(_, SearchMessage::History(gains)) => 5 * gains.len(),
            Self::Search(_, SearchMessage::Work { timelines, .. }) => {
                40 + timelines.iter().flatten().map(|timeline| timeline.0.len()).sum::<usize>()
            }
            _ => 0,
        };
        FRAMED_ENVELOPE + content + 16 * self.entries()
    }
}
