//! A worker's part in one analysis, or in one job's trials.
//!
//! Each has a machine, a lock and threads of its own, so rules that are slow or that panic hold up nobody else. The
//! coordinator's crews keep the threads that are searching to the worker's number of processors.
//!
//! Invariant: the thread that carries the worker's messages only queues events here, and never waits.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, select, unbounded};
use plywood_limits::{StopToken, thread_time};
use plywood_mesh::{Links, Part};
use plywood_proto::{COORDINATOR, Request};
use plywood_search::{Action, AnalysisId, Idleness, Message, PeerId, PeerKind, Vitals};

use crate::outbox::Outbox;
use crate::preparation::{Prepared, Workshop};
use crate::threads::{Breakdown, Hardware, Threads};

const TICK_INTERVAL: Duration = Duration::from_millis(25);
/// Once it is closed, it has this long for its last report.
const CLOSING_TIME: Duration = Duration::from_millis(500);
/// Beyond this many waiting events, table entries are dropped.
const LONG_INBOX: usize = 1024;

enum Event {
    Message(PeerId, Message),
    Linked(PeerId, PeerKind),
    Lost(PeerId),
    /// That worker has left the analysis.
    Absent(PeerId),
    /// The time of the thread that carries the messages, to be booked before the last report.
    Charge(Duration),
}

/// The worker's end.
pub(crate) struct Participation {
    /// Until it is closed.
    inbox: Option<Sender<Event>>,
    shared: Arc<Shared>,
    thread: JoinHandle<()>,
}

struct Shared {
    outbox: Outbox,
    stop: StopToken,
    vitals: Mutex<Vitals>,
}

/// Where a worker stands in its cluster.
#[derive(Clone)]
pub(crate) struct Standing {
    pub me: PeerId,
    pub linked: BTreeMap<PeerId, PeerKind>,
}

/// The participation's own end.
struct Inbox {
    id: AnalysisId,
    events: Receiver<Event>,
    shared: Arc<Shared>,
    standing: Standing,
    absent: BTreeSet<PeerId>,
}

impl Participation {
    pub fn start(
        (id, request, part): (AnalysisId, Request, Part),
        standing: Standing,
        (workshop, hardware, links): (Arc<Workshop>, Arc<Hardware>, Links),
    ) -> Result<Self, Breakdown> {
        let ((inbox, events), outbox) = (unbounded(), Outbox::new(links));
        let shared = Arc::new(Shared { outbox, stop: StopToken::default(), vitals: Mutex::default() });
        let mut own = Inbox { id, events, shared: shared.clone(), standing, absent: BTreeSet::new() };
        let take_part = move || {
            let outcome = own.prepare(&workshop, request, part).and_then(|it| own.search(it, hardware));
            own.shared.change_vitals(|vitals| (vitals.idleness, vitals.busy_processors) = (None, 0));
            if let Err(breakdown) = outcome {
                own.shared.outbox.to(COORDINATOR, |links| report(breakdown, (id, part), links));
            }
            while let Ok(event) = own.events.recv() {
                own.take_as_outsider(event);
            }
        };
        let thread = std::thread::Builder::new().name(format!("analysis-{}", id.0)).spawn(take_part);
        Ok(Self { inbox: Some(inbox), shared, thread: thread.map_err(Breakdown::no_thread)? })
    }

    pub fn receive(&self, from: PeerId, message: Message) {
        let is_behind = self.inbox.as_ref().is_some_and(|inbox| inbox.len() > LONG_INBOX);
        if !(is_behind && matches!(message, Message::Table(..))) {
            self.post(Event::Message(from, message));
        }
    }

    pub fn linked(&self, peer: PeerId, kind: PeerKind) {
        self.post(Event::Linked(peer, kind));
    }

    pub fn lost(&self, peer: PeerId) {
        self.shared.outbox.close_to(peer);
        self.post(Event::Lost(peer));
    }

    pub fn absent(&self, worker: PeerId) {
        self.post(Event::Absent(worker));
    }

    pub fn charge(&self, communicating: Duration) {
        self.post(Event::Charge(communicating));
    }

    /// Has it end after the events that it has been given.
    pub fn close(&mut self) {
        self.inbox = None;
        self.shared.stop.stop_in(CLOSING_TIME);
    }

    pub fn has_ended(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn vitals(&self) -> Vitals {
        self.shared.change_vitals(|vitals| *vitals)
    }

    fn post(&self, event: Event) {
        self.inbox.iter().zip([event]).for_each(|(inbox, event)| drop(inbox.send(event)));
    }
}

/// Tells the coordinator why this worker takes no part.
pub(crate) fn report(breakdown: Breakdown, (id, part): (AnalysisId, Part), links: &Links) {
    match breakdown {
        Breakdown::Job(reason) => {
            tracing::warn!("a search has failed here: {reason}");
            links.send_refusal(id, part, format!("a worker cannot take part: {reason}"));
        }
        Breakdown::Machine(reason) => {
            tracing::warn!("sitting a job out: {reason}");
            links.send_sit_out(id, reason);
        }
        Breakdown::Cancelled => {}
    }
}

impl Shared {
    fn change_vitals<T>(&self, change: impl FnOnce(&mut Vitals) -> T) -> T {
        change(&mut self.vitals.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Inbox {
    fn prepare(&mut self, workshop: &Arc<Workshop>, request: Request, part: Part) -> Result<Prepared, Breakdown> {
        self.shared.change_vitals(|vitals| vitals.idleness = Some(Idleness::Preparing));
        let prepared = workshop.prepare(request, part, self.shared.stop.clone())?;
        loop {
            select! {
                recv(prepared) -> prepared => return prepared.unwrap_or(Err(Breakdown::Cancelled)),
                recv(self.events) -> event => self.take_as_outsider(event.map_err(|_| Breakdown::Cancelled)?),
            }
        }
    }

    fn search(&mut self, prepared: Prepared, hardware: Arc<Hardware>) -> Result<(), Breakdown> {
        let (id, shared) = (self.id, self.shared.clone());
        let send = move |action| {
            if let Action::Send(to, message) = action {
                shared.outbox.to(to, |links| links.send(to, message));
            }
        };
        let threads = Threads::new(self.standing.me, hardware, Some(self.shared.stop.clone()), send);
        threads.tell(|machine, now| {
            self.standing.linked.iter().for_each(|(&peer, &kind)| machine.peer_linked(peer, kind, now));
            match prepared {
                Prepared::Analysis(search) => machine.join(id, search, COORDINATOR, now),
                Prepared::Trials(prepare) => machine.join_trials(id, prepare, COORDINATOR),
            }
        })?;
        let mut tick_at = Instant::now();
        loop {
            let event = self.events.recv_deadline(tick_at);
            let is_closed = matches!(event, Err(RecvTimeoutError::Disconnected));
            if let Ok(event) = event {
                self.take(event, &threads)?;
            }
            if is_closed || Instant::now() >= tick_at {
                tick_at = Instant::now() + TICK_INTERVAL;
                let vitals = threads.tell(|machine, now| {
                    machine.tick(now);
                    machine.vitals()
                })?;
                self.shared.change_vitals(|known| *known = vitals);
            }
            if is_closed {
                return Ok(());
            }
        }
    }

    fn take(&mut self, event: Event, threads: &Threads) -> Result<(), Breakdown> {
        let Some(event) = self.take_note(event) else { return Ok(()) };
        threads.tell(|machine, now| match event {
            Event::Message(from, message) => machine.receive(from, message, now),
            Event::Linked(peer, kind) => machine.peer_linked(peer, kind, now),
            Event::Lost(peer) | Event::Absent(peer) => machine.peer_lost(peer, now),
            Event::Charge(time) => machine.charge(time + thread_time()),
        })
    }

    fn take_as_outsider(&mut self, event: Event) {
        if let Some(Event::Message(from, message)) = self.take_note(event)
            && let Some(answer) = message.answer_as_outsider()
        {
            self.shared.outbox.to(from, |links| links.send(from, answer));
        }
    }

    /// Gives the event back, unless it is about a worker that has left the analysis.
    fn take_note(&mut self, event: Event) -> Option<Event> {
        match event {
            Event::Message(peer, _) if self.absent.contains(&peer) => return None,
            Event::Linked(peer, kind) => {
                self.shared.outbox.open_to(peer);
                (!self.absent.contains(&peer)).then(|| self.standing.linked.insert(peer, kind))?;
            }
            Event::Lost(peer) => _ = self.standing.linked.remove(&peer),
            Event::Absent(peer) => _ = (self.standing.linked.remove(&peer), self.absent.insert(peer)),
            Event::Message(..) | Event::Charge(_) => {}
        }
        Some(event)
    }
}
