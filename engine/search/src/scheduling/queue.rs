//! The batches that share the processors. Users get even shares, and so do one user's batches.

use std::collections::BTreeMap;
use std::time::Duration;

use super::batch::{Batch, Terms};
use super::placement::place;
use super::shares::{Served, TURN, divide};
use crate::host::Host;
use crate::trials::{Prepare, Unfinished};
use crate::{AnalysisId, BatchId, Crew, Invitation, Payload, PeerId, Place, TrialMessage};

/// Each batch that has begun takes memory on the workers. Further ones wait for one of these to end.
const MOST_BEGUN: usize = 256;
const MOST_BEGUN_FOR_A_USER: usize = 32;

/// Lets a position's analysis begin.
pub struct Admission {
    /// The analysis.
    pub id: AnalysisId,
    pub(crate) position: (BatchId, Place),
    /// How far its trial got.
    pub(crate) trial: Option<Unfinished>,
    /// It is to stop at once.
    pub(crate) is_stopped: bool,
}

#[derive(Default)]
pub(crate) struct Queue {
    /// With their numbers of processors.
    workers: BTreeMap<PeerId, usize>,
    batches: BTreeMap<BatchId, Batch>,
    by_trials: BTreeMap<AnalysisId, BatchId>,
    users: Served<String>,
    /// For each user.
    served: BTreeMap<String, Served<BatchId>>,
    last_id: u64,
    divided_at: Duration,
    /// When to divide the processors again.
    pub due: Option<Duration>,
}

impl Queue {
    pub fn add_worker(&mut self, worker: PeerId, processors: usize) {
        self.workers.insert(worker, processors);
        self.touch();
    }

    pub fn forget(&mut self, peer: PeerId) {
        if self.workers.remove(&peer).is_some() {
            self.batches.values_mut().for_each(|batch| batch.testers.forget(peer));
            self.touch();
        }
    }

    pub fn open(&mut self, id: BatchId, terms: Terms) {
        let trials = self.new_id();
        self.by_trials.insert(trials, id);
        self.batches.insert(id, Batch::new(id, terms, trials));
    }

    pub fn add(&mut self, id: BatchId, positions: Vec<(Place, Payload)>) {
        if let Some(batch) = self.batches.get_mut(&id).filter(|batch| !batch.is_stopping) {
            batch.testers.unstarted.extend(positions);
            self.touch();
        }
    }

    /// Keeps a worker out of a batch's crews and trials.
    pub fn excuse(&mut self, id: BatchId, worker: PeerId, host: &mut Host) {
        if let Some(batch) = self.batches.get_mut(&id) {
            batch.absent.insert(worker);
            batch.testers.release(worker, host);
            self.touch();
        }
    }

    /// The batch that some trials are of.
    pub fn batch_of(&self, trials: AnalysisId) -> Option<BatchId> {
        self.by_trials.get(&trials).copied()
    }

    /// Names a position's analysis.
    pub fn admit(&mut self, id: BatchId, place: Place) -> Option<Admission> {
        let analysis = self.new_id();
        self.touch();
        let batch = self.batches.get_mut(&id).filter(|it| !it.is_stopping || it.promoted.contains_key(&place))?;
        let promoted = batch.promoted.entry(place).or_default();
        promoted.analysis = Some(analysis);
        Some(Admission {
            id: analysis,
            position: (id, place),
            trial: promoted.trial.take(),
            is_stopped: batch.is_stopping,
        })
    }

    pub fn finish(&mut self, id: BatchId, place: Place) {
        self.batches.get_mut(&id).into_iter().for_each(|batch| _ = batch.promoted.remove(&place));
        self.touch();
    }

    /// Drops all but the first unfinished position. Gives that, and the analyses to stop.
    pub fn stop(&mut self, id: BatchId) -> (Option<Place>, Vec<AnalysisId>) {
        self.touch();
        let Some(batch) = self.batches.get_mut(&id) else { return (None, Vec::new()) };
        let (first, analyses) =
            (batch.first_unfinished(), batch.promoted.values().filter_map(|it| it.analysis).collect());
        batch.is_stopping = true;
        batch.promoted.retain(|&place, _| Some(place) == first);
        batch.testers.keep_only(first);
        (first, analyses)
    }

    /// Gives the analyses to stop.
    pub fn close(&mut self, id: BatchId, host: &mut Host) -> Vec<AnalysisId> {
        let (_, analyses) = self.stop(id);
        if let Some(mut batch) = self.batches.remove(&id) {
            self.by_trials.remove(&batch.testers.id);
            batch.testers.dismiss(host);
        }
        analyses
    }

    pub fn prepare(&self, id: BatchId) -> Option<Prepare> {
        self.batches.get(&id)?.terms.prepare.clone()
    }

    /// Takes in what a tester says.
    pub fn receive(&mut self, (from, trials): (PeerId, AnalysisId), message: TrialMessage, host: &mut Host) {
        let Some(batch) = self.by_trials.get(&trials).and_then(|id| self.batches.get_mut(id)) else { return };
        let TrialMessage::Tried(each) = message else {
            batch.end_trials(host);
            return self.touch();
        };
        let promoted =
            each.into_iter().fold(false, |any, (place, tried)| any | batch.absorb((from, place), tried, host));
        // The seat of a promoted position is about to go to its analysis.
        if !promoted {
            batch.testers.hear_from(from, host);
        }
        if promoted || batch.is_stopping || batch.review_in().is_none() {
            self.touch();
        }
    }

    /// Divides the processors. Gives the analyses whose crews change.
    pub fn divide(&mut self, host: &mut Host) -> Vec<(AnalysisId, Crew)> {
        self.charge(host.now);
        let shares = self.shares();
        let mut review = (shares.len() > 1).then_some(TURN);
        let (mut crews, mut for_trials) = (Vec::new(), Vec::new());
        for (id, batch) in self.batches.iter_mut() {
            batch.share = shares.get(id).copied().unwrap_or(0);
            let mut counts =
                if shares.contains_key(id) || batch.is_stopping { batch.divide_share(host) } else { Vec::new() };
            for_trials.push((batch.testers.crew(), counts.pop().unwrap_or(0), &batch.absent));
            counts.resize(batch.promoted.len(), 0);
            crews
                .extend(batch.promoted.values().zip(counts).map(|(it, count)| (it.crew.clone(), count, &batch.absent)));
            review = review.into_iter().chain(batch.review_in().filter(|_| batch.share > 0)).min();
        }
        self.due = review.map(|time| host.now + time);
        crews.append(&mut for_trials);
        place(&self.workers, &mut crews);

        let (mut crews, mut allotted) = (Vec::from_iter(crews.into_iter().map(|it| it.0)).into_iter(), Vec::new());
        for (promoted, crew) in self.batches.values_mut().flat_map(|it| it.promoted.values_mut()).zip(crews.by_ref()) {
            if let Some(analysis) = promoted.analysis.filter(|_| crew != promoted.allotted) {
                promoted.allotted = crew.clone();
                allotted.push((analysis, crew.clone()));
            }
            promoted.crew = crew;
        }
        for ((&id, batch), crew) in self.batches.iter_mut().zip(crews) {
            for to in batch.testers.seat(&crew, host) {
                host.invite(Invitation { to, id: batch.testers.id, batch: id, place: None });
            }
        }
        allotted
    }

    /// Of the batches that have begun or may begin.
    fn shares(&mut self) -> BTreeMap<BatchId, usize> {
        let (mut by_user, mut begun) = (BTreeMap::<String, Vec<(BatchId, usize)>>::new(), 0);
        for (&id, batch) in self.batches.iter().filter(|(_, batch)| batch.wants(&self.workers) > 0) {
            let own = by_user.entry(batch.terms.user.clone()).or_default();
            if begun < MOST_BEGUN && own.len() < MOST_BEGUN_FOR_A_USER {
                own.push((id, batch.wants(&self.workers)));
                begun += 1;
            }
        }
        self.served.retain(|user, _| by_user.contains_key(user));
        let mut users = Vec::from_iter(by_user);
        self.users.sort(&mut users);
        let wants = |batches: &[(BatchId, usize)]| Vec::from_iter(batches.iter().map(|batch| batch.1));
        let totals = Vec::from_iter(users.iter().map(|user| wants(&user.1).into_iter().fold(0, usize::saturating_add)));
        let mut shares = BTreeMap::new();
        for ((user, mut batches), share) in users.into_iter().zip(divide(self.workers.values().sum(), &totals)) {
            self.served.entry(user).or_default().sort(&mut batches);
            shares.extend(batches.iter().map(|batch| batch.0).zip(divide(share, &wants(&batches))));
        }
        shares
    }

    fn charge(&mut self, now: Duration) {
        let time = now - std::mem::replace(&mut self.divided_at, now);
        for (id, batch) in self.batches.iter_mut().filter(|(_, batch)| batch.share > 0) {
            batch.charge(time);
            self.users.charge(&batch.terms.user, time * batch.share as u32);
            self.served.get_mut(&batch.terms.user).into_iter().for_each(|it| it.charge(id, time * batch.share as u32));
        }
    }

    fn touch(&mut self) {
        self.due = Some(Duration::ZERO);
    }

    fn new_id(&mut self) -> AnalysisId {
        self.last_id += 1;
        AnalysisId(self.last_id)
    }
}
