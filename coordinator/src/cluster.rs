//! The members, the analyses under way, and the machine that holds their roots.
//!
//! Invariants: all three change under one lock, and messages are sent before it is released. An analysis is opened,
//! here and on its members, when it first gets a turn. Every open one is paused, but for the one whose turn it is.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use plywood_mesh::{Handler, Link, Links};
use plywood_proto::wire::{Hello, Member, Vitals, Welcome};
use plywood_proto::{COORDINATOR, Request};
use plywood_search::{Action, AnalysisId, Checkpoint, Crew, Machine, Message, PeerId, PeerKind, Search};
use plywood_table::Table;
use tokio::sync::{Notify, mpsc};
use tonic::Status;

use crate::turns::Turns;

/// Each open analysis takes memory on every worker. Further ones wait for one of these to end.
const MOST_OPEN: usize = 256;
const MOST_OPEN_FOR_A_USER: usize = 32;
const MOST_MEMBERS: usize = 4096;
const LONGEST_ADDRESS: usize = 300;

struct Entered {
    request: Request,
    search: Search,
    crew: Crew,
    /// What to resume from, until it is opened.
    past: Option<Vec<Checkpoint>>,
    /// Gets its iterations, checkpoints and result, which come no faster than workers finish the root's children.
    news: mpsc::UnboundedSender<Action>,
}

struct State {
    machine: Machine,
    members: BTreeMap<PeerId, Member>,
    analyses: BTreeMap<AnalysisId, Entered>,
    turns: Turns,
    running: Option<AnalysisId>,
    /// An analysis has come or gone since the turn was last given.
    is_turn_open: bool,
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
    /// Tells this run of the coordinator from others, which gave out the same ids.
    run: u64,
}

impl State {
    /// Each worker with its number of processors.
    fn workers(&self) -> impl Iterator<Item = (PeerId, usize)> {
        let workers = self.members.iter().filter(|(_, member)| member.is_worker());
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
            analyses: BTreeMap::new(),
            turns: Turns::default(),
            running: None,
            is_turn_open: false,
            last_member: 0,
            last_analysis: 0,
            alarm: None,
        };
        Self {
            state: Mutex::new(state),
            links: Links::default(),
            alarm_changed: Notify::new(),
            epoch: Instant::now(),
            run: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64,
        }
    }

    pub fn members(&self) -> Vec<Member> {
        self.update(|state, _| state.members.values().cloned().collect())
    }

    /// Gives a caller an id, and serves its link for as long as that lasts.
    pub async fn admit(self: Arc<Self>, hello: Hello, kind: PeerKind, link: Link) {
        // A caller that has an id is looking for a member that once listened here.
        let Some(mut member) = hello.member.filter(|member| member.id == 0 && member.address.len() <= LONGEST_ADDRESS)
        else {
            return;
        };
        if self.update(|state, _| state.members.len() >= MOST_MEMBERS) {
            return tracing::warn!("turned a member away: a cluster has at most {MOST_MEMBERS}");
        }
        self.update(|state, _| {
            state.last_member += 1;
            member.id = state.last_member;
            let members = state.members.values().cloned().collect();
            link.welcome(Welcome { id: member.id, members, callee: COORDINATOR.0, epoch: self.run });
            state.members.insert(PeerId(member.id), member.clone());
        });
        tracing::info!("{} joined from {}", member.name(), member.address.escape_debug());
        let reason = self.links.run(PeerId(member.id), kind, link, self.clone()).await;
        self.links.announce_departure(PeerId(member.id));
        tracing::info!("{} left: {reason}", member.name());
    }

    /// Refuses a request for more processors than there are.
    pub fn check(&self, request: &Request) -> Result<(), Status> {
        self.update(|state, _| state.crew(request).map(drop))
    }

    /// Has an analysis take turns with the others, from where its checkpoints left off.
    pub fn enter(
        &self,
        request: Request,
        search: Search,
        past: Vec<Checkpoint>,
    ) -> Result<(AnalysisId, mpsc::UnboundedReceiver<Action>), Status> {
        self.update(|state, now| {
            let (crew, (news, receiver)) = (state.crew(&request)?, mpsc::unbounded_channel());
            (state.last_analysis, state.is_turn_open) = (state.last_analysis + 1, true);
            let id = AnalysisId(state.last_analysis);
            state.turns.add(id, &request.user, now);
            state.analyses.insert(id, Entered { request, search, crew, past: Some(past), news });
            Ok((id, receiver))
        })
    }

    /// Ends an analysis with what it has found, which is nothing if it has not had a turn.
    pub fn stop(&self, id: AnalysisId) {
        self.update(|state, now| {
            if let Some(entered) = state.analyses.get_mut(&id)
                && let Some(past) = entered.past.take()
            {
                state.machine.resume(id, entered.search.clone(), entered.crew, past, now);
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
            self.carry_out_actions(state, now);
            if !std::mem::take(&mut state.is_turn_open) && state.turns.deadline().is_none_or(|deadline| now < deadline)
            {
                break;
            }
            self.give_turn(state, now);
        }
        let deadline = state.machine.deadline().into_iter().chain(state.turns.deadline()).min();
        if std::mem::replace(&mut state.alarm, deadline) != deadline {
            self.alarm_changed.notify_one();
        }
        result
    }

    fn give_turn(&self, state: &mut State, now: Duration) {
        let mut open: BTreeMap<&str, usize> = BTreeMap::new();
        for entered in state.analyses.values().filter(|entered| entered.past.is_none()) {
            *open.entry(&entered.request.user).or_default() += 1;
        }
        let has_room = open.values().sum::<usize>() < MOST_OPEN;
        let may_run = |id| {
            let Entered { past, request, .. } = &state.analyses[&id];
            past.is_none() || (has_room && open.get(&*request.user).is_none_or(|&count| count < MOST_OPEN_FOR_A_USER))
        };
        let next = state.turns.pick(may_run, now);
        if next == state.running {
            return;
        }
        std::mem::replace(&mut state.running, next)
            .into_iter()
            .for_each(|last| state.machine.set_paused(last, true, now));
        let Some((id, entered)) = next.and_then(|id| Some((id, state.analyses.get_mut(&id)?))) else { return };
        match entered.past.take() {
            Some(past) => {
                state.members.values().for_each(|member| self.invite(member, id, entered));
                state.machine.resume(id, entered.search.clone(), entered.crew, past, now);
            }
            None => state.machine.set_paused(id, false, now),
        }
    }

    fn invite(&self, member: &Member, id: AnalysisId, analysis: &Entered) {
        if member.peer_kind().is_some_and(|kind| analysis.crew.includes(PeerId(member.id), kind)) {
            self.links.send_open(PeerId(member.id), id, &analysis.request, analysis.crew);
        }
    }

    fn carry_out_actions(&self, state: &mut State, now: Duration) {
        for action in state.machine.take_actions() {
            let news = match action {
                Action::Send(to, message) => {
                    self.links.send(to, message);
                    continue;
                }
                Action::Iteration(id, _) | Action::Checkpoint(id, _) => {
                    state.analyses.get(&id).map(|entered| entered.news.clone())
                }
                Action::Finished(id, _) => {
                    state.turns.remove(id, now);
                    state.is_turn_open = true;
                    state.analyses.remove(&id).map(|entered| entered.news)
                }
            };
            // Nobody is listening once the coordinator is shutting down.
            if let Some(news) = news {
                let _ = news.send(action);
            }
        }
    }
}

impl Handler for Cluster {
    fn linked(&self, peer: PeerId, kind: PeerKind) {
        self.update(|state, now| {
            for (&id, open) in state.analyses.iter().filter(|(_, entered)| entered.past.is_none()) {
                state.members.get(&peer).into_iter().for_each(|member| self.invite(member, id, open));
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

    fn heard_from(&self, member: PeerId, vitals: Vitals) {
        self.update(|state, _| {
            state.members.get_mut(&member).into_iter().for_each(|member| member.vitals = Some(vitals))
        });
    }

    fn receive(&self, from: PeerId, message: Message) {
        self.update(|state, now| state.machine.receive(from, message, now));
    }
}
