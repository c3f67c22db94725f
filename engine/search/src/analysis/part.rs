//! Passes an analysis's events, which are messages, check-ins and the time, to the parts that they concern.

use std::time::Duration;

use plywood_game::Fault;

use super::home::Home;
use super::sampling::Sampling;
use super::status::Phase;
use crate::host::Host;
use crate::jobs::{Assignment, Client, Event, Source};
use crate::participant::{Participant, WORTH_WAKING};
use crate::processor::SamplingRound;
use crate::runner::Runner;
use crate::sharing::{SharedHistory, SharedTable, adopt};
use crate::stealing::Exchange;
use crate::work::Searcher;
use crate::{
    Idleness, JobResult, Message, Payload, PeerId, PeerKind, Processor, SearchError, SearchMessage, Timeline, Work,
};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// Under a limit on nodes, the root needs to hear sooner.
const URGENT_REPORT_INTERVAL: Duration = Duration::from_millis(5);
/// A cluster this many times larger reports that much more rarely, to spare the coordinator.
const WORKERS_PER_INTERVAL: usize = 64;

pub(crate) struct Analysis {
    pub local: Participant,
    /// If the root is here.
    home: Option<Home>,
    exchange: Exchange,
    table: SharedTable,
    history: SharedHistory,
    sampling: Option<Sampling>,
    /// When the root's machine was last told of the work here.
    reported_at: Duration,
    pub is_over: bool,
}

impl Analysis {
    pub fn new(local: Participant, home: Option<Home>, host: &mut Host) -> Self {
        let mut analysis = Self {
            exchange: Exchange::new(&local, host),
            table: SharedTable::new(&local, host),
            history: SharedHistory::new(host),
            sampling: local.search.0.sampler().map(|_| Sampling::new(local.processors(), host.now)),
            reported_at: host.now,
            is_over: false,
            local,
            home,
        };
        analysis.report(None, host);
        analysis
    }

    /// An idle processor that would get a job if it checked in now.
    pub fn processor_to_wake(&self, host: &Host) -> Option<usize> {
        let idle = host.idle[..self.local.processors()].iter().position(|&idle| idle);
        idle.filter(|_| self.wants_samples() || self.local.has_jobs())
    }

    /// When [`Analysis::advance`] next has something to do, if only time passes.
    pub fn deadline(&self, host: &Host) -> Option<Duration> {
        match &self.home {
            Some(home) => home.status.deadline().filter(|_| !self.local.is_paused || home.is_closing()),
            None if self.local.is_paused || self.sampling.is_some() => None,
            // A machine that is all busy is advanced by its check-ins.
            None if self.local.idle_processors(host) == 0 || self.local.has_jobs() => None,
            None => self.table.batches.deadline().into_iter().chain([self.exchange.deadline(&self.local, host)]).min(),
        }
    }

    /// Why it has no job for an idle processor, unless it is paused.
    pub fn idleness(&self) -> Option<Idleness> {
        (!self.local.is_paused).then(|| if self.local.tree.is_empty() { Idleness::NoJob } else { Idleness::Waiting })
    }

    pub fn stop(&mut self, host: &mut Host) {
        self.home.iter_mut().for_each(|home| home.stop(&mut self.local, host));
    }

    pub fn set_paused(&mut self, is_paused: bool, host: &mut Host) {
        self.local.is_paused = is_paused;
        self.exchange.start_afresh(&self.local, host);
        if let Some(home) = &mut self.home {
            home.status.set_paused(is_paused, host.now);
            for worker in self.local.peers.workers.clone() {
                self.local.send(worker, SearchMessage::Paused(is_paused), host);
            }
        }
    }

    pub fn meet_peer(&mut self, peer: PeerId, kind: PeerKind, host: &mut Host) {
        if let Some(Phase::Closing(_, elapsed)) = self.home.as_ref().map(|home| home.status.phase) {
            self.local.send(peer, SearchMessage::Close(elapsed), host);
        }
        if self.local.is_paused && self.home.is_some() {
            self.local.send(peer, SearchMessage::Paused(true), host);
        }
        self.local.peers.add(peer, kind);
        self.table.batches.regroup(&self.local.peers);
    }

    pub fn forget_peer(&mut self, peer: PeerId) {
        self.local.peers.remove(peer);
        self.local.tree.forget_peer(peer);
        self.table.batches.regroup(&self.local.peers);
        self.exchange.forget(peer);
        self.is_over |= self.local.home == Some(peer);
    }

    pub fn receive(&mut self, from: PeerId, message: Message, host: &mut Host) {
        // A message from a worker is booked there.
        if !self.local.peers.is_worker(from) {
            self.local.ledger.count(&message);
        }
        match message {
            Message::Search(_, message) => self.attempt(host, |it, host| it.act_on(from, message, host)),
            Message::Table(_, message) => self.table.receive(from, message, &mut self.local, host),
        }
    }

    /// Does all that is due after an event.
    pub fn advance(&mut self, host: &mut Host) {
        self.carry_out_events(host);
        self.local.work_since.get_or_insert(host.now);
        while self.sampling.is_none() {
            self.attempt(host, |it, host| it.exchange.advance(&mut it.local, host));
            // A top tree can be completed by the search for its next job.
            if self.local.tree.events.is_empty() {
                break;
            }
            self.carry_out_events(host);
        }
        self.local.work_since = self.local.work_since.filter(|_| self.local.has_jobs());
        if let Some(home) = &mut self.home {
            self.is_over = home.finish_if_due(&mut self.local, host);
            return;
        }
        let interval = self.local.search.options().limits.nodes.map_or(REPORT_INTERVAL, |_| URGENT_REPORT_INTERVAL);
        if host.now >= self.reported_at + interval * (self.local.peers.workers.len() / WORKERS_PER_INTERVAL + 1) as u32
        {
            self.report(None, host);
        }
        self.table.send_due(&mut self.local, host);
        self.history.send_due(&mut self.local, host);
    }

    /// Takes in the slice that a processor has just searched. If its job is then gone, it gets the next one nearby.
    pub fn take_slice(&mut self, processor: &mut Processor, host: &mut Host) {
        let (Some(runner), local) = (processor.runner.as_mut(), &mut self.local) else { return };
        let (work, time) = (runner.take_work(), host.now.saturating_sub(runner.started_at));
        local.ledger.work[processor.index] += work;
        local.ledger.end_slice(processor.index, host.now);
        local.tree.searched += work.nodes;
        host.work += Work { busy: runner.job.map_or(Duration::ZERO, |_| time), ..work };
        self.table.batches.add(runner.space.to_share.drain(..));
        if work.nodes >= runner.slice {
            processor.rate.observe(work.nodes, time);
            local.rate = processor.rate;
        }
        let node = runner.follow_up(processor.index, local, host);
        self.attempt(host, |it, host| {
            let (Some(node), local) = (node?, &mut it.local) else { return Ok(()) };
            it.table.prefetch_children(node, local, host);
            // A job that was stolen for this processor must not wait behind a whole subtree.
            let stays = local.tree.has_free_child(node) && local.tree.queued() <= local.idle_processors(host);
            let nearby = if stays && !local.is_paused { local.tree.take_from(Source::Node(node), None)? } else { None };
            nearby.map_or(Ok(()), |assignment| it.assign(assignment, false, processor, host))
        });
        self.carry_out_events(host);
    }

    pub fn take_round(&mut self, round: SamplingRound, processor: &mut Processor, host: &mut Host) {
        self.attempt(host, |it, host| {
            let Some(sampling) = &mut it.sampling else { return Ok(()) };
            let Some(summary) = sampling.take_round((round, processor), &mut it.local, host)? else { return Ok(()) };
            if it.home.is_none() && (sampling.is_proven || sampling.is_report_due(host.now)) {
                it.send_summaries(host);
            }
            it.take_summaries(Searcher::Processor(processor.index), &[summary], host)
        });
    }

    /// Gives an idle processor a job, if there is one.
    pub fn find_job(&mut self, processor: &mut Processor, host: &mut Host) {
        if processor.index >= self.local.processors() || self.local.is_paused {
            return;
        }
        if let (true, Some(sampling)) = (self.wants_samples(), &mut self.sampling) {
            return sampling.give_round(processor, &mut self.local, host);
        }
        self.attempt(host, |it, host| {
            let Participant { tree, rate, .. } = &mut it.local;
            let mut found = tree.take_queued();
            if found.is_none()
                && let Some(source) = tree.best_source(rate.nodes_in(WORTH_WAKING))
            {
                found = tree.take_from(source, None)?;
            }
            let Some(assignment) = found else { return Ok(()) };
            let is_steal = assignment.origin.map_or(it.home.is_none(), |origin| origin != processor.index);
            it.assign(assignment, is_steal, processor, host)
        });
    }

    /// Readies a processor that has a job here for its next slice.
    pub fn prepare_slice(&mut self, processor: &mut Processor, host: &Host) {
        let (Some(runner), local) = (processor.runner.as_mut(), &mut self.local) else { return };
        let nodes_left = self.home.as_ref().map_or(u64::MAX, |home| home.status.nodes_left(&local.ledger.work));
        (runner.slice, runner.started_at) = (processor.rate.slice(local.is_quiet(host)).min(nodes_left), host.now);
        local.ledger.begin_slice(processor.index, local.work_since.unwrap_or(host.now), host.now);
        runner.space.worth_sharing = self.table.worth_sharing(local).map_or(u64::MAX, |it| processor.rate.nodes_in(it));
        if local.has_company() {
            runner.exchange_history(&mut self.history, host.now);
        }
    }

    fn assign(
        &mut self,
        assignment: Assignment,
        is_steal: bool,
        processor: &mut Processor,
        host: &Host,
    ) -> Result<(), Fault> {
        processor.turn_to(&self.local.search);
        let runner = match &mut processor.runner {
            Some(runner) if runner.analysis == self.local.id => runner,
            other => other.insert(Runner::new(&self.local, &self.history.merged, host)),
        };
        runner.space.work.steals += u64::from(is_steal);
        runner.kernel.start(&assignment.task)?;
        runner.job = Some(assignment.job);
        Ok(())
    }

    fn act_on(&mut self, from: PeerId, message: SearchMessage, host: &mut Host) -> Result<(), SearchError> {
        let local = &mut self.local;
        match message {
            SearchMessage::Steal(leases) => self.exchange.hold(leases, local, host),
            SearchMessage::Grant(order) if self.sampling.is_none() => {
                let task = self.exchange.accept((from, order), local, host)?;
                task.into_iter().for_each(|task| self.table.prefetch_under(&task, local, host));
            }
            SearchMessage::Refuse(lease) => self.exchange.refused(lease, from, host),
            SearchMessage::Decline(job) if local.tree.is_stolen_by(job, from) => local.tree.take_back(job),
            SearchMessage::Result(JobResult { job, solved, entries, leases }) => {
                self.exchange.hold(leases, local, host);
                if local.tree.is_stolen_by(job, from) {
                    adopt(&host.table, &entries);
                    if let (Some(home), child @ Some(_)) = (&self.home, local.tree.fingerprint(job)) {
                        home.record(child, &solved, local, host);
                    }
                    local.tree.finish(job, solved);
                }
            }
            SearchMessage::Cancel(job) if let Some(job) = local.tree.stolen_from(from, job) => local.tree.cancel(job),
            SearchMessage::Retarget(job, query) if let Some(job) = local.tree.stolen_from(from, job) => {
                local.tree.retarget(job, query);
            }
            SearchMessage::History(gains) => self.history.merged.add(&gains),
            SearchMessage::Counts(counts) if let Some(sampling) = &mut self.sampling => sampling.post(counts, None),
            SearchMessage::Summaries(each) => self.take_summaries(Searcher::Peer(from), &each, host)?,
            SearchMessage::Work { work, timelines } if let Some(home) = &mut self.home => {
                home.status.take_report(from, work, timelines, host.now);
            }
            SearchMessage::Paused(is_paused) if local.home == Some(from) => self.set_paused(is_paused, host),
            SearchMessage::Close(elapsed) if local.home == Some(from) => {
                let timelines = local.ledger.close(elapsed, host.now);
                self.send_summaries(host);
                self.report(Some(timelines), host);
                self.is_over = true;
            }
            SearchMessage::Fault(fault) => return Err(fault.into()),
            SearchMessage::Failed(reason) => return Err(SearchError::Remote(reason)),
            _ => {}
        }
        Ok(())
    }

    /// Does what the root and the tree of jobs ask for, until neither asks for more.
    fn carry_out_events(&mut self, host: &mut Host) {
        loop {
            self.attempt(host, |Self { home, history, local, .. }, host| {
                home.as_mut().map_or(Ok(()), |home| home.advance(&history.merged, local, host))
            });
            if self.local.tree.events.is_empty() {
                return;
            }
            for event in std::mem::take(&mut self.local.tree.events) {
                self.attempt(host, |it, host| it.carry_out(event, host));
            }
        }
    }

    fn carry_out(&mut self, event: Event, host: &mut Host) -> Result<(), Fault> {
        match event {
            Event::Deliver(Client::Root, _, solved) => {
                return self.home.as_mut().map_or(Ok(()), |home| home.end_pass(solved, &self.local, host));
            }
            Event::Deliver(Client::Owner(owner, job), task, solved) => {
                if self.local.home == Some(owner) {
                    self.report(None, host);
                }
                self.exchange.return_result((owner, job), &task, solved, &self.local, host);
            }
            Event::Cancel(thief, job) => self.local.send(thief, SearchMessage::Cancel(job), host),
            Event::Retarget(thief, job, query) => self.local.send(thief, SearchMessage::Retarget(job, query), host),
            Event::Finished(node) => {
                if let Some(step) = node.backup.best_move().filter(|_| self.local.search.options().history) {
                    self.history.merged.reward(step, node.depth);
                }
                self.table.store(&node, &self.local, host);
            }
            Event::Failed(fault) => return Err(fault),
        }
        Ok(())
    }

    fn wants_samples(&self) -> bool {
        let is_running = !self.local.is_paused && !self.home.as_ref().is_some_and(Home::is_closing);
        is_running && self.sampling.as_ref().is_some_and(|sampling| !sampling.is_proven)
    }

    fn send_summaries(&mut self, host: &mut Host) {
        if let (Some(summaries), Some(home)) = (self.sampling.as_ref().map(Sampling::summaries), self.local.home) {
            self.report(None, host);
            self.local.send(home, SearchMessage::Summaries(summaries), host);
        }
    }

    fn take_summaries(&mut self, from: Searcher, summaries: &[Payload], host: &mut Host) -> Result<(), Fault> {
        if let (Some(home), Some(sampling)) = (&mut self.home, &mut self.sampling)
            && home.take_summaries(from, summaries, &mut self.local, host)?
            && sampling.is_report_due(host.now)
        {
            home.announce_iteration(&self.local, host);
        }
        Ok(())
    }

    /// The last report is the one with timelines.
    fn report(&mut self, timelines: Option<Vec<Timeline>>, host: &mut Host) {
        if let Some(home) = self.local.home {
            self.reported_at = host.now;
            let work = self.local.ledger.work.iter().copied().sum();
            self.local.send(home, SearchMessage::Work { work, timelines }, host);
        }
    }

    /// Takes a step, and has the root's machine deal with it if it fails.
    fn attempt<E: Into<SearchError>>(
        &mut self,
        host: &mut Host,
        step: impl FnOnce(&mut Self, &mut Host) -> Result<(), E>,
    ) {
        let Err(error) = step(self, host).map_err(E::into) else { return };
        let is_other_sum = error == SearchError::Fault(Fault::OtherSum);
        if let Some(home) = &mut self.home {
            let outcome =
                if is_other_sum { home.meet_other_sum(&mut self.local, host).map_err(Into::into) } else { Err(error) };
            outcome.unwrap_or_else(|error| home.fail(error, &mut self.local, host));
        } else if let Some(home) = self.local.home {
            let message = match error {
                SearchError::Fault(fault) => SearchMessage::Fault(fault),
                error => SearchMessage::Failed(error.to_string()),
            };
            self.local.send(home, message, host);
            self.is_over |= !is_other_sum;
        }
    }
}
