//! A faster way through the small subtrees of a puzzle.

use crate::State;

/// What a [`Sweeper`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sweep {
    /// The positions that it estimated, not counting the one that it was given.
    pub nodes: u64,
    /// No solution is shorter than this, which is more than the moves allowed, and [`crate::Estimate::HOPELESS`] if
    /// every line ends. `None` leaves the subtree to the search: it may have a solution, or it is too large.
    pub shortest: Option<u16>,
}

/// Searches a subtree of IDA* in a form of its own, with no states, table or pauses. A wrong result makes proven
/// answers wrong.
pub trait Sweeper: Send + Sync {
    /// Looks at every line of up to `moves` moves from `state` that the estimates do not rule out, leaving out moves
    /// straight back, such as to `parent`. It gives up after about `most_nodes`. The puzzle is not solved in `state`,
    /// whose own estimate is at most `moves`.
    fn sweep(&self, parent: State<'_>, state: State<'_>, moves: u16, most_nodes: u64) -> Sweep;
}
