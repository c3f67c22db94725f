//! A transposition table behind gRPC. It holds a partition, or a replica whose updates it passes on to every worker.
#![forbid(unsafe_code)]

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use plywood_proto::{ClusterError, Handler, Links, MemberConfig, Membership};
use plywood_search::{AnalysisId, Message, PeerId, PeerKind, serve_table};
use plywood_table::Table;

/// Joins a cluster, and serves the table until the coordinator is lost.
pub async fn serve(config: MemberConfig, table: Table) -> ClusterError {
    let links = Links::default();
    match Membership::join(config, 0).await {
        Ok(membership) => {
            membership.serve(links.clone(), Arc::new(TableServer { table, links, known: Mutex::default() })).await
        }
        Err(error) => error,
    }
}

struct TableServer {
    table: Table,
    links: Links,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// The workers and the other table servers.
    tables: BTreeSet<PeerId>,
    newest_analysis: Option<AnalysisId>,
}

impl TableServer {
    fn known(&self) -> std::sync::MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Handler for TableServer {
    fn linked(&self, peer: PeerId, kind: PeerKind) {
        self.known().tables.extend((kind != PeerKind::Coordinator).then_some(peer));
    }

    fn lost(&self, peer: PeerId) {
        self.known().tables.remove(&peer);
    }

    fn receive(&self, from: PeerId, message: Message) {
        let Message::Table(id, message) = message else { return };
        let mut known = self.known();
        if known.newest_analysis < Some(id) {
            known.newest_analysis = Some(id);
            self.table.start_generation();
        }
        for (to, answer) in serve_table(&self.table, from, message, known.tables.iter().copied()) {
            self.links.send(to, Message::Table(id, answer));
        }
    }
}
