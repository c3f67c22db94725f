//! A transposition table behind gRPC. It holds a partition, or a replica whose updates it passes on to every worker.
#![forbid(unsafe_code)]

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use plywood_proto::{ClusterError, Handler, Links, MemberConfig, Membership, Request};
use plywood_search::{AnalysisId, Crew, Message, PeerId, PeerKind, TableServer};
use plywood_table::Table;

/// Joins a cluster, and serves the table until the coordinator is lost.
pub async fn serve(config: MemberConfig, table: Table) -> ClusterError {
    let membership = match Membership::join(config, 0).await {
        Ok(membership) => membership,
        Err(error) => return error,
    };
    let server = Mutex::new(TableServer::new(membership.id(), Arc::new(table)));
    let shell = Shell { server, links: Links::default(), epoch: Instant::now() };
    membership.serve(shell.links.clone(), Arc::new(shell)).await
}

struct Shell {
    server: Mutex<TableServer>,
    links: Links,
    epoch: Instant,
}

impl Shell {
    fn server(&self) -> MutexGuard<'_, TableServer> {
        self.server.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Handler for Shell {
    fn linked(&self, peer: PeerId, kind: PeerKind) {
        self.server().peer_linked(peer, kind);
    }

    fn lost(&self, peer: PeerId) {
        self.server().peer_lost(peer);
    }

    fn receive(&self, from: PeerId, message: Message) {
        for (to, answer) in self.server().receive(from, message, self.epoch.elapsed()) {
            self.links.send(to, answer);
        }
    }

    fn open(&self, id: AnalysisId, request: Request, crew: Crew) {
        self.server().join(id, &request.options, crew);
    }
}
