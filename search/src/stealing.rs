//! How idle machines find work.
//!
//! Most of the time in a large cluster, few machines are busy and they are on the critical path, so they must not pay
//! for refusals. A request for work is therefore a lease. A busy victim keeps it without answering, and sends a job the
//! moment it has one. Leases follow the work: they go along with jobs and results, and an idle machine passes them to
//! the thieves that it is waiting for. Only a machine with nothing at all refuses.
//!
//! A thief has one lease out at a time, and asks elsewhere when it runs out. A lease that is lost costs only time, and
//! a job that finds its thief busy is declined.

use std::collections::VecDeque;
use std::time::Duration;

use crate::{Lease, PeerId};

/// After this many refusals in a row, a thief turns to the coordinator, which never refuses.
const LONGEST_ROUND: usize = 8;
/// A message and its answer, until one has been timed.
const USUAL_ROUND_TRIP: Duration = Duration::from_micros(300);
/// A first lease lasts this long for each worker, so that the requests of a whole cluster have a bounded rate.
const LEASE_PER_WORKER: Duration = Duration::from_micros(120);
/// A lease grows to this many times that.
const MOST_GROWTH: u32 = 8;
const LONGEST_LEASE: Duration = Duration::from_secs(1);

pub(crate) struct Thief {
    me: PeerId,
    /// Whom it has asked, when, and until when it waits.
    asked: Option<(PeerId, Duration, Duration)>,
    /// Who is likely to have work.
    tip: Option<PeerId>,
    refusals: usize,
    lease: Duration,
    round_trip: Duration,
    /// The state of its generator of victims.
    chance: u64,
}

impl Thief {
    pub fn new(me: PeerId) -> Self {
        Self {
            me,
            asked: None,
            tip: None,
            refusals: 0,
            lease: Duration::ZERO,
            round_trip: USUAL_ROUND_TRIP,
            chance: me.0,
        }
    }

    /// Whom to ask now, if it is time to ask.
    pub fn victim(&mut self, workers: &[PeerId], home: PeerId, now: Duration) -> Option<PeerId> {
        if now < self.resume_at() {
            return None;
        }
        self.chance = self.chance.wrapping_add(0x9e37_79b9_7f4a_7c15);
        // The place past the last worker stands for the coordinator.
        let place = (plywood_game::Signature(self.chance).scrambled().0 % (workers.len() as u64 + 1)) as usize;
        let at_random = workers.get(place).filter(|_| self.refusals < LONGEST_ROUND);
        Some(self.tip.take().or(at_random.copied()).unwrap_or(home))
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

    pub fn tip(&mut self, victim: PeerId) {
        self.tip = Some(victim);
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
        self.tip = self.tip.filter(|&tip| tip != peer);
    }
}

/// The leases that a machine holds, the oldest first, each with the time at which it runs out.
#[derive(Default)]
pub(crate) struct Leases(VecDeque<(Lease, Duration)>);

impl Leases {
    pub fn add(&mut self, lease: Lease, now: Duration) {
        self.forget(lease.thief);
        self.0.push_back((lease, now + lease.time.min(LONGEST_LEASE)));
    }

    pub fn forget(&mut self, thief: PeerId) {
        self.0.retain(|(lease, _)| lease.thief != thief);
    }

    /// The number that have not run out.
    pub fn count(&mut self, now: Duration) -> usize {
        self.0.retain(|&(_, until)| now <= until);
        self.0.len()
    }

    /// Of the thieves that are not much slower than the rest, the one that came last: it has the freshest table entries
    /// for the work here.
    pub fn best(&self) -> Option<Lease> {
        let each = self.0.iter().map(|&(lease, _)| lease);
        let fastest =
            each.clone().map(|lease| lease.node_time).filter(|time| !time.is_zero()).min().unwrap_or_default();
        each.rev().find(|lease| lease.slowness(fastest) == 1)
    }

    /// Takes one of several equal shares, to pass on. Each hop uses up some of a lease, so none goes round for ever.
    pub fn take_share(&mut self, shares: usize, now: Duration) -> Vec<Lease> {
        let count = self.count(now).div_ceil(shares);
        let passed = |(lease, until): (_, Duration)| {
            Some(Lease { time: (until - now).checked_sub(USUAL_ROUND_TRIP / 2)?, ..lease })
        };
        self.0.drain(..count).filter_map(passed).collect()
    }
}

impl Lease {
    /// How many whole times slower its thief is than a processor with this time for a node. It is at least 1.
    pub(crate) fn slowness(&self, node_time: Duration) -> u64 {
        self.node_time.as_nanos().checked_div(node_time.as_nanos()).map_or(1, |times| times.clamp(1, 1 << 10) as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thief_asks_elsewhere_when_its_lease_has_run_out() {
        let (mut thief, workers, home) = (Thief::new(PeerId(1)), [PeerId(2)], PeerId(0));
        let first = thief.ask(workers[0], 1, Duration::ZERO, Duration::ZERO);
        assert_eq!(thief.victim(&workers, home, first.time), None);
        let later = thief.resume_at();
        assert!(thief.victim(&workers, home, later).is_some());
        assert_eq!(thief.ask(home, 1, Duration::ZERO, later).time, 2 * first.time);
    }

    #[test]
    fn a_lease_that_is_passed_round_runs_out() {
        let (mut leases, now) = (Leases::default(), Duration::ZERO);
        leases.add(Lease { thief: PeerId(1), time: Duration::from_millis(1), node_time: Duration::ZERO }, now);
        let hops =
            (0..100).take_while(|_| leases.take_share(1, now).pop().map(|lease| leases.add(lease, now)).is_some());
        assert_eq!(hops.count(), 6);
    }
}
