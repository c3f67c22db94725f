//! The gRPC shell around a worker's search threads. Search never runs on a tokio thread.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use crossbeam::channel::{Receiver, Sender, TrySendError, bounded};
use plywood_games::Library;
use plywood_proto::{COORDINATOR, ClusterError, Handler, Links, MemberConfig, MemberHandler, Request, serve_as_member};
use plywood_search::{Action, AnalysisId, Context, Crew, Message, PeerId, PeerKind, SearchMessage, Vitals};
use plywood_table::Table;

use crate::Manners;
use crate::lobby::{Lobby, build_game, must_build};
use crate::threads::Threads;
use crate::throttle::{Throttle, thread_time};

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
    let (bell, rings) = bounded(1);
    let (lobby, charged) = (Lobby::default(), Mutex::new(thread_time()));
    let worker = Arc::new(Worker { threads: started, library, links: links.clone(), lobby, bell, charged });
    let served = Arc::downgrade(&worker);
    // It is not waited for: a build that is cut short leaves nothing in the cache.
    let builder = std::thread::Builder::new().name("builder".to_owned()).spawn(move || build(&rings, &served, manners));
    builder.map_err(|error| ClusterError::Failed(format!("cannot start a thread: {error}")))?;
    serve_as_member(config, threads.get(), &links, worker, watch)
}

/// Builds what the analyses in the lobby lack, and has the worker join them.
fn build(rings: &Receiver<()>, worker: &Weak<Worker>, manners: Manners) {
    Throttle::start(manners);
    for worker in rings.iter().map_while(|()| worker.upgrade()) {
        while let Some((ticket, (request, crew))) = worker.lobby.next_build() {
            let context = build_game(&request, &worker.library).and_then(|()| worker.prepare(&request));
            worker.lobby.leave(ticket, |is_paused| worker.join(ticket.analysis, context, crew, is_paused));
        }
    }
}

struct Worker {
    threads: Threads,
    library: Library,
    links: Links,
    lobby: Lobby,
    /// Tells the builder to look into the lobby.
    bell: Sender<()>,
    /// The network thread's processor time, up to which analyses have been charged.
    charged: Mutex<Duration>,
}

impl Worker {
    fn prepare(&self, request: &Request) -> Result<Arc<Context>, String> {
        request.prepare(&self.library).map_err(|error| error.to_string())
    }

    fn join(&self, id: AnalysisId, context: Result<Arc<Context>, String>, crew: Crew, is_paused: bool) {
        match context {
            Ok(context) => self.threads.tell(|machine, now| {
                machine.join(id, context, COORDINATOR, crew, now);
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
            self.lobby.clear();
        }
        self.threads.tell(|machine, now| machine.peer_lost(peer, now));
    }

    fn receive(&self, from: PeerId, message: Message) {
        if let (COORDINATOR, Message::Search(id, message)) = (from, &message) {
            self.lobby.overhear(*id, message);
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
        self.lobby.enter(id, request, crew);
        if let Err(TrySendError::Disconnected(())) = self.bell.try_send(()) {
            let reason = "the thread that compiles games and builds pattern databases has panicked";
            self.join(id, Err(reason.to_owned()), crew, false);
        }
    }
}
