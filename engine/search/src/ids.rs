//! The names of machines, batches, analyses, jobs and requests for work.

use serde::{Deserialize, Serialize};

/// A machine. The coordinator hands these out, and never the same one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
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

/// One position under analysis, or the trials of one batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AnalysisId(pub u64);

/// One search of one subtree. Its owner never uses the same id twice in an analysis, so a late result matches nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct JobId(pub u64);

/// One of a machine's requests for work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeaseId {
    /// A machine has a slot for each processor. A later lease in the same slot replaces this one.
    pub slot: u16,
    /// Tells it from the earlier leases in that slot.
    pub serial: u16,
}

/// Positions that are analysed in the same way for one user. A position on its own is a batch of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BatchId(pub u64);

/// Where a position is in its batch, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place(pub u32);
