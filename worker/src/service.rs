//! The gRPC shell around a worker's search threads. Search never runs on a tokio thread.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use crossbeam::channel::{Receiver, Sender, TrySendError, bounded};
use plywood_games::Library;
use plywood_mesh::{ClusterError, Handler, Links, MemberConfig, MemberHandler, Part, serve_as_member};
use plywood_proto::{COORDINATOR, Request, wire};
use plywood_search::{
    Action, AnalysisId, Message, PeerId, PeerKind, Prepare, Search, SearchMessage, TrialMessage, Vitals,
};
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
        while let Some((id, (request, part))) = worker.pending.next_build() {
            let prepared = build_game(&request, &worker.library).and_then(|()| worker.prepare(&request, part));
            worker.pending.leave(id, || worker.join(id.analysis, part, prepared));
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

/// What a worker needs in order to join.
enum Prepared {
    Analysis(Search),
    Trials(Prepare),
}

impl Worker {
    fn prepare(&self, request: &Request, part: Part) -> Result<Prepared, String> {
        let prepared = match part {
            Part::Analysis => request.prepare(&self.library).map(Prepared::Analysis),
            Part::Trials => request.set_up(&self.library).map(wire::Position::trials).map(Prepared::Trials),
        };
        prepared.map_err(|error| error.to_string())
    }

    fn join(&self, id: AnalysisId, part: Part, prepared: Result<Prepared, String>) {
        match prepared {
            Ok(Prepared::Analysis(search)) => self.threads.tell(|it, now| it.join(id, search, COORDINATOR, now)),
            Ok(Prepared::Trials(prepare)) => self.threads.tell(|it, _| it.join_trials(id, prepare, COORDINATOR)),
            Err(error) => {
                let reason = format!("a worker cannot take part: {error}");
                tracing::warn!("{reason}");
                self.links.send_refusal(id, part, reason);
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
        let mut communicating = Duration::ZERO;
        if matches!(message, Message::Search(_, SearchMessage::Close(_)) | Message::Trials(_, TrialMessage::Close)) {
            self.pending.close(message.id());
            let (now, mut charged) = (thread_time(), self.charged.lock().unwrap_or_else(PoisonError::into_inner));
            communicating = now.saturating_sub(std::mem::replace(&mut charged, now));
        }
        self.threads.tell(|machine, now| {
            machine.charge(communicating);
            machine.receive(from, message, now);
        });
    }

    fn open(&self, id: AnalysisId, request: Request, part: Part) {
        if !must_build(&request, &self.library) {
            return self.join(id, part, self.prepare(&request, part));
        }
        self.pending.enter(id, request, part);
        if let Err(TrySendError::Disconnected(())) = self.wake_builder.try_send(()) {
            let reason = "the thread that compiles games and builds pattern databases has panicked";
            self.join(id, part, Err(reason.to_owned()));
        }
    }
}
