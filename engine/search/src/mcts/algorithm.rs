//! Monte Carlo search, set up for one problem.

use std::sync::Arc;

use plywood_game::Fault;

use super::forest::Forest;
use super::root::SummaryRoot;
use crate::algorithm::{Definition, Kernel, Memory, News, Root, Round, Sampled, Sampler, SearchAlgorithm};
use crate::context::{Context, Problem};
use crate::general::GeneralGame;
use crate::{Aim, Algorithm, Options, Payload};

pub(crate) const DEFINITION: Definition =
    Definition { name: Algorithm::MONTE_CARLO, aim: Aim::Expectation, check, set_up };

struct MonteCarlo {
    context: Arc<Context>,
    game: Arc<GeneralGame>,
}

fn check(_roles: usize, options: &Options) -> Result<(), &'static str> {
    if options.limits.depth.is_some() || options.reproducible {
        return Err("Monte Carlo search has no depth, to limit or to reproduce: limit its time or its nodes");
    }
    Ok(())
}

fn set_up(problem: Problem) -> Result<Arc<dyn SearchAlgorithm>, Fault> {
    Ok(Arc::new(MonteCarlo { game: Arc::new(GeneralGame::new(&problem)?), context: Arc::new(Context::new(problem)) }))
}

impl SearchAlgorithm for MonteCarlo {
    fn context(&self) -> &Arc<Context> {
        &self.context
    }

    fn root(self: Arc<Self>) -> Result<Box<dyn Root>, Fault> {
        Ok(Box::new(SummaryRoot::new(self.game.clone(), self.context.options.all_moves)))
    }

    fn kernel(&self) -> Box<dyn Kernel> {
        unreachable!("its root has no tasks")
    }

    fn sampler(&self) -> Option<&dyn Sampler> {
        Some(self)
    }
}

impl Sampler for MonteCarlo {
    fn sample(&self, memory: &mut Memory, round: &Round) -> Result<Sampled, Fault> {
        // A fault leaves a tree with leaves pending, so the forest is then not put back.
        let kept = memory.take().and_then(|memory| memory.downcast().ok());
        let mut forest = kept.unwrap_or_else(|| Box::new(Forest::new(round.seed)));
        let (work, is_proven) = (forest.run(&self.game, &self.context, round)?, forest.is_proven());
        let news = (round.wants_news || is_proven).then(|| News {
            summary: Payload::of(&forest.summary()),
            counts: Payload::of(&forest.take_unsent()),
            is_proven,
        });
        let shows_rate = work.nodes >= round.nodes && !forest.is_batched(&self.context);
        *memory = Some(forest);
        Ok(Sampled { work, shows_rate, news })
    }
}
