//! The kernels: one processor's private depth-first search, which is also the sequential baseline.
//!
//! A kernel keeps its own stack of frames. It can therefore pause after any node, and hand over the frames at the
//! bottom of its stack without losing work. One that is never asked to pays nothing for either.

mod alphabeta;
mod ida;
mod maxn;
mod ordering;
mod prover;
mod quiescence;
mod sizes;
mod solver;
mod survey;

use std::sync::Arc;

use plywood_game::{Fault, Fingerprint, Signature};
use plywood_table::{Entry, PackedEntry, Table};

use crate::history::History;
use crate::node::{Node, Solved, Task};
use crate::tally::Attempt;
use crate::{Context, Work};
use alphabeta::AlphaBeta;
pub(crate) use alphabeta::final_score;
use ida::Ida;
use maxn::General;
use prover::Prover;

/// Makes the line from the state in `slot`, with the step to that state, the line of the frame above it.
#[inline]
fn adopt_line(lines: &mut [Vec<Fingerprint>], slot: usize, step: Fingerprint) {
    let (above, below) = lines.split_at_mut(slot);
    above[slot - 1].clear();
    above[slot - 1].push(step);
    above[slot - 1].extend_from_slice(&below[0]);
}

/// What a kernel reads and writes besides its own stack.
pub(crate) struct Surroundings {
    pub context: Arc<Context>,
    table: Option<Arc<Table>>,
    pub history: History,
    pub work: Work,
    /// An entry whose subtree has this many nodes is worth a message.
    pub worth_sharing: u64,
    pub to_share: Vec<(Signature, PackedEntry)>,
}

impl Surroundings {
    pub fn new(context: Arc<Context>, table: &Arc<Table>) -> Self {
        let table = context.options.table.map(|_| table.clone());
        let (history, work, to_share) = Default::default();
        Self { context, table, history, work, worth_sharing: u64::MAX, to_share }
    }

    #[inline]
    pub fn prefetch(&self, key: Signature) {
        self.table.iter().for_each(|table| table.prefetch(key));
    }

    #[inline]
    pub fn probe(&mut self, key: Signature) -> Option<Entry> {
        let table = self.table.as_ref()?;
        self.work.table_probes += 1;
        let entry = table.probe(key)?;
        self.work.table_hits += 1;
        self.work.shared_hits += u64::from(entry.foreign);
        Some(entry)
    }

    #[inline]
    fn store(&mut self, key: Signature, entry: Entry, nodes: u64) {
        if let Some(table) = &self.table {
            table.store(key, entry);
            if nodes >= self.worth_sharing {
                self.to_share.push((key, entry.pack()));
            }
        }
    }
}

/// A frame that is handed over, and the child that the kernel is searching under it, if there is one.
pub(crate) type Handover = (Node, Option<(Attempt, Fingerprint)>);

trait Stack: Send {
    fn start(&mut self, task: &Task);

    /// Searches until the task is solved, or `around.work.nodes` reaches `pause_at`.
    fn run(&mut self, around: &mut Surroundings, pause_at: u64) -> Result<Option<Solved>, Fault>;

    /// Hands over the lowest frame, if its subtree has taken `least_nodes` so far. The kernel's task is then the
    /// child named in the handover or, if none is, gone.
    fn hand_over(&mut self, around: &mut Surroundings, least_nodes: u64) -> Result<Option<Handover>, Fault>;
}

pub(crate) struct Kernel {
    pub around: Surroundings,
    stack: Box<dyn Stack>,
}

impl Kernel {
    pub fn new(context: Arc<Context>, table: &Arc<Table>) -> Self {
        let words = context.game.profile().state_words;
        let stack: Box<dyn Stack> = if context.proves() {
            Box::new(Prover::new(words))
        } else if let Some(view) = &context.view {
            Box::new(General::new(view.clone()))
        } else if context.is_puzzle {
            Box::new(Ida::new(words))
        } else {
            Box::new(AlphaBeta::new(words))
        };
        Self { around: Surroundings::new(context, table), stack }
    }

    pub fn start(&mut self, task: &Task) {
        self.stack.start(task);
    }

    /// Searches about `nodes` more nodes, and at least one.
    pub fn run(&mut self, nodes: u64) -> Result<Option<Solved>, Fault> {
        let pause_at = self.around.work.nodes.saturating_add(nodes.max(1));
        self.stack.run(&mut self.around, pause_at)
    }

    pub fn hand_over(&mut self, least_nodes: u64) -> Result<Option<Handover>, Fault> {
        self.stack.hand_over(&mut self.around, least_nodes)
    }
}
