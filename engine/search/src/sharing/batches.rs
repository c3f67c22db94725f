//! Which entries go to which machine, and when.

use std::collections::BTreeMap;
use std::time::Duration;

use plywood_game::{Kind, Signature};
use plywood_table::{Entry, Keyed, Table};

use crate::crew::Peers;
use crate::{Audience, PeerId, PeerKind, TableMessage, TableStrategy};

/// With this many entries waiting, a batch goes at once.
const LARGEST_BATCH: usize = 16_384;

/// Up to this many workers, each sends to all the others, since a relay would double the delay.
const MOST_WITHOUT_GROUPS: usize = 12;
/// For each copy of an entry that the busiest port must carry, its subtree must take this long. That keeps a port of
/// 1 Gbit/s free for jobs.
const SUBTREE_PER_COPY: Duration = Duration::from_nanos(500);
/// A table server has nothing else to do, so it can spend much of its time on messages.
const SERVER_WAIT_PER_MESSAGE: Duration = Duration::from_micros(60);
const BATCHES_PER_GROWTH: u32 = 12;

/// How sparingly entries are shared.
#[derive(Clone, Copy)]
struct Pacing {
    shortest_subtree: Duration,
    shortest_wait: Duration,
    /// The wait between batches, for each message that a batch takes.
    wait_per_message: Duration,
    /// The shortest wait grows to this many times itself.
    most_growth: u32,
}

impl Pacing {
    /// Alpha-beta orders its moves by the table, so it gains from small entries and from getting them soon.
    fn of(kind: Kind) -> Self {
        let [shortest_subtree, shortest_wait, wait_per_message] =
            if kind == Kind::Puzzle { [12, 8_000, 1_500] } else { [4, 3_000, 400] }.map(Duration::from_micros);
        Self {
            shortest_subtree,
            shortest_wait,
            wait_per_message,
            most_growth: if kind == Kind::Puzzle { 8 } else { 1 },
        }
    }

    /// The longer a puzzle has taken, the longer its iterations, and the less an entry loses by coming late.
    fn wait_after(&self, batches: u32) -> Duration {
        self.shortest_wait * self.most_growth.min(1 + batches / BATCHES_PER_GROWTH)
    }
}

/// Whom a machine sends replicas to.
#[derive(Debug, PartialEq, Eq)]
enum Route {
    Member { hub: PeerId },
    Hub { members: Vec<PeerId>, other_hubs: Vec<PeerId> },
}

impl Route {
    fn new(me: PeerId, kind: PeerKind, peers: &Peers) -> Self {
        let with_me = |others: &[PeerId]| {
            let place = others.partition_point(|&other| other < me);
            ([&others[..place], &[me], &others[place..]].concat(), place)
        };
        let server_of = |worker: PeerId, servers: &[PeerId]| servers[(worker.0 % servers.len() as u64) as usize];
        if kind == PeerKind::TableServer {
            let (servers, _) = with_me(&peers.table_servers);
            let members = peers.workers.iter().copied().filter(|&worker| server_of(worker, &servers) == me).collect();
            return Self::Hub { members, other_hubs: peers.table_servers.clone() };
        }
        if !peers.table_servers.is_empty() {
            return Self::Member { hub: server_of(me, &peers.table_servers) };
        }
        // The hub is the last of its group, since the first workers are the first to be asked for jobs.
        let (workers, place) = with_me(&peers.workers);
        let groups = || workers.chunks(group_size(workers.len())).filter_map(<[PeerId]>::split_last);
        match groups().nth(place / group_size(workers.len())) {
            Some((&hub, _)) if hub != me => Self::Member { hub },
            group => Self::Hub {
                members: group.map(|(_, members)| members.to_vec()).unwrap_or_default(),
                other_hubs: groups().map(|(&hub, _)| hub).filter(|&hub| hub != me).collect(),
            },
        }
    }
}

fn group_size(workers: usize) -> usize {
    if workers <= MOST_WITHOUT_GROUPS { 1 } else { (workers - 1).isqrt() + 1 }
}

/// Entries that wait to be sent.
struct Batch {
    from: PeerId,
    audience: Audience,
    entries: Vec<Keyed>,
}

/// One machine's part in sharing the entries of one analysis.
pub(crate) struct Batches {
    me: PeerId,
    kind: PeerKind,
    strategy: TableStrategy,
    pacing: Pacing,
    route: Route,
    /// The machines that hold the partitions, which may include this one.
    owners: Vec<PeerId>,
    /// The copies that the busiest port carries for each entry of one machine's.
    copies: usize,
    own: Vec<Keyed>,
    relayed: Vec<Batch>,
    sent_at: Duration,
    batches_sent: u32,
}

impl Batches {
    pub fn new(me: PeerId, kind: PeerKind, strategy: TableStrategy, game: Kind, peers: &Peers) -> Self {
        let mut sharing = Self {
            me,
            kind,
            strategy,
            pacing: Pacing::of(game),
            route: Route::Member { hub: me },
            owners: Vec::new(),
            copies: 0,
            own: Vec::new(),
            relayed: Vec::new(),
            sent_at: Duration::ZERO,
            batches_sent: 0,
        };
        sharing.regroup(peers);
        sharing
    }

    /// Takes in a change of peers.
    pub fn regroup(&mut self, peers: &Peers) {
        self.route = Route::new(self.me, self.kind, peers);
        self.owners.clone_from(&peers.table_servers);
        let workers = peers.workers.len() + 1;
        let mut fan_out = workers.div_ceil(self.owners.len().max(1));
        if self.owners.is_empty() {
            self.owners = [&peers.workers[..], &[self.me]].concat();
            self.owners.sort();
            fan_out = group_size(workers);
        }
        self.copies = if self.strategy == TableStrategy::Replicated { workers * fan_out } else { 0 };
    }

    /// A subtree that takes this long is worth a place in a batch. The more copies a hub must make, the longer that is.
    /// The other machines are taken to have as many processors as this one, all making entries.
    pub fn worth_sharing(&self, processors: usize) -> Duration {
        self.pacing.shortest_subtree.max(SUBTREE_PER_COPY * (self.copies * processors) as u32)
    }

    pub fn add(&mut self, entries: impl IntoIterator<Item = Keyed>) {
        self.own.extend(entries);
    }

    /// Answers a message to this machine's table.
    pub fn receive(&mut self, table: &Table, from: PeerId, message: TableMessage) -> Option<TableMessage> {
        match message {
            TableMessage::Store { entries, audience } => {
                adopt(table, &entries);
                if audience != Audience::Receiver && matches!(self.route, Route::Hub { .. }) {
                    self.relayed.push(Batch { from, audience, entries });
                }
                None
            }
            TableMessage::Fetch(keys) => {
                let entries = keys.into_iter().filter_map(|key| Some((key, table.probe(key)?.pack()))).collect();
                store(entries, Audience::Receiver)
            }
        }
    }

    /// When the entries that are waiting are due.
    pub fn deadline(&self) -> Option<Duration> {
        let waiting = self.own.len() + self.relayed.iter().map(|batch| batch.entries.len()).sum::<usize>();
        let destinations = match &self.route {
            _ if self.strategy == TableStrategy::Partitioned => self.owners.len(),
            Route::Member { .. } => 1,
            Route::Hub { members, other_hubs } => members.len() + other_hubs.len(),
        };
        let per_message =
            if self.kind == PeerKind::Worker { self.pacing.wait_per_message } else { SERVER_WAIT_PER_MESSAGE };
        let wait = if waiting >= LARGEST_BATCH {
            Duration::ZERO
        } else {
            self.pacing.wait_after(self.batches_sent).max(per_message * destinations as u32)
        };
        (waiting > 0).then(|| self.sent_at + wait)
    }

    /// The batches that are due.
    pub fn take_due(&mut self, now: Duration) -> Vec<(PeerId, TableMessage)> {
        if self.deadline().is_none_or(|deadline| now < deadline) {
            return Vec::new();
        }
        (self.sent_at, self.batches_sent) = (now, self.batches_sent.saturating_add(1));
        let (own, mut batches) = (std::mem::take(&mut self.own), std::mem::take(&mut self.relayed));
        let addressed = |to, entries, audience| Some((to, store(entries, audience)?));
        match &self.route {
            _ if self.strategy == TableStrategy::Partitioned => {
                let each = self.by_owner(own, |entry| entry.0).into_iter();
                each.filter_map(|(owner, entries)| addressed(owner, entries, Audience::Receiver)).collect()
            }
            Route::Member { hub } => Vec::from_iter(addressed(*hub, own, Audience::Everyone)),
            Route::Hub { members, other_hubs } => {
                batches.push(Batch { from: self.me, audience: Audience::Everyone, entries: own });
                let gather = |wanted: &dyn Fn(&Batch) -> bool| {
                    batches.iter().filter(|batch| wanted(batch)).flat_map(|batch| &batch.entries).copied().collect()
                };
                let across = other_hubs.iter().filter_map(|&hub| {
                    addressed(hub, gather(&|batch| batch.audience == Audience::Everyone), Audience::Group)
                });
                let down = members
                    .iter()
                    .filter_map(|&member| addressed(member, gather(&|batch| batch.from != member), Audience::Receiver));
                across.chain(down).collect()
            }
        }
    }

    /// The requests that bring entries for these keys to this machine.
    pub fn fetches(&self, keys: Vec<Signature>) -> impl Iterator<Item = (PeerId, TableMessage)> + use<> {
        self.by_owner(keys, |&key| key).into_iter().map(|(owner, keys)| (owner, TableMessage::Fetch(keys)))
    }

    /// Sorts items by the other machines that own them.
    fn by_owner<T>(&self, items: Vec<T>, key: fn(&T) -> Signature) -> BTreeMap<PeerId, Vec<T>> {
        let mut batches: BTreeMap<PeerId, Vec<T>> = BTreeMap::new();
        for item in items {
            // The table's buckets go by the high bits, so the owners go by the low ones.
            batches.entry(self.owners[key(&item).0 as u32 as usize % self.owners.len()]).or_default().push(item);
        }
        batches.remove(&self.me);
        batches
    }
}

fn store(entries: Vec<Keyed>, audience: Audience) -> Option<TableMessage> {
    (!entries.is_empty()).then_some(TableMessage::Store { entries, audience })
}

/// Stores entries that come from another machine.
pub(crate) fn adopt(table: &Table, entries: &[Keyed]) {
    for near in entries.chunks(32) {
        near.iter().for_each(|&(key, _)| table.prefetch(key));
        near.iter().for_each(|&(key, entry)| table.store(key, Entry { foreign: true, ..entry.unpack() }));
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
                Batches::new(
                    PeerId(me),
                    kind(me),
                    TableStrategy::Replicated,
                    Kind::ZeroSum,
                    &Peers::new(Crew::ALL, others),
                )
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
