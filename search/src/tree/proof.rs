//! The jobs of a parallel proof, which come from its [`Frontier`] and not from nodes that kernels hand over.

use std::sync::Arc;

use plywood_game::Fault;
use plywood_table::Table;

use super::{Assignment, Client, Consequence, Parent, Place, Tree};
use crate::JobId;
use crate::node::{Solved, Task};
use crate::proof::{Frontier, VertexId};

/// Stands for the frontier, where a node is asked for.
pub(super) const FRONTIER: JobId = JobId(u64::MAX);

impl Tree {
    /// Starts a proof of the root that several processors can work on.
    pub fn spread_proof(&mut self, task: Task, table: &Arc<Table>) -> Result<(), Fault> {
        self.frontier = Some(Frontier::new(self.context.clone(), table, task)?);
        self.settle_proof()
    }

    pub(super) fn take_leaf(&mut self, place: Place) -> Result<Option<Assignment>, Fault> {
        let Some(frontier) = &mut self.frontier else { return Ok(None) };
        let Some((leaf, task)) = frontier.next_job()? else { return self.settle_proof().map(|()| None) };
        Ok(Some(Assignment { job: self.add(Parent::Frontier(leaf), task.window, place), task, origin: None }))
    }

    pub(super) fn finish_leaf(&mut self, leaf: VertexId, solved: Solved) {
        let Some(frontier) = &mut self.frontier else { return };
        let absorbed = frontier.absorb(leaf, solved);
        let is_answered = !frontier.needs(leaf);
        if let Err(fault) = absorbed.and_then(|()| if is_answered { self.settle_proof() } else { Ok(()) }) {
            self.consequences.push(Consequence::Failed(fault));
        }
    }

    /// Cancels the jobs under whatever is answered, and delivers the root if it is.
    fn settle_proof(&mut self) -> Result<(), Fault> {
        let Some(frontier) = &mut self.frontier else { return Ok(()) };
        let is_moot = |parent: &Parent| matches!(*parent, Parent::Frontier(leaf) if !frontier.needs(leaf));
        let moot: Vec<JobId> = self.jobs.iter().filter(|(_, job)| is_moot(&job.parent)).map(|(&id, _)| id).collect();
        let result = frontier.result()?;
        moot.into_iter().for_each(|id| self.cancel(id));
        if let Some((task, solved)) = result {
            self.frontier = None;
            self.consequences.push(Consequence::Deliver(Client::Root, Box::new(task), solved));
        }
        Ok(())
    }
}
