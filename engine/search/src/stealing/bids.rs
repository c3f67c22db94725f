//! How busy machines move from doubtful work to work that is likelier to be needed.
//!
//! A thief takes whatever there is when it falls idle, and that may be a large subtree that a cutoff will throw away. So
//! owners and thieves keep each other's doubts up to date, and a machine whose work is doubtful bids for better. What it
//! had then waits in its tree, for it or for a thief.

use std::collections::BTreeMap;
use std::time::Duration;

use super::thief::Thief;
use crate::host::Host;
use crate::participant::Participant;
use crate::{Doubt, JobId, PeerId, SearchMessage};

/// How often thieves and owners are told what has changed, and how much a doubt must have.
const NEWS_INTERVAL: Duration = Duration::from_millis(2);
const WORTH_TELLING: Doubt = Doubt(30);
/// A machine bids for jobs whose doubt is less than its own by this much.
const WORTH_TURNING: Doubt = Doubt(40);
/// Each bid in a row that brings nothing adds an interval before the next, up to so many.
const BID_INTERVAL: Duration = Duration::from_millis(1);
const MOST_MISSES: u32 = 6;

#[derive(Default)]
pub(super) struct Bids {
    told_at: Duration,
    bid_at: Duration,
    /// The bids in a row that have brought nothing.
    misses: u32,
    /// Who answered the last, if anyone did.
    lucky: Option<PeerId>,
}

fn by_peer<T>(each: Vec<(PeerId, JobId, T)>) -> BTreeMap<PeerId, Vec<(JobId, T)>> {
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    each.into_iter().for_each(|(peer, job, news)| grouped.entry(peer).or_default().push((job, news)));
    grouped
}

impl Bids {
    pub fn granted(&mut self, by: PeerId) {
        (self.misses, self.lucky) = (0, Some(by));
    }

    pub fn forget(&mut self, peer: PeerId) {
        self.lucky.take_if(|lucky| *lucky == peer);
    }

    pub fn send_due(&mut self, thief: &mut Thief, local: &mut Participant, host: &mut Host) {
        // More processors can spare more time for messages.
        let haste = (local.seats.max(1) as u32).isqrt();
        if host.now >= self.told_at + NEWS_INTERVAL / haste {
            self.told_at = host.now;
            for (thief, doubts) in by_peer(local.tree.take_new_doubts(WORTH_TELLING)) {
                local.send(thief, SearchMessage::Doubts(doubts), host);
            }
            for (owner, failures) in by_peer(local.tree.take_new_failures()) {
                local.send(owner, SearchMessage::Failures(failures), host);
            }
        }
        let is_due = host.now >= self.bid_at + BID_INTERVAL * self.misses.max(1) / haste;
        if !is_due || local.seats == 0 || local.idle_processors(host) > 0 || local.tree.queued() > 0 {
            return;
        }
        let limit = local.doubt_of_work().less(WORTH_TURNING);
        if let Some(home) = local.home.filter(|_| limit > Doubt::default()) {
            let victim = self.lucky.take().or_else(|| thief.pick(&local.peers.workers)).unwrap_or(home);
            local.send(victim, SearchMessage::Bid(limit), host);
            (self.bid_at, self.misses) = (host.now, MOST_MISSES.min(self.misses + 1));
        }
    }
}
