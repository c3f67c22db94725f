//! Counts of the work done.

use crate::PeerId;

/// What a search cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    /// Positions visited.
    pub nodes: u64,
    /// Positions evaluated, estimated or found to be the end of the game.
    pub evaluations: u64,
    /// Jobs taken from another processor.
    pub steals: u64,
    /// Table probes that found an entry.
    pub table_hits: u64,
    /// Of those, the entries that another machine wrote.
    pub shared_hits: u64,
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.nodes = self.nodes.saturating_add(other.nodes);
        self.evaluations = self.evaluations.saturating_add(other.evaluations);
        self.steals = self.steals.saturating_add(other.steals);
        self.table_hits = self.table_hits.saturating_add(other.table_hits);
        self.shared_hits = self.shared_hits.saturating_add(other.shared_hits);
    }
}

impl std::iter::Sum for Work {
    fn sum<I: Iterator<Item = Self>>(each: I) -> Self {
        each.fold(Self::default(), |mut total, work| {
            total += work;
            total
        })
    }
}

/// Who did some work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Searcher {
    /// A processor of the machine that holds the root.
    Processor(usize),
    /// Another machine.
    Peer(PeerId),
}

impl std::fmt::Display for Searcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Processor(index) => write!(f, "thread-{}", index + 1),
            Self::Peer(peer) => write!(f, "worker-{}", peer.0),
        }
    }
}
