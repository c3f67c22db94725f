//! The event loop of one run.
//!
//! Invariants: events happen in order of time, and at equal times in the order scheduled. A slice is searched at the
//! moment it starts, and its processor checks in when it would have ended.

mod failures;

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use plywood_search::{Action, Checkpoint, Message, PeerId, Progress, Search};
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::error::SimulationError;
use crate::host::{COORDINATOR, Hardware, Host, Program};
use crate::model::{Failure, Model, Schedule};
use crate::network::Network;
use crate::observer::Observer;

const EVENTS_BETWEEN_POLLS: u64 = 64;
const FIRST_LINK: u32 = 1;

/// A message, with its sender and the number of the link that it is on.
struct Packet {
    from: PeerId,
    link: u32,
    message: Message,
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
struct Place {
    id: PeerId,
    unreachable_until: Duration,
}

pub(crate) struct Run<'a> {
    model: &'a Model,
    search: &'a Search,
    observer: &'a mut dyn Observer,
    /// By id.
    hosts: Vec<Host>,
    places: Vec<Place>,
    network: Network,
    /// For the pairs whose link has broken, the lower id first: the number of the last that did.
    broken: HashMap<[PeerId; 2], u32>,
    journal: Vec<Checkpoint>,
    random: SmallRng,
    agenda: BTreeMap<(Duration, u64), AgendaItem>,
    scheduled: u64,
    now: Duration,
}

fn pair(one: PeerId, other: PeerId) -> [PeerId; 2] {
    [one.min(other), one.max(other)]
}

impl<'a> Run<'a> {
    /// The machines are all linked, and have joined the analysis.
    pub fn new(
        model: &'a Model,
        search: &'a Search,
        hardware: Vec<Hardware>,
        schedule: &Schedule,
        observer: &'a mut dyn Observer,
    ) -> Self {
        let all = || (0..).map(PeerId).zip(&hardware);
        let hosts = all().map(|(me, own)| {
            let mut host = Host::new(me, own.clone());
            all()
                .filter(|other| other.0 != me)
                .for_each(|(peer, its)| host.gain_link(peer, its.kind, FIRST_LINK, Duration::ZERO));
            host.open(search, &[], Duration::ZERO);
            host
        });
        let mut run = Self {
            model,
            search,
            observer,
            hosts: hosts.collect(),
            places: all().map(|(id, _)| Place { id, unreachable_until: Duration::ZERO }).collect(),
            network: Network::default(),
            broken: HashMap::new(),
            journal: Vec::new(),
            random: SmallRng::seed_from_u64(schedule.seed),
            agenda: BTreeMap::new(),
            scheduled: 0,
            now: Duration::ZERO,
        };
        all().for_each(|(machine, _)| run.schedule(Duration::ZERO, machine, Event::Tick));
        schedule
            .failures
            .iter()
            .for_each(|(at, failure)| run.plan(*at, AgendaItem::Failure(Box::new(failure.clone()))));
        run
    }

    pub fn finish(mut self) -> Result<Progress, SimulationError> {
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
                        if let Some(progress) = self.follow_up(machine)? {
                            return Ok(progress);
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
            let kind = self.hosts[peer.0 as usize].hardware.kind;
            self.hosts[me.0 as usize].gain_link(peer, kind, number, self.now);
        }
        let (host, model, now) = (&mut self.hosts[me.0 as usize], self.model, self.now);
        let speed = host.hardware.speed;
        match (event, &mut host.program) {
            (Event::Arrive(packet), _)
                if self.broken.get(&pair(me, packet.from)).is_some_and(|&last| packet.link <= last) => {}
            (Event::Arrive(packet), Program::Table(_))
                if host.backlog >= model.server_queue && matches!(packet.message, Message::Table(..)) => {}
            (Event::Arrive(packet), _) => {
                host.backlog += 1;
                let decoded =
                    host.handle(model, &packet.message, self.network.receive(model, me, packet.message.bytes(), now));
                self.schedule(decoded, me, Event::Deliver(packet));
            }
            (Event::Deliver(packet), _) => {
                host.backlog = host.backlog.saturating_sub(1);
                let (view, Packet { from, link, message }) = (*host.link(packet.from), *packet);
                match &mut host.program {
                    _ if !view.is_up || view.number != link => {}
                    Program::Search(machine) => machine.receive(from, message, now),
                    Program::Table(server) => {
                        server
                            .receive(from, message, now)
                            .into_iter()
                            .for_each(|(to, answer)| self.send(me, to, answer));
                    }
                    Program::Crashed => {}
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

    /// Carries out what a machine asks for. Gives the result, if that was among it.
    fn follow_up(&mut self, me: PeerId) -> Result<Option<Progress>, SimulationError> {
        let Program::Search(machine) = &mut self.hosts[me.0 as usize].program else { return Ok(None) };
        let (actions, to_wake, deadline) = (machine.take_actions(), machine.processor_to_wake(), machine.deadline());
        for action in actions {
            match action {
                Action::Send(to, message) => self.send(me, to, message),
                Action::Iteration(..) => {}
                Action::Checkpoint(_, checkpoint) => self.observer.recorded(self.journal.push_mut(checkpoint)),
                Action::Finished(_, result) => return Ok(Some(result?)),
            }
        }
        let host = &mut self.hosts[me.0 as usize];
        let sooner = deadline.filter(|&deadline| host.alarm.is_none_or(|alarm| deadline < alarm));
        host.alarm = sooner.or(host.alarm);
        if let Some(index) = to_wake.filter(|&index| !std::mem::replace(&mut host.cores[index].is_awake, true)) {
            let shares_its_core = host.cores.iter().all(|core| core.is_awake);
            let free_at = if shares_its_core { host.network_thread_busy_until.max(self.now) } else { self.now };
            self.schedule(free_at + self.model.wake_time, me, Event::CheckIn(index));
        }
        sooner.into_iter().for_each(|alarm| self.schedule(alarm.max(self.now), me, Event::Tick));
        Ok(None)
    }

    fn send(&mut self, from: PeerId, to: PeerId, message: Message) {
        let link = *self.hosts[from.0 as usize].link(to);
        if !link.is_up {
            return;
        }
        self.observer.sent(from, to, &message);
        let encoded = self.hosts[from.0 as usize].handle(self.model, &message, self.now);
        let arrival = self.network.send(self.model, (from, to), message.bytes(), encoded, &mut self.random);
        self.schedule(arrival, to, Event::Arrive(Box::new(Packet { from, link: link.number, message })));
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
