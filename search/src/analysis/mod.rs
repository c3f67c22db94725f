//! One machine's part in one analysis: it ties the tree of jobs to the root, the peers and the table.

mod messages;
mod processors;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use plywood_game::{Fault, Signature};
use plywood_table::Table;

use crate::history::History;
use crate::kernel::Kernel;
use crate::node::{Node, Solved};
use crate::processor::Pace;
use crate::root::{Home, Phase};
use crate::sharing::{Outbox, Peers};
use crate::stealing::Thief;
use crate::tree::{Client, Consequence, Tree};
use crate::{
    Action, AnalysisId, Context, JobId, JobResult, Message, PeerId, SearchError, SearchMessage, TableStrategy, Work,
};

/// A subtree that takes this long is handed over by its kernel, so that others can help.
const WORTH_SPLITTING: Duration = Duration::from_micros(200);
/// A child that takes this long is worth waking another processor for.
const WORTH_WAKING: Duration = Duration::from_micros(20);
/// A child that takes this long is worth the messages of a steal.
const WORTH_STEALING: Duration = Duration::from_micros(400);
/// A subtree that takes this long is worth a place in a batch of table entries.
const WORTH_SHARING: Duration = Duration::from_micros(50);
/// Children that take this long are worth a message to ask for their entries.
const WORTH_FETCHING: Duration = Duration::from_millis(1);
const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// Under a limit on nodes, the root needs to hear sooner.
const URGENT_REPORT_INTERVAL: Duration = Duration::from_millis(5);
const HISTORY_INTERVAL: Duration = Duration::from_secs(1);

/// What a machine's analyses have in common.
pub(crate) struct Site {
    pub me: PeerId,
    pub table: Arc<Table>,
    pub peers: Peers,
    /// For each processor, whether it has nothing to do.
    pub idle: Vec<bool>,
    pub actions: Vec<Action>,
    pub now: Duration,
}

impl Site {
    fn idle_processors(&self) -> usize {
        self.idle.iter().filter(|&&idle| idle).count()
    }
}

/// Where the root is.
pub(crate) enum Role {
    Home(Box<Home>),
    Helper { home: PeerId, reported_at: Duration },
}

pub(crate) struct Analysis {
    id: AnalysisId,
    context: Arc<Context>,
    role: Role,
    tree: Tree,
    /// For each processor.
    work: Vec<Work>,
    pace: Pace,
    thief: Thief,
    /// Thieves that were refused, and have not been told of work since.
    hungry: VecDeque<PeerId>,
    outbox: Outbox,
    /// The history of all processors and peers, as of their last exchanges.
    history: History,
    /// What this machine's processors have gained since it last told its peers, and when that was.
    unsent_history: (History, Duration),
    is_over: bool,
}

impl Analysis {
    pub fn new(id: AnalysisId, context: Arc<Context>, role: Role, site: &mut Site) -> Self {
        site.table.start_generation();
        let mut analysis = Self {
            tree: Tree::new(context.clone()),
            work: vec![Work::default(); site.idle.len()],
            pace: Pace::default(),
            thief: Thief::new(site.me),
            hungry: VecDeque::new(),
            outbox: Outbox::default(),
            history: History::default(),
            unsent_history: (History::default(), site.now),
            is_over: false,
            id,
            context,
            role,
        };
        if let Role::Helper { home, .. } = analysis.role {
            analysis.thief.tip(home);
            analysis.report(false, site);
        }
        analysis
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Whether a processor that checked in now would get a job.
    pub fn has_work(&self) -> bool {
        self.tree.queued() > 0 || self.tree.best_node(self.pace.nodes_in(WORTH_WAKING)).is_some()
    }

    /// When [`Analysis::advance`] next has something to do, if only time passes.
    pub fn deadline(&self, site: &Site) -> Option<Duration> {
        match &self.role {
            Role::Home(home) => home.deadline(),
            Role::Helper { .. } => (site.idle_processors() > 0 && !self.has_work()).then(|| self.thief.resume_at()),
        }
    }

    /// Ends the analysis with what it has found so far.
    pub fn stop(&mut self, site: &mut Site) {
        if let Role::Home(home) = &mut self.role
            && !matches!(home.phase, Phase::Closing(..))
        {
            home.phase = Phase::Closing(site.now, home.elapsed(site.now));
            self.tree = Tree::new(self.context.clone());
            for worker in site.peers.workers.clone() {
                self.send(worker, SearchMessage::Close, site);
            }
        }
    }

    pub fn forget_peer(&mut self, peer: PeerId) {
        self.tree.forget_peer(peer);
        self.thief.forget(peer);
        self.hungry.retain(|&other| other != peer);
        self.is_over |= matches!(self.role, Role::Helper { home, .. } if home == peer);
    }

    /// Does all that is due after an event.
    pub fn advance(&mut self, site: &mut Site) {
        if let Role::Home(home) = &mut self.role
            && home.may_start(!site.idle.is_empty(), &site.peers.workers, site.now)
        {
            home.phase = Phase::Searching(site.now);
            self.start_pass(site);
        }
        self.carry_out_consequences(site);
        match &self.role {
            Role::Home(home) if home.is_past_a_limit(&self.work, site.now) => self.stop(site),
            Role::Home(_) => {}
            Role::Helper { reported_at, .. } => {
                let interval =
                    if self.context.options.limits.nodes.is_some() { URGENT_REPORT_INTERVAL } else { REPORT_INTERVAL };
                if site.now >= *reported_at + interval {
                    self.report(false, site);
                }
                self.steal(site);
                self.share(self.outbox.is_due(site.now), site);
                self.share_history(site);
            }
        }
        self.offer(site);
        if let Role::Home(home) = &mut self.role
            && home.is_closed(&site.peers.workers, site.now)
        {
            let result = home.failure.take().map_or_else(|| Ok(home.progress(&self.work, site.now)), Err);
            site.actions.push(Action::Finished(self.id, result));
            self.is_over = true;
        }
    }

    fn send(&self, to: PeerId, message: SearchMessage, site: &mut Site) {
        site.actions.push(Action::Send(to, Message::Search(self.id, message)));
    }

    fn fail(&mut self, error: SearchError, site: &mut Site) {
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

    fn start_pass(&mut self, site: &mut Site) {
        let Role::Home(home) = &self.role else { return };
        let Some(task) = home.root.task() else { return self.stop(site) };
        self.tree.queue(Client::Root, task);
        if site.idle.is_empty()
            && let Err(fault) = self.expand_root(site)
        {
            self.fail(fault.into(), site);
        }
    }

    /// A machine with no processors enters the root node itself, so that thieves can take its children.
    fn expand_root(&mut self, site: &Site) -> Result<(), Fault> {
        let Some(assignment) = self.tree.take_queued() else { return Ok(()) };
        let mut kernel = Kernel::new(self.context.clone(), &site.table);
        kernel.around.history.clone_from(&self.history);
        kernel.start(&assignment.task);
        if let Some(solved) = kernel.run(1)? {
            self.tree.finish(assignment.job, solved);
        } else if let Some(handover) = kernel.hand_over(0)? {
            self.tree.split_job(assignment.job, handover, 0);
            self.tree.finish_if_exhausted(assignment.job);
        }
        Ok(())
    }

    fn carry_out_consequences(&mut self, site: &mut Site) {
        while !self.tree.consequences.is_empty() {
            for consequence in std::mem::take(&mut self.tree.consequences) {
                match consequence {
                    Consequence::Deliver(client, solved) => self.deliver(client, solved, site),
                    Consequence::Cancel(thief, job) => self.send(thief, SearchMessage::Cancel(job), site),
                    Consequence::Retarget(thief, job, window) => {
                        self.send(thief, SearchMessage::Retarget(job, window), site)
                    }
                    Consequence::Finished(node) => self.store(&node, site),
                }
            }
        }
    }

    fn deliver(&mut self, client: Client, solved: Solved, site: &mut Site) {
        match (client, &mut self.role) {
            (Client::Root, Role::Home(home)) => {
                if home.root.absorb(solved) {
                    site.actions.push(Action::Iteration(self.id, home.progress(&self.work, site.now)));
                }
                self.start_pass(site);
            }
            (Client::Owner(owner, job), _) => {
                if matches!(self.role, Role::Helper { home, .. } if home == owner) {
                    self.report(false, site);
                }
                let Solved { value, line, nodes } = solved;
                self.send(owner, SearchMessage::Result(JobResult { job, value, line, nodes }), site);
                // This result may have been the last that a node was waiting for, and then its brothers are free.
                self.thief.tip(owner);
            }
            (Client::Root, Role::Helper { .. }) => {}
        }
    }

    fn store(&mut self, node: &Node, site: &Site) {
        if let Some((step, _)) = node.tally.best.filter(|_| self.context.options.history) {
            self.history.reward(step, node.depth);
        }
        if let Some((key, entry)) = self.context.options.table.and_then(|_| node.entry(&self.context)) {
            site.table.store(key, entry);
            if self.shares(site) {
                self.outbox.entries.push((key, entry.pack()));
            }
        }
    }

    fn shares(&self, site: &Site) -> bool {
        let has_company = !(site.peers.workers.is_empty() && site.peers.table_servers.is_empty());
        has_company
            && matches!(self.role, Role::Helper { .. })
            && self.context.options.table.is_some_and(|table| table != TableStrategy::Private)
    }

    fn share(&mut self, is_due: bool, site: &mut Site) {
        if let Some(strategy) = self.context.options.table.filter(|_| is_due) {
            let batches = self.outbox.flush(strategy, site.me, &site.peers, site.now);
            site.actions
                .extend(batches.into_iter().map(|(to, batch)| Action::Send(to, Message::Table(self.id, batch))));
        }
    }

    /// Asks the owners for the entries of a node's waiting children, once they have turned out to be large.
    fn prefetch_children(&mut self, id: JobId, site: &mut Site) {
        if self.context.options.table != Some(TableStrategy::Partitioned) || !self.shares(site) {
            return;
        }
        let Some(node) = self.tree.take_prefetch(id, self.pace.nodes_in(WORTH_FETCHING)) else { return };
        let tasks = node.waiting.iter().filter_map(|attempt| node.child(&self.context, &mut attempt.clone()).ok());
        let keys = tasks.map(|task| self.context.key(task.state.as_state(), &task.trail, task.depth)).collect();
        self.fetch(keys, site);
    }

    fn fetch(&self, keys: Vec<Signature>, site: &mut Site) {
        let requests = site.peers.fetches(site.me, keys);
        site.actions.extend(requests.map(|(owner, request)| Action::Send(owner, Message::Table(self.id, request))));
    }

    fn share_history(&mut self, site: &mut Site) {
        if site.now < self.unsent_history.1 + HISTORY_INTERVAL {
            return;
        }
        let (unsent, _) = std::mem::replace(&mut self.unsent_history, (History::default(), site.now));
        let gains = unsent.gains_since(&self.unsent_history.0);
        if !gains.is_empty() {
            for peer in site.peers.victims.clone() {
                self.send(peer, SearchMessage::History(gains.clone()), site);
            }
        }
    }

    fn report(&mut self, is_last: bool, site: &mut Site) {
        if let Role::Helper { home, reported_at } = &mut self.role {
            *reported_at = site.now;
            let (home, work) = (*home, self.work.iter().copied().sum());
            self.send(home, SearchMessage::Work { work, is_last }, site);
        }
    }
}
