//! Why a search fails.

use plywood_game::Fault;

/// Why a search cannot start, or could not go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SearchError {
    /// The options do not fit the game, or each other.
    #[error("{0}")]
    Unfit(&'static str),
    /// A puzzle cannot be solved from the position.
    #[error("this position cannot be solved: {0}")]
    Unsolvable(String),
    /// The rules misbehaved.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// Another machine could not do its part.
    #[error("{0}")]
    Remote(String),
}
