//! Which entries go to which machine, and when.

use std::collections::BTreeMap;
use std::time::Duration;

use plywood_game::{Kind, Signature};
use plywood_table::{Entry, Keyed, Table};

use super::routes::{owners, replica_routes};
use super::threshold::Threshold;
use crate::crew::Peers;
use crate::{Audience, PeerId, PeerKind, TableMessage, TableStrategy};

/// A table server has nothing else to do, so it can spend much of its time on messages.
const SERVER_GAP: Duration = Duration::from_micros(60);
const SERVER_ROUND: Duration = Duration::from_millis(1);
/// A worker's processors together search this long between two batches.
const WORKER_GAP: Duration = Duration::from_micros(800);
/// What a port may carry, which is a quarter of 1 Gbit/s. With more, jobs would wait behind entries.
const ENTRIES_A_SECOND: f64 = 2e6;

/// How sparingly entries are shared.
#[derive(Clone, Copy)]
struct Pacing {
    shortest_subtree: Duration,
    /// However few machines there are, there is this much search time between two batches to the same one.
    round: Duration,
}

impl Pacing {
    /// Alpha-beta orders its moves by the table, so it gains from small entries and from getting them soon.
    fn of(kind: Kind) -> Self {
        let [shortest_subtree, round] =
            if kind == Kind::Puzzle { [12, 16_000] } else { [4, 4_000] }.map(Duration::from_micros);
        Self { shortest_subtree, round }
    }
}

/// The entries that wait to be sent to one machine.
struct Outbox {
    to: PeerId,
    audience: Audience,
    entries: Vec<Keyed>,
}

/// One machine's part in sharing the entries of one analysis. It sends one batch at a time, to each machine in turn,
/// since a job would have to wait behind a burst of them.
pub(crate) struct Batches {
    me: PeerId,
    kind: PeerKind,
    strategy: TableStrategy,
    pacing: Pacing,
    threshold: Threshold,
    owners: Vec<PeerId>,
    /// The copies of each entry that the busiest port carries.
    copies: usize,
    /// They are not in the outboxes yet.
    own: Vec<Keyed>,
    outboxes: Vec<Outbox>,
    turn: usize,
    gap: Duration,
    sent_at: Duration,
}

impl Batches {
    /// It has no peers yet.
    pub fn new(me: PeerId, kind: PeerKind, strategy: TableStrategy, game: Kind) -> Self {
        let pacing = Pacing::of(game);
        Self {
            threshold: Threshold::around(Duration::ZERO, pacing.shortest_subtree),
            owners: vec![me],
            copies: 1,
            own: Vec::new(),
            outboxes: Vec::new(),
            turn: 0,
            gap: WORKER_GAP,
            sent_at: Duration::ZERO,
            me,
            kind,
            strategy,
            pacing,
        }
    }

    /// Takes in a change of peers, or of the processors here.
    pub fn regroup(&mut self, peers: &Peers, processors: usize) {
        self.owners = owners(self.me, peers);
        let routes = if self.strategy == TableStrategy::Partitioned {
            self.owners.iter().map(|&owner| (owner, Audience::Receiver)).collect()
        } else {
            replica_routes(self.me, self.kind, peers)
        };
        let mut waiting: BTreeMap<_, _> = self.outboxes.drain(..).map(|outbox| (outbox.to, outbox.entries)).collect();
        let outbox = |(to, audience)| Outbox { to, audience, entries: waiting.remove(&to).unwrap_or_default() };
        self.outboxes = routes.into_iter().map(outbox).collect();
        self.copies = (peers.workers.len() + 1).checked_div(peers.table_servers.len()).map_or(1, |it| it.max(1));
        let fitting = (peers.processors * self.copies) as f64 / ENTRIES_A_SECOND;
        self.threshold = Threshold::around(Duration::from_secs_f64(fitting), self.pacing.shortest_subtree);
        let receivers = self.outboxes.len().max(1) as u32;
        self.gap = match self.kind {
            PeerKind::Worker => WORKER_GAP.max(self.pacing.round / receivers) / processors.max(1) as u32,
            _ => SERVER_GAP.max(SERVER_ROUND / receivers),
        };
    }

    /// A subtree that takes this long is worth a place in a batch.
    pub fn worth_sharing(&self) -> Duration {
        self.threshold.subtree
    }

    pub fn add(&mut self, entries: impl IntoIterator<Item = Keyed>) {
        self.own.extend(entries);
    }

    /// Answers a message to this machine's table.
    pub fn receive(&mut self, table: &Table, from: PeerId, message: TableMessage) -> Option<TableMessage> {
        match message {
            TableMessage::Store { entries, audience } => {
                adopt(table, &entries);
                self.threshold.count(entries.len());
                self.pass_on(&entries, from, audience);
                None
            }
            TableMessage::Fetch(keys) => {
                let entries: Vec<_> =
                    keys.into_iter().filter_map(|key| Some((key, table.probe(key)?.pack()))).collect();
                (!entries.is_empty()).then_some(TableMessage::Store { entries, audience: Audience::Receiver })
            }
        }
    }

    /// When the next batch is due, if any entries are waiting.
    pub fn deadline(&self) -> Option<Duration> {
        let are_waiting = !self.own.is_empty() || self.outboxes.iter().any(|outbox| !outbox.entries.is_empty());
        are_waiting.then(|| self.sent_at + self.gap)
    }

    /// The batches that are due.
    pub fn take_due(&mut self, now: Duration) -> Vec<(PeerId, TableMessage)> {
        if now < self.sent_at + self.gap {
            return Vec::new();
        }
        self.sort_own();
        self.threshold.adjust(ENTRIES_A_SECOND / self.copies as f64, now);
        let (due, mut batches) = ((now - self.sent_at).div_duration_f64(self.gap) as usize, Vec::new());
        for _ in 0..self.outboxes.len() {
            self.turn = (self.turn + 1) % self.outboxes.len();
            let Outbox { to, audience, ref mut entries } = self.outboxes[self.turn];
            if !entries.is_empty() {
                batches.push((to, TableMessage::Store { entries: std::mem::take(entries), audience }));
            }
            if batches.len() >= due {
                break;
            }
        }
        self.sent_at = now;
        batches
    }

    /// The requests that bring entries for these keys to this machine.
    pub fn fetches(&self, keys: Vec<Signature>) -> impl Iterator<Item = (PeerId, TableMessage)> + use<> {
        let mut each: BTreeMap<PeerId, Vec<Signature>> = BTreeMap::new();
        keys.into_iter().for_each(|key| each.entry(self.owners[self.partition(key)]).or_default().push(key));
        each.remove(&self.me);
        each.into_iter().map(|(owner, keys)| (owner, TableMessage::Fetch(keys)))
    }

    fn sort_own(&mut self) {
        let own = std::mem::take(&mut self.own);
        self.threshold.count(own.len());
        if self.strategy != TableStrategy::Partitioned {
            return self.pass_on(&own, self.me, Audience::Everyone);
        }
        for entry in own {
            let partition = self.partition(entry.0);
            self.outboxes
                .get_mut(partition)
                .filter(|it| it.to != self.me)
                .into_iter()
                .for_each(|it| it.entries.push(entry));
        }
    }

    /// Each relay narrows the audience. A machine's own entries go everywhere.
    fn pass_on(&mut self, entries: &[Keyed], from: PeerId, audience: Audience) {
        let is_own = from == self.me;
        for outbox in self.outboxes.iter_mut().filter(|it| it.to != from && (is_own || it.audience < audience)) {
            outbox.entries.extend_from_slice(entries);
        }
    }

    /// The table's buckets go by the high bits, so the owners go by the low ones.
    fn partition(&self, key: Signature) -> usize {
        key.0 as u32 as usize % self.owners.len()
    }
}

/// Stores entries that come from another machine.
pub(crate) fn adopt(table: &Table, entries: &[Keyed]) {
    for near in entries.chunks(32) {
        near.iter().for_each(|&(key, _)| table.prefetch(key));
        near.iter().for_each(|&(key, entry)| _ = table.store(key, Entry { foreign: true, ..entry.unpack() }));
    }
}

#[cfg(test)]
mod tests {
    use plywood_table::PackedEntry;

    use super::*;
    use crate::crew::Crew;

    #[test]
    fn a_replica_reaches_every_other_table_once() {
        for (workers, servers) in [(2, 0), (3, 0), (13, 0), (30, 0), (1, 1), (9, 2)] {
            let kind = |id| if id < workers { PeerKind::Worker } else { PeerKind::TableServer };
            let (all, table) = (0..workers + servers, Table::new(0).unwrap());
            let each = all.clone().map(|me| {
                let others = all.clone().filter(|&id| id != me).map(|id| (PeerId(id), kind(id)));
                let mut batches = Batches::new(PeerId(me), kind(me), TableStrategy::Replicated, Kind::ZeroSum);
                let crew = (0..workers).map(|id| (PeerId(id), 1)).collect::<Crew>();
                batches.regroup(&Peers::new(&crew, &others.collect()), 1);
                batches
            });
            let mut machines: Vec<_> = each.collect();
            (0..workers).for_each(|id| machines[id as usize].add([(Signature(id), PackedEntry(1))]));
            let mut received = Vec::new();
            for (second, from) in (1..=4).flat_map(|second| all.clone().map(move |from| (second, from))) {
                for (to, message) in machines[from as usize].take_due(Duration::from_secs(second)) {
                    let TableMessage::Store { entries, .. } = &message else { panic!("{message:?}") };
                    received.extend(entries.iter().map(|entry| (entry.0.0, to.0)));
                    machines[to.0 as usize].receive(&table, PeerId(from), message);
                }
            }
            received.sort();
            let expected =
                (0..workers).flat_map(|from| all.clone().filter(move |&to| to != from).map(move |to| (from, to)));
            assert_eq!(received, expected.collect::<Vec<_>>(), "{workers} workers, {servers} servers");
        }
    }
}
