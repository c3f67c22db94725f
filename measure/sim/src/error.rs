//! Why a run has no result.

use plywood_search::SearchError;
use plywood_table::TableError;

/// Why a run has no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// The tables do not fit in this machine's memory.
    #[error(transparent)]
    Memory(#[from] TableError),
    /// The search failed, as it would have on a real cluster.
    #[error(transparent)]
    Search(#[from] SearchError),
    /// The observer ended it.
    #[error("the simulation was abandoned")]
    Abandoned,
    /// Nothing more can happen, as when every worker has crashed.
    #[error("the simulated search has stalled")]
    Stalled,
}
