//! What an analysis does when a processor checks in: it takes in the slice, and finds the next job.

use plywood_game::Fault;

use super::part::Analysis;
use crate::host::Host;
use crate::jobs::{Assignment, Source};
use crate::node_rate::NodeRate;
use crate::processor::{Occupation, SamplingRound};
use crate::runner::Runner;
use crate::work::Searcher;
use crate::{Doubt, Processor, Work};

impl Analysis {
    /// Whether an idle processor would get a job if it checked in now.
    pub fn has_work(&self) -> bool {
        self.local.free_seat(0).is_some() && (self.wants_samples() || self.local.has_jobs())
    }

    /// Takes in the slice that a processor has just searched. If its job is then gone, it gets the next one nearby. Gives
    /// the runner back if it has a job.
    pub fn take_slice(
        &mut self,
        mut runner: Box<Runner>,
        processor: &mut Processor,
        host: &mut Host,
    ) -> Option<Box<Runner>> {
        let (local, seat) = (&mut self.local, runner.seat);
        let (work, time) = (runner.take_work(), host.now.saturating_sub(runner.started_at));
        local.ledger.work[seat] += work;
        local.ledger.end_slice(seat, host.now);
        local.tree.searched += work.nodes / local.seats.max(1) as u64;
        host.work += Work { busy: time, ..work };
        if work.nodes >= runner.slice {
            processor.rate.observe(work.nodes, time);
            local.rate = processor.rate;
        }
        self.table.share(&runner.space.to_share, local);
        self.surveys.keep(&runner.space.to_share, local);
        runner.space.to_share.clear();
        let node = runner.follow_up(local, host);
        // With company, all but the smallest frames are in the tree.
        if let Some(job) = runner.job.filter(|_| !local.has_company() && self.surveys.is_due(host)) {
            let stack = runner.kernel.stack(&runner.space);
            local.tree.set_stack(job, &stack);
            self.surveys.keep(&stack.hints, local);
        }
        self.attempt(host, |it, host| {
            let (Some(node), local) = (node?, &mut it.local) else { return Ok::<_, Fault>(()) };
            it.table.prefetch_children(node, local, host);
            // A job that was stolen for this processor must not wait behind a whole subtree.
            let stays = local.is_worth_staying_at(node) && local.tree.queued() <= local.idle_processors(host);
            let nearby = if stays && seat < local.seats { local.tree.take_from(Source::Node(node))? } else { None };
            nearby.map_or(Ok(()), |assignment| assign(&mut runner, assignment))
        });
        self.carry_out_events(host);
        if runner.job.is_some() {
            return Some(runner);
        }
        self.local.set_taken(seat, false);
        self.idle_runners.extend((seat < self.local.seats).then_some((seat, runner)));
        None
    }

    pub fn take_round(&mut self, round: SamplingRound, processor: &mut Processor, host: &mut Host) {
        let seat = round.seat;
        self.local.set_taken(seat, false);
        self.attempt(host, |it, host| {
            let Some(sampling) = &mut it.sampling else { return Ok(()) };
            let Some(summary) = sampling.take_round((round, processor), &mut it.local, host)? else { return Ok(()) };
            if it.home.is_none() && (sampling.is_proven || sampling.is_report_due(host.now)) {
                it.send_summaries(host);
            }
            it.take_summaries(Searcher::Processor(seat), &[summary], host)
        });
    }

    /// Something for an idle processor to do, if there is a seat for it.
    pub fn find_job(&mut self, processor: &mut Processor, host: &mut Host) -> Option<Occupation> {
        let (seat, mut found) = (self.local.free_seat(processor.index)?, None);
        if let (true, Some(sampling)) = (self.wants_samples(), &mut self.sampling) {
            found = Some(Occupation::Round(Box::new(sampling.give_round((seat, processor), &mut self.local, host))));
        }
        self.attempt(host, |it, host| {
            let assignment = match it.local.tree.take_queued() {
                None if let Some(source) = it.local.best_source() => it.local.tree.take_from(source)?,
                queued => queued,
            };
            let Some(assignment) = assignment else { return Ok(()) };
            processor.turn_to(&it.local.search);
            let new = || Box::new(Runner::new(&it.local, seat, &it.history.merged, host));
            let mut runner = it.idle_runners.remove(&seat).unwrap_or_else(new);
            runner.space.work.steals += u64::from(assignment.origin.map_or(it.home.is_none(), |origin| origin != seat));
            assign(&mut runner, assignment).map(|()| found = Some(Occupation::Job(runner)))
        });
        self.local.set_taken(seat, found.is_some());
        found
    }

    /// Readies a runner that has a job for its next slice, on a processor with this rate.
    pub fn prepare_slice(&mut self, runner: &mut Runner, rate: NodeRate, host: &Host) {
        let local = &mut self.local;
        let nodes_left = self.home.as_ref().map_or(u64::MAX, |home| home.status.nodes_left(&local.ledger.work));
        let slice = rate.slice(local.is_quiet(host)) * u64::from(local.grain());
        (runner.slice, runner.started_at) = (slice.min(nodes_left), host.now);
        local.ledger.begin_slice(runner.seat, local.work_since.unwrap_or(host.now), host.now);
        local.doubts[runner.seat] = runner.job.map_or_else(Doubt::default, |job| local.tree.doubt(job));
        let worth_keeping = self.surveys.worth_keeping;
        runner.space.worth_sharing =
            rate.nodes_in(self.table.worth_sharing(local).map_or(worth_keeping, |it| it.min(worth_keeping)));
        runner.exchange_history(&mut self.history, host.now);
    }
}

fn assign(runner: &mut Runner, assignment: Assignment) -> Result<(), Fault> {
    runner.kernel.start(&assignment.task).map(|()| runner.job = Some(assignment.job))
}
