//! The members, the queue of analyses, and the machine that holds their roots.
//!
//! Invariants: all three change under one lock, and messages are sent before it is released. The analysis at the front
//! of the queue is the one that runs, and its crew and the table servers have been told to open it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use plywood_proto::wire::{Accepted, Member};
use plywood_proto::{COORDINATOR, Handler, Link, Links, Request};
use plywood_search::{Action, AnalysisId, Context, Crew, Machine, Message, PeerId, PeerKind};
use plywood_table::Table;
use tokio::sync::{Notify, mpsc};
use tonic::Status;

/// The most analyses that can be running or waiting.
const QUEUE_LENGTH: usize = 1000;

struct Queued {
    id: AnalysisId,
    request: Request,
    context: Arc<Context>,
    crew: Crew,
    is_submitted: bool,
    /// Gets its iterations, of which there are at most a few hundred, and its result.
    news: mpsc::UnboundedSender<Action>,
}

struct State {
    machine: Machine,
    members: BTreeMap<PeerId, Member>,
    queue: VecDeque<Queued>,
    last_member: u64,
    last_analysis: u64,
    /// The deadline that the timekeeper is waiting for.
    alarm: Option<Duration>,
}

pub struct Cluster {
    state: Mutex<State>,
    links: Links,
    alarm_changed: Notify,
    epoch: Instant,
}

impl State {
    /// Each worker with its number of processors.
    fn workers(&self) -> impl Iterator<Item = (PeerId, usize)> {
        let workers = self.members.iter().filter(|(_, member)| member.peer_kind() == Some(PeerKind::Worker));
        workers.map(|(&id, member)| (id, member.threads as usize))
    }

    fn crew(&self, request: &Request) -> Result<Crew, Status> {
        let Some(wanted) = request.processors else { return Ok(Crew::ALL) };
        Crew::first(wanted, self.workers()).ok_or_else(|| {
            let present: usize = self.workers().map(|worker| worker.1).sum();
            Status::failed_precondition(format!("{wanted} processors were asked for, and the cluster has {present}"))
        })
    }
}

impl Cluster {
    pub fn new(table: Table) -> Self {
        let machine = Machine::new(COORDINATOR, Arc::new(table), 0);
        let state = State {
            machine,
            members: BTreeMap::new(),
            queue: VecDeque::new(),
            last_member: 0,
            last_analysis: 0,
            alarm: None,
        };
        Self { state: Mutex::new(state), links: Links::default(), alarm_changed: Notify::new(), epoch: Instant::now() }
    }

    pub fn members(&self) -> Vec<Member> {
        self.update(|state, _| state.members.values().cloned().collect())
    }

    /// Gives a caller an id, and serves its link for as long as that lasts.
    pub async fn admit(self: Arc<Self>, mut member: Member, kind: PeerKind, link: Link) {
        self.update(|state, _| {
            state.last_member += 1;
            member.id = state.last_member;
            link.welcome(PeerId(member.id), state.members.values().cloned().collect());
            state.members.insert(PeerId(member.id), member.clone());
        });
        tracing::info!("{} joined from {}", member.name(), member.address.escape_debug());
        let reason = self.links.run(PeerId(member.id), kind, link, self.clone()).await;
        tracing::info!("{} left: {reason}", member.name());
    }

    /// Adds an analysis to the queue.
    pub fn enqueue(
        &self,
        request: Request,
        context: Arc<Context>,
    ) -> Result<(Accepted, mpsc::UnboundedReceiver<Action>), Status> {
        self.update(|state, _| {
            if state.queue.len() >= QUEUE_LENGTH {
                return Err(Status::resource_exhausted(format!(
                    "the coordinator's queue is full at {QUEUE_LENGTH} analyses: try again later"
                )));
            }
            let crew = state.crew(&request)?;
            state.last_analysis += 1;
            let accepted = Accepted {
                id: state.last_analysis,
                ahead: state.queue.len() as u32,
                workers: state.workers().count() as u32,
            };
            let (news, receiver) = mpsc::unbounded_channel();
            state.queue.push_back(Queued {
                id: AnalysisId(accepted.id),
                request,
                context,
                crew,
                is_submitted: false,
                news,
            });
            Ok((accepted, receiver))
        })
    }

    /// Ends an analysis with what it has found, which is nothing if it was still waiting.
    pub fn stop(&self, id: AnalysisId) {
        self.update(|state, now| {
            if let Some(waiting) = state.queue.iter_mut().find(|queued| queued.id == id && !queued.is_submitted) {
                waiting.is_submitted = true;
                state.machine.submit(id, waiting.context.clone(), waiting.crew, now);
            }
            state.machine.stop(id, now);
        });
    }

    /// Wakes the machine at its deadlines.
    pub async fn keep_time(self: Arc<Self>) {
        const NO_DEADLINE: Duration = Duration::from_secs(3600);
        loop {
            self.update(|state, now| state.machine.tick(now));
            let wait = self.update(|state, now| {
                state.alarm.map_or(NO_DEADLINE, |alarm| alarm.saturating_sub(now).min(NO_DEADLINE))
            });
            let _ = tokio::time::timeout(wait, self.alarm_changed.notified()).await;
        }
    }

    /// Changes the state, and then does all that follows.
    fn update<T>(&self, change: impl FnOnce(&mut State, Duration) -> T) -> T {
        let state = &mut *self.state.lock().expect("the coordinator has panicked");
        let now = self.epoch.elapsed();
        let result = change(state, now);
        loop {
            state.machine.take_actions().into_iter().for_each(|action| self.carry_out(action, state));
            let Some(next) = state.queue.front().filter(|next| !next.is_submitted) else { break };
            state.members.values().for_each(|member| self.invite(member, next));
            state.machine.submit(next.id, next.context.clone(), next.crew, now);
            state.queue[0].is_submitted = true;
        }
        if std::mem::replace(&mut state.alarm, state.machine.deadline()) != state.alarm {
            self.alarm_changed.notify_one();
        }
        result
    }

    fn invite(&self, member: &Member, analysis: &Queued) {
        if member.peer_kind().is_some_and(|kind| analysis.crew.includes(PeerId(member.id), kind)) {
            self.links.send_open(PeerId(member.id), analysis.id, &analysis.request, analysis.crew);
        }
    }

    fn carry_out(&self, action: Action, state: &mut State) {
        let (id, is_last) = match action {
            Action::Send(to, message) => return self.links.send(to, message),
            Action::Iteration(id, _) => (id, false),
            Action::Finished(id, _) => (id, true),
        };
        if let Some(place) = state.queue.iter().position(|queued| queued.id == id) {
            // A client that has gone is no longer listening.
            let _ = state.queue[place].news.send(action);
            if is_last {
                state.queue.remove(place);
            }
        }
    }
}

impl Handler for Cluster {
    fn linked(&self, peer: PeerId, kind: PeerKind) {
        self.update(|state, now| {
            if let Some((member, running)) = state.members.get(&peer).zip(state.queue.front()) {
                self.invite(member, running);
            }
            state.machine.peer_linked(peer, kind, now);
        });
    }

    fn lost(&self, peer: PeerId) {
        self.update(|state, now| {
            state.members.remove(&peer);
            state.machine.peer_lost(peer, now);
        });
    }

    fn receive(&self, from: PeerId, message: Message) {
        self.update(|state, now| state.machine.receive(from, message, now));
    }
}
