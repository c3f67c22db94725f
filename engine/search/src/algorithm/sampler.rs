//! An algorithm without jobs, whose processors each sample the whole game and tell each other what they have counted.

use std::any::Any;
use std::sync::Arc;

use plywood_game::Fault;

use super::job::Payload;
use crate::Work;

/// What a sampler keeps on a processor, from one analysis to the next.
pub(crate) type Memory = Option<Box<dyn Any + Send>>;

/// One processor's next slice of sampling.
pub(crate) struct Round {
    /// About the nodes to visit.
    pub nodes: u64,
    /// What its memory may take.
    pub bytes: usize,
    /// It differs on every processor.
    pub seed: u64,
    /// What other processors have counted.
    pub counts: Vec<Arc<Payload>>,
    pub wants_news: bool,
}

pub(crate) struct Sampled {
    pub work: Work,
    /// Its nodes went by one at a time, so that they show the processor's rate.
    pub shows_rate: bool,
    /// If it was asked for, or the root is proven.
    pub news: Option<News>,
}

pub(crate) struct News {
    /// For other processors: what has been counted since the last news.
    pub counts: Payload,
    /// For the root: how things stand.
    pub summary: Payload,
    pub is_proven: bool,
}

pub(crate) trait Sampler {
    fn sample(&self, memory: &mut Memory, round: &Round) -> Result<Sampled, Fault>;
}
