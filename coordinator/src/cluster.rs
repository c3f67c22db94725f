//! The members, and the machine that holds the roots of the jobs under way.
//!
//! Invariant: they change under one lock, and messages are sent before it is released.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use plywood_mesh::{Handler, Link, Links};
use plywood_proto::wire::{Hello, Member, Vitals, Welcome};
use plywood_proto::{COORDINATOR, Request};
use plywood_search::{
    Action, BatchId, Checkpoint, Machine, Message, News, PeerId, PeerKind, Place, Search, SearchError,
};
use plywood_table::Table;
use tokio::sync::{Notify, mpsc};
use tonic::Status;

const MOST_MEMBERS: usize = 4096;
const LONGEST_ADDRESS: usize = 300;

/// The news of a batch, which comes no faster than workers find things out.
pub type Newsfeed = mpsc::UnboundedReceiver<(Place, News)>;

struct OpenBatch {
    /// What members are invited with: for the trials, and for each analysis.
    requests: BTreeMap<Option<Place>, Request>,
    news: mpsc::UnboundedSender<(Place, News)>,
}

struct State {
    machine: Machine,
    members: BTreeMap<PeerId, Member>,
    batches: BTreeMap<BatchId, OpenBatch>,
    last_member: u64,
    last_batch: u64,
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

impl Cluster {
    pub fn new(table: Table) -> Self {
        let (machine, (members, batches)) = (Machine::new(COORDINATOR, Arc::new(table), 0), Default::default());
        let state = State { machine, members, batches, last_member: 0, last_batch: 0, alarm: None };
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
        let present: usize = self.members().iter().map(|member| member.threads as usize).sum();
        request.processors.filter(|wanted| wanted.get() > present).map_or(Ok(()), |wanted| {
            Err(Status::failed_precondition(format!(
                "{wanted} processors were asked for, and the cluster has {present}"
            )))
        })
    }

    /// Opens a batch for a job's positions.
    pub fn open(&self, request: Request) -> (BatchId, Newsfeed) {
        self.update(|state, _| {
            state.last_batch += 1;
            let (id, (news, feed)) = (BatchId(state.last_batch), mpsc::unbounded_channel());
            state.machine.open(id, request.terms());
            state.batches.insert(id, OpenBatch { requests: BTreeMap::from([(None, request)]), news });
            (id, feed)
        })
    }

    /// As [`Machine::start`].
    pub fn start(
        &self,
        (batch, place): (BatchId, Place),
        prepared: Result<(Request, Search), SearchError>,
        past: Vec<Checkpoint>,
    ) {
        self.update(|state, now| {
            let search = prepared.map(|(request, search)| {
                state.batches.entry(batch).and_modify(|open| _ = open.requests.insert(Some(place), request));
                search
            });
            state.machine.start((batch, place), search, past, now);
        });
    }

    pub fn close(&self, batch: BatchId) {
        self.update(|state, now| {
            state.batches.remove(&batch);
            state.machine.close(batch, now);
        });
    }

    /// Gives the machine an event, with the time.
    pub fn tell<T>(&self, event: impl FnOnce(&mut Machine, Duration) -> T) -> T {
        self.update(|state, now| event(&mut state.machine, now))
    }

    /// Wakes the machine at its deadlines.
    pub async fn keep_time(self: Arc<Self>) {
        const NO_DEADLINE: Duration = Duration::from_secs(3600);
        loop {
            let wait = self.update(|state, now| {
                state.machine.tick(now);
                state.alarm = state.machine.deadline();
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
        for action in state.machine.take_actions() {
            self.carry_out(action, &mut state.batches);
        }
        let deadline = state.machine.deadline();
        // An alarm that is too early does no harm.
        if deadline.is_some_and(|deadline| state.alarm.is_none_or(|alarm| deadline < alarm)) {
            state.alarm = deadline;
            self.alarm_changed.notify_one();
        }
        result
    }

    fn carry_out(&self, action: Action, batches: &mut BTreeMap<BatchId, OpenBatch>) {
        match action {
            Action::Send(to, message) => self.links.send(to, message),
            Action::Invite(invitation) => {
                let request = batches.get(&invitation.batch).and_then(|open| open.requests.get(&invitation.place));
                request.into_iter().for_each(|request| self.links.send_open(invitation, request));
            }
            Action::News(batch, place, news) => {
                let Some(open) = batches.get_mut(&batch) else { return };
                if matches!(news, News::Finished(_)) {
                    open.requests.remove(&Some(place));
                }
                // Nobody is listening once the coordinator is shutting down.
                let _ = open.news.send((place, news));
            }
        }
    }
}

impl Handler for Cluster {
    fn linked(&self, peer: PeerId, kind: PeerKind) {
        self.update(|state, now| {
            state.machine.peer_linked(peer, kind, now);
            if let Some(worker) = state.members.get(&peer).filter(|member| member.is_worker()) {
                state.machine.add_worker(peer, worker.threads as usize, now);
            }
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
