//! The jobs of one analysis on one machine: handing them out, taking in their results, and cancelling them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use plywood_game::{Fault, Fingerprint};

use super::critical_path::CriticalPath;
use super::job::{Assignment, Client, Event, Job, Parent, Place, Source};
use super::split::Split;
use crate::algorithm::{Attempt, Effect, Handover, LeafId, Task, TopTree};
use crate::context::Context;
use crate::{JobId, Payload, PeerId, Solved};

pub(crate) struct Tree {
    context: Arc<Context>,
    jobs: BTreeMap<JobId, Job>,
    next_id: u64,
    /// With the root's task.
    top: Option<(Box<dyn TopTree>, Task)>,
    /// The nodes that this machine has searched.
    pub searched: u64,
    pub events: Vec<Event>,
}

impl Tree {
    pub fn new(context: Arc<Context>) -> Self {
        Self { context, jobs: BTreeMap::new(), next_id: 0, top: None, searched: 0, events: Vec::new() }
    }

    /// Adds a job for this machine's processors.
    pub fn queue(&mut self, client: Client, task: Task) {
        self.add(Parent::Client(client, Box::new(task.clone())), task.query.clone(), Place::Queued(task));
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    pub fn queued(&self) -> usize {
        self.jobs.values().filter(|job| matches!(job.place, Place::Queued(_))).count()
    }

    pub fn take_queued(&mut self) -> Option<Assignment> {
        let (&job, queued) = self.jobs.iter_mut().find(|(_, job)| matches!(job.place, Place::Queued(_)))?;
        let Place::Queued(task) = std::mem::replace(&mut queued.place, Place::Running { retargeted: false }) else {
            return None;
        };
        Some(Assignment { job, task, origin: None })
    }

    /// Hands a queued job to a thief.
    pub fn lend_queued(&mut self, thief: PeerId) -> Option<Assignment> {
        let assignment = self.take_queued()?;
        self.jobs.get_mut(&assignment.job)?.place = Place::Stolen(thief);
        Some(assignment)
    }

    pub fn has_free_child(&self, node: JobId) -> bool {
        self.split(node).is_some_and(Split::has_free_child)
    }

    /// The machines that have stolen jobs, once for each job.
    pub fn thieves(&self) -> Vec<PeerId> {
        self.jobs
            .values()
            .filter_map(|job| if let Place::Stolen(thief) = job.place { Some(thief) } else { None })
            .collect()
    }

    /// Starts a task of the root whose jobs come from a tree of the algorithm's own.
    pub fn start_top_tree(&mut self, task: Task, top: Box<dyn TopTree>) -> Result<(), Fault> {
        self.top = Some((top, task));
        self.settle_top_tree()
    }

    /// Where to take a job from. A node that nobody is working under holds everything up, so it comes first, however
    /// small. After that comes the one with the largest or deepest child, if that is likely to take `least_nodes`.
    pub fn best_source(&self, least_nodes: u64) -> Option<Source> {
        if self.top.is_some() {
            return Some(Source::TopTree);
        }
        let free = self.splits().filter(|(_, split)| split.has_free_child());
        let worthwhile =
            free.filter(|(_, split)| split.children.is_empty() || split.typical_child(self.searched) >= least_nodes);
        let urgency = |&(id, split): &(JobId, &Split)| {
            (split.children.is_empty(), split.expected_nodes(self.searched), split.node.depth, Reverse(id))
        };
        worthwhile.max_by_key(urgency).map(|(id, _)| Source::Node(id))
    }

    /// Hands out the next job, to a thief or else to a processor here.
    pub fn take_from(&mut self, source: Source, thief: Option<PeerId>) -> Result<Option<Assignment>, Fault> {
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
        let place = thief.map_or(Place::Running { retargeted: false }, Place::Stolen);
        Ok(Some(Assignment { job: self.add(parent, task.query.clone(), place), task, origin }))
    }

    /// Takes in a result from before a restart, if the node is still waiting for that child.
    pub fn finish_waiting_child(&mut self, id: JobId, child: Fingerprint, solved: Solved) -> Result<(), Fault> {
        let Some(Job { place: Place::Split(split), .. }) = self.jobs.get_mut(&id) else { return Ok(()) };
        for (place, mut attempt) in split.node.waiting.clone().into_iter().enumerate() {
            if split.child(&self.context, &mut attempt)?.state.as_state().fingerprint() == child {
                split.node.waiting.remove(place);
                let parent = Parent::Node(id, Attempt { wide: true, ..attempt }, child);
                let job = self.add(parent, Payload::default(), Place::Running { retargeted: false });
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
        self.jobs.get_mut(&id)?.place = Place::Split(Box::new(Split {
            critical_path: CriticalPath::after(node.nodes),
            node,
            children: Vec::new(),
            origin,
            searched_before: self.searched,
            prefetched: false,
        }));
        let ((attempt, fingerprint), query) = current.zip(query)?;
        Some(self.add(Parent::Node(id, attempt, fingerprint), query, Place::Running { retargeted: false }))
    }

    /// Finishes a node that was handed over with no child left to search. Gives what [`Tree::finish`] gives.
    pub fn finish_if_exhausted(&mut self, id: JobId) -> Option<JobId> {
        let split = self.split(id)?;
        if split.children.is_empty() && split.node.waiting.is_empty() { self.conclude(id) } else { Some(id) }
    }

    /// Takes in a job's result, and all that follows from it. Gives the node where that stopped, if it is still open.
    pub fn finish(&mut self, id: JobId, solved: Solved) -> Option<JobId> {
        let (parent, attempt, fingerprint) = match self.remove(id)?.parent {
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
        let Split { node, critical_path, .. } = self.split_mut(parent)?;
        node.nodes = node.nodes.saturating_add(solved.nodes);
        let effect = node.backup.absorb(attempt, &solved.value);
        if let Ok(effect) = effect {
            critical_path.add(
                attempt,
                solved.critical_path,
                effect,
                node.settled == 0 && node.backup.waits_for_eldest(),
            );
        }
        node.settled += u16::from(!matches!(effect, Ok(Effect::Again { .. })));
        match effect {
            Ok(Effect::Again { wide }) => node.waiting.push_front(Attempt { wide, ..attempt }),
            Ok(Effect::Refuted) => {}
            Ok(effect) => {
                node.line = [vec![fingerprint], solved.line].concat();
                if effect == Effect::Cutoff {
                    return self.conclude(parent);
                }
                self.retarget_children(parent);
            }
            Err(fault) => self.events.push(Event::Failed(fault)),
        }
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
            Place::Queued(task) => task.query = query,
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
        let jobs: Vec<_> = self.jobs.iter().filter(|(_, job)| is_roots(job)).map(|(&id, _)| id).collect();
        jobs.into_iter().for_each(|id| self.cancel(id));
        self.top = None;
    }

    /// Puts a stolen job back among its node's waiting children, or in the queue if it came from there.
    pub fn take_back(&mut self, id: JobId) {
        if let Some(Job { parent: Parent::Client(_, task), place, query }) = self.jobs.get_mut(&id) {
            *place = Place::Queued(Task { query: query.clone(), ..(**task).clone() });
        } else if let Some(Job { parent: Parent::Node(parent, attempt, _), .. }) = self.remove(id)
            && let Some(split) = self.split_mut(parent)
        {
            split.node.waiting.push_front(attempt);
        }
    }

    pub fn is_stolen_by(&self, id: JobId, peer: PeerId) -> bool {
        self.jobs.get(&id).is_some_and(|job| matches!(job.place, Place::Stolen(thief) if thief == peer))
    }

    /// This machine's id for a job that it stole.
    pub fn stolen_from(&self, owner: PeerId, id: JobId) -> Option<JobId> {
        let is_it = |job: &Job| matches!(job.parent, Parent::Client(client, _) if client == Client::Owner(owner, id));
        self.jobs.iter().find(|(_, job)| is_it(job)).map(|(&id, _)| id)
    }

    /// Takes back what a lost machine had stolen, and drops what was stolen from it.
    pub fn forget_peer(&mut self, peer: PeerId) {
        for id in self.jobs.keys().copied().collect::<Vec<_>>() {
            if self.is_stolen_by(id, peer) {
                self.take_back(id);
            } else if matches!(self.jobs.get(&id), Some(Job { parent: Parent::Client(Client::Owner(owner, _), _), .. }) if *owner == peer)
            {
                self.cancel(id);
            }
        }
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
        let place = std::mem::replace(&mut self.jobs.get_mut(&id)?.place, Place::Running { retargeted: false });
        let Place::Split(mut split) = place else { unreachable!("only nodes are concluded") };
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
        if let Parent::Node(node, ..) = parent
            && let Some(split) = self.split_mut(node)
        {
            split.children.push(id);
        }
        self.jobs.insert(id, Job { parent, query, place });
        id
    }

    fn remove(&mut self, id: JobId) -> Option<Job> {
        let job = self.jobs.remove(&id)?;
        if let Parent::Node(node, ..) = job.parent
            && let Some(split) = self.split_mut(node)
        {
            split.children.retain(|&child| child != id);
        }
        if let (Parent::TopTree(leaf), Some((top, _))) = (&job.parent, &mut self.top) {
            top.release(*leaf);
        }
        Some(job)
    }

    fn splits(&self) -> impl Iterator<Item = (JobId, &Split)> {
        self.jobs
            .iter()
            .filter_map(|(&id, job)| if let Place::Split(split) = &job.place { Some((id, &**split)) } else { None })
    }

    fn split(&self, id: JobId) -> Option<&Split> {
        if let Place::Split(split) = &self.jobs.get(&id)?.place { Some(split) } else { None }
    }

    fn split_mut(&mut self, id: JobId) -> Option<&mut Split> {
        if let Place::Split(split) = &mut self.jobs.get_mut(&id)?.place { Some(split) } else { None }
    }
}
