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
use crate::{
    Action, AnalysisId, Checkpoint, Crew, Idleness, Message, PeerId, PeerKind, Processor, Search, SearchMessage,
    Vitals, Work,
};

/// The searches on one machine: the roots that it holds, and its part in other machines' analyses.
pub struct Machine {
    host: Host,
    analyses: BTreeMap<AnalysisId, Analysis>,
}

impl Machine {
    /// A machine with this many processors. A coordinator has none.
    pub fn new(me: PeerId, table: Arc<Table>, processors: usize) -> Self {
        let host = Host {
            me,
            table,
            linked: BTreeMap::new(),
            idle: vec![true; processors],
            opened: 0,
            work: Work::default(),
            actions: Vec::new(),
            now: Duration::ZERO,
        };
        Self { host, analyses: BTreeMap::new() }
    }

    /// Forgets every link and analysis, and goes on under a new id. The table is kept.
    pub fn restart(&mut self, me: PeerId) {
        self.analyses.clear();
        self.host.linked.clear();
        self.host.me = me;
    }

    /// Starts an analysis with its root here. The driver tells the crew and the table servers to join it.
    pub fn submit(&mut self, id: AnalysisId, search: Search, crew: Crew, now: Duration) {
        self.resume(id, search, crew, Vec::new(), now);
    }

    /// Submits an analysis that an earlier run of the coordinator got this far with.
    pub fn resume(&mut self, id: AnalysisId, search: Search, crew: Crew, past: Vec<Checkpoint>, now: Duration) {
        match Home::new(&search, past) {
            Ok(home) => {
                let local = Participant::new(id, search, None, crew, now, &mut self.host);
                self.open(local, Some(home));
            }
            Err(fault) => self.host.actions.push(Action::Finished(id, Err(fault.into()))),
        }
    }

    /// Takes part in an analysis whose root is on `home`.
    pub fn join(&mut self, id: AnalysisId, search: Search, home: PeerId, crew: Crew, now: Duration) {
        let local = Participant::new(id, search, Some(home), crew, now, &mut self.host);
        self.open(local, None);
    }

    /// Ends an analysis whose root is here, with the last iteration that it finished.
    pub fn stop(&mut self, id: AnalysisId, now: Duration) {
        self.host.now = now;
        if let Some(analysis) = self.analyses.get_mut(&id) {
            analysis.stop(&mut self.host);
        }
        self.tick(now);
    }

    /// Has an analysis whose root is here give way to others on every machine, or go on. Its clock stops meanwhile.
    pub fn set_paused(&mut self, id: AnalysisId, is_paused: bool, now: Duration) {
        self.host.now = now;
        self.analyses.get_mut(&id).into_iter().for_each(|analysis| analysis.set_paused(is_paused, &mut self.host));
        self.tick(now);
    }

    /// How it is doing.
    pub fn vitals(&self) -> Vitals {
        let idleness = || self.analyses.values().find_map(Analysis::idleness).unwrap_or(Idleness::NoAnalysis);
        Vitals {
            work: self.host.work,
            table_fill: self.host.table.fill(),
            idleness: self.host.idle.contains(&true).then(idleness),
        }
    }

    /// A link to another machine is up.
    pub fn peer_linked(&mut self, peer: PeerId, kind: PeerKind, now: Duration) {
        self.host.linked.insert(peer, kind);
        self.analyses.values_mut().for_each(|analysis| analysis.meet_peer(peer, kind, &mut self.host));
        self.tick(now);
    }

    /// A link is down. What that machine had stolen is searched again.
    pub fn peer_lost(&mut self, peer: PeerId, now: Duration) {
        self.host.linked.remove(&peer);
        self.analyses.values_mut().for_each(|analysis| analysis.forget_peer(peer));
        self.tick(now);
    }

    /// A message has arrived.
    pub fn receive(&mut self, from: PeerId, message: Message, now: Duration) {
        self.host.now = now;
        let (Message::Search(id, _) | Message::Table(id, _)) = message;
        match (message, self.analyses.get_mut(&id)) {
            (message, Some(analysis)) => analysis.receive(from, message, &mut self.host),
            (Message::Search(_, message), None) => {
                let answer = answer_as_outsider(message).map(|answer| Action::Send(from, Message::Search(id, answer)));
                self.host.actions.extend(answer);
            }
            (Message::Table(..), None) => {}
        }
        self.tick(now);
    }

    /// Takes in what a processor has done, and gives it its next slice. False if there is nothing for it to do: it
    /// should then check in again when it is the [`Machine::processor_to_wake`], or at the [`Machine::deadline`].
    pub fn check_in(&mut self, processor: &mut Processor, now: Duration) -> bool {
        self.host.now = now;
        // An analysis of the same id may have been opened again since the processor last checked in.
        if let Some(round) = processor.sampling.take()
            && let Some(analysis) = self.analyses.get_mut(&round.analysis).filter(|it| it.local.serial == round.serial)
        {
            analysis.take_round(round, processor, &mut self.host);
        }
        match processor.runner.as_ref().and_then(|runner| {
            self.analyses.get_mut(&runner.analysis).filter(|analysis| analysis.local.serial == runner.serial)
        }) {
            Some(analysis) => analysis.take_slice(processor, &mut self.host),
            None => processor.runner = None,
        }
        for analysis in self.analyses.values_mut().filter(|analysis| !analysis.is_over) {
            if !processor.has_job() {
                analysis.find_job(processor, &mut self.host);
            }
        }
        let is_busy = processor.has_job();
        self.host.idle[processor.index] = !is_busy;
        if is_busy
            && processor.sampling.is_none()
            && let Some(analysis) = processor.runner.as_ref().and_then(|runner| self.analyses.get_mut(&runner.analysis))
        {
            analysis.prepare_slice(processor, &self.host);
        }
        self.tick(now);
        is_busy
    }

    /// Time has passed.
    pub fn tick(&mut self, now: Duration) {
        self.host.now = now;
        self.analyses.retain(|_, analysis| {
            if !analysis.is_over {
                analysis.advance(&mut self.host);
            }
            !analysis.is_over
        });
    }

    /// Books processor time that the driver has spent on messages and check-ins, toward the analyses under way.
    pub fn charge(&mut self, communicating: Duration) {
        self.analyses.values_mut().for_each(|analysis| analysis.local.ledger.charge(communicating));
    }

    /// An idle processor that would get a job if it checked in.
    pub fn processor_to_wake(&self) -> Option<usize> {
        self.analyses.values().find_map(|analysis| analysis.processor_to_wake(&self.host))
    }

    /// When to [`Machine::tick`] if nothing else happens first.
    pub fn deadline(&self) -> Option<Duration> {
        self.analyses.values().filter_map(|analysis| analysis.deadline(&self.host)).min()
    }

    /// The actions that are due, in order.
    pub fn take_actions(&mut self) -> Vec<Action> {
        std::mem::take(&mut self.host.actions)
    }

    fn open(&mut self, local: Participant, home: Option<Home>) {
        if local.search.options().clear_tables {
            self.host.table.clear();
        }
        self.host.table.start_generation();
        self.analyses.insert(local.id, Analysis::new(local, home, &mut self.host));
        self.tick(self.host.now);
    }
}

/// What a machine says about an analysis that it has not joined, or has left.
fn answer_as_outsider(message: SearchMessage) -> Option<SearchMessage> {
    match message {
        SearchMessage::Grant(order) => Some(SearchMessage::Decline(order.job)),
        SearchMessage::Close(_) => Some(SearchMessage::Work { work: Work::default(), timelines: Some(Vec::new()) }),
        _ => None,
    }
}
