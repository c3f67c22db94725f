//! One searching core.

use std::time::Duration;

use plywood_game::{Digest, Fault};
use plywood_limits::StopToken;

use crate::algorithm::{Memory, Round, Sampled};
use crate::node_rate::NodeRate;
use crate::runner::{Runner, run_slice};
use crate::trials::Trial;
use crate::{AnalysisId, Search};

/// A processor's private state. Its driver calls [`Processor::run`] whenever [`crate::Machine::check_in`] says so.
pub struct Processor {
    pub(crate) index: usize,
    pub(crate) occupation: Option<Occupation>,
    pub(crate) memory: Memory,
    pub(crate) rate: NodeRate,
    /// The game that the rate is for, and the size of its states, which tells its back ends apart.
    rated: Option<(Digest, usize)>,
}

pub(crate) enum Occupation {
    Job(Box<Runner>),
    Round(Box<SamplingRound>),
    Trial(Box<Trial>),
}

/// A round of sampling, and then what came of it.
pub(crate) struct SamplingRound {
    pub analysis: AnalysisId,
    pub serial: u64,
    pub seat: usize,
    pub search: Search,
    pub round: Round,
    pub started_at: Duration,
    pub stop: StopToken,
    pub outcome: Option<Result<Sampled, Fault>>,
}

impl Processor {
    /// A machine's processors are numbered from 0.
    pub fn new(index: usize) -> Self {
        Self { index, occupation: None, memory: None, rate: NodeRate::default(), rated: None }
    }

    /// Drops its job, so that it can check in with another machine. It keeps what it has learned.
    pub fn leave(&mut self) {
        self.occupation = None;
    }

    /// One game's node can take a million times as long as another's.
    pub(crate) fn turn_to(&mut self, search: &Search) {
        let game = (search.game().profile().digest, search.game().profile().state_words);
        if self.rated.replace(game) != Some(game) {
            self.rate = NodeRate::default();
        }
    }

    /// Does a time slice of search, touching nothing shared but the table. Gives the number of nodes.
    pub fn run(&mut self) -> u64 {
        match &mut self.occupation {
            Some(Occupation::Job(runner)) => runner.run(),
            Some(Occupation::Trial(trial)) => trial.run(),
            Some(Occupation::Round(it)) => {
                let sampler = it.search.0.sampler();
                it.outcome = sampler.map(|sampler| run_slice(&it.stop, || sampler.sample(&mut self.memory, &it.round)));
                it.outcome.iter().flatten().map(|sampled| sampled.work.nodes).sum()
            }
            None => 0,
        }
    }
}
