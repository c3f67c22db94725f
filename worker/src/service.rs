//! The gRPC shell around a worker's search threads. Search never runs on a tokio thread.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use crossbeam::channel::{Receiver, Sender, TrySendError, bounded};
use plywood_games::Library;
use plywood_mesh::{ClusterError, Handler, Links, MemberConfig, MemberHandler, serve_as_member};
use plywood_proto::{COORDINATOR, Request};
use plywood_search::{Action, AnalysisId, Crew, Message, PeerId, PeerKind, Search, SearchMessage, Vitals};
use plywood_table::Table;

use crate::pending::{Pending, build_game, must_build};
use crate::threads::Threads;
use crate::throttle::{CpuLimits, Throttle, thread_time};

/// Searches for a cluster until `watch` breaks. Its links then close, and the others take its jobs back at once.
pub fn serve(
    config: &MemberConfig,
    (threads, limits): (NonZero<usize>, CpuLimits),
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
    let started = Threads::start(COORDINATOR, table, threads, limits, send);
    let started = started.map_err(|error| ClusterError::Failed(format!("cannot start the search threads: {error}")))?;
    let (wake_builder, wakeups) = bounded(1);
    let (pending, charged) = (Pending::default(), Mutex::new(thread_time()));
    let worker = Arc::new(Worker { threads: started, library, links: links.clone(), pending, wake_builder, charged });
    let served = Arc::downgrade(&worker);
    // It is not waited for: a build that is cut short leaves nothing in the cache.
    let builder =
        std::thread::Builder::new().name("builder".to_owned()).spawn(move || build(&wakeups, &served, limits));
    builder.map_err(|error| ClusterError::Failed(format!("cannot start a thread: {error}")))?;
    serve_as_member(config, threads.get(), &links, worker, watch)
}

/// Builds what the pending analyses lack, and has the worker join them.
fn build(wakeups: &Receiver<()>, worker: &Weak<Worker>, limits: CpuLimits) {
    Throttle::start(limits);
    for worker in wakeups.iter().map_while(|()| worker.upgrade()) {
        while let Some((id, (request, crew))) = worker.pending.next_build() {
            let search = build_game(&request, &worker.library).and_then(|()| worker.prepare(&request));
            worker.pending.leave(id, |is_paused| worker.join(id.analysis, search, crew, is_paused));
        }
    }
}

struct Worker {
    threads: Threads,
    library: Library,
    links: Links,
    pending: Pending,
    /// Tells the builder to look at the pending analyses.
    wake_builder: Sender<()>,
    /// The network thread's processor time, up to which analyses have been charged.
    charged: Mutex<Duration>,
}

impl Worker {
    fn prepare(&self, request: &Request) -> Result<Search, String> {
        request.prepare(&self.library).map_err(|error| error.to_string())
    }

    fn join(&self, id: AnalysisId, search: Result<Search, String>, crew: Crew, is_paused: bool) {
        match search {
            Ok(search) => self.threads.tell(|machine, now| {
                machine.join(id, search, COORDINATOR, crew, now);
                if is_paused {
                    machine.receive(COORDINATOR, Message::Search(id, SearchMessage::Paused(true)), now);
                }
            }),
            Err(error) => {
                let reason = format!("a worker cannot take part: {error}");
                tracing::warn!("{reason}");
                self.links.send(COORDINATOR, Message::Search(id, SearchMessage::Failed(reason)));
            }
        }
    }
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
        if peer == COORDINATOR {
            self.pending.clear();
        }
        self.threads.tell(|machine, now| machine.peer_lost(peer, now));
    }

    fn receive(&self, from: PeerId, message: Message) {
        if let (COORDINATOR, Message::Search(id, message)) = (from, &message) {
            self.pending.note(*id, message);
        }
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
        if !must_build(&request, &self.library) {
            return self.join(id, self.prepare(&request), crew, false);
        }
        self.pending.enter(id, request, crew);
        if let Err(TrySendError::Disconnected(())) = self.wake_builder.try_send(()) {
            let reason = "the thread that compiles games and builds pattern databases has panicked";
            self.join(id, Err(reason.to_owned()), crew, false);
        }
    }
}
