//! The event loop of one run.
//!
//! Invariants: events happen in order of time, and at equal times in the order scheduled. A slice is searched at the
//! moment it starts, and its processor checks in when it would have ended.

mod failures;
mod positions;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use plywood_search::{Action, Checkpoint, Invitation, Message, PeerId, Place, Progress, Search};
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::error::SimulationError;
use crate::host::{COORDINATOR, Hardware, Host, Program};
use crate::model::{Failure, Model, Schedule};
use crate::network::Network;
use crate::observer::Observer;

const EVENTS_BETWEEN_POLLS: u64 = 64;
/// An invitation carries the rules.
const INVITATION_BYTES: usize = 2048;
const FIRST_LINK: u32 = 1;

/// A message, with its sender and the number of the link that it is on.
struct Packet {
    from: PeerId,
    link: u32,
    content: Content,
}

enum Content {
    Message(Message),
    Invitation(Invitation),
}

impl Content {
    /// Its bytes, and its table entries.
    fn size(&self) -> (usize, usize) {
        match self {
            Self::Message(message) => (message.bytes(), message.entries()),
            Self::Invitation(_) => (INVITATION_BYTES, 0),
        }
    }
}

/// What happens to one machine.
enum Event {
    /// A message has reached its port.
    Arrive(Box<Packet>),
    /// Its network thread has decoded it.
    Deliver(Box<Packet>),
    CheckIn(usize),
    Tick,
    /// It learns of the link with this number.
    Link(PeerId, u32),
    /// It learns that the links up to this number are down.
    Lose(PeerId, u32),
}

enum AgendaItem {
    On(PeerId, Event),
    Failure(Box<Failure>),
    /// A machine, by its place in the cluster, tries to come back.
    Return(usize),
}

/// A place in the cluster. Each process that has run there is a host of its own.
struct Slot {
    id: PeerId,
    unreachable_until: Duration,
}

pub(crate) struct Run<'a> {
    model: &'a Model,
    searches: Arc<[Search]>,
    /// Each with its user and its places.
    batches: Vec<(String, Range<usize>)>,
    /// Each with the time at which it came.
    results: Vec<Option<(Progress, Duration)>>,
    unfinished: usize,
    observer: &'a mut dyn Observer,
    /// By id.
    hosts: Vec<Host>,
    places: Vec<Slot>,
    network: Network,
    /// For the pairs whose link has broken, the lower id first: the number of the last that did.
    broken: HashMap<[PeerId; 2], u32>,
    journal: Vec<(Place, Checkpoint)>,
    random: SmallRng,
    agenda: BTreeMap<(Duration, u64), AgendaItem>,
    scheduled: u64,
    now: Duration,
}

fn pair(one: PeerId, other: PeerId) -> [PeerId; 2] {
    [one.min(other), one.max(other)]
}

impl<'a> Run<'a> {
    /// The machines are all linked. Each batch is another user's.
    pub fn new(
        model: &'a Model,
        batches: &[&[Search]],
        hardware: Vec<Hardware>,
        schedule: &Schedule,
        observer: &'a mut dyn Observer,
    ) -> Self {
        let all = || (0..).map(PeerId).zip(&hardware);
        let hosts = all().map(|(me, own)| {
            let mut host = Host::new(me, own.clone());
            all()
                .filter(|other| other.0 != me)
                .for_each(|(peer, its)| host.gain_link(peer, its.role(), FIRST_LINK, Duration::ZERO));
            host
        });
        let (searches, mut end) = (Arc::<[Search]>::from(batches.concat()), 0);
        let places = batches.iter().filter(|batch| !batch.is_empty()).map(|batch| {
            end += batch.len();
            (end.to_string(), end - batch.len()..end)
        });
        let mut run = Self {
            model,
            batches: places.collect(),
            results: searches.iter().map(|_| None).collect(),
            unfinished: searches.len(),
            searches,
            observer,
            hosts: hosts.collect(),
            places: all().map(|(id, _)| Slot { id, unreachable_until: Duration::ZERO }).collect(),
            network: Network::default(),
            broken: HashMap::new(),
            journal: Vec::new(),
            random: SmallRng::seed_from_u64(schedule.seed),
            agenda: BTreeMap::new(),
            scheduled: 0,
            now: Duration::ZERO,
        };
        run.submit();
        all().for_each(|(machine, _)| run.schedule(Duration::ZERO, machine, Event::Tick));
        schedule
            .failures
            .iter()
            .for_each(|(at, failure)| run.plan(*at, AgendaItem::Failure(Box::new(failure.clone()))));
        run
    }

    /// Gives each result, with the time at which it came.
    pub fn finish(mut self) -> Result<Vec<(Progress, Duration)>, SimulationError> {
        let mut handled = 0;
        while let Some(((now, _), item)) = self.agenda.pop_first() {
            (self.now, handled) = (now, handled + 1);
            if handled % EVENTS_BETWEEN_POLLS == 0 && self.observer.poll(now).is_break() {
                return Err(SimulationError::Abandoned);
            }
            match item {
                AgendaItem::Failure(failure) => self.inject(*failure),
                AgendaItem::Return(place) => self.bring_back(place),
                AgendaItem::On(machine, event) => {
                    let host = &self.hosts[machine.0 as usize];
                    if now < host.paused_until {
                        self.put_off(host.paused_until, machine, event);
                    } else if host.is_running() {
                        self.handle(machine, event);
                        self.follow_up(machine)?;
                        if self.unfinished == 0 {
                            return Ok(self.results.into_iter().flatten().collect());
                        }
                    }
                }
            }
        }
        Err(SimulationError::Stalled)
    }

    fn handle(&mut self, me: PeerId, event: Event) {
        let news_of_a_link = match &event {
            Event::Deliver(packet) => Some((packet.from, packet.link)),
            &Event::Link(peer, number) => Some((peer, number)),
            _ => None,
        };
        if let Some((peer, number)) = news_of_a_link {
            let role = self.hosts[peer.0 as usize].hardware.role();
            self.hosts[me.0 as usize].gain_link(peer, role, number, self.now);
        }
        let (host, model, now) = (&mut self.hosts[me.0 as usize], self.model, self.now);
        let speed = host.hardware.speed;
        match (event, &mut host.program) {
            (Event::Arrive(packet), _)
                if self.broken.get(&pair(me, packet.from)).is_some_and(|&last| packet.link <= last) => {}
            (Event::Arrive(packet), Program::Table(_))
                if host.backlog >= model.server_queue
                    && matches!(packet.content, Content::Message(Message::Table(..))) => {}
            (Event::Arrive(packet), _) => {
                host.backlog += 1;
                let (bytes, entries) = packet.content.size();
                let decoded = host.handle(model, entries, self.network.receive(model, me, bytes, now));
                self.schedule(decoded, me, Event::Deliver(packet));
            }
            (Event::Deliver(packet), _) => {
                host.backlog = host.backlog.saturating_sub(1);
                let (view, Packet { from, link, content }) = (*host.link(packet.from), *packet);
                match (content, &mut host.program) {
                    _ if !view.is_up || view.number != link => {}
                    (Content::Invitation(invitation), _) => self.accept(me, invitation),
                    (Content::Message(message), Program::Search(machine)) => machine.receive(from, message, now),
                    (Content::Message(message), Program::Table(server)) => {
                        server
                            .receive(from, message, now)
                            .into_iter()
                            .for_each(|(to, answer)| self.send(me, to, Content::Message(answer)));
                    }
                    (_, Program::Crashed) => {}
                }
            }
            (Event::CheckIn(index), Program::Search(machine)) => {
                let core = &mut host.cores[index];
                let mut time = std::mem::take(&mut core.delay);
                if time.is_zero() {
                    host.locked_until = host.locked_until.max(now) + speed.time_for(model.check_in_time);
                    machine.charge(host.locked_until - now);
                    core.is_awake = machine.check_in(&mut core.processor, now);
                    time = host.locked_until - now + speed.time_for(model.node_time * core.processor.run() as u32);
                }
                if core.is_awake {
                    self.schedule(now + time, me, Event::CheckIn(index));
                }
            }
            (Event::Tick, Program::Search(machine)) => {
                host.alarm = host.alarm.filter(|&alarm| alarm > now);
                machine.tick(now);
            }
            (Event::Lose(COORDINATOR, _), _) => self.leave(me, Some(Duration::ZERO)),
            (Event::Lose(peer, number), _) => {
                let was_up = host.link(peer).is_up;
                host.lose_link(peer, number, now);
                if me == COORDINATOR && was_up {
                    self.spread_news_of_departure(peer);
                }
            }
            (Event::CheckIn(_) | Event::Tick | Event::Link(..), _) => {}
        }
    }

    /// Carries out what a machine asks for.
    fn follow_up(&mut self, me: PeerId) -> Result<(), SimulationError> {
        let (to_wake, deadline) = loop {
            let Program::Search(machine) = &mut self.hosts[me.0 as usize].program else { return Ok(()) };
            let actions = machine.take_actions();
            if actions.is_empty() {
                break (machine.processor_to_wake(), machine.deadline());
            }
            for action in actions {
                match action {
                    Action::Send(to, message) => self.send(me, to, Content::Message(message)),
                    Action::Invite(invitation) => self.send(me, invitation.to, Content::Invitation(invitation)),
                    Action::News(batch, place, news) => self.take_news((batch, place), news)?,
                    Action::Direct(..) => unreachable!("a simulated coordinator holds the roots that it admits"),
                }
            }
        };
        let host = &mut self.hosts[me.0 as usize];
        let sooner = deadline.filter(|&deadline| host.alarm.is_none_or(|alarm| deadline < alarm));
        host.alarm = sooner.or(host.alarm);
        if let Some(index) = to_wake.filter(|&index| !std::mem::replace(&mut host.cores[index].is_awake, true)) {
            let shares_its_core = host.cores.iter().all(|core| core.is_awake);
            let free_at = if shares_its_core { host.network_thread_busy_until.max(self.now) } else { self.now };
            self.schedule(free_at + self.model.wake_time, me, Event::CheckIn(index));
        }
        sooner.into_iter().for_each(|alarm| self.schedule(alarm.max(self.now), me, Event::Tick));
        Ok(())
    }

    fn send(&mut self, from: PeerId, to: PeerId, content: Content) {
        let link = *self.hosts[from.0 as usize].link(to);
        if !link.is_up {
            return;
        }
        if let Content::Message(message) = &content {
            self.observer.sent(from, to, message);
        }
        let (bytes, entries) = content.size();
        let encoded = self.hosts[from.0 as usize].handle(self.model, entries, self.now);
        let arrival = self.network.send(self.model, (from, to), bytes, encoded, &mut self.random);
        self.schedule(arrival, to, Event::Arrive(Box::new(Packet { from, link: link.number, content })));
    }

    fn schedule(&mut self, at: Duration, machine: PeerId, event: Event) {
        self.plan(at, AgendaItem::On(machine, event));
    }

    /// What was put off comes before what was due then anyway, so that messages stay in order.
    fn put_off(&mut self, until: Duration, machine: PeerId, event: Event) {
        self.scheduled += 1;
        self.agenda.insert((until, self.scheduled), AgendaItem::On(machine, event));
    }

    fn plan(&mut self, at: Duration, item: AgendaItem) {
        self.scheduled += 1;
        self.agenda.insert((at, self.scheduled | 1 << 63), item);
    }
}
