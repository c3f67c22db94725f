//! The life of an analysis on the machine that holds its root: starting, limits, and the workers' last reports.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Root;
use crate::{Limits, PeerId, Progress, SearchError, Searcher, Timeline, Work};

/// How long the first worker that is ready waits for the others to compile the game.
const START_PATIENCE: Duration = Duration::from_secs(2);
/// How long a result waits for the workers' last counts.
const CLOSE_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Since when some worker has been ready.
    Starting(Option<Duration>),
    /// Since when.
    Searching(Duration),
    /// Since when, and after how much search time.
    Closing(Duration, Duration),
}

pub(crate) struct Home {
    pub root: Root,
    pub phase: Phase,
    pub failure: Option<SearchError>,
    limits: Limits,
    reports: BTreeMap<PeerId, Work>,
    /// From the processors here, once the search is over.
    pub timelines: Vec<Timeline>,
    /// The timelines of the workers that have made their last report.
    closed: BTreeMap<PeerId, Vec<Timeline>>,
}

impl Home {
    pub fn new(root: Root, limits: Limits) -> Self {
        Self {
            root,
            phase: Phase::Starting(None),
            failure: None,
            limits,
            reports: BTreeMap::new(),
            timelines: Vec::new(),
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
    pub fn may_start(&self, has_processors: bool, workers: &[PeerId], now: Duration) -> bool {
        let Phase::Starting(ready_since) = self.phase else { return false };
        let all_ready = || workers.iter().all(|worker| self.reports.contains_key(worker));
        has_processors
            || self.root.task().is_none()
            || ready_since.is_some_and(|since| now >= since + START_PATIENCE || all_ready())
    }

    pub fn nodes_left(&self, local: &[Work]) -> u64 {
        let Some(limit) = self.limits.nodes else { return u64::MAX };
        limit.saturating_sub(local.iter().chain(self.reports.values()).copied().sum::<Work>().nodes)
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
            Phase::Searching(since) => self.limits.time.map(|limit| since.saturating_add(limit)),
            Phase::Closing(since, _) => Some(since + CLOSE_PATIENCE),
        }
    }

    pub fn elapsed(&self, now: Duration) -> Duration {
        match self.phase {
            Phase::Starting(_) => Duration::ZERO,
            Phase::Searching(since) => now.saturating_sub(since),
            Phase::Closing(_, elapsed) => elapsed,
        }
    }

    pub fn progress(&self, local: &[Work], now: Duration) -> Progress {
        let processors = local.iter().enumerate().map(|(index, &work)| (Searcher::Processor(index), work));
        let peers = self.reports.iter().map(|(&peer, &work)| (Searcher::Peer(peer), work));
        Progress {
            findings: self.root.findings.clone(),
            searchers: processors.chain(peers).collect(),
            timelines: self.timelines.iter().chain(self.closed.values().flatten()).cloned().collect(),
            elapsed: self.elapsed(now),
        }
    }
}
