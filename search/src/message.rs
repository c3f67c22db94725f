//! What machines say to each other. Nothing here depends on a back end's layout.

use plywood_game::{Fault, Fingerprint, Signature};
use plywood_table::PackedEntry;

use crate::{Depth, Value, Window, Work};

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
}

/// A message about one analysis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SearchMessage {
    /// The sender is idle. The answer is `Grant` or `Refuse`.
    Steal,
    /// Here is a job.
    Grant(JobOrder),
    /// There is no job now. The sender will `Offer` when there is.
    Refuse,
    /// There is a job now.
    Offer,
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
    /// A worker's work so far. Its first says that it is ready, and its last answers `Close`.
    Work {
        /// The totals.
        work: Work,
        /// No more will follow.
        is_last: bool,
    },
    /// The analysis is over.
    Close,
    /// The rules misbehaved in the sender's part of the search.
    Fault(Fault),
    /// The sender cannot do its part, for this reason.
    Failed(String),
}

/// A message between tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TableMessage {
    /// Entries to keep.
    Store {
        /// Each with its key.
        entries: Vec<(Signature, PackedEntry)>,
        /// The receiver is to pass them on to every other table.
        relay: bool,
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
