//! A table server, as a state machine. It holds a partition or a replica, and is a hub for replicas.
//!
//! It keeps no timer: entries that wait to be passed on go with the first message that arrives once they are due.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use plywood_game::Kind;
use plywood_table::Table;

use super::batches::Batches;
use crate::crew::Peers;
use crate::{AnalysisId, Crew, Message, Options, PeerId, PeerKind, SearchMessage, TableMessage, Vitals, Work};

/// A table that serves other machines.
pub struct TableServer {
    me: PeerId,
    table: Arc<Table>,
    /// The keys that it has been asked for, and found.
    work: Work,
    linked: BTreeMap<PeerId, PeerKind>,
    analyses: BTreeMap<AnalysisId, (Crew, Batches)>,
}

impl TableServer {
    /// A server with no links yet.
    pub fn new(me: PeerId, table: Arc<Table>) -> Self {
        Self { me, table, work: Work::default(), linked: BTreeMap::new(), analyses: BTreeMap::new() }
    }

    /// Serves an analysis, until it is closed.
    pub fn join(&mut self, id: AnalysisId, options: &Options) {
        if options.clear_tables {
            self.table.clear();
        }
        if self.analyses.is_empty() {
            self.table.start_generation(0);
        }
        // A server does not know the game, so it passes entries on as promptly as any game needs.
        let batches = Batches::new(self.me, PeerKind::TableServer, options.table.unwrap_or_default(), Kind::ZeroSum);
        self.analyses.insert(id, (Crew::default(), batches));
    }

    /// A link to another machine is up.
    pub fn peer_linked(&mut self, peer: PeerId, kind: PeerKind) {
        self.linked.insert(peer, kind);
        self.regroup();
    }

    /// A link is down.
    pub fn peer_lost(&mut self, peer: PeerId) {
        self.linked.remove(&peer);
        self.regroup();
    }

    /// A message has arrived. Gives the messages to send.
    pub fn receive(&mut self, from: PeerId, message: Message, now: Duration) -> Vec<(PeerId, Message)> {
        match message {
            Message::Search(id, SearchMessage::Close(_)) => drop(self.analyses.remove(&id)),
            Message::Search(id, SearchMessage::Crew(new)) if let Some((crew, batches)) = self.analyses.get_mut(&id) => {
                batches.regroup(&Peers::new(&new, &self.linked), 0);
                *crew = new;
            }
            Message::Search(..) | Message::Trials(..) => {}
            Message::Table(id, message) => {
                if let Some((_, batches)) = self.analyses.get_mut(&id) {
                    self.work.table_probes +=
                        if let TableMessage::Fetch(keys) = &message { keys.len() as u64 } else { 0 };
                    let answer = batches.receive(&self.table, from, message).map(|answer| (from, answer));
                    if let Some((_, TableMessage::Store { entries, .. })) = &answer {
                        self.work.table_hits += entries.len() as u64;
                    }
                    let each = answer.into_iter().chain(batches.take_due(now));
                    return each.map(|(to, message)| (to, Message::Table(id, message))).collect();
                }
            }
        }
        Vec::new()
    }

    /// How it is doing.
    pub fn vitals(&self) -> Vitals {
        Vitals { work: self.work, table_fill: self.table.fill(), ..Vitals::default() }
    }

    fn regroup(&mut self) {
        self.analyses.values_mut().for_each(|(crew, batches)| batches.regroup(&Peers::new(crew, &self.linked), 0));
    }
}
