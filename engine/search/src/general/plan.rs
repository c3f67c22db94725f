//! The searches of one position of a general game.

use std::sync::Arc;

use plywood_game::{Fault, Goal, Move, Role, StateBuf};

use super::answer::Answer;
use super::question::Question;
use super::view::{self, View};
use crate::algorithm::Task;
use crate::{Depth, Options, Solved};

pub(crate) trait Plan: Send {
    /// The next search, or `None` when there is no more to find out within the depth limit.
    fn task(&self) -> Option<Task>;

    /// As [`crate::algorithm::Root::node_budget`].
    fn node_budget(&self) -> Option<u64> {
        None
    }

    /// Takes in that search's result. True if it ends an iteration.
    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault>;

    /// Takes in that a search has met an end with another sum. True if that is news, and the last task is then given up.
    fn change_to_max_n(&mut self) -> Result<bool, Fault> {
        Ok(false)
    }

    fn answer(&self) -> Answer;
}

/// A position to search, and for whom.
#[derive(Clone)]
pub(crate) struct Viewpoint {
    pub options: Options,
    pub view: Arc<View>,
    pub position: StateBuf,
    pub role: Role,
    pub limit: Depth,
}

impl Viewpoint {
    pub fn ask(&self, question: Question) -> Result<StateBuf, Fault> {
        self.view.ask(question, self.position.as_state())
    }

    pub fn after(&self, steps: &[Move]) -> Result<StateBuf, Fault> {
        steps.iter().try_fold(self.position.clone(), |state, &step| self.view.rules.successor(state.as_state(), step))
    }

    pub fn goal_after(&self, steps: &[Move]) -> Result<Goal, Fault> {
        view::goal(&*self.view.rules, self.after(steps)?.as_state(), self.role)
    }
}
