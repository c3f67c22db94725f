//! Work that several processors share: a node that a kernel has handed over, or a best-first tree above the jobs.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::Arc;

use plywood_game::{Fault, Fingerprint, Move, Signature, StateBuf};
use plywood_table::{Entry, Table};

use super::job::{Payload, Solved, Task};
use super::node_type::NodeType;
use crate::Depth;

/// One search of one child.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attempt {
    pub step: Move,
    /// The move's place in the list of moves.
    pub place: u16,
    /// It is searched for its value, and not just tested against the best so far.
    pub wide: bool,
    /// The child's mover is not the node's.
    pub flips: bool,
    /// The nodes that it is likely to take, where a kernel can tell.
    pub expected_nodes: Option<NonZero<u32>>,
}

impl Attempt {
    #[inline]
    pub fn test(step: Move, place: u16) -> Self {
        Self { step, place, wide: false, flips: false, expected_nodes: None }
    }
}

/// What a child's result means for its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// The child is no better than what the node has.
    Refuted,
    /// The child is the best so far.
    Best,
    /// The other children do not matter.
    Cutoff,
    /// The result does not settle it, so the child must be searched again.
    Again { wide: bool },
}

/// An algorithm's rule for backing children's values up to their node.
pub(crate) trait Backup: Send {
    /// What to ask about a child. It may change as other children come in.
    fn child_query(&self, attempt: Attempt) -> Payload;

    fn absorb(&mut self, attempt: Attempt, value: &Payload) -> Result<Effect, Fault>;

    /// The node's value, once it is cut or every child is settled.
    fn value(&self) -> Payload;

    /// What to store for it then.
    fn entries(&self, nodes: u64) -> Vec<(Signature, Entry)>;

    /// The move that the history heuristic then rewards.
    fn best_move(&self) -> Option<Move> {
        None
    }

    /// Takes a new query for the node itself. True if the children so far answer it.
    fn retarget(&mut self, _query: &Payload) -> Result<bool, Fault> {
        Ok(false)
    }

    /// An entry that would have a new search of the node start with this child.
    fn hint(&self, _attempt: Attempt, _nodes: u64) -> Option<(Signature, Entry)> {
        None
    }
}

/// A node that a kernel has handed over, so that several processors can search its children.
pub(crate) struct Node {
    pub state: StateBuf,
    pub trail: Vec<Signature>,
    /// Of two nodes, thieves are given children of the deeper.
    pub depth: Depth,
    pub line: Vec<Fingerprint>,
    /// The children that nobody is searching, the most promising first.
    pub waiting: VecDeque<Attempt>,
    pub settled: u16,
    /// Without one, its parent's type decides.
    pub expects: Option<NodeType>,
    /// The nodes of the searches that have come back.
    pub nodes: u64,
    pub backup: Box<dyn Backup>,
}

/// A frame that is handed over, and the child that the kernel is searching under it, if there is one.
pub(crate) type Handover = (Node, Option<(Attempt, Fingerprint)>);

/// A leaf of a [`TopTree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LeafId(pub usize);

/// An algorithm whose jobs all come from the machine that holds the root.
pub(crate) trait BestFirst {
    fn top_tree(&self, task: &Task, table: &Arc<Table>) -> Result<Box<dyn TopTree>, Fault>;
}

/// A tree above the jobs of one task, for an algorithm that picks each job itself.
pub(crate) trait TopTree: Send {
    /// The job to do next. There is one until [`TopTree::result`] has the answer.
    fn next_job(&mut self) -> Result<Option<(LeafId, Task)>, Fault>;

    /// A job is no longer out, with or without a result.
    fn release(&mut self, leaf: LeafId);

    fn absorb(&mut self, leaf: LeafId, solved: Solved) -> Result<(), Fault>;

    /// Whether a job's result could still matter.
    fn needs(&self, leaf: LeafId) -> bool;

    /// The task's result, once no more jobs are needed.
    fn result(&mut self) -> Result<Option<Solved>, Fault>;
}
