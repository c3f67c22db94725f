//! When an idle machine asks for work, and for how long.

use std::time::Duration;

use super::policy::Policy;
use crate::{Lease, PeerId};

/// After this many refusals in a row, a thief turns to the coordinator, which never refuses.
const LONGEST_ROUND: usize = 8;
/// A message and its answer, until one has been timed.
pub(super) const USUAL_ROUND_TRIP: Duration = Duration::from_micros(300);
/// A first lease lasts this long for each worker, so that the requests of a whole cluster have a bounded rate.
const LEASE_PER_WORKER: Duration = Duration::from_micros(120);
/// A lease grows to this many times that.
const MOST_GROWTH: u32 = 8;
pub(super) const LONGEST_LEASE: Duration = Duration::from_secs(1);

pub(super) struct Thief {
    me: PeerId,
    /// Whom it has asked, when, and until when it waits.
    asked: Option<(PeerId, Duration, Duration)>,
    /// Who is likely to have work.
    preferred: Option<PeerId>,
    refusals: usize,
    lease: Duration,
    round_trip: Duration,
    policy: Box<dyn Policy>,
}

impl Thief {
    pub fn new(me: PeerId, policy: Box<dyn Policy>) -> Self {
        Self {
            me,
            asked: None,
            preferred: None,
            refusals: 0,
            lease: Duration::ZERO,
            round_trip: USUAL_ROUND_TRIP,
            policy,
        }
    }

    /// Whom to ask now, if it is time to ask.
    pub fn victim(&mut self, workers: &[PeerId], home: PeerId, now: Duration) -> Option<PeerId> {
        if now < self.resume_at() {
            return None;
        }
        let chosen = self.policy.victim(workers).filter(|_| self.refusals < LONGEST_ROUND);
        Some(self.preferred.take().or(chosen).unwrap_or(home))
    }

    /// Makes a request. The longer a thief finds nothing, the longer its leases.
    pub fn ask(&mut self, victim: PeerId, workers: usize, node_time: Duration, now: Duration) -> Lease {
        if self.asked.is_some() {
            self.refusals = 0;
            self.lease *= 2;
        }
        let shortest = LEASE_PER_WORKER * (workers as u32 + 3);
        self.lease = self.lease.clamp(shortest, shortest * MOST_GROWTH).min(LONGEST_LEASE);
        self.asked = Some((victim, now, now + self.lease + self.round_trip));
        Lease { thief: self.me, time: self.lease, node_time }
    }

    /// When [`Thief::victim`] will next give one.
    pub fn resume_at(&self) -> Duration {
        self.asked.map_or(Duration::ZERO, |(.., until)| until)
    }

    pub fn prefer(&mut self, victim: PeerId) {
        self.preferred = Some(victim);
    }

    pub fn granted(&mut self) {
        (self.asked, self.refusals, self.lease) = (None, 0, Duration::ZERO);
    }

    pub fn refused(&mut self, by: PeerId, now: Duration) {
        if let Some((_, asked_at, _)) = self.asked.take().filter(|&(victim, ..)| victim == by) {
            self.round_trip = (self.round_trip * 7 + (now - asked_at).min(self.round_trip * 2)) / 8;
        }
        self.refusals += 1;
    }

    pub fn forget(&mut self, peer: PeerId) {
        self.preferred = self.preferred.filter(|&preferred| preferred != peer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thief_asks_elsewhere_when_its_lease_has_run_out() {
        let (mut thief, workers, home) =
            (Thief::new(PeerId(1), crate::stealing::ring::Ring::boxed(PeerId(1))), [PeerId(2)], PeerId(0));
        let first = thief.ask(workers[0], 1, Duration::ZERO, Duration::ZERO);
        assert_eq!(thief.victim(&workers, home, first.time), None);
        let later = thief.resume_at();
        assert!(thief.victim(&workers, home, later).is_some());
        assert_eq!(thief.ask(home, 1, Duration::ZERO, later).time, 2 * first.time);
    }
}
