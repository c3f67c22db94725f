//! IDA*, set up for one puzzle.

use std::sync::Arc;

use plywood_game::{Advisor, Fault};

use super::kernel::IdaKernel;
use super::node::Heuristics;
use super::root::PuzzleRoot;
use crate::algorithm::{Kernel, Root, SearchAlgorithm};
use crate::context::{Context, Problem};

pub(crate) struct Ida {
    context: Arc<Context>,
    heuristics: Heuristics,
}

impl Ida {
    pub fn new(problem: Problem) -> Self {
        let Advisor { knowledge, lower_bound, .. } = problem.advisor.clone();
        let (admissible, guide) =
            if knowledge.is_admissible() { (knowledge, None) } else { (lower_bound, Some(knowledge)) };
        Self { context: Arc::new(Context::new(problem)), heuristics: Heuristics { admissible, guide } }
    }
}

impl SearchAlgorithm for Ida {
    fn context(&self) -> &Arc<Context> {
        &self.context
    }

    fn root(self: Arc<Self>) -> Result<Box<dyn Root>, Fault> {
        Ok(Box::new(PuzzleRoot::new(self.context.clone(), &self.heuristics)?))
    }

    fn kernel(&self) -> Box<dyn Kernel> {
        Box::new(IdaKernel::new(self.context.game.profile().state_words, self.heuristics.clone()))
    }
}
