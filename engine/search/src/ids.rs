//! The names of machines, analyses and jobs.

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

/// One position under analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AnalysisId(pub u64);

/// One search of one subtree. Its owner never uses the same id twice in an analysis, so a late result matches nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct JobId(pub u64);
