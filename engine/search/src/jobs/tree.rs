//! The jobs of one analysis on one machine: handing them out, taking in their results, and cancelling them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use plywood_game::{Fault, Fingerprint};
use rustc_hash::FxHashMap;

use super::critical_path::CriticalPath;
use super::doubt::{Brother, Doubt, Odds};
use super::free_nodes::FreeNodes;
use super::job::{Assignment, Client, Event, Job, Parent, Place, Source};
use super::split::Split;
use crate::algorithm::{Attempt, Effect, Handover, LeafId, Task, TopTree};
use crate::context::Context;
use crate::{Forecast, JobId, NodeType, Payload, PeerId, Solved};

const RUNNING: Place = Place::Running { retargeted: false };

pub(crate) struct Tree {
    pub(super) context: Arc<Context>,
    pub(super) jobs: FxHashMap<JobId, Job>,
    /// These four list some of the jobs, so that no question needs a look at them all.
    pub(super) clients: BTreeMap<Client, JobId>,
    queued: BTreeSet<JobId>,
    pub(super) stolen: BTreeMap<JobId, PeerId>,
    pub(super) free: FreeNodes,
    pub(super) odds: Odds,
    next_id: u64,
    /// With the root's task.
    pub(super) top: Option<(Box<dyn TopTree>, Task)>,
    /// The nodes that a processor here has searched, as a mean.
    pub searched: u64,
    pub events: Vec<Event>,
}

impl Tree {
    pub fn new(context: Arc<Context>) -> Self {
        let (jobs, clients, queued, stolen, free, odds, events) = Default::default();
        Self { context, jobs, clients, queued, stolen, free, odds, next_id: 0, top: None, searched: 0, events }
    }

    /// Adds a job for this machine's processors.
    pub fn queue(&mut self, client: Client, task: Task, expects: NodeType, doubt: Doubt) {
        let query = task.query.clone();
        let id = self.add(Parent::Client(client, Box::new(task)), query, Place::Queued);
        self.jobs.get_mut(&id).into_iter().for_each(|job| (job.expects, job.doubt) = (expects, doubt));
        self.clients.insert(client, id).into_iter().for_each(|repeated| self.cancel(repeated));
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    pub fn queued(&self) -> usize {
        self.queued.len()
    }

    pub fn take_queued(&mut self) -> Option<Assignment> {
        let id = *self.queued.first()?;
        self.move_to(id, RUNNING);
        let Job { parent: Parent::Client(_, task), query, expects, .. } = &self.jobs[&id] else { return None };
        Some(Assignment {
            job: id,
            task: Task { query: query.clone(), ..(**task).clone() },
            expects: *expects,
            origin: None,
        })
    }

    /// Notes that a job that was just handed out goes to a thief.
    pub fn lend(&mut self, id: JobId, thief: PeerId) {
        self.move_to(id, Place::Stolen(thief));
        self.jobs.get_mut(&id).into_iter().for_each(|job| job.told_doubt = job.doubt);
    }

    /// The machines that have stolen jobs, once for each job.
    pub fn thieves(&self) -> impl ExactSizeIterator<Item = PeerId> {
        self.stolen.values().copied()
    }

    /// Starts a task of the root whose jobs come from a tree of the algorithm's own.
    pub fn start_top_tree(&mut self, task: Task, top: Box<dyn TopTree>) -> Result<(), Fault> {
        self.top = Some((top, task));
        self.settle_top_tree()
    }

    /// Hands out the next job.
    pub fn take_from(&mut self, source: Source) -> Result<Option<Assignment>, Fault> {
        let (parent, task, origin) = match source {
            Source::Node(node) => {
                let Some(Job { place: Place::Split(split), .. }) = self.jobs.get_mut(&node) else { return Ok(None) };
                let Some(mut attempt) = split.node.waiting.pop_front() else { return Ok(None) };
                let task = split.child(&self.context, &mut attempt)?;
                (Parent::Node(node, attempt, task.state.as_state().fingerprint()), task, Some(split.origin))
            }
            Source::TopTree => {
                let Some((top, _)) = &mut self.top else { return Ok(None) };
                let Some((leaf, task)) = top.next_job()? else { return self.settle_top_tree().map(|()| None) };
                (Parent::TopTree(leaf), task, None)
            }
        };
        let job = self.add(parent, task.query.clone(), RUNNING);
        Ok(Some(Assignment { job, task, expects: self.jobs[&job].expects, origin }))
    }

    /// Takes in a result from before a restart, if the node is still waiting for that child.
    pub fn finish_waiting_child(&mut self, id: JobId, child: Fingerprint, solved: Solved) -> Result<(), Fault> {
        let Some(Job { place: Place::Split(split), .. }) = self.jobs.get_mut(&id) else { return Ok(()) };
        for (place, mut attempt) in split.node.waiting.clone().into_iter().enumerate() {
            if split.child(&self.context, &mut attempt)?.state.as_state().fingerprint() == child {
                split.node.waiting.remove(place);
                let parent = Parent::Node(id, Attempt { wide: true, ..attempt }, child);
                let job = self.add(parent, Payload::default(), RUNNING);
                self.finish(job, solved);
                break;
            }
        }
        Ok(())
    }

    /// The position of a job that is some node's child.
    pub fn fingerprint(&self, id: JobId) -> Option<Fingerprint> {
        if let Parent::Node(.., fingerprint) = self.jobs.get(&id)?.parent { Some(fingerprint) } else { None }
    }

    /// Whether a running job's query has changed. `None` if the job was cancelled.
    pub fn is_retargeted(&self, job: JobId) -> Option<bool> {
        self.jobs.get(&job).map(|job| matches!(job.place, Place::Running { retargeted: true }))
    }

    /// Turns a running job into a node. Gives the job of the child that the kernel goes on with.
    pub fn split_job(&mut self, id: JobId, (node, current): Handover, origin: usize) -> Option<JobId> {
        let query = current.map(|(attempt, _)| node.backup.child_query(attempt));
        let job = self.jobs.get_mut(&id)?;
        job.place = Place::Split(Box::new(Split {
            expects: node.expects.unwrap_or(job.expects),
            listed: None,
            critical_path: CriticalPath::after(node.nodes),
            node,
            children: Vec::new(),
            origin,
            searched_before: self.searched,
            prefetched: false,
        }));
        self.count_failures(id);
        self.relist(id);
        let ((attempt, fingerprint), query) = current.zip(query)?;
        Some(self.add(Parent::Node(id, attempt, fingerprint), query, RUNNING))
    }

    /// Finishes a node that was handed over with no child left to search. Gives what [`Tree::finish`] gives.
    pub fn finish_if_exhausted(&mut self, id: JobId) -> Option<JobId> {
        let split = self.split(id)?;
        if split.children.is_empty() && split.node.waiting.is_empty() { self.conclude(id) } else { Some(id) }
    }

    /// Takes in a job's result, and all that follows from it. Gives the node where that stopped, if it is still open.
    pub fn finish(&mut self, id: JobId, solved: Solved) -> Option<JobId> {
        let Job { parent, rank, failures, .. } = self.remove(id)?;
        let (parent, attempt, fingerprint) = match parent {
            Parent::Client(client, task) => {
                self.events.push(Event::Deliver(client, task, solved));
                return None;
            }
            Parent::TopTree(leaf) => {
                let failure = self.finish_leaf(leaf, solved).err();
                self.events.extend(failure.map(Event::Failed));
                return None;
            }
            Parent::Node(parent, attempt, fingerprint) => (parent, attempt, fingerprint),
        };
        let Split { node, critical_path, expects, children, .. } = self.split_mut(parent)?;
        node.nodes = node.nodes.saturating_add(solved.nodes);
        let effect = node.backup.absorb(attempt, &solved.value);
        if let Ok(effect) = effect {
            let is_awaited =
                node.settled == 0 && children.is_empty() && matches!(expects, NodeType::Principal | NodeType::Cut);
            critical_path.add(attempt, solved.critical_path, effect, is_awaited);
        }
        node.settled += u16::from(!matches!(effect, Ok(Effect::Again { .. })));
        match effect {
            Ok(Effect::Again { wide }) => node.waiting.push_front(Attempt { wide, ..attempt }),
            Ok(Effect::Best | Effect::Cutoff) => node.line = [vec![fingerprint], solved.line].concat(),
            Ok(Effect::Refuted) | Err(_) => {}
        }
        let brother = Brother { parent: *expects, rank, failures };
        self.odds.observe(brother, effect == Ok(Effect::Cutoff));
        match effect {
            Ok(Effect::Cutoff) => return self.conclude(parent),
            Ok(Effect::Best) => self.retarget_children(parent),
            Ok(_) => self.count_failures(parent),
            Err(fault) => self.events.push(Event::Failed(fault)),
        }
        self.relist(parent);
        self.finish_if_exhausted(parent)
    }

    /// Gives a job a new query, which reaches everything that is running under it.
    pub fn retarget(&mut self, id: JobId, query: Payload) {
        let Some(job) = self.jobs.get_mut(&id).filter(|job| job.query != query) else { return };
        job.query = query.clone();
        match &mut job.place {
            Place::Running { retargeted } => *retargeted = true,
            Place::Stolen(thief) => self.events.push(Event::Retarget(*thief, id, query)),
            Place::Split(_) => self.retarget_node(id),
            Place::Queued => {}
        }
    }

    /// Brings a node up to date with its job's query.
    pub fn retarget_node(&mut self, id: JobId) {
        let Some(Job { query, place: Place::Split(split), .. }) = self.jobs.get_mut(&id) else { return };
        match split.node.backup.retarget(query) {
            Ok(true) => _ = self.conclude(id),
            Ok(false) => self.retarget_children(id),
            Err(fault) => self.events.push(Event::Failed(fault)),
        }
    }

    /// Drops a job and everything under it.
    pub fn cancel(&mut self, id: JobId) {
        match self.remove(id).map(|job| job.place) {
            Some(Place::Stolen(thief)) => self.events.push(Event::Cancel(thief, id)),
            Some(Place::Split(split)) => split.children.into_iter().for_each(|child| self.cancel(child)),
            _ => {}
        }
    }

    /// Drops the root driver's job, and its result if that is waiting to be delivered.
    pub fn cancel_root(&mut self) {
        self.events.retain(|event| !matches!(event, Event::Deliver(Client::Root, ..)));
        let is_roots = |job: &Job| matches!(job.parent, Parent::Client(Client::Root, _) | Parent::TopTree(_));
        let jobs: BTreeSet<_> = self.jobs.iter().filter(|(_, job)| is_roots(job)).map(|(&id, _)| id).collect();
        jobs.into_iter().for_each(|id| self.cancel(id));
        self.top = None;
    }

    /// Puts a stolen job back among its node's waiting children, or in the queue if it came from there.
    pub fn take_back(&mut self, id: JobId) {
        if let Some(Job { parent: Parent::Client(..), .. }) = self.jobs.get(&id) {
            self.move_to(id, Place::Queued);
        } else if let Some(Job { parent: Parent::Node(parent, attempt, _), .. }) = self.remove(id)
            && let Some(split) = self.split_mut(parent)
        {
            split.node.waiting.push_front(attempt);
            self.relist(parent);
        }
    }

    pub fn is_stolen_by(&self, id: JobId, peer: PeerId) -> bool {
        self.stolen.get(&id) == Some(&peer)
    }

    /// This machine's id for a job that it stole.
    pub fn stolen_from(&self, owner: PeerId, id: JobId) -> Option<JobId> {
        self.clients.get(&Client::Owner(owner, id)).copied()
    }

    /// Takes back what a lost machine had stolen, and drops what was stolen from it.
    pub fn forget_peer(&mut self, peer: PeerId) {
        let lent = self.stolen.iter().filter(|(_, thief)| **thief == peer).map(|(&id, _)| id);
        Vec::from_iter(lent.rev()).into_iter().for_each(|id| self.take_back(id));
        let owed =
            self.clients.iter().filter(|(client, _)| matches!(client, Client::Owner(owner, _) if *owner == peer));
        Vec::from_iter(owed.map(|(_, &id)| id)).into_iter().for_each(|id| self.cancel(id));
    }

    /// A node whose waiting children are large enough to ask other tables about. Each node is given once.
    pub fn take_prefetch(&mut self, id: JobId, least_nodes: u64) -> Option<Task> {
        let Job { query, place: Place::Split(split), .. } = self.jobs.get_mut(&id)? else { return None };
        let is_due = !split.prefetched && split.node.settled > 0 && split.typical_child(self.searched) >= least_nodes;
        split.prefetched |= is_due;
        is_due.then(|| Task { state: split.node.state.clone(), trail: split.node.trail.clone(), query: query.clone() })
    }

    fn finish_leaf(&mut self, leaf: LeafId, solved: Solved) -> Result<(), Fault> {
        let Some((top, _)) = &mut self.top else { return Ok(()) };
        top.absorb(leaf, solved)?;
        if top.needs(leaf) { Ok(()) } else { self.settle_top_tree() }
    }

    /// Cancels the jobs under whatever is answered, and delivers the root if it is.
    fn settle_top_tree(&mut self) -> Result<(), Fault> {
        let Some((top, _)) = &mut self.top else { return Ok(()) };
        let is_moot = |job: &Job| matches!(job.parent, Parent::TopTree(leaf) if !top.needs(leaf));
        let moot: Vec<JobId> = self.jobs.iter().filter(|(_, job)| is_moot(job)).map(|(&id, _)| id).collect();
        let result = top.result()?;
        moot.into_iter().for_each(|id| self.cancel(id));
        if let Some(solved) = result
            && let Some((_, task)) = self.top.take()
        {
            self.events.push(Event::Deliver(Client::Root, Box::new(task), solved));
        }
        Ok(())
    }

    fn conclude(&mut self, id: JobId) -> Option<JobId> {
        let Place::Split(mut split) = self.move_to(id, RUNNING)? else { unreachable!("only nodes are concluded") };
        split.children.drain(..).for_each(|child| self.cancel(child));
        let line = std::mem::take(&mut split.node.line);
        let (nodes, critical_path) = (split.node.nodes, split.critical_path.length);
        let solved = Solved { value: split.node.backup.value(), line, nodes, critical_path };
        self.events.push(Event::Finished(split.node));
        self.finish(id, solved)
    }

    /// A child that takes its new query may finish at once, and change or finish this node in turn.
    fn retarget_children(&mut self, id: JobId) {
        for child in self.split(id).map(|split| split.children.clone()).unwrap_or_default() {
            if let (Some(split), Some(Job { parent: Parent::Node(_, attempt, _), .. })) =
                (self.split(id), self.jobs.get(&child))
            {
                self.retarget(child, split.node.backup.child_query(*attempt));
            }
        }
    }

    fn add(&mut self, parent: Parent, query: Payload, place: Place) -> JobId {
        let id = JobId(self.next_id);
        self.next_id += 1;
        let mut job = Job {
            parent,
            query,
            place: RUNNING,
            expects: NodeType::default(),
            rank: 0,
            doubt: Doubt::default(),
            told_doubt: Doubt::default(),
            failures: 0,
            told_failures: 0,
            forecast: Forecast::default(),
        };
        let mut node = None;
        if let Parent::Node(parent, attempt, _) = job.parent
            && let Some(split) = self.split_mut(parent)
        {
            job.rank = split.node.settled + split.children.len() as u16;
            job.expects = split.expects.of_child(job.rank == 0, attempt.flips);
            split.children.push(id);
            node = Some(parent);
        }
        self.jobs.insert(id, job);
        self.move_to(id, place);
        node.into_iter().for_each(|node| self.relist(node));
        id
    }

    fn remove(&mut self, id: JobId) -> Option<Job> {
        let place = self.move_to(id, RUNNING)?;
        let job = Job { place, ..self.jobs.remove(&id)? };
        match job.parent {
            Parent::Client(client, _) if self.clients.get(&client) == Some(&id) => _ = self.clients.remove(&client),
            Parent::Node(node, ..) if let Some(split) = self.split_mut(node) => split.children.retain(|&it| it != id),
            Parent::TopTree(leaf) if let Some((top, _)) = &mut self.top => top.release(leaf),
            _ => {}
        }
        Some(job)
    }

    /// Gives the place that the job had.
    fn move_to(&mut self, id: JobId, place: Place) -> Option<Place> {
        let job = self.jobs.get_mut(&id)?;
        let mut old = std::mem::replace(&mut job.place, place);
        match &mut old {
            Place::Queued => _ = self.queued.remove(&id),
            Place::Stolen(_) => _ = self.stolen.remove(&id),
            Place::Split(split) => self.free.update(id, &mut split.listed, None),
            Place::Running { .. } => {}
        }
        match job.place {
            Place::Queued => _ = self.queued.insert(id),
            Place::Stolen(thief) => _ = self.stolen.insert(id, thief),
            Place::Split(_) | Place::Running { .. } => {}
        }
        Some(old)
    }

    pub(super) fn split(&self, id: JobId) -> Option<&Split> {
        if let Place::Split(split) = &self.jobs.get(&id)?.place { Some(split) } else { None }
    }

    fn split_mut(&mut self, id: JobId) -> Option<&mut Split> {
        if let Place::Split(split) = &mut self.jobs.get_mut(&id)?.place { Some(split) } else { None }
    }
}
