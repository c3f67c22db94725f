//! How a whole analysis stands: its phase, its clock, its limits, and the workers' reports.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::algorithm::Findings;
use crate::work::Searcher;
use crate::{Checkpoint, Limits, PeerId, Progress, Timeline, Work};

/// How long the first worker that is ready waits for the others to compile the game.
const START_PATIENCE: Duration = Duration::from_secs(2);
/// How long a result waits for the workers' last counts.
const CLOSE_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// Since when some worker has been ready.
    Starting(Option<Duration>),
    /// Since when.
    Searching(Duration),
    /// Giving way to another analysis.
    Paused,
    /// Since when, and after how much search time.
    Closing(Duration, Duration),
}

pub(super) struct Status {
    pub phase: Phase,
    /// The search time before the present phase.
    earlier_time: Duration,
    /// The nodes of earlier runs.
    earlier_nodes: u64,
    limits: Limits,
    reports: BTreeMap<PeerId, Work>,
    /// From the processors here, once the search is over.
    pub timelines: Vec<Timeline>,
    /// Of the finished passes. A best-first search has none.
    pub critical_path: Option<u64>,
    /// The timelines of the workers that have made their last report.
    closed: BTreeMap<PeerId, Vec<Timeline>>,
}

impl Status {
    pub fn new(limits: Limits, past: &[Checkpoint]) -> Self {
        Self {
            phase: Phase::Starting(None),
            earlier_time: past.last().map_or(Duration::ZERO, |last| last.elapsed),
            earlier_nodes: past.last().map_or(0, |last| last.total_nodes),
            limits,
            reports: BTreeMap::new(),
            timelines: Vec::new(),
            critical_path: Some(0),
            closed: BTreeMap::new(),
        }
    }

    pub fn take_report(&mut self, worker: PeerId, work: Work, timelines: Option<Vec<Timeline>>, now: Duration) {
        self.reports.insert(worker, work);
        self.closed.extend(timelines.map(|timelines| (worker, timelines)));
        if self.phase == Phase::Starting(None) {
            self.phase = Phase::Starting(Some(now));
        }
    }

    /// Whether it is time to start. With no workers and no processors here, it waits for some.
    pub fn may_start(&self, needs_no_workers: bool, workers: &[PeerId], now: Duration) -> bool {
        let Phase::Starting(ready_since) = self.phase else { return false };
        let all_ready = || workers.iter().all(|worker| self.reports.contains_key(worker));
        needs_no_workers || ready_since.is_some_and(|since| now >= since + START_PATIENCE || all_ready())
    }

    pub fn nodes_left(&self, local: &[Work]) -> u64 {
        self.limits.nodes.map_or(u64::MAX, |limit| limit.saturating_sub(self.nodes(local)))
    }

    pub fn nodes(&self, local: &[Work]) -> u64 {
        local.iter().chain(self.reports.values()).copied().sum::<Work>().nodes.saturating_add(self.earlier_nodes)
    }

    /// Stops the clock, or starts it again.
    pub fn set_paused(&mut self, is_paused: bool, now: Duration) {
        match self.phase {
            Phase::Searching(_) if is_paused => (self.earlier_time, self.phase) = (self.elapsed(now), Phase::Paused),
            Phase::Paused if !is_paused => self.phase = Phase::Searching(now),
            _ => {}
        }
    }

    pub fn is_past_a_limit(&self, local: &[Work], now: Duration) -> bool {
        matches!(self.phase, Phase::Searching(_))
            && (self.nodes_left(local) == 0 || self.limits.time.is_some_and(|limit| self.elapsed(now) >= limit))
    }

    pub fn is_closed(&self, workers: &[PeerId], now: Duration) -> bool {
        let Phase::Closing(since, _) = self.phase else { return false };
        now >= since + CLOSE_PATIENCE || workers.iter().all(|worker| self.closed.contains_key(worker))
    }

    /// When something is next due, if only time passes.
    pub fn deadline(&self) -> Option<Duration> {
        match self.phase {
            Phase::Starting(ready_since) => ready_since.map(|since| since + START_PATIENCE),
            Phase::Searching(since) => {
                self.limits.time.map(|limit| since.saturating_add(limit.saturating_sub(self.earlier_time)))
            }
            Phase::Paused => None,
            Phase::Closing(since, _) => Some(since + CLOSE_PATIENCE),
        }
    }

    pub fn elapsed(&self, now: Duration) -> Duration {
        match self.phase {
            Phase::Starting(_) | Phase::Paused => self.earlier_time,
            Phase::Searching(since) => self.earlier_time.saturating_add(now.saturating_sub(since)),
            Phase::Closing(_, elapsed) => elapsed,
        }
    }

    pub fn progress(&self, findings: Findings, local: &[Work], now: Duration) -> Progress {
        let processors = local.iter().enumerate().map(|(index, &work)| (Searcher::Processor(index), work));
        let peers = self.reports.iter().map(|(&peer, &work)| (Searcher::Peer(peer), work));
        let earlier = (self.earlier_nodes > 0)
            .then(|| (Searcher::Earlier, Work { nodes: self.earlier_nodes, ..Work::default() }));
        Progress {
            findings,
            searchers: processors.chain(peers).chain(earlier).collect(),
            timelines: self.timelines.iter().chain(self.closed.values().flatten()).cloned().collect(),
            elapsed: self.elapsed(now),
            critical_path: self.critical_path.filter(|&nodes| nodes > 0),
        }
    }
}
