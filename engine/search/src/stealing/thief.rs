//! When a machine with idle processors asks for work, and for how long.

use std::time::Duration;

use super::policy::Policy;
use crate::{Lease, LeaseId, PeerId};

/// After this many refusals in a row, a thief turns to the coordinator, which never refuses.
const LONGEST_ROUND: usize = 8;
/// A message and its answer, until one has been timed.
pub(super) const USUAL_ROUND_TRIP: Duration = Duration::from_micros(300);
/// A first lease lasts this long for each processor, so that the requests of a whole cluster have a bounded rate.
const LEASE_PER_PROCESSOR: Duration = Duration::from_micros(120);
/// A lease grows to this many times that.
const MOST_GROWTH: u32 = 8;
pub(super) const LONGEST_LEASE: Duration = Duration::from_secs(1);

/// A request that has not been answered.
#[derive(Clone, Copy)]
struct Request {
    serial: u16,
    victim: PeerId,
    since: Duration,
    until: Duration,
}

/// The requests that stand for one processor, one after another.
#[derive(Clone, Copy, Default)]
struct Slot {
    open: Option<Request>,
    refusals: usize,
    lease: Duration,
}

impl Slot {
    fn waits_until(&self) -> Duration {
        self.open.map_or(Duration::ZERO, |request| request.until)
    }
}

pub(super) struct Thief {
    me: PeerId,
    /// One for each processor.
    slots: Vec<Slot>,
    serial: u16,
    /// Who is likely to have work.
    preferred: Option<PeerId>,
    round_trip: Duration,
    policy: Box<dyn Policy>,
}

impl Thief {
    pub fn new(me: PeerId, processors: usize, policy: Box<dyn Policy>) -> Self {
        let slots = vec![Slot::default(); processors.clamp(1, u16::MAX.into())];
        Self { me, slots, serial: 0, preferred: None, round_trip: USUAL_ROUND_TRIP, policy }
    }

    /// A slot to ask with, if fewer requests are out than processors are idle.
    pub fn free_slot(&self, idle: usize, now: Duration) -> Option<usize> {
        let is_short = self.slots.iter().filter(|slot| now < slot.waits_until()).count() < idle;
        self.slots.iter().position(|slot| is_short && now >= slot.waits_until())
    }

    /// When [`Thief::free_slot`] will next give one.
    pub fn resume_at(&self, idle: usize) -> Duration {
        let mut ends: Vec<_> = self.slots.iter().map(Slot::waits_until).collect();
        let place = ends.len() - idle.clamp(1, ends.len());
        *ends.select_nth_unstable(place).1
    }

    /// Whom to ask.
    pub fn victim(&mut self, slot: usize, workers: &[PeerId], home: PeerId) -> PeerId {
        let chosen = self.policy.victim(workers).filter(|_| self.slots[slot].refusals < LONGEST_ROUND);
        self.preferred.take().or(chosen).unwrap_or(home)
    }

    /// Another worker by the policy, or `None` for the machine that holds the root.
    pub fn pick(&mut self, workers: &[PeerId]) -> Option<PeerId> {
        self.policy.victim(workers)
    }

    /// Makes a request. The longer a thief finds nothing, the longer its leases.
    pub fn ask(&mut self, slot: usize, victim: PeerId, workers: usize, node_time: Duration, now: Duration) -> Lease {
        let shortest = LEASE_PER_PROCESSOR * (workers * self.slots.len() + 3) as u32;
        let state = &mut self.slots[slot];
        if state.open.is_some() {
            (state.refusals, state.lease) = (0, 2 * state.lease);
        }
        state.lease = state.lease.clamp(shortest, shortest * MOST_GROWTH).min(LONGEST_LEASE);
        self.serial = self.serial.wrapping_add(1);
        state.open =
            Some(Request { serial: self.serial, victim, since: now, until: now + state.lease + self.round_trip });
        Lease { thief: self.me, id: LeaseId { slot: slot as u16, serial: self.serial }, time: state.lease, node_time }
    }

    pub fn prefer(&mut self, victim: PeerId) {
        self.preferred = Some(victim);
    }

    pub fn granted(&mut self, id: LeaseId) {
        self.slots.get_mut(usize::from(id.slot)).into_iter().for_each(|state| *state = Slot::default());
    }

    /// A refusal that comes after its lease was renewed frees no slot. If it did, a slow network would multiply the
    /// requests, and so become slower still. It only shows that answers take longer than was thought.
    pub fn refused(&mut self, id: LeaseId, by: PeerId, now: Duration) {
        let Some(state) = self.slots.get_mut(usize::from(id.slot)) else { return };
        state.refusals += 1;
        let took = match state.open.take_if(|request| request.serial == id.serial) {
            Some(request) if request.victim == by => now - request.since,
            None if state.open.is_some() => LONGEST_LEASE,
            _ => return,
        };
        self.round_trip = (self.round_trip * 7 + took.min(self.round_trip * 2).min(LONGEST_LEASE)) / 8;
    }

    pub fn forget(&mut self, peer: PeerId) {
        self.preferred.take_if(|preferred| *preferred == peer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stealing::ring::Ring;

    const VICTIM: PeerId = PeerId(2);

    fn thief(processors: usize) -> Thief {
        Thief::new(PeerId(1), processors, Ring::boxed(PeerId(1)))
    }

    fn ask(thief: &mut Thief, idle: usize, now: Duration) -> Option<Lease> {
        thief.free_slot(idle, now).map(|slot| thief.ask(slot, VICTIM, 1, Duration::ZERO, now))
    }

    #[test]
    fn a_thief_asks_again_when_its_lease_has_run_out() {
        let mut thief = thief(1);
        let first = ask(&mut thief, 1, Duration::ZERO).unwrap();
        assert_eq!(ask(&mut thief, 1, first.time), None);
        let later = thief.resume_at(1);
        assert_eq!(ask(&mut thief, 1, later).unwrap().time, 2 * first.time);
    }

    #[test]
    fn a_late_refusal_starts_no_second_request() {
        let mut thief = thief(1);
        let first = ask(&mut thief, 1, Duration::ZERO).unwrap();
        let later = thief.resume_at(1);
        let second = ask(&mut thief, 1, later).unwrap();
        thief.refused(first.id, VICTIM, later);
        assert_eq!(thief.free_slot(1, later), None);
        thief.refused(second.id, VICTIM, later);
        assert_eq!(thief.free_slot(1, later), Some(0));
    }

    #[test]
    fn a_machine_has_a_request_out_for_each_idle_processor() {
        let (mut thief, now) = (thief(8), Duration::ZERO);
        let slots =
            |thief: &mut Thief, idle| Vec::from_iter(std::iter::from_fn(|| Some(ask(thief, idle, now)?.id.slot)));
        assert_eq!(slots(&mut thief, 3), [0, 1, 2]);
        assert!(thief.resume_at(3) > now && thief.resume_at(4) == now);
        thief.refused(LeaseId { slot: 1, serial: 2 }, VICTIM, now);
        assert_eq!(slots(&mut thief, 4), [1, 3]);
    }
}
