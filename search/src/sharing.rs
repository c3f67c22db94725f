//! The table strategies: which entries go to which machine.
//!
//! A message costs about a thousand nodes. So every machine has a local table in front of the remote ones, only large
//! subtrees are shared, they go in batches, and a remote read is a prefetch that nobody waits for.

use std::collections::BTreeMap;
use std::time::Duration;

use plywood_game::Signature;
use plywood_table::{Entry, PackedEntry, Table};

use crate::{PeerId, PeerKind, TableMessage, TableStrategy};

const BATCH: usize = 512;
const LONGEST_WAIT: Duration = Duration::from_millis(4);

/// The other machines, by what they do.
#[derive(Default)]
pub(crate) struct Peers {
    pub workers: Vec<PeerId>,
    pub table_servers: Vec<PeerId>,
    /// The coordinator and the workers.
    pub victims: Vec<PeerId>,
}

impl Peers {
    pub fn add(&mut self, peer: PeerId, kind: PeerKind) {
        let insert =
            |list: &mut Vec<PeerId>| list.binary_search(&peer).map_or_else(|place| list.insert(place, peer), drop);
        match kind {
            PeerKind::Coordinator => insert(&mut self.victims),
            PeerKind::Worker => [&mut self.workers, &mut self.victims].into_iter().for_each(insert),
            PeerKind::TableServer => insert(&mut self.table_servers),
        }
    }

    pub fn remove(&mut self, peer: PeerId) {
        [&mut self.workers, &mut self.table_servers, &mut self.victims]
            .into_iter()
            .for_each(|list| list.retain(|&other| other != peer));
    }

    /// The machine that owns a key: a table server if there is one, and otherwise a worker. `None` for this one.
    fn owner(&self, me: PeerId, key: Signature) -> Option<PeerId> {
        // The table's buckets go by the high bits, so the owners go by the low ones.
        let share = |count: usize| key.0 as u32 as usize % count;
        if !self.table_servers.is_empty() {
            return Some(self.table_servers[share(self.table_servers.len())]);
        }
        let (place, own_place) = (share(self.workers.len() + 1), self.workers.partition_point(|&worker| worker < me));
        (place != own_place).then(|| self.workers[place - usize::from(place > own_place)])
    }

    fn by_owner<T>(&self, me: PeerId, items: Vec<T>, key: fn(&T) -> Signature) -> BTreeMap<PeerId, Vec<T>> {
        let mut batches: BTreeMap<PeerId, Vec<T>> = BTreeMap::new();
        for item in items {
            if let Some(owner) = self.owner(me, key(&item)) {
                batches.entry(owner).or_default().push(item);
            }
        }
        batches
    }

    /// The requests that bring entries for these keys to this machine.
    pub fn fetches(&self, me: PeerId, keys: Vec<Signature>) -> impl Iterator<Item = (PeerId, TableMessage)> {
        self.by_owner(me, keys, |&key| key).into_iter().map(|(owner, keys)| (owner, TableMessage::Fetch(keys)))
    }
}

/// Entries that wait to be sent.
#[derive(Default)]
pub(crate) struct Outbox {
    pub entries: Vec<(Signature, PackedEntry)>,
    sent_at: Duration,
}

impl Outbox {
    pub fn is_due(&self, now: Duration) -> bool {
        self.entries.len() >= BATCH || now >= self.sent_at + LONGEST_WAIT
    }

    pub fn flush(
        &mut self,
        strategy: TableStrategy,
        me: PeerId,
        peers: &Peers,
        now: Duration,
    ) -> Vec<(PeerId, TableMessage)> {
        let entries = std::mem::take(&mut self.entries);
        if entries.is_empty() {
            return Vec::new();
        }
        self.sent_at = now;
        let store = |to, entries, relay| (to, TableMessage::Store { entries, relay });
        match strategy {
            TableStrategy::Private => Vec::new(),
            TableStrategy::Partitioned => peers
                .by_owner(me, entries, |entry| entry.0)
                .into_iter()
                .map(|(owner, entries)| store(owner, entries, false))
                .collect(),
            TableStrategy::Replicated if peers.table_servers.is_empty() => {
                peers.workers.iter().map(|&worker| store(worker, entries.clone(), false)).collect()
            }
            TableStrategy::Replicated => {
                vec![store(peers.table_servers[me.0 as usize % peers.table_servers.len()], entries, true)]
            }
        }
    }
}

/// Answers a message to a table, on a table server or a worker. `tables` are the other machines that hold one.
pub fn serve_table(
    table: &Table,
    from: PeerId,
    message: TableMessage,
    tables: impl Iterator<Item = PeerId>,
) -> Vec<(PeerId, TableMessage)> {
    match message {
        TableMessage::Store { entries, relay } => {
            entries.iter().for_each(|&(key, _)| table.prefetch(key));
            entries.iter().for_each(|&(key, entry)| table.store(key, Entry { foreign: true, ..entry.unpack() }));
            let others = tables.filter(|&other| relay && other != from);
            others.map(|other| (other, TableMessage::Store { entries: entries.clone(), relay: false })).collect()
        }
        TableMessage::Fetch(keys) => {
            let entries: Vec<_> = keys.into_iter().filter_map(|key| Some((key, table.probe(key)?.pack()))).collect();
            Vec::from_iter((!entries.is_empty()).then_some((from, TableMessage::Store { entries, relay: false })))
        }
    }
}
