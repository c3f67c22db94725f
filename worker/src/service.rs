//! The gRPC shell around a worker's search threads. Search never runs on a tokio thread.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use plywood_games::Library;
use plywood_proto::{COORDINATOR, ClusterError, Handler, Links, MemberConfig, MemberHandler, Request, serve_as_member};
use plywood_search::{Action, AnalysisId, Crew, Message, PeerId, PeerKind, SearchMessage, Vitals};
use plywood_table::Table;

use crate::Manners;
use crate::threads::Threads;
use crate::throttle::thread_time;

/// Searches for a cluster until `watch` breaks. Its links then close, and the others take its jobs back at once.
pub fn serve(
    config: &MemberConfig,
    (threads, manners): (NonZero<usize>, Manners),
    table: Table,
    library: Library,
    watch: &dyn Fn() -> ControlFlow<()>,
) -> Result<(), ClusterError> {
    let links = Links::default();
    let outbound = links.clone();
    let send = move |action| {
        if let Action::Send(to, message) = action {
            outbound.send(to, message);
        }
    };
    let started = Threads::start(COORDINATOR, table, threads, manners, send);
    let started = started.map_err(|error| ClusterError::Failed(format!("cannot start the search threads: {error}")))?;
    let worker = Worker { threads: started, library, links: links.clone(), charged: Mutex::new(thread_time()) };
    serve_as_member(config, threads.get(), &links, Arc::new(worker), watch)
}

struct Worker {
    threads: Threads,
    library: Library,
    links: Links,
    /// The network thread's processor time, up to which analyses have been charged.
    charged: Mutex<Duration>,
}

impl MemberHandler for Worker {
    fn joined(&self, me: PeerId) {
        self.threads.tell(|machine, _| machine.restart(me));
    }

    fn vitals(&self) -> Vitals {
        self.threads.tell(|machine, _| machine.vitals())
    }

    /// A worker that has lost a thread must leave, so that the others take over its jobs.
    fn check_health(&self) -> Result<(), ClusterError> {
        if self.threads.has_died() {
            Err(ClusterError::Failed("a search thread has panicked".to_owned()))
        } else {
            Ok(())
        }
    }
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
