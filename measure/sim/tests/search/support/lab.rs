//! A simulated cluster with the usual network, and nodes so slow that a small search stands for a long one.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::time::Duration;

use plywood_search::{Message, PeerId, Progress, Report, Search, SearchMessage};
use plywood_sim::{Failure, Model, Observer, Schedule, Simulator};

pub const NODE_TIME: Duration = Duration::from_micros(20);

#[derive(Default)]
pub struct Lab {
    pub failures: Vec<(Duration, Failure)>,
    /// What the coordinator said on the way.
    pub progress: Vec<Report>,
    /// How often a machine that had left a crew offered its jobs.
    pub offers: usize,
    /// How many jobs went to busy machines that had bid for them.
    pub bids_won: usize,
}

impl Observer for Lab {
    fn poll(&mut self, now: Duration) -> ControlFlow<()> {
        if now > Duration::from_secs(3600) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn sent(&mut self, _from: PeerId, _to: PeerId, message: &Message) {
        self.offers += usize::from(matches!(message, Message::Search(_, SearchMessage::Offer)));
        self.bids_won +=
            usize::from(matches!(message, Message::Search(_, SearchMessage::Grant(it)) if it.lease.is_none()));
    }

    fn progressed(&mut self, progress: Progress) {
        self.progress.push(progress.report().unwrap());
    }
}

impl Lab {
    /// Each report, with the virtual time at which it came.
    pub fn run(&mut self, [machines, cores]: [usize; 2], batches: &[&[Search]]) -> Vec<(Report, Duration)> {
        let mut model = Model::default();
        (model.node_time, model.processors_per_machine) = (NODE_TIME, NonZero::new(cores).unwrap());
        let mut schedule = Schedule::new(NonZero::new(machines * cores).unwrap(), 1);
        schedule.failures.clone_from(&self.failures);
        Simulator::new(model, 1 << 20).analyze_batches(batches, &schedule, self).unwrap()
    }

    pub fn run_one(&mut self, shape: [usize; 2], search: &Search) -> (Report, Duration) {
        self.run(shape, &[std::slice::from_ref(search)]).swap_remove(0)
    }
}
