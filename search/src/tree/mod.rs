//! One machine's part of the Young Brothers Wait tree of one analysis.
//!
//! Invariants:
//!
//! - Every job is in exactly one place. A job that a thief has stays its owner's: if the thief goes, the job returns to
//!   its node, and whatever arrives for an id that is gone is ignored.
//! - Nobody waits. A node with children out is simply left here, and is carried on by whichever result comes last.
//! - A node's later children are handed out only once its eldest is settled. In a puzzle they need not wait.
//! - Only a finished node is stored in the table, and a cancelled job leaves no trace.

mod proof;

use std::collections::BTreeMap;
use std::sync::Arc;

use plywood_game::{Fault, Fingerprint};

use crate::kernel::Handover;
use crate::node::{Node, Solved, Task};
use crate::proof::{Frontier, VertexId};
use crate::tally::{Attempt, Ruling};
use crate::{Context, JobId, PeerId, Window};

/// Who is waiting for a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Client {
    /// The root driver on this machine.
    Root,
    /// The machine that it was stolen from, and its id there.
    Owner(PeerId, JobId),
}

#[derive(Debug)]
enum Parent {
    Client(Client, Box<Task>),
    Node(JobId, Attempt, Fingerprint),
    Frontier(VertexId),
}

#[derive(Debug)]
enum Place {
    Queued(Task),
    /// In a kernel. If its window has changed since, it must come out to take the new one.
    Running {
        retargeted: bool,
    },
    Split(Box<Split>),
    Stolen(PeerId),
}

#[derive(Debug)]
struct Split {
    node: Node,
    children: Vec<JobId>,
    /// The processor that handed it over.
    origin: usize,
    /// [`Tree::searched`] when it was handed over.
    searched_before: u64,
    prefetched: bool,
}

#[derive(Debug)]
struct Job {
    parent: Parent,
    window: Window,
    place: Place,
}

/// What the tree needs done outside it.
#[derive(Debug)]
pub(crate) enum Consequence {
    Deliver(Client, Box<Task>, Solved),
    Cancel(PeerId, JobId),
    Retarget(PeerId, JobId, Window),
    /// A node is finished, and can be stored.
    Finished(Node),
    Failed(Fault),
}

/// A job that was just handed out.
pub(crate) struct Assignment {
    pub job: JobId,
    pub task: Task,
    /// The processor whose node it came from, or `None` for a job that was queued whole.
    pub origin: Option<usize>,
}

pub(crate) struct Tree {
    context: Arc<Context>,
    jobs: BTreeMap<JobId, Job>,
    next_id: u64,
    /// The top of a parallel proof, if its root is here.
    frontier: Option<Frontier>,
    /// The nodes that this machine has searched.
    pub searched: u64,
    pub consequences: Vec<Consequence>,
}

impl Split {
    /// In a puzzle, the likely size of the next child. The longer its brothers take, the less the kernel's guess counts.
    fn expected_nodes(&self, searched: u64) -> Option<u64> {
        let guess = self.node.waiting.front()?.expected_nodes?;
        Some(u64::from(guess.get()).max((searched - self.searched_before) / 4))
    }

    /// That, or else the size of a typical child so far. A node was handed over for being large, so with no child back
    /// it counts as that.
    fn typical_child(&self, searched: u64) -> u64 {
        self.expected_nodes(searched)
            .or(self.node.nodes.checked_div(self.node.tally.settled.into()))
            .unwrap_or(u64::MAX)
    }

    fn has_free_child(&self, is_puzzle: bool) -> bool {
        !self.node.waiting.is_empty() && (is_puzzle || self.node.tally.settled > 0 || self.children.is_empty())
    }
}

impl Tree {
    pub fn new(context: Arc<Context>) -> Self {
        Self { context, jobs: BTreeMap::new(), next_id: 0, frontier: None, searched: 0, consequences: Vec::new() }
    }

    /// Adds a job for this machine's processors.
    pub fn queue(&mut self, client: Client, task: Task) {
        self.add(Parent::Client(client, Box::new(task.clone())), task.window, Place::Queued(task));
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
        Some(Assignment { job, task: Task { window: queued.window, ..task }, origin: None })
    }

    /// Hands a queued job to a thief.
    pub fn lend_queued(&mut self, thief: PeerId) -> Option<Assignment> {
        let assignment = self.take_queued()?;
        self.jobs.get_mut(&assignment.job)?.place = Place::Stolen(thief);
        Some(assignment)
    }

    pub fn has_free_child(&self, node: JobId) -> bool {
        self.split(node).is_some_and(|split| split.has_free_child(self.context.is_puzzle))
    }

    /// The machines that have stolen jobs, once for each job.
    pub fn thieves(&self) -> Vec<PeerId> {
        self.jobs
            .values()
            .filter_map(|job| if let Place::Stolen(thief) = job.place { Some(thief) } else { None })
            .collect()
    }

    /// The node to take a child from. One that nobody is working under holds everything up, so it comes first, however
    /// small. After that comes the one with the largest or deepest child, if that is likely to take `least_nodes`.
    pub fn best_node(&self, least_nodes: u64) -> Option<JobId> {
        if self.frontier.is_some() {
            return Some(proof::FRONTIER);
        }
        let free = self.splits().filter(|(_, split)| split.has_free_child(self.context.is_puzzle));
        let worthwhile =
            free.filter(|(_, split)| split.children.is_empty() || split.typical_child(self.searched) >= least_nodes);
        worthwhile
            .max_by_key(|&(id, split)| {
                (
                    split.children.is_empty(),
                    split.expected_nodes(self.searched),
                    split.node.depth,
                    std::cmp::Reverse(id),
                )
            })
            .map(|(id, _)| id)
    }

    /// Hands out a node's next child, to a thief or else to a processor here.
    pub fn take_child(&mut self, node: JobId, thief: Option<PeerId>) -> Result<Option<Assignment>, Fault> {
        let (context, place) =
            (self.context.clone(), thief.map_or(Place::Running { retargeted: false }, Place::Stolen));
        if node == proof::FRONTIER {
            return self.take_leaf(place);
        }
        let Some(split) = self.split_mut(node) else { return Ok(None) };
        let Some(mut attempt) = split.node.waiting.pop_front() else { return Ok(None) };
        let (task, origin) = (split.node.child(&context, &mut attempt)?, Some(split.origin));
        let job = self.add(Parent::Node(node, attempt, task.state.as_state().fingerprint()), task.window, place);
        Ok(Some(Assignment { job, task, origin }))
    }

    /// Takes in a result from before a restart, if the node is still waiting for that child.
    pub fn finish_waiting_child(&mut self, id: JobId, child: Fingerprint, solved: Solved) -> Result<(), Fault> {
        let context = self.context.clone();
        let Some(Split { node, .. }) = self.split_mut(id) else { return Ok(()) };
        for place in 0..node.waiting.len() {
            let attempt = node.waiting[place];
            if context.game.successor(node.state.as_state(), attempt.step)?.as_state().fingerprint() == child {
                node.waiting.remove(place);
                node.waiting.push_front(Attempt { wide: attempt.wide || solved.value.is_exact(), ..attempt });
                self.take_child(id, None)?.into_iter().for_each(|child| _ = self.finish(child.job, solved.clone()));
                break;
            }
        }
        Ok(())
    }

    /// The position of a job that is some node's child.
    pub fn fingerprint(&self, id: JobId) -> Option<Fingerprint> {
        if let Parent::Node(.., fingerprint) = self.jobs.get(&id)?.parent { Some(fingerprint) } else { None }
    }

    /// Whether a running job's window has changed. `None` if the job was cancelled.
    pub fn is_retargeted(&self, job: JobId) -> Option<bool> {
        self.jobs.get(&job).map(|job| matches!(job.place, Place::Running { retargeted: true }))
    }

    /// Turns a running job into a node. Gives the job of the child that the kernel goes on with.
    pub fn split_job(&mut self, id: JobId, (node, current): Handover, origin: usize) -> Option<JobId> {
        let child_window = current.map(|(attempt, _)| node.tally.child_window(attempt));
        self.jobs.get_mut(&id)?.place = Place::Split(Box::new(Split {
            node,
            children: Vec::new(),
            origin,
            searched_before: self.searched,
            prefetched: false,
        }));
        let ((attempt, fingerprint), window) = current.zip(child_window)?;
        Some(self.add(Parent::Node(id, attempt, fingerprint), window, Place::Running { retargeted: false }))
    }

    /// Brings a node that was just split up to date with its job's window, and finishes it if nothing is left of it.
    pub fn settle_split(&mut self, id: JobId) {
        if let Some(window) = self.jobs.get(&id).map(|job| job.window) {
            self.retarget(id, window);
        }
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
                self.consequences.push(Consequence::Deliver(client, task, solved));
                return None;
            }
            Parent::Frontier(leaf) => {
                self.finish_leaf(leaf, solved);
                return None;
            }
            Parent::Node(parent, attempt, fingerprint) => (parent, attempt, fingerprint),
        };
        let node = &mut self.split_mut(parent)?.node;
        let ruling = node.absorb(attempt, &solved);
        match ruling {
            Ruling::Again { wide } => node.waiting.push_front(Attempt { wide, ..attempt }),
            Ruling::Best | Ruling::Cutoff => node.line = [vec![fingerprint], solved.line].concat(),
            Ruling::Refuted => {}
        }
        match ruling {
            Ruling::Cutoff => return self.conclude(parent),
            Ruling::Best if node.choice.is_none() => self.retarget_children(parent),
            _ => {}
        }
        self.finish_if_exhausted(parent)
    }

    /// Gives a job a new window, which reaches everything that is running under it.
    pub fn retarget(&mut self, id: JobId, window: Window) {
        let Some(job) = self.jobs.get_mut(&id) else { return };
        let changed = std::mem::replace(&mut job.window, window) != window;
        match &mut job.place {
            Place::Running { retargeted } => *retargeted |= changed,
            Place::Stolen(thief) if changed => self.consequences.push(Consequence::Retarget(*thief, id, window)),
            Place::Split(split) if split.node.tally.window != window => {
                split.node.tally.window = window;
                if split.node.tally.is_cut() {
                    self.conclude(id);
                } else {
                    self.retarget_children(id);
                }
            }
            _ => {}
        }
    }

    /// Drops a job and everything under it.
    pub fn cancel(&mut self, id: JobId) {
        match self.remove(id).map(|job| job.place) {
            Some(Place::Stolen(thief)) => self.consequences.push(Consequence::Cancel(thief, id)),
            Some(Place::Split(split)) => split.children.into_iter().for_each(|child| self.cancel(child)),
            _ => {}
        }
    }

    /// Drops the root driver's job, and its result if that is waiting to be delivered.
    pub fn cancel_root(&mut self) {
        self.consequences.retain(|consequence| !matches!(consequence, Consequence::Deliver(Client::Root, ..)));
        let root = self.jobs.iter().find(|(_, job)| matches!(job.parent, Parent::Client(Client::Root, _)));
        root.map(|(&id, _)| id).into_iter().for_each(|id| self.cancel(id));
    }

    /// Puts a stolen job back among its node's waiting children, or in the queue if it came from there.
    pub fn take_back(&mut self, id: JobId) {
        if let Some(Job { parent: Parent::Client(_, task), place, .. }) = self.jobs.get_mut(&id) {
            *place = Place::Queued((**task).clone());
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
    pub fn take_prefetch(&mut self, id: JobId, least_nodes: u64) -> Option<&Node> {
        let searched = self.searched;
        let split = self.split_mut(id).filter(|split| !split.prefetched && split.node.tally.settled > 0)?;
        split.prefetched = split.typical_child(searched) >= least_nodes;
        split.prefetched.then_some(&split.node)
    }

    fn conclude(&mut self, id: JobId) -> Option<JobId> {
        let place = std::mem::replace(&mut self.jobs.get_mut(&id)?.place, Place::Running { retargeted: false });
        let Place::Split(mut split) = place else { unreachable!("only nodes are concluded") };
        split.children.drain(..).for_each(|child| self.cancel(child));
        let solved = split.node.take_result();
        self.consequences.push(Consequence::Finished(split.node));
        self.finish(id, solved)
    }

    /// A child that takes its new window may finish at once, and change or finish this node in turn.
    fn retarget_children(&mut self, id: JobId) {
        for child in self.split(id).map(|split| split.children.clone()).unwrap_or_default() {
            if let (Some(split), Some(Job { parent: Parent::Node(_, attempt, _), .. })) =
                (self.split(id), self.jobs.get(&child))
            {
                self.retarget(child, split.node.tally.child_window(*attempt));
            }
        }
    }

    fn add(&mut self, parent: Parent, window: Window, place: Place) -> JobId {
        let id = JobId(self.next_id);
        self.next_id += 1;
        if let Parent::Node(node, ..) = parent
            && let Some(split) = self.split_mut(node)
        {
            split.children.push(id);
        }
        self.jobs.insert(id, Job { parent, window, place });
        id
    }

    fn remove(&mut self, id: JobId) -> Option<Job> {
        let job = self.jobs.remove(&id)?;
        if let Parent::Node(node, ..) = job.parent
            && let Some(split) = self.split_mut(node)
        {
            split.children.retain(|&child| child != id);
        }
        if let (Parent::Frontier(leaf), Some(frontier)) = (&job.parent, &mut self.frontier) {
            frontier.release(*leaf);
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
