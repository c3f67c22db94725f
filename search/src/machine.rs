//! One machine's search, as a state machine: events in, actions out.
//!
//! Invariants: a driver calls it from one thread at a time, with a time that never goes back, and delivers the messages
//! between two machines in order. When a link breaks, it tells both ends with [`Machine::peer_lost`].

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use plywood_table::Table;

use crate::analysis::{Analysis, Role, Site};
use crate::root::{self, Home};
use crate::{
    AnalysisId, Checkpoint, Context, Crew, Idleness, Message, PeerId, PeerKind, Processor, Progress, SearchError,
    SearchMessage, Vitals, Work,
};

/// What a machine asks of its driver.
#[derive(Debug)]
pub enum Action {
    /// Send a message.
    Send(PeerId, Message),
    /// An analysis whose root is here has finished an iteration.
    Iteration(AnalysisId, Progress),
    /// Record this, to [`Machine::resume`] from.
    Checkpoint(AnalysisId, Checkpoint),
    /// An analysis whose root is here is over. Every one that is submitted ends with this, once.
    Finished(AnalysisId, Result<Progress, SearchError>),
}

/// The searches on one machine: the roots that it holds, and its part in other machines' analyses.
pub struct Machine {
    site: Site,
    analyses: BTreeMap<AnalysisId, Analysis>,
}

impl Machine {
    /// A machine with this many processors. A coordinator has none.
    pub fn new(me: PeerId, table: Arc<Table>, processors: usize) -> Self {
        let site = Site {
            me,
            table,
            linked: BTreeMap::new(),
            idle: vec![true; processors],
            opened: 0,
            work: Work::default(),
            actions: Vec::new(),
            now: Duration::ZERO,
        };
        Self { site, analyses: BTreeMap::new() }
    }

    /// Forgets every link and analysis, and goes on under a new id. The table is kept.
    pub fn restart(&mut self, me: PeerId) {
        self.analyses.clear();
        self.site.linked.clear();
        self.site.me = me;
    }

    /// Starts an analysis with its root here. The driver tells the crew and the table servers to join it.
    pub fn submit(&mut self, id: AnalysisId, context: Arc<Context>, crew: Crew, now: Duration) {
        self.resume(id, context, crew, Vec::new(), now);
    }

    /// Submits an analysis that an earlier run of the coordinator got this far with.
    pub fn resume(&mut self, id: AnalysisId, context: Arc<Context>, crew: Crew, past: Vec<Checkpoint>, now: Duration) {
        let has_changed = past.iter().any(|checkpoint| checkpoint.pass == Checkpoint::CHANGE_TO_MAX_N);
        let root = root::agenda(&context).and_then(|mut root| {
            if has_changed {
                root.change_to_max_n()?;
            }
            Ok(root)
        });
        match root {
            Ok(root) => {
                self.open(id, Role::Home(Box::new(Home::new(root, context.options.limits, past))), context, crew, now)
            }
            Err(fault) => self.site.actions.push(Action::Finished(id, Err(fault.into()))),
        }
    }

    /// Takes part in an analysis whose root is on `home`.
    pub fn join(&mut self, id: AnalysisId, context: Arc<Context>, home: PeerId, crew: Crew, now: Duration) {
        self.open(id, Role::Helper { home, reported_at: now }, context, crew, now);
    }

    /// Ends an analysis whose root is here, with the last iteration that it finished.
    pub fn stop(&mut self, id: AnalysisId, now: Duration) {
        self.site.now = now;
        if let Some(analysis) = self.analyses.get_mut(&id) {
            analysis.stop(&mut self.site);
        }
        self.tick(now);
    }

    /// Has an analysis whose root is here give way to others on every machine, or go on. Its clock stops meanwhile.
    pub fn set_paused(&mut self, id: AnalysisId, is_paused: bool, now: Duration) {
        self.site.now = now;
        self.analyses.get_mut(&id).into_iter().for_each(|analysis| analysis.set_paused(is_paused, &mut self.site));
        self.tick(now);
    }

    /// How it is doing.
    pub fn vitals(&self) -> Vitals {
        let idleness = || self.analyses.values().find_map(Analysis::idleness).unwrap_or(Idleness::NoAnalysis);
        Vitals {
            work: self.site.work,
            table_fill: self.site.table.fill(),
            idleness: self.site.idle.contains(&true).then(idleness),
        }
    }

    /// A link to another machine is up.
    pub fn peer_linked(&mut self, peer: PeerId, kind: PeerKind, now: Duration) {
        self.site.linked.insert(peer, kind);
        self.analyses.values_mut().for_each(|analysis| analysis.meet_peer(peer, kind, &mut self.site));
        self.tick(now);
    }

    /// A link is down. What that machine had stolen is searched again.
    pub fn peer_lost(&mut self, peer: PeerId, now: Duration) {
        self.site.linked.remove(&peer);
        self.analyses.values_mut().for_each(|analysis| analysis.forget_peer(peer));
        self.tick(now);
    }

    /// A message has arrived.
    pub fn receive(&mut self, from: PeerId, message: Message, now: Duration) {
        self.site.now = now;
        let (Message::Search(id, _) | Message::Table(id, _)) = message;
        let mut analysis = self.analyses.get_mut(&id);
        analysis.iter_mut().for_each(|analysis| analysis.count_arrival(from, &message));
        match (message, analysis) {
            (Message::Search(_, message), Some(analysis)) => analysis.receive(from, message, &mut self.site),
            (Message::Table(_, message), Some(analysis)) => analysis.receive_entries(from, message, &mut self.site),
            (Message::Search(_, message), None) => {
                let answer = answer_as_outsider(message).map(|answer| Action::Send(from, Message::Search(id, answer)));
                self.site.actions.extend(answer);
            }
            (Message::Table(..), None) => {}
        }
        self.tick(now);
    }

    /// Takes in what a processor has done, and gives it its next stretch. False if there is nothing for it to do: it
    /// should then check in again when it is the [`Machine::processor_to_wake`], or at the [`Machine::deadline`].
    pub fn check_in(&mut self, processor: &mut Processor, now: Duration) -> bool {
        self.site.now = now;
        // An analysis of the same id may have been opened again since the processor last checked in.
        if let Some(shift) = processor.shift.take()
            && let Some(analysis) = self.analyses.get_mut(&shift.analysis).filter(|it| it.serial == shift.serial)
        {
            analysis.take_shift(shift, processor, &mut self.site);
        }
        match processor
            .seat
            .as_ref()
            .and_then(|seat| self.analyses.get_mut(&seat.analysis).filter(|analysis| analysis.serial == seat.serial))
        {
            Some(analysis) => analysis.take_stretch(processor, &mut self.site),
            None => processor.seat = None,
        }
        for analysis in self.analyses.values_mut().filter(|analysis| !analysis.is_over()) {
            if !processor.has_job() {
                analysis.find_job(processor, &mut self.site);
            }
        }
        let is_busy = processor.has_job();
        self.site.idle[processor.index] = !is_busy;
        if is_busy
            && processor.shift.is_none()
            && let Some(analysis) = processor.seat.as_ref().and_then(|seat| self.analyses.get_mut(&seat.analysis))
        {
            analysis.prepare_stretch(processor, &self.site);
        }
        self.tick(now);
        is_busy
    }

    /// Time has passed.
    pub fn tick(&mut self, now: Duration) {
        self.site.now = now;
        self.analyses.retain(|_, analysis| {
            if !analysis.is_over() {
                analysis.advance(&mut self.site);
            }
            !analysis.is_over()
        });
    }

    /// Books processor time that the driver has spent on messages and check-ins, toward the analyses under way.
    pub fn charge(&mut self, communicating: Duration) {
        self.analyses.values_mut().for_each(|analysis| analysis.charge(communicating));
    }

    /// An idle processor that would get a job if it checked in.
    pub fn processor_to_wake(&self) -> Option<usize> {
        self.analyses.values().find_map(|analysis| analysis.processor_to_wake(&self.site))
    }

    /// When to [`Machine::tick`] if nothing else happens first.
    pub fn deadline(&self) -> Option<Duration> {
        self.analyses.values().filter_map(|analysis| analysis.deadline(&self.site)).min()
    }

    /// The actions that are due, in order.
    pub fn take_actions(&mut self) -> Vec<Action> {
        std::mem::take(&mut self.site.actions)
    }

    fn open(&mut self, id: AnalysisId, role: Role, context: Arc<Context>, crew: Crew, now: Duration) {
        self.site.now = now;
        self.analyses.insert(id, Analysis::new(id, context, role, crew, &mut self.site));
        self.tick(now);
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
