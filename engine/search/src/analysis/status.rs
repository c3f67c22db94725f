//! How a whole analysis stands: its phase, its clock, its limits, and the workers' reports.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::work::Searcher;
use crate::{Crew, Limits, PeerId, Report, Timeline, Work};

/// How long a result waits for the workers' last counts.
const CLOSE_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// It has no processor, and its clock stands still.
    Waiting,
    /// Since when.
    Searching(Duration),
    /// Since when.
    Closing(Duration),
}

pub(super) struct Status {
    pub phase: Phase,
    /// The search time before the present phase.
    earlier_time: Duration,
    /// Of a trial, or from before a restart.
    earlier_work: Option<(Searcher, Work)>,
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
    pub fn new(limits: Limits, earlier_time: Duration, earlier_work: Option<(Searcher, Work)>) -> Self {
        let (reports, timelines, closed) = Default::default();
        Self {
            phase: Phase::Waiting,
            earlier_time,
            earlier_work,
            limits,
            reports,
            timelines,
            critical_path: Some(0),
            closed,
        }
    }

    pub fn take_report(&mut self, worker: PeerId, work: Work, timelines: Option<Vec<Timeline>>) {
        self.reports.insert(worker, work);
        self.closed.extend(timelines.map(|timelines| (worker, timelines)));
    }

    pub fn nodes_left(&self, local: &[Work]) -> u64 {
        self.limits.nodes.map_or(u64::MAX, |limit| limit.saturating_sub(self.work(local).nodes))
    }

    pub fn work(&self, local: &[Work]) -> Work {
        local.iter().chain(self.reports.values()).copied().chain(self.earlier_work.map(|(_, work)| work)).sum()
    }

    pub fn is_closing(&self) -> bool {
        matches!(self.phase, Phase::Closing(_))
    }

    pub fn enter(&mut self, phase: Phase, now: Duration) {
        (self.earlier_time, self.phase) = (self.elapsed(now), phase);
    }

    pub fn is_past_a_limit(&self, local: &[Work], now: Duration) -> bool {
        matches!(self.phase, Phase::Searching(_))
            && (self.nodes_left(local) == 0 || self.limits.time.is_some_and(|limit| self.elapsed(now) >= limit))
    }

    pub fn is_closed(&self, mut workers: impl Iterator<Item = PeerId>, now: Duration) -> bool {
        let Phase::Closing(since) = self.phase else { return false };
        now >= since + CLOSE_PATIENCE || workers.all(|worker| self.closed.contains_key(&worker))
    }

    /// When something is next due, if only time passes.
    pub fn deadline(&self) -> Option<Duration> {
        match self.phase {
            Phase::Waiting => None,
            Phase::Searching(since) => {
                self.limits.time.map(|limit| since.saturating_add(limit.saturating_sub(self.earlier_time)))
            }
            Phase::Closing(since) => Some(since + CLOSE_PATIENCE),
        }
    }

    pub fn elapsed(&self, now: Duration) -> Duration {
        match self.phase {
            Phase::Searching(since) => self.earlier_time.saturating_add(now.saturating_sub(since)),
            Phase::Waiting | Phase::Closing(_) => self.earlier_time,
        }
    }

    /// A report without its verdicts. A processor that was allotted and never needed has an empty timeline.
    pub fn figures(&self, local: &[Work], allotted: &Crew, now: Duration) -> Report {
        let processors = local.iter().enumerate().map(|(index, &work)| (Searcher::Processor(index), work));
        let peers = self.reports.iter().map(|(&peer, &work)| (Searcher::Peer(peer), work));
        let mut searchers = BTreeMap::<Searcher, Work>::new();
        processors
            .chain(peers)
            .chain(self.earlier_work)
            .for_each(|(by, work)| *searchers.entry(by).or_default() += work);
        let unused = Timeline(vec![0; Timeline::SLICES as usize]);
        let of_workers = self.closed.iter().flat_map(|(&worker, timelines)| {
            timelines.iter().chain(std::iter::repeat_n(&unused, allotted.on(worker).saturating_sub(timelines.len())))
        });
        Report {
            workers: searchers.into_iter().map(|(searcher, work)| (searcher.to_string(), work)).collect(),
            timelines: self.timelines.iter().chain(of_workers).cloned().collect(),
            elapsed: self.elapsed(now),
            critical_path: self.critical_path.filter(|&nodes| nodes > 0),
            ..Report::default()
        }
    }
}
