//! The history heuristic of all processors and machines together.

use std::time::Duration;

use crate::SearchMessage;
use crate::history::History;
use crate::host::Host;
use crate::participant::Participant;

/// History matters most while there is little of it, so the interval starts short and doubles.
const FIRST_INTERVAL: Duration = Duration::from_millis(20);
const LONGEST_INTERVAL: Duration = Duration::from_secs(1);
/// In a large cluster, each exchange goes to only this many, in turn.
const MOST_RECEIVERS: usize = 8;

pub(crate) struct SharedHistory {
    /// That of all processors and peers, as of their last exchanges.
    pub merged: History,
    /// What this machine's processors have gained since it last told its peers.
    unsent: History,
    interval: Duration,
    due: Duration,
    turn: usize,
}

impl SharedHistory {
    pub fn new(merged: History, host: &Host) -> Self {
        let unsent = History::default();
        Self { merged, unsent, interval: FIRST_INTERVAL, due: host.now + FIRST_INTERVAL, turn: host.me.0 as usize }
    }

    /// Takes in what a processor's history has gained on its `earlier` state, and brings both up to date.
    pub fn exchange(&mut self, own: &mut History, earlier: &mut History) {
        let gains = own.gains_since(earlier);
        self.merged.add(&gains);
        self.unsent.add(&gains);
        own.clone_from(&self.merged);
        earlier.clone_from(&self.merged);
    }

    pub fn send_due(&mut self, local: &mut Participant, host: &mut Host) {
        if host.now < self.due {
            return;
        }
        self.interval = LONGEST_INTERVAL.min(2 * self.interval);
        self.due = host.now + self.interval;
        let gains = std::mem::take(&mut self.unsent).credits();
        for _ in 0..if gains.is_empty() { 0 } else { local.peers.victims.len().min(MOST_RECEIVERS) } {
            let peer = local.peers.victims[self.turn % local.peers.victims.len()];
            local.send(peer, SearchMessage::History(gains.clone()), host);
            self.turn += 1;
        }
    }
}
