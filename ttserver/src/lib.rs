//! A transposition table behind gRPC. It holds a partition, or a replica whose updates it passes on to every worker.
//!
//! Invariant: answers are queued under the table's lock, so each peer hears of updates in the order that they were made.
#![forbid(unsafe_code)]

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use plywood_mesh::{ClusterError, Handler, Links, MemberConfig, MemberHandler, Part, serve_as_member};
use plywood_proto::{COORDINATOR, Request};
use plywood_search::{AnalysisId, Message, PeerId, PeerKind, TableServer, Vitals};
use plywood_table::Table;

/// Serves the table to a cluster until `watch` breaks.
pub fn serve(config: &MemberConfig, table: Table, watch: &dyn Fn() -> ControlFlow<()>) -> Result<(), ClusterError> {
    let (table, links) = (Arc::new(table), Links::default());
    let server = Mutex::new(TableServer::new(COORDINATOR, table.clone()));
    serve_as_member(
        config,
        0,
        &links,
        Arc::new(Shell { server, table, links: links.clone(), epoch: Instant::now() }),
        watch,
    )
}

struct Shell {
    server: Mutex<TableServer>,
    table: Arc<Table>,
    links: Links,
    epoch: Instant,
}

impl Shell {
    fn server(&self) -> MutexGuard<'_, TableServer> {
        self.server.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl MemberHandler for Shell {
    fn joined(&self, me: PeerId) {
        *self.server() = TableServer::new(me, self.table.clone());
    }

    fn vitals(&self) -> Vitals {
        self.server().vitals()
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

    fn open(&self, id: AnalysisId, request: Request, _part: Part) {
        self.server().join(id, &request.options);
    }
}
