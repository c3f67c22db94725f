//! One batch's positions, and how its share of the processors is divided among them.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::time::Duration;

use super::shares::{TURN, divide};
use super::testers::Testers;
use crate::host::Host;
use crate::trials::{Prepare, Tried, Unfinished};
use crate::{Action, Aim, AnalysisId, BatchId, Crew, News, Options, PeerId, Place};

/// A trial lasts from this long, so that a promotion is worth its messages, to this long, so that a crash loses little.
const SHORT_TRIAL: Duration = Duration::from_millis(128);
const LONG_TRIAL: Duration = Duration::from_millis(2048);
/// It is cut to this once there are processors to spare.
const LAST_TRIAL: Duration = Duration::from_millis(4);
/// Under a time limit, it takes at most one part in so many of that.
const TIME_PER_TRIAL: u32 = 20;
const SHORTEST_REVIEW: Duration = Duration::from_millis(4);

/// How a batch is searched, and for whom.
#[derive(Clone)]
pub struct Terms {
    /// The processors are divided evenly among users.
    pub user: String,
    /// Those of every position.
    pub options: Options,
    /// The most processors that it may have.
    pub processors: Option<NonZero<usize>>,
    /// For trials on the processors of the machine that holds the roots.
    pub prepare: Option<Prepare>,
}

#[derive(Default)]
pub(super) struct Promoted {
    /// Once its search has been prepared.
    pub analysis: Option<AnalysisId>,
    /// Until then: how far its trial got.
    pub trial: Option<Unfinished>,
    pub crew: Crew,
    /// The crew that its analysis knows of.
    pub allotted: Crew,
    /// Its processor time.
    served: Duration,
}

pub(super) struct Batch {
    id: BatchId,
    pub terms: Terms,
    pub testers: Testers,
    pub promoted: BTreeMap<Place, Promoted>,
    /// The workers that cannot take part.
    pub absent: BTreeSet<PeerId>,
    has_trials: bool,
    pub is_stopping: bool,
    /// Its processors, and their time so far.
    pub share: usize,
    served: Duration,
    /// The positions that have had some of that.
    begun: u32,
}

impl Batch {
    pub fn new(id: BatchId, terms: Terms, trials: AnalysisId) -> Self {
        // Sampling has no work that could be carried over, and a table is emptied for one position at a time.
        let has_trials = Aim::of(&terms.options) != Aim::Expectation && !terms.options.clear_tables;
        let (testers, promoted) = (Testers::new(trials), BTreeMap::new());
        Self {
            id,
            terms,
            testers,
            promoted,
            absent: BTreeSet::new(),
            has_trials,
            is_stopping: false,
            share: 0,
            served: Duration::ZERO,
            begun: 0,
        }
    }

    /// The most processors that it can use, of these workers'.
    pub fn wants(&self, workers: &BTreeMap<PeerId, usize>) -> usize {
        let present = || workers.iter().filter(|(worker, _)| !self.absent.contains(worker)).map(|it| it.1).sum();
        let usable = if self.absent.is_empty() { usize::MAX } else { present() };
        self.first_unfinished().map_or(0, |_| self.terms.processors.map_or(usable, |most| most.get().min(usable)))
    }

    pub fn first_unfinished(&self) -> Option<Place> {
        let firsts = [self.promoted.keys().next(), self.testers.unstarted.keys().next()];
        firsts.into_iter().flatten().copied().chain(self.testers.out()).min()
    }

    pub fn charge(&mut self, time: Duration) {
        self.served += time * self.share as u32;
        self.promoted.values_mut().for_each(|promoted| promoted.served += time * promoted.crew.processors() as u32);
    }

    /// How soon its share should be divided again, if it has more than one position.
    pub fn review_in(&self) -> Option<Duration> {
        (self.promoted.len() + self.trial_count() > 1)
            .then(|| (self.horizon() / 8).clamp(SHORTEST_REVIEW, TURN))
            .map(|time| if self.trial_count() == 0 { TURN } else { time })
    }

    /// Takes in the end of a trial. True if the position is promoted.
    pub fn absorb(&mut self, (from, place): (PeerId, Place), tried: Tried, host: &mut Host) -> bool {
        let Some(position) = self.testers.take_back(from, place) else { return false };
        match tried {
            Tried::Unstarted => _ = self.testers.unstarted.insert(place, position),
            Tried::Finished(report) => {
                self.begun += 1;
                self.testers.observe(report.elapsed);
                host.actions.push(Action::News(self.id, place, News::Finished(Ok((*report).into()))));
            }
            Tried::Unfinished(trial) => {
                self.testers.observe(trial.elapsed);
                let (crew, served) = (Crew::from_iter([(from, 1)]), trial.elapsed);
                self.promote(place, Promoted { trial: Some(trial), crew, served, ..Promoted::default() }, host);
                return true;
            }
        }
        false
    }

    /// Searches every position as an analysis from now on, which also brings out why a tester has failed.
    pub fn end_trials(&mut self, host: &mut Host) {
        self.has_trials = false;
        self.testers.dismiss(host);
    }

    /// The processors for each promoted position, and then those for trials.
    pub fn divide_share(&mut self, host: &mut Host) -> Vec<usize> {
        let is_alone = self.promoted.is_empty() && (self.trial_count() == 1 || !self.has_trials || self.is_stopping);
        if is_alone && let Some((place, _)) = self.testers.unstarted.pop_first() {
            self.promote(place, Promoted::default(), host);
        }
        let (trials, has_unstarted) = (self.trial_count(), !self.testers.unstarted.is_empty());
        let (horizon, time_limit) = (self.horizon(), self.terms.options.limits.time);
        let patience = match has_unstarted {
            _ if self.is_stopping => Duration::ZERO,
            true => Duration::from_millis(1 << (horizon / 2).clamp(SHORT_TRIAL, LONG_TRIAL).as_millis().ilog2()),
            false if 2 * (trials + self.promoted.len()) > self.share => SHORT_TRIAL,
            false => LAST_TRIAL,
        };
        self.testers.patience = patience.min(time_limit.map_or(Duration::MAX, |limit| limit / TIME_PER_TRIAL));
        // What a search finds in a given time depends on its processors, so each such position gets them all in turn.
        let takes_turns = time_limit.is_some() || !self.has_trials;
        let wants = self.promoted.values().enumerate().map(|(index, promoted)| match has_unstarted {
            _ if takes_turns => usize::from(index == 0) * self.share,
            // It is likely to need as long again, and should not end long after the rest.
            true => 1 << (1 + promoted.served.div_duration_f64(horizon).min(1e6) as usize).ilog2(),
            false => usize::MAX,
        });
        let for_last_trials = if takes_turns || has_unstarted { 0 } else { trials };
        let for_promoted = self.share.saturating_sub(for_last_trials).max(self.share.min(self.promoted.len()));
        let mut counts = divide(for_promoted, &Vec::from_iter(wants));
        counts.push((self.share - counts.iter().sum::<usize>()).min(if self.has_trials { trials } else { 0 }));
        counts
    }

    fn promote(&mut self, place: Place, promoted: Promoted, host: &mut Host) {
        self.begun += 1;
        self.promoted.insert(place, promoted);
        host.actions.push(Action::News(self.id, place, News::Promoted));
    }

    fn trial_count(&self) -> usize {
        self.testers.unstarted.len() + self.testers.out().count()
    }

    /// About how long it is until every position has begun.
    fn horizon(&self) -> Duration {
        let mean = self.served.max(SHORTEST_REVIEW) / (self.begun + 1);
        mean.mul_f64(self.trial_count().max(1) as f64 / self.share.max(1) as f64).max(SHORTEST_REVIEW)
    }
}
