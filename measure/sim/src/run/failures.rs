//! What goes wrong in a run, and how the machines recover, as the real processes do.
//!
//! A member that loses the coordinator drops everything, and joins again under a new id. A coordinator that loses a
//! member tells the others. A broken link between members is made again.

use std::time::Duration;

use plywood_search::{PeerId, PeerKind};
use rand::Rng;

use super::{AgendaItem, Event, FIRST_LINK, Run, pair};
use crate::Failure;
use crate::host::{COORDINATOR, Host, Program};

const SLOWEST_NEWS: Duration = Duration::from_millis(5);
const EVERY_LINK: u32 = u32::MAX;

impl Run<'_> {
    pub(super) fn inject(&mut self, failure: Failure) {
        let id = |run: &Self, place: usize| run.places.get(place).map(|place| place.id);
        match failure {
            Failure::Crash { machine, downtime } => {
                if let Some(id) = id(self, machine) {
                    self.hosts[id.0 as usize].hardware.table.clear();
                    self.leave(id, downtime);
                }
            }
            Failure::Pause { machine, length } => {
                if let Some(id) = id(self, machine) {
                    let host = &mut self.hosts[id.0 as usize];
                    host.paused_until = host.paused_until.max(self.now + length);
                }
            }
            Failure::Partition { sides: [near, far], length } => {
                let pairs = near.iter().flat_map(|&one| far.iter().map(move |&other| [one.min(other), one.max(other)]));
                let places = self.places.len();
                pairs.filter(|&[low, high]| low < high && high < places).for_each(|places| self.cut(places, length));
            }
        }
    }

    /// A process ends.
    pub(super) fn leave(&mut self, id: PeerId, downtime: Option<Duration>) {
        if !self.hosts[id.0 as usize].is_running() {
            return;
        }
        self.hosts[id.0 as usize].program = Program::Crashed;
        self.spread_news_of_departure(id);
        if let Some((downtime, place)) = downtime.zip(self.places.iter().position(|place| place.id == id)) {
            self.plan(self.now + downtime, AgendaItem::Return(place));
        }
    }

    pub(super) fn spread_news_of_departure(&mut self, gone: PeerId) {
        for other in self.running().into_iter().filter(|&other| other != gone) {
            self.tell_soon(self.now, other, Event::Lose(gone, EVERY_LINK));
        }
    }

    pub(super) fn bring_back(&mut self, place: usize) {
        let hardware = self.hosts[self.places[place].id.0 as usize].hardware.clone();
        if hardware.kind == PeerKind::Coordinator {
            let mut host = Host::new(COORDINATOR, hardware);
            (1..self.hosts.len() as u64).for_each(|old| host.lose_link(PeerId(old), EVERY_LINK, self.now));
            self.journal.truncate(self.journal.len().saturating_sub(self.random.random_range(0..4)));
            self.hosts[0] = host;
            self.submit();
            return self.schedule(self.now, COORDINATOR, Event::Tick);
        }
        let coordinator = &self.hosts[0];
        if !coordinator.is_running() || self.now < coordinator.paused_until.max(self.places[place].unreachable_until) {
            // With the coordinator gone for good, there is nothing to wait for.
            let returns =
                coordinator.is_running() || self.agenda.values().any(|next| matches!(next, AgendaItem::Return(0)));
            if returns {
                self.plan(self.now + SLOWEST_NEWS, AgendaItem::Return(place));
            }
            return;
        }
        let (id, role) = (PeerId(self.hosts.len() as u64), hardware.role());
        for earlier in self.running().into_iter().filter(|&earlier| earlier != COORDINATOR) {
            self.link_soon(self.now, [earlier, id], FIRST_LINK);
        }
        self.hosts[0].gain_link(id, role, FIRST_LINK, self.now);
        let host = self.hosts.push_mut(Host::new(id, hardware));
        host.gain_link(COORDINATOR, (PeerKind::Coordinator, 0), FIRST_LINK, self.now);
        self.places[place].id = id;
        [COORDINATOR, id].into_iter().for_each(|machine| self.schedule(self.now, machine, Event::Tick));
    }

    fn cut(&mut self, places: [usize; 2], length: Duration) {
        let [one, other] = places.map(|place| self.places[place].id);
        let last_broken = self.broken.entry(pair(one, other)).or_default();
        *last_broken += 1;
        let number = *last_broken;
        self.tell_soon(self.now, one, Event::Lose(other, number));
        self.tell_soon(self.now, other, Event::Lose(one, number));
        if one == COORDINATOR {
            self.places[places[1]].unreachable_until = self.now + length;
        } else if [one, other].iter().all(|end| self.hosts[end.0 as usize].is_running()) {
            self.link_soon(self.now + length, [one, other], number + 1);
        }
    }

    fn link_soon(&mut self, after: Duration, [one, other]: [PeerId; 2], number: u32) {
        self.tell_soon(after, one, Event::Link(other, number));
        self.tell_soon(after, other, Event::Link(one, number));
    }

    fn tell_soon(&mut self, after: Duration, machine: PeerId, event: Event) {
        let delay = self.random.random_range(Duration::ZERO..SLOWEST_NEWS);
        self.schedule(after + delay, machine, event);
    }

    fn running(&self) -> Vec<PeerId> {
        self.places.iter().map(|place| place.id).filter(|id| self.hosts[id.0 as usize].is_running()).collect()
    }
}
