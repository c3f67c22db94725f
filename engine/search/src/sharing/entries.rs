//! What one analysis on a machine shares and fetches of the table.

use std::time::Duration;

use plywood_table::Keyed;

use super::batches::Batches;
use crate::algorithm::Task;
use crate::host::Host;
use crate::participant::Participant;
use crate::{JobId, Message, PeerId, PeerKind, TableMessage, TableStrategy};

/// Children that take this long are worth a message to ask for their entries.
const WORTH_FETCHING: Duration = Duration::from_millis(1);

pub(crate) struct SharedTable {
    pub batches: Batches,
}

fn send(messages: impl IntoIterator<Item = (PeerId, TableMessage)>, local: &mut Participant, host: &mut Host) {
    messages.into_iter().for_each(|(to, message)| local.post(to, Message::Table(local.id, message), host));
}

impl SharedTable {
    pub fn new(local: &Participant, host: &Host) -> Self {
        let strategy = local.search.options().table.unwrap_or_default();
        Self { batches: Batches::new(host.me, PeerKind::Worker, strategy, local.kind()) }
    }

    pub fn share(&mut self, entries: &[Keyed], local: &Participant) {
        if self.worth_sharing(local).is_some() {
            self.batches.add(entries.iter().copied());
        }
    }

    /// How long a subtree must take for this machine to share its entry, if it shares any.
    pub fn worth_sharing(&self, local: &Participant) -> Option<Duration> {
        let has_company = !(local.peers.workers.is_empty() && local.peers.table_servers.is_empty());
        let shares = has_company && local.home.is_some() && local.search.options().shares_table();
        shares.then(|| self.batches.worth_sharing())
    }

    pub fn receive(&mut self, from: PeerId, message: TableMessage, local: &mut Participant, host: &mut Host) {
        send(self.batches.receive(&host.table, from, message).map(|answer| (from, answer)), local, host);
    }

    pub fn send_due(&mut self, local: &mut Participant, host: &mut Host) {
        send(self.batches.take_due(host.now), local, host);
    }

    /// Asks the owners for the entries of a node's children, once they have turned out to be large.
    pub fn prefetch_children(&self, node: JobId, local: &mut Participant, host: &mut Host) {
        if self.fetches(local)
            && let Some(task) = local.tree.take_prefetch(node, local.rate.nodes_in(WORTH_FETCHING))
        {
            self.prefetch_under(&task, local, host);
        }
    }

    /// Asks the owners for the entries of a task's children.
    pub fn prefetch_under(&self, task: &Task, local: &mut Participant, host: &mut Host) {
        if self.fetches(local) {
            send(self.batches.fetches(local.search.0.child_keys(task)), local, host);
        }
    }

    fn fetches(&self, local: &Participant) -> bool {
        local.search.options().table == Some(TableStrategy::Partitioned) && self.worth_sharing(local).is_some()
    }
}
