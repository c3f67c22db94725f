//! The event loop of one run.
//!
//! Invariants: events happen in order of time, and at equal times in the order scheduled. A stretch is searched at the
//! moment it starts, and its processor checks in when it would have ended.

use std::collections::BTreeMap;
use std::time::Duration;

use plywood_search::{Action, AnalysisId, Message, PeerId, Progress};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::host::{Host, Program};
use crate::network::Network;
use crate::{Model, Observer, Schedule, SimulationError};

pub(crate) const ANALYSIS: AnalysisId = AnalysisId(1);
pub(crate) const COORDINATOR: PeerId = PeerId(0);
const EVENTS_BETWEEN_GLANCES: u64 = 64;
const SLOWEST_NEWS_OF_A_CRASH: Duration = Duration::from_millis(5);

enum Event {
    /// A message has reached the machine's port.
    Arrive(PeerId, Box<Message>),
    /// The machine's network thread has decoded it.
    Deliver(PeerId, Box<Message>),
    CheckIn(usize),
    Tick,
    Crash,
    Lose(PeerId),
}

pub(crate) struct Run<'a> {
    model: &'a Model,
    observer: &'a mut dyn Observer,
    hosts: Vec<Host>,
    network: Network,
    random: SmallRng,
    events: BTreeMap<(Duration, u64), (PeerId, Event)>,
    scheduled: u64,
    now: Duration,
}

impl<'a> Run<'a> {
    pub fn new(model: &'a Model, hosts: Vec<Host>, schedule: &Schedule, observer: &'a mut dyn Observer) -> Self {
        let (network, random) = (Network::new(hosts.len()), SmallRng::seed_from_u64(schedule.seed));
        let mut run = Self {
            model,
            observer,
            hosts,
            network,
            random,
            events: BTreeMap::new(),
            scheduled: 0,
            now: Duration::ZERO,
        };
        run.machines().for_each(|machine| run.schedule(Duration::ZERO, machine, Event::Tick));
        for crash in schedule.crashes.iter().filter(|crash| crash.machine > 0) {
            run.schedule(crash.at, PeerId(crash.machine as u64), Event::Crash);
        }
        run
    }

    pub fn finish(mut self) -> Result<Progress, SimulationError> {
        let mut handled = 0;
        while let Some(((now, _), (machine, event))) = self.events.pop_first() {
            (self.now, handled) = (now, handled + 1);
            if handled % EVENTS_BETWEEN_GLANCES == 0 && self.observer.glance(now).is_break() {
                return Err(SimulationError::Abandoned);
            }
            if self.hosts.get(machine.0 as usize).is_some_and(|host| !matches!(host.program, Program::Crashed)) {
                self.handle(machine, event);
                if let Some(progress) = self.follow_up(machine)? {
                    return Ok(progress);
                }
            }
        }
        Err(SimulationError::Stalled)
    }

    fn handle(&mut self, me: PeerId, event: Event) {
        let (host, model, now) = (&mut self.hosts[me.0 as usize], self.model, self.now);
        match (event, &mut host.program) {
            (Event::Arrive(_, message), Program::Table(_))
                if host.backlog >= model.server_queue && matches!(*message, Message::Table(..)) => {}
            (Event::Arrive(from, message), _) => {
                host.backlog += 1;
                let decoded = host.handle(model, &message, self.network.receive(model, me, message.bytes(), now));
                self.schedule(decoded, me, Event::Deliver(from, message));
            }
            (Event::Deliver(from, message), program) => {
                host.backlog -= 1;
                match program {
                    _ if host.lost.contains(&from) => {}
                    Program::Search(machine) => machine.receive(from, *message, now),
                    Program::Table(server) => {
                        server
                            .receive(from, *message, now)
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
                    machine.charge(host.speed.time_for(model.check_in_time));
                    core.is_awake = machine.check_in(&mut core.processor, now);
                    time = host.speed.time_for(model.check_in_time + model.node_time * core.processor.run() as u32);
                }
                if core.is_awake {
                    self.schedule(now + time, me, Event::CheckIn(index));
                }
            }
            (Event::Tick, Program::Search(machine)) => {
                host.alarm = host.alarm.filter(|&alarm| alarm > now);
                machine.tick(now);
            }
            (Event::Crash, program) => {
                *program = Program::Crashed;
                for other in self.machines() {
                    let delay = self.random.random_range(Duration::ZERO..SLOWEST_NEWS_OF_A_CRASH);
                    self.schedule(now + delay, other, Event::Lose(me));
                }
            }
            (Event::Lose(peer), program) => {
                host.lost.insert(peer);
                match program {
                    Program::Search(machine) => machine.peer_lost(peer, now),
                    Program::Table(server) => server.peer_lost(peer),
                    Program::Crashed => {}
                }
            }
            (Event::CheckIn(_) | Event::Tick, _) => {}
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
        self.observer.sent(from, to, &message);
        let encoded = self.hosts[from.0 as usize].handle(self.model, &message, self.now);
        let arrival = self.network.send(self.model, (from, to), message.bytes(), encoded, &mut self.random);
        self.schedule(arrival, to, Event::Arrive(from, Box::new(message)));
    }

    fn schedule(&mut self, at: Duration, machine: PeerId, event: Event) {
        self.scheduled += 1;
        self.events.insert((at, self.scheduled), (machine, event));
    }

    fn machines(&self) -> impl Iterator<Item = PeerId> + use<> {
        (0..self.hosts.len() as u64).map(PeerId)
    }
}
