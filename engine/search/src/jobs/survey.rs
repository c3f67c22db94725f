//! How a machine's unfinished jobs stand, for the estimate of the time left and for the journal.

use plywood_table::Keyed;

use super::job::{Client, Job, Parent, Place};
use super::tree::Tree;
use crate::algorithm::{Level, Stack};
use crate::{Forecast, JobId};

impl Tree {
    /// Takes in what a thief says of a job.
    pub fn set_forecast(&mut self, id: JobId, forecast: Forecast) {
        self.jobs.get_mut(&id).into_iter().for_each(|job| job.forecast = forecast);
    }

    /// Takes in how the kernel that has a job stands.
    pub fn set_stack(&mut self, id: JobId, stack: &Stack) {
        self.jobs.get_mut(&id).into_iter().for_each(|job| job.forecast = Forecast::of(&stack.levels, job.expects));
    }

    /// The forecast for each client, and the entries that would lead a new search to the children that are under way.
    pub fn survey(&self) -> (Vec<(Client, Forecast)>, Vec<Keyed>) {
        let mut hints = Vec::new();
        let each = self.clients.iter().map(|(&client, &id)| (client, self.forecast(id, &mut hints)));
        (each.collect(), hints)
    }

    fn forecast(&self, id: JobId, hints: &mut Vec<Keyed>) -> Forecast {
        let job = &self.jobs[&id];
        let Place::Split(split) = &job.place else { return job.forecast };
        let children: Vec<_> = split.children.iter().map(|&child| self.forecast(child, hints)).collect();
        let (node, waiting) = (&split.node, split.node.waiting.len());
        let level = Level { expects: None, nodes: node.nodes, settled: node.settled, waiting, flips: false };
        let forecast = level.forecast(split.expects, &children);
        if let Some(Job { parent: Parent::Node(_, attempt, _), .. }) = split.children.first().map(|id| &self.jobs[id])
            && let Some((key, entry)) = node.backup.hint(*attempt, forecast.done)
        {
            hints.extend(self.context.copies((key, node.state.as_state()), entry));
        }
        forecast
    }
}
