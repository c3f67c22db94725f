//! Counts of the work done.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::PeerId;

/// What a search cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Work {
    /// Positions visited.
    pub nodes: u64,
    /// Positions evaluated, estimated or found to be the end of the game.
    pub evaluations: u64,
    /// Jobs taken from another processor.
    pub steals: u64,
    /// Table probes.
    pub table_probes: u64,
    /// Those that found an entry.
    pub table_hits: u64,
    /// Of those, the entries that another machine wrote.
    pub shared_hits: u64,
    /// Messages sent, and those received from machines that do not search.
    pub messages: u64,
    /// About how many bytes those had.
    pub bytes: u64,
    /// The time in which a processor had a job.
    pub busy: Duration,
    /// The idle time in which a processor's next job was not free yet, as when it waited for an eldest brother.
    pub synchronising: Duration,
    /// The processor time that went into messages, and into getting at the machine's jobs.
    pub communicating: Duration,
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.nodes = self.nodes.saturating_add(other.nodes);
        self.evaluations = self.evaluations.saturating_add(other.evaluations);
        self.steals = self.steals.saturating_add(other.steals);
        self.table_probes = self.table_probes.saturating_add(other.table_probes);
        self.table_hits = self.table_hits.saturating_add(other.table_hits);
        self.shared_hits = self.shared_hits.saturating_add(other.shared_hits);
        self.messages = self.messages.saturating_add(other.messages);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.busy = self.busy.saturating_add(other.busy);
        self.synchronising = self.synchronising.saturating_add(other.synchronising);
        self.communicating = self.communicating.saturating_add(other.communicating);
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Searcher {
    /// A processor of the machine that holds the root.
    Processor(usize),
    /// Another machine.
    Peer(PeerId),
    /// Whoever searched before a restart.
    Earlier,
}

impl std::fmt::Display for Searcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Processor(index) => write!(f, "thread-{}", index + 1),
            Self::Earlier => f.write_str("before-restart"),
            Self::Peer(peer) => write!(f, "worker-{}", peer.0),
        }
    }
}
