//! One machine's part in one analysis: it ties the tree of jobs to the root, the peers and the table.

mod ledger;
mod messages;
mod passes;
mod processors;
mod sampling;
mod tables;
mod trade;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use plywood_game::{Fault, Signature};
use plywood_table::Table;

use crate::crew::Peers;
use crate::history::History;
use crate::node::{Solved, Task};
use crate::processor::Pace;
use crate::root::{Home, Phase};
use crate::sharing::Sharing;
use crate::stealing::{Leases, Thief};
use crate::tree::{Client, Consequence, Tree};
use crate::{
    Action, AnalysisId, Context, Crew, Idleness, JobResult, Message, PeerId, PeerKind, SearchError, SearchMessage,
    Timeline, Work,
};
use ledger::Ledger;
use sampling::Sampling;
use tables::UnsentHistory;

/// A child that takes this long is worth waking another processor for.
const WORTH_WAKING: Duration = Duration::from_micros(20);
const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// Under a limit on nodes, the root needs to hear sooner.
const URGENT_REPORT_INTERVAL: Duration = Duration::from_millis(5);
/// A cluster this many times larger reports that much more rarely, to spare the coordinator.
const WORKERS_PER_INTERVAL: usize = 64;

/// What a machine's analyses have in common.
pub(crate) struct Site {
    pub me: PeerId,
    pub table: Arc<Table>,
    pub linked: BTreeMap<PeerId, PeerKind>,
    /// For each processor, whether it has nothing to do.
    pub idle: Vec<bool>,
    /// How many analyses have been opened.
    pub opened: u64,
    /// Of all its analyses, past ones too.
    pub work: Work,
    pub actions: Vec<Action>,
    pub now: Duration,
}

/// Where the root is.
pub(crate) enum Role {
    Home(Box<Home>),
    Helper { home: PeerId, reported_at: Duration },
}

pub(crate) struct Analysis {
    id: AnalysisId,
    /// Its number among those opened on this machine.
    pub serial: u64,
    context: Arc<Context>,
    role: Role,
    tree: Tree,
    /// Monte Carlo search leaves the tree of jobs empty.
    sampling: Option<Sampling>,
    peers: Peers,
    ledger: Ledger,
    pace: Pace,
    thief: Thief,
    leases: Leases,
    /// Which of this machine's thieves is the first to be passed leases.
    turn: usize,
    /// Results that are about to be sent.
    results: Vec<(PeerId, JobResult)>,
    /// Since when there have been jobs to hand out without a break.
    work_since: Option<Duration>,
    /// When a processor, here or elsewhere, was last known to be idle.
    wanted_at: Duration,
    sharing: Sharing,
    /// The history of all processors and peers, as of their last exchanges.
    history: History,
    unsent_history: UnsentHistory,
    /// The search of the root that is under way, if the root is here.
    pass: Signature,
    /// Its jobs stay where they are, and nobody works on them.
    is_paused: bool,
    is_over: bool,
}

impl Analysis {
    pub fn new(id: AnalysisId, context: Arc<Context>, role: Role, crew: Crew, site: &mut Site) -> Self {
        if context.options.clear_tables {
            site.table.clear();
        }
        site.table.start_generation();
        site.opened += 1;
        let peers = Peers::new(crew, site.linked.iter().map(|(&peer, &kind)| (peer, kind)));
        let processors = crew.processors_on(site.me, site.idle.len());
        let mut analysis = Self {
            tree: Tree::new(context.clone()),
            sampling: context.samples.then(|| Sampling::new(processors, site.now)),
            ledger: Ledger::new(processors),
            pace: Pace::default(),
            thief: Thief::new(site.me),
            leases: Leases::default(),
            turn: 0,
            results: Vec::new(),
            work_since: None,
            wanted_at: site.now,
            sharing: Sharing::new(
                site.me,
                PeerKind::Worker,
                context.options.table.unwrap_or_default(),
                context.game.profile().kind,
                &peers,
            ),
            history: History::default(),
            unsent_history: UnsentHistory::new(site.me, site.now),
            pass: Signature(0),
            is_paused: false,
            is_over: false,
            serial: site.opened,
            id,
            context,
            role,
            peers,
        };
        if let Some(home) = analysis.home() {
            analysis.thief.tip(home);
            analysis.report(None, site);
        }
        analysis
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// An idle processor that would get a job if it checked in now.
    pub fn processor_to_wake(&self, site: &Site) -> Option<usize> {
        site.idle[..self.processors()].iter().position(|&idle| idle).filter(|_| self.has_work())
    }

    /// When [`Analysis::advance`] next has something to do, if only time passes.
    pub fn deadline(&self, site: &Site) -> Option<Duration> {
        match &self.role {
            Role::Home(home) if self.is_paused && !matches!(home.phase, Phase::Closing(..)) => None,
            Role::Home(home) => home.deadline(),
            Role::Helper { .. } if self.is_paused || self.sampling.is_some() => None,
            // A machine that is all busy is advanced by its check-ins.
            Role::Helper { .. } if self.idle_processors(site) == 0 || self.has_work() => None,
            Role::Helper { .. } => self.sharing.deadline().into_iter().chain([self.thief.resume_at()]).min(),
        }
    }

    /// Ends the analysis with what it has found so far.
    pub fn stop(&mut self, site: &mut Site) {
        if let Role::Home(home) = &mut self.role
            && !matches!(home.phase, Phase::Closing(..))
        {
            let elapsed = home.elapsed(site.now);
            (home.phase, home.timelines) = (Phase::Closing(site.now, elapsed), self.ledger.close(elapsed, site.now));
            self.tree = Tree::new(self.context.clone());
            for peer in [&self.peers.workers[..], &self.peers.table_servers].concat() {
                self.send(peer, SearchMessage::Close(elapsed), site);
            }
        }
    }

    pub fn set_paused(&mut self, is_paused: bool, site: &mut Site) {
        self.is_paused = is_paused;
        self.thief = Thief::new(site.me);
        match &mut self.role {
            Role::Helper { home, .. } => self.thief.tip(*home),
            Role::Home(home) => {
                home.set_paused(is_paused, site.now);
                self.peers
                    .workers
                    .clone()
                    .into_iter()
                    .for_each(|worker| self.send(worker, SearchMessage::Paused(is_paused), site));
            }
        }
    }

    /// Why it has no job for an idle processor, unless it is paused.
    pub fn idleness(&self) -> Option<Idleness> {
        (!self.is_paused).then(|| if self.tree.is_empty() { Idleness::NoJob } else { Idleness::Waiting })
    }

    pub fn meet_peer(&mut self, peer: PeerId, kind: PeerKind, site: &mut Site) {
        if let Role::Home(home) = &self.role
            && let Phase::Closing(_, elapsed) = home.phase
        {
            self.send(peer, SearchMessage::Close(elapsed), site);
        }
        if self.is_paused && self.home().is_none() {
            self.send(peer, SearchMessage::Paused(true), site);
        }
        self.peers.add(peer, kind);
        self.sharing.regroup(&self.peers);
    }

    pub fn forget_peer(&mut self, peer: PeerId) {
        self.peers.remove(peer);
        self.sharing.regroup(&self.peers);
        self.tree.forget_peer(peer);
        self.thief.forget(peer);
        self.leases.forget(peer);
        self.is_over |= self.home() == Some(peer);
    }

    /// Books processor time that the driver has spent on communication.
    pub fn charge(&mut self, time: Duration) {
        self.ledger.charge(time);
    }

    /// Books a message that has arrived. One from a worker is booked there.
    pub fn count_arrival(&mut self, from: PeerId, message: &Message) {
        if !self.peers.is_worker(from) {
            self.ledger.count(message);
        }
    }

    /// Does all that is due after an event.
    pub fn advance(&mut self, site: &mut Site) {
        if let Role::Home(home) = &mut self.role
            && !self.is_paused
            && home.may_start(!site.idle.is_empty(), &self.peers.workers, site.now)
        {
            home.phase = Phase::Searching(site.now);
            self.start_pass(site);
        }
        self.give_up_if_over_budget(site);
        self.carry_out_consequences(site);
        self.work_since = self.work_since.or(Some(site.now));
        self.trade(site);
        // A proof can be completed by the search for its next job.
        while !self.tree.consequences.is_empty() {
            self.carry_out_consequences(site);
            self.trade(site);
        }
        self.work_since = self.work_since.filter(|_| self.has_work());
        match &self.role {
            Role::Home(home) if home.is_past_a_limit(&self.ledger.work, site.now) => self.stop(site),
            Role::Home(_) => {}
            Role::Helper { reported_at, .. } => {
                let is_due = site.now >= *reported_at + self.report_interval();
                if is_due {
                    self.report(None, site);
                }
                let batches = self.sharing.take_due(site.now);
                self.send_to_tables(batches, site);
                self.share_history(site);
            }
        }
        if let Role::Home(home) = &mut self.role
            && home.is_closed(&self.peers.workers, site.now)
        {
            let result = home.failure.take().map_or_else(|| Ok(home.progress(&self.ledger.work, site.now)), Err);
            site.actions.push(Action::Finished(self.id, result));
            self.is_over = true;
        }
    }

    /// The machine that holds the root, unless it is this one.
    fn home(&self) -> Option<PeerId> {
        if let Role::Helper { home, .. } = self.role { Some(home) } else { None }
    }

    /// The processors that take part are the machine's first so many.
    fn processors(&self) -> usize {
        self.ledger.work.len()
    }

    fn idle_processors(&self, site: &Site) -> usize {
        site.idle[..self.processors()].iter().filter(|&&idle| idle).count()
    }

    /// Whether a processor that checked in now would get a job.
    fn has_work(&self) -> bool {
        let has_jobs = || self.tree.queued() > 0 || self.tree.best_node(self.pace.nodes_in(WORTH_WAKING)).is_some();
        !self.is_paused && (self.wants_samples() || has_jobs())
    }

    fn report_interval(&self) -> Duration {
        let interval =
            if self.context.options.limits.nodes.is_some() { URGENT_REPORT_INTERVAL } else { REPORT_INTERVAL };
        interval * (self.peers.workers.len() / WORKERS_PER_INTERVAL + 1) as u32
    }

    fn send(&mut self, to: PeerId, message: SearchMessage, site: &mut Site) {
        self.post(to, Message::Search(self.id, message), site);
    }

    fn post(&mut self, to: PeerId, message: Message, site: &mut Site) {
        self.ledger.count(&message);
        site.actions.push(Action::Send(to, message));
    }

    fn fail(&mut self, error: SearchError, site: &mut Site) {
        if error == SearchError::Fault(Fault::OtherSum) {
            return self.meet_other_sum(site);
        }
        match &mut self.role {
            Role::Home(home) => {
                home.failure.get_or_insert(error);
                self.stop(site);
            }
            &mut Role::Helper { home, .. } => {
                let message = if let SearchError::Fault(fault) = error {
                    SearchMessage::Fault(fault)
                } else {
                    SearchMessage::Failed(error.to_string())
                };
                self.send(home, message, site);
                self.is_over = true;
            }
        }
    }

    fn carry_out_consequences(&mut self, site: &mut Site) {
        while !self.tree.consequences.is_empty() {
            for consequence in std::mem::take(&mut self.tree.consequences) {
                match consequence {
                    Consequence::Deliver(client, task, solved) => self.deliver(client, &task, solved, site),
                    Consequence::Cancel(thief, job) => self.send(thief, SearchMessage::Cancel(job), site),
                    Consequence::Retarget(thief, job, window) => {
                        self.send(thief, SearchMessage::Retarget(job, window), site)
                    }
                    Consequence::Finished(node) => self.store(&node, site),
                    Consequence::Failed(fault) => self.fail(fault.into(), site),
                }
            }
        }
    }

    fn deliver(&mut self, client: Client, task: &Task, solved: Solved, site: &mut Site) {
        match client {
            Client::Root => self.end_pass(solved, site),
            Client::Owner(owner, job) => {
                if self.home() == Some(owner) {
                    self.report(None, site);
                }
                self.return_result(owner, job, task, solved, site);
            }
        }
    }

    /// The last report is the one with timelines.
    fn report(&mut self, timelines: Option<Vec<Timeline>>, site: &mut Site) {
        if let Role::Helper { home, reported_at } = &mut self.role {
            *reported_at = site.now;
            let (home, work) = (*home, self.ledger.work.iter().copied().sum());
            self.send(home, SearchMessage::Work { work, timelines }, site);
        }
    }
}
