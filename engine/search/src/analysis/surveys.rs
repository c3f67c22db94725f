//! When a machine says how its jobs stand, and which of its entries belong to the [top of the tree](super::top).

use std::time::Duration;

use plywood_table::{Entry, Keyed};

use crate::host::Host;
use crate::participant::Participant;

/// Surveys are this share of the time so far apart, within these limits.
const SURVEYS: u32 = 32;
const INTERVALS: [Duration; 2] = [Duration::from_millis(10), Duration::from_millis(500)];
/// A larger crew makes them that much rarer, to spare the root's machine.
const WORKERS_PER_INTERVAL: usize = 8;
/// A subtree is at the top if it took this share of all processor time so far, within these limits.
const SUBTREES: u32 = 1 << 18;
const SUBTREE_TIMES: [Duration; 2] = [Duration::from_micros(500), Duration::from_secs(60)];

pub(super) struct Surveys {
    opened_at: Duration,
    due: Duration,
    /// How long a subtree must take to be at the top.
    pub worth_keeping: Duration,
    kept: Vec<Keyed>,
}

impl Surveys {
    pub fn new(now: Duration) -> Self {
        Self { opened_at: now, due: now + INTERVALS[0], worth_keeping: SUBTREE_TIMES[0], kept: Vec::new() }
    }

    pub fn is_due(&self, host: &Host) -> bool {
        host.now >= self.due
    }

    pub fn keep(&mut self, entries: &[Keyed], local: &Participant) {
        let least = Entry::work_of(local.rate.nodes_in(self.worth_keeping));
        self.kept.extend(entries.iter().filter(|(_, entry)| entry.work() >= least));
    }

    /// Gives the entries since the last survey, and plans the next.
    pub fn take(&mut self, local: &Participant, host: &Host) -> Vec<Keyed> {
        let (age, crowd) = (host.now - self.opened_at, 1 + local.peers.workers.len() / WORKERS_PER_INTERVAL);
        self.due = host.now + (age / SURVEYS).max(INTERVALS[0] * crowd as u32).min(INTERVALS[1]);
        let share = (age * local.peers.processors as u32 / SUBTREES).max(SUBTREE_TIMES[0] * crowd as u32);
        self.worth_keeping = share.min(SUBTREE_TIMES[1]);
        std::mem::take(&mut self.kept)
    }
}
