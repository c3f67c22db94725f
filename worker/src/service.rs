//! The gRPC shell around a worker's search threads. Search never runs on a tokio thread.

use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use plywood_games::Library;
use plywood_proto::{COORDINATOR, ClusterError, Handler, Links, MemberConfig, Membership, Request};
use plywood_search::{Action, AnalysisId, Crew, Message, PeerId, PeerKind, SearchMessage};
use plywood_table::Table;

use crate::CoreShare;
use crate::threads::Threads;
use crate::throttle::thread_time;

const HEALTH_INTERVAL: Duration = Duration::from_secs(1);

/// Joins a cluster, and searches for it until the coordinator is lost.
pub async fn serve(
    config: MemberConfig,
    threads: NonZero<usize>,
    share: CoreShare,
    table: Table,
    library: Library,
) -> ClusterError {
    let membership = match Membership::join(config, threads.get()).await {
        Ok(membership) => membership,
        Err(error) => return error,
    };
    let links = Links::default();
    let outbound = links.clone();
    let send = move |action| {
        if let Action::Send(to, message) = action {
            outbound.send(to, message);
        }
    };
    let worker = match Threads::start(membership.id(), table, threads, share, send) {
        Ok(threads) => Arc::new(Worker { threads, library, links: links.clone(), charged: Mutex::new(thread_time()) }),
        Err(error) => return ClusterError::Failed(format!("cannot start the search threads: {error}")),
    };
    // A worker that has lost a thread must leave, so that the others take over its jobs.
    let death = async {
        while !worker.threads.has_died() {
            tokio::time::sleep(HEALTH_INTERVAL).await;
        }
    };
    tokio::select! {
        error = membership.serve(links, worker.clone()) => error,
        () = death => ClusterError::Failed("a search thread has panicked".to_owned()),
    }
}

struct Worker {
    threads: Threads,
    library: Library,
    links: Links,
    /// The network thread's processor time, up to which analyses have been charged.
    charged: Mutex<Duration>,
}

impl Handler for Worker {
    fn linked(&self, peer: PeerId, kind: PeerKind) {
        self.threads.tell(|machine, now| machine.peer_linked(peer, kind, now));
    }

    fn lost(&self, peer: PeerId) {
        self.threads.tell(|machine, now| machine.peer_lost(peer, now));
    }

    fn receive(&self, from: PeerId, message: Message) {
        let mut communicating = Duration::ZERO;
        if matches!(message, Message::Search(_, SearchMessage::Close(_))) {
            let (now, mut charged) = (thread_time(), self.charged.lock().unwrap_or_else(PoisonError::into_inner));
            communicating = now.saturating_sub(std::mem::replace(&mut charged, now));
        }
        self.threads.tell(|machine, now| {
            machine.charge(communicating);
            machine.receive(from, message, now);
        });
    }

    fn open(&self, id: AnalysisId, request: Request, crew: Crew) {
        match request.prepare(&self.library) {
            Ok(context) => self.threads.tell(|machine, now| machine.join(id, context, COORDINATOR, crew, now)),
            Err(error) => {
                let reason = format!("a worker cannot take part: {error}");
                tracing::warn!("{reason}");
                self.links.send(COORDINATOR, Message::Search(id, SearchMessage::Failed(reason)));
            }
        }
    }
}
