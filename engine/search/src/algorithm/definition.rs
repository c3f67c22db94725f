//! The trait that an algorithm implements, and its entry in the list of algorithms.

use std::sync::Arc;

use plywood_game::{Fault, Signature, State, StateBuf};
use plywood_table::{Keyed, Table};

use super::job::Task;
use super::kernel::Kernel;
use super::root::Root;
use super::sampler::Sampler;
use super::split::BestFirst;
use crate::context::{Context, Problem};
use crate::{Aim, Algorithm, Options};

pub(crate) struct Definition {
    pub name: Algorithm,
    pub aim: Aim,
    /// Says why it cannot search a game of so many roles with these options.
    pub check: fn(usize, &Options) -> Result<(), &'static str>,
    /// Every machine of an analysis calls this, and must get the same.
    pub set_up: fn(Problem) -> Result<Arc<dyn SearchAlgorithm>, Fault>,
}

/// An algorithm, set up for one problem. Only the first three methods are needed.
pub(crate) trait SearchAlgorithm: Send + Sync {
    fn context(&self) -> &Arc<Context>;

    /// Only the machine that holds the root calls this.
    fn root(self: Arc<Self>) -> Result<Box<dyn Root>, Fault>;

    /// Each processor calls this once.
    fn kernel(&self) -> Box<dyn Kernel>;

    /// Does ahead of time what the root would otherwise do first.
    fn prepare_root(&self) {}

    /// How several processors share a task of the root, if its kernel hands nothing over.
    fn best_first(&self) -> Option<&dyn BestFirst> {
        None
    }

    /// What processors do in place of jobs.
    fn sampler(&self) -> Option<&dyn Sampler> {
        None
    }

    /// The entries that travel with a job and with its result, since a batch would bring them too late.
    fn entries_for(&self, task: &Task, table: &Table) -> Vec<Keyed> {
        own_entry(self.context(), task, table)
    }

    /// The keys to fetch from a partitioned table before a task's children are searched.
    fn child_keys(&self, task: &Task) -> Vec<Signature> {
        let context = self.context();
        let keys = |child: State<'_>| context.both_keys(context.position_key(child).signature, child);
        children(context, task).iter().flat_map(|child| keys(child.as_state())).collect()
    }

    /// Identifies a pass's query in the journal.
    fn pass_key(&self, task: &Task) -> Signature {
        task.query.signature()
    }
}

/// The entry of a task's own position, if tables are shared.
pub(crate) fn own_entry(context: &Context, task: &Task, table: &Table) -> Vec<Keyed> {
    let (key, state) = (context.position_key(task.state.as_state()).signature, task.state.as_state());
    let entry = context.look_up(table, key, state).filter(|_| context.options.shares_table());
    entry.into_iter().flat_map(|entry| context.copies((key, state), entry)).collect()
}

/// A task's children. A fault in the rules is left for the search to report.
pub(crate) fn children(context: &Context, task: &Task) -> Vec<StateBuf> {
    let (state, mut moves) = (task.state.as_state(), Vec::new());
    let _ = context.game.moves(state, &mut moves);
    moves.into_iter().filter_map(|step| context.game.successor(state, step).ok()).collect()
}
