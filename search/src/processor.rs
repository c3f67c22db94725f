//! One searching core.

use std::time::Duration;

use plywood_game::{Digest, Fault};

use crate::history::History;
use crate::kernel::Kernel;
use crate::mcts::{Sampler, Shift};
use crate::node::Solved;
use crate::{AnalysisId, Context, JobId, Work};

/// How long a processor searches between check-ins. It bounds how late a cutoff or a new window reaches it.
const STRETCH: Duration = Duration::from_micros(100);
/// While nobody is asking for work, check-ins are this much rarer.
const CALM_STRETCHES: u32 = 3;
const REMEMBERED_STRETCHES: u8 = 16;

/// A processor's private state. Its driver calls [`Processor::run`] whenever [`crate::Machine::check_in`] says so.
pub struct Processor {
    pub(crate) index: usize,
    pub(crate) seat: Option<Seat>,
    /// In place of a job, in Monte Carlo search.
    pub(crate) shift: Option<Shift>,
    pub(crate) sampler: Option<Sampler>,
    pub(crate) pace: Pace,
    /// The game that the pace is for, and the size of its states, which tells its back ends apart.
    paced: Option<(Digest, usize)>,
}

/// A processor's part in one analysis.
pub(crate) struct Seat {
    pub analysis: AnalysisId,
    pub serial: u64,
    pub kernel: Kernel,
    pub job: Option<JobId>,
    pub outcome: Result<Option<Solved>, Fault>,
    /// The nodes to search before the next check-in.
    pub stretch: u64,
    pub started_at: Duration,
    /// The part of the kernel's work that the machine has been told of.
    pub reported: Work,
    /// The kernel's history when it was last exchanged, and when that was.
    pub exchanged: (History, Duration),
}

/// How fast nodes go by, so that every threshold can be a time and suit any game.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    nanoseconds_per_node: f64,
    /// The stretches that it rests on, up to [`REMEMBERED_STRETCHES`].
    samples: u8,
}

impl Default for Pace {
    fn default() -> Self {
        // It starts slow, so that a slow game's first stretch is not far too long.
        Self { nanoseconds_per_node: 2000.0, samples: 0 }
    }
}

impl Pace {
    pub fn nodes_in(self, time: Duration) -> u64 {
        (time.as_nanos() as f64 / self.nanoseconds_per_node) as u64 + 1
    }

    /// The time of a node, or zero before that is known well.
    pub fn node_time(self) -> Duration {
        Duration::from_nanos(if self.samples < REMEMBERED_STRETCHES { 0 } else { self.nanoseconds_per_node as u64 })
    }

    pub fn stretch(self, is_calm: bool) -> u64 {
        self.nodes_in(if is_calm { STRETCH * CALM_STRETCHES } else { STRETCH })
    }

    /// Takes in a full stretch. One that was interrupted by the system counts for little.
    pub fn observe(&mut self, nodes: u64, time: Duration) {
        let sample = (time.as_nanos() as f64 / nodes.max(1) as f64).clamp(1.0, 4.0 * self.nanoseconds_per_node);
        self.samples = REMEMBERED_STRETCHES.min(self.samples + 1);
        self.nanoseconds_per_node += (sample - self.nanoseconds_per_node) / f64::from(self.samples);
    }
}

impl Processor {
    /// A machine's processors are numbered from 0.
    pub fn new(index: usize) -> Self {
        Self { index, seat: None, shift: None, sampler: None, pace: Pace::default(), paced: None }
    }

    pub(crate) fn has_job(&self) -> bool {
        self.shift.is_some() || self.seat.as_ref().is_some_and(|seat| seat.job.is_some())
    }

    /// One game's node can take a million times as long as another's.
    pub(crate) fn turn_to(&mut self, context: &Context) {
        let game = (context.game().profile().digest, context.game().profile().state_words);
        if self.paced.replace(game) != Some(game) {
            self.pace = Pace::default();
        }
    }

    /// Does a short stretch of search, touching nothing shared but the table. Gives the number of nodes.
    pub fn run(&mut self) -> u64 {
        if let (Some(shift), Some(sampler)) = (&mut self.shift, &mut self.sampler) {
            // A fault leaves the tree with leaves pending.
            shift.outcome = sampler.run(shift).inspect_err(|_| sampler.forget());
            return shift.outcome.map_or(0, |work| work.nodes);
        }
        let Some(seat) = self.seat.as_mut().filter(|seat| seat.job.is_some()) else { return 0 };
        let before = seat.kernel.around.work.nodes;
        seat.outcome = seat.kernel.run(seat.stretch);
        seat.kernel.around.work.nodes - before
    }
}

impl Seat {
    /// The work done since this was last called.
    pub fn take_work(&mut self) -> Work {
        let (now, before) = (self.kernel.around.work, std::mem::replace(&mut self.reported, self.kernel.around.work));
        Work {
            nodes: now.nodes - before.nodes,
            evaluations: now.evaluations - before.evaluations,
            steals: now.steals - before.steals,
            table_probes: now.table_probes - before.table_probes,
            table_hits: now.table_hits - before.table_hits,
            shared_hits: now.shared_hits - before.shared_hits,
            ..Work::default()
        }
    }
}
