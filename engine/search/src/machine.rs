//! One machine's search, as a state machine: events in, actions out.
//!
//! Invariants: a driver calls it from one thread at a time, with a time that never goes back, and delivers the messages
//! between two machines in order. When a link breaks, it tells both ends with [`Machine::peer_lost`].

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use plywood_table::Table;

use crate::analysis::{Analysis, Home};
use crate::host::Host;
use crate::participant::Participant;
use crate::processor::Occupation;
use crate::scheduling::Queue;
use crate::trials::Trials;
use crate::{
    Action, Admission, AnalysisId, BatchId, Checkpoint, Direction, Idleness, Invitation, Message, News, Payload,
    PeerId, PeerKind, Place, Prepare, Processor, Search, SearchError, Terms, TrialMessage, Vitals,
};

/// The searches on one machine: the roots that it holds, and its part in other machines' searches.
pub struct Machine {
    host: Host,
    queue: Queue,
    analyses: BTreeMap<AnalysisId, Analysis>,
    trials: BTreeMap<AnalysisId, Trials>,
}

/// The calls for the machine that holds the roots.
impl Machine {
    /// Lets batches have the processors of a worker that is linked.
    pub fn add_worker(&mut self, worker: PeerId, processors: usize, now: Duration) {
        self.queue.add_worker(worker, processors);
        self.tick(now);
    }

    /// Opens a batch, which has no positions yet.
    pub fn open(&mut self, batch: BatchId, terms: Terms) {
        self.queue.open(batch, terms);
    }

    /// Adds positions, in the form that the batch's [`Prepare`] reads.
    pub fn add(&mut self, batch: BatchId, positions: Vec<(Place, Payload)>, now: Duration) {
        self.queue.add(batch, positions);
        self.tick(now);
    }

    /// Starts the analysis of a position that has been promoted or was never added, from its checkpoints if it has any.
    pub fn start(
        &mut self,
        position: (BatchId, Place),
        search: Result<Search, SearchError>,
        past: Vec<Checkpoint>,
        now: Duration,
    ) {
        if let Some(admission) = self.admit(position) {
            self.hold(admission, search, past, now);
        }
    }

    /// The half of [`Machine::start`] that runs no rules. If another machine does the rest, this one must be told when
    /// the position has [finished](Machine::finish).
    pub fn admit(&mut self, (batch, place): (BatchId, Place)) -> Option<Admission> {
        self.queue.admit(batch, place)
    }

    /// The other half: takes the root of the analysis.
    pub fn hold(
        &mut self,
        admission: Admission,
        search: Result<Search, SearchError>,
        past: Vec<Checkpoint>,
        now: Duration,
    ) {
        self.host.now = now;
        let Admission { id, position: (batch, place), trial, is_stopped } = admission;
        let opened = search.and_then(|search| {
            let mut local = Participant::new(id, search, None, &mut self.host);
            let home = Home::new((batch, place), (past, trial), &mut local, &mut self.host)?;
            Ok(Analysis::new(local, Some(home), &mut self.host))
        });
        match opened {
            Ok(analysis) => _ = self.analyses.insert(id, analysis),
            Err(error) => {
                self.queue.finish(batch, place);
                self.host.actions.push(Action::News(batch, place, News::Finished(Err(error))));
            }
        }
        self.stop_analyses(Vec::from_iter((is_stopped && self.analyses.contains_key(&id)).then_some(id)), now);
    }

    /// Takes in an [`Action::Direct`] of the machine that admitted an analysis.
    pub fn follow(&mut self, id: AnalysisId, direction: Direction, now: Duration) {
        self.host.now = now;
        self.direct(id, direction);
        self.advance(None);
    }

    /// Takes in that a position has finished whose root another machine held.
    pub fn finish(&mut self, (batch, place): (BatchId, Place), now: Duration) {
        self.queue.finish(batch, place);
        self.tick(now);
    }

    /// Has a batch do without a worker.
    pub fn excuse(&mut self, batch: BatchId, worker: PeerId, now: Duration) {
        self.queue.excuse(batch, worker, &mut self.host);
        self.tick(now);
    }

    /// The batch that some trials are of.
    pub fn batch_of(&self, trials: AnalysisId) -> Option<BatchId> {
        self.queue.batch_of(trials)
    }

    /// Ends a batch early. Gives its first unfinished position, which still finishes, with what it has found so far.
    pub fn stop(&mut self, batch: BatchId, now: Duration) -> Option<Place> {
        let (first, analyses) = self.queue.stop(batch);
        self.stop_analyses(analyses, now);
        first
    }

    /// Forgets a batch, and whatever it has left.
    pub fn close(&mut self, batch: BatchId, now: Duration) {
        let analyses = self.queue.close(batch, &mut self.host);
        self.stop_analyses(analyses, now);
    }

    fn stop_analyses(&mut self, ids: Vec<AnalysisId>, now: Duration) {
        self.host.now = now;
        ids.into_iter().for_each(|id| self.direct(id, Direction::Stop));
        self.tick(now);
    }

    fn direct(&mut self, id: AnalysisId, direction: Direction) {
        match (self.analyses.get_mut(&id), direction) {
            (Some(analysis), Direction::Allot(crew)) => analysis.allot(crew, &mut self.host),
            (Some(analysis), Direction::Stop) => analysis.stop(&mut self.host),
            (None, direction) => self.host.actions.push(Action::Direct(id, direction)),
        }
    }
}

impl Machine {
    /// A machine with this many processors. A coordinator has none.
    pub fn new(me: PeerId, table: Arc<Table>, processors: usize) -> Self {
        let mut queue = Queue::default();
        queue.add_worker(me, processors);
        Self { host: Host::new(me, table, processors), queue, analyses: BTreeMap::new(), trials: BTreeMap::new() }
    }

    /// Forgets every search, and tells nobody.
    pub fn abandon(&mut self) {
        self.analyses.clear();
        self.trials.clear();
    }

    /// Forgets every link too, and goes on under a new id. The table is kept.
    pub fn restart(&mut self, me: PeerId) {
        self.abandon();
        self.host.linked.clear();
        self.host.me = me;
    }

    /// Takes part in an analysis whose root is on `home`.
    pub fn join(&mut self, id: AnalysisId, search: Search, home: PeerId, now: Duration) {
        self.host.now = now;
        let local = Participant::new(id, search, Some(home), &mut self.host);
        self.analyses.insert(id, Analysis::new(local, None, &mut self.host));
    }

    /// Runs trials for a batch whose roots are on `home`.
    pub fn join_trials(&mut self, id: AnalysisId, prepare: Prepare, home: PeerId) {
        self.trials.insert(id, Trials::new(id, prepare, home, &mut self.host));
    }

    /// How it is doing.
    pub fn vitals(&self) -> Vitals {
        let of_trials = if self.trials.is_empty() { Idleness::NoAnalysis } else { Idleness::NoJob };
        let idleness = || self.analyses.values().find_map(Analysis::idleness).unwrap_or(of_trials);
        Vitals {
            work: self.host.work,
            table_fill: self.host.table.fill(),
            busy_processors: self.host.idle.iter().filter(|&&idle| !idle).count(),
            idleness: self.host.idle.contains(&true).then(idleness),
        }
    }

    /// A link to another machine is up.
    pub fn peer_linked(&mut self, peer: PeerId, kind: PeerKind, now: Duration) {
        self.host.linked.insert(peer, kind);
        self.analyses.values_mut().for_each(|analysis| analysis.meet_peer(&mut self.host));
        self.tick(now);
    }

    /// A link is down. What that machine had is searched again.
    pub fn peer_lost(&mut self, peer: PeerId, now: Duration) {
        self.host.linked.remove(&peer);
        self.queue.forget(peer);
        self.trials.retain(|_, trials| trials.home != peer);
        self.analyses.values_mut().for_each(|analysis| analysis.forget_peer(peer, &self.host));
        self.tick(now);
    }

    /// A message has arrived.
    pub fn receive(&mut self, from: PeerId, message: Message, now: Duration) {
        self.host.now = now;
        let id = message.id();
        self.deliver(from, message);
        self.advance(Some(id));
    }

    /// Takes in what a processor has done, and gives it its next slice. False if there is nothing for it to do: it
    /// should then check in again when it is the [`Machine::processor_to_wake`], or at the [`Machine::deadline`].
    pub fn check_in(&mut self, processor: &mut Processor, now: Duration) -> bool {
        let Self { host, analyses, trials, .. } = self;
        host.now = now;
        // The same id may have been opened again since the processor last checked in.
        processor.occupation = match processor.occupation.take() {
            Some(Occupation::Job(runner)) => {
                let own = analyses.get_mut(&runner.analysis).filter(|it| it.local.serial == runner.serial);
                own.and_then(|it| it.take_slice(runner, processor, host)).map(Occupation::Job)
            }
            Some(Occupation::Round(round)) => {
                let own = analyses.get_mut(&round.analysis).filter(|it| it.local.serial == round.serial);
                own.map(|it| it.take_round(*round, processor, host)).and(None)
            }
            Some(Occupation::Trial(trial)) => {
                let own = trials.get_mut(&trial.trials).filter(|it| it.serial == trial.serial);
                own.and_then(|it| it.take_slice(trial, processor.index, host)).map(Occupation::Trial)
            }
            None => None,
        };
        if processor.occupation.is_none() {
            let job = analyses.values_mut().filter(|it| !it.is_over).find_map(|it| it.find_job(processor, host));
            processor.occupation =
                job.or_else(|| trials.values_mut().find_map(|it| it.begin(host)).map(Occupation::Trial));
        }
        host.idle[processor.index] = processor.occupation.is_none();
        if let Some(Occupation::Job(runner)) = &mut processor.occupation
            && let Some(analysis) = analyses.get_mut(&runner.analysis)
        {
            analysis.prepare_slice(runner, processor.rate, host);
        }
        self.advance(None);
        processor.occupation.is_some()
    }

    /// Time has passed.
    pub fn tick(&mut self, now: Duration) {
        self.host.now = now;
        self.advance(None);
    }

    /// Books processor time that the driver has spent on messages and check-ins, toward the analyses under way by
    /// their seats.
    pub fn charge(&mut self, communicating: Duration) {
        let processors = self.host.idle.len().max(1) as u32;
        let seats = self.analyses.values().map(|analysis| analysis.local.seats as u32).sum::<u32>();
        let each = communicating / if self.trials.is_empty() { seats.max(1) } else { processors };
        self.analyses.values_mut().for_each(|Analysis { local, .. }| local.ledger.charge(each * local.seats as u32));
    }

    /// An idle processor that would get work if it checked in.
    pub fn processor_to_wake(&self) -> Option<usize> {
        let has_work = || self.analyses.values().any(Analysis::has_work) || self.trials.values().any(Trials::has_work);
        self.host.idle.iter().position(|&idle| idle).filter(|_| has_work())
    }

    /// When to [`Machine::tick`] if nothing else happens first.
    pub fn deadline(&self) -> Option<Duration> {
        self.analyses.values().filter_map(|analysis| analysis.deadline(&self.host)).chain(self.queue.due).min()
    }

    /// The actions that are due, in order.
    pub fn take_actions(&mut self) -> Vec<Action> {
        std::mem::take(&mut self.host.actions)
    }

    fn deliver(&mut self, from: PeerId, message: Message) {
        let (id, host) = (message.id(), &mut self.host);
        match (message, self.analyses.get_mut(&id), self.trials.get_mut(&id).filter(|it| it.home == from)) {
            (Message::Trials(_, TrialMessage::Positions { seats, patience, positions }), _, Some(trials)) => {
                trials.take_positions(seats, patience, positions);
            }
            (Message::Trials(_, TrialMessage::Close), _, Some(_)) => _ = self.trials.remove(&id),
            (Message::Trials(_, message), ..) => self.queue.receive((from, id), message, host),
            (message, Some(analysis), _) => analysis.receive(from, message, host),
            (message, None, _) => message.answer_as_outsider().into_iter().for_each(|answer| host.send(from, answer)),
        }
    }

    /// Does all that is due, in one analysis or in all of them.
    fn advance(&mut self, mut only: Option<AnalysisId>) {
        loop {
            let Self { host, queue, analyses, trials } = self;
            trials.values_mut().for_each(|trials| trials.advance(host));
            let ids = only.map_or(AnalysisId(0)..=AnalysisId(u64::MAX), |id| id..=id);
            let over = analyses.extract_if(ids, |_, analysis| analysis.advance(host));
            over.filter_map(|(_, analysis)| analysis.position()).for_each(|(batch, place)| queue.finish(batch, place));
            match host.own_actions.pop_front() {
                Some(Action::Send(me, message)) => self.deliver(me, message),
                Some(Action::Invite(Invitation { to, id, batch, .. })) if let Some(prepare) = queue.prepare(batch) => {
                    self.join_trials(id, prepare, to);
                }
                Some(_) => {}
                None if queue.due.is_some_and(|due| due <= host.now) => {
                    for (id, crew) in queue.divide(host) {
                        self.direct(id, Direction::Allot(crew));
                    }
                    only = None;
                }
                None => return,
            }
        }
    }
}
