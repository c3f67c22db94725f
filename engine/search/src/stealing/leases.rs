//! The requests for work that a machine holds.

use std::time::Duration;

use super::thief::{LONGEST_LEASE, USUAL_ROUND_TRIP};
use crate::{Lease, LeaseId, PeerId};

/// The oldest first, each with the time at which it runs out.
#[derive(Default)]
pub(super) struct Leases(Vec<(Lease, Duration)>);

impl Leases {
    pub fn add(&mut self, lease: Lease, now: Duration) {
        self.remove(lease);
        self.0.push((lease, now + lease.time.min(LONGEST_LEASE)));
    }

    pub fn remove(&mut self, gone: Lease) {
        self.0.retain(|(lease, _)| (lease.thief, lease.id.slot) != (gone.thief, gone.id.slot));
    }

    /// Takes all of one thief's.
    pub fn take_of(&mut self, thief: PeerId) -> Vec<LeaseId> {
        self.0.extract_if(.., |(lease, _)| lease.thief == thief).map(|(lease, _)| lease.id).collect()
    }

    /// The number that have not run out.
    pub fn count(&mut self, now: Duration) -> usize {
        self.0.retain(|&(_, until)| now <= until);
        self.0.len()
    }

    /// Of the thieves that are not much slower than the rest, the favourite. Or else the one that came last, which has
    /// the freshest table entries for the work here.
    pub fn best(&self, favourite: Option<PeerId>) -> Option<Lease> {
        let each = self.0.iter().map(|&(lease, _)| lease);
        let fastest =
            each.clone().map(|lease| lease.node_time).filter(|time| !time.is_zero()).min().unwrap_or_default();
        each.filter(|lease| lease.slowness(fastest) == 1).max_by_key(|lease| Some(lease.thief) == favourite)
    }

    /// Takes one of several equal shares, to pass on to a machine, which has no use for its own. Each hop uses up some
    /// of a lease, so none goes round for ever.
    pub fn take_share(&mut self, shares: usize, to: PeerId, now: Duration) -> Vec<Lease> {
        let count = self.count(now).div_ceil(shares);
        let passed = |(lease, until): (_, Duration)| {
            Some(Lease { time: (until - now).checked_sub(USUAL_ROUND_TRIP / 2)?, ..lease })
        };
        self.0.extract_if(.., |(lease, _)| lease.thief != to).take(count).filter_map(passed).collect()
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
    fn a_lease_that_is_passed_round_runs_out() {
        let (mut leases, now) = (Leases::default(), Duration::ZERO);
        leases.add(
            Lease {
                thief: PeerId(1),
                id: Default::default(),
                time: Duration::from_millis(1),
                node_time: Duration::ZERO,
            },
            now,
        );
        let hops = (0..100)
            .take_while(|_| leases.take_share(1, PeerId(2), now).pop().map(|lease| leases.add(lease, now)).is_some());
        assert_eq!(hops.count(), 6);
    }
}
