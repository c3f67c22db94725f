//! Passes an analysis's events, which are messages, check-ins and the time, to the parts that they concern.

use std::collections::BTreeMap;
use std::time::Duration;

use plywood_game::Fault;

use super::home::{ENTRIES_IN_A_MESSAGE, Home};
use super::sampling::Sampling;
use super::surveys::Surveys;
use crate::algorithm::Node;
use crate::history::History;
use crate::host::Host;
use crate::jobs::{Client, Event};
use crate::participant::Participant;
use crate::runner::Runner;
use crate::sharing::{SharedHistory, SharedTable, adopt};
use crate::stealing::Exchange;
use crate::work::Searcher;
use crate::{
    BatchId, Crew, Idleness, JobResult, Message, Payload, PeerId, PeerKind, Place, SearchError, SearchMessage, Timeline,
};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// Under a limit on nodes, the root needs to hear sooner.
const URGENT_REPORT_INTERVAL: Duration = Duration::from_millis(5);
/// A cluster this many times larger reports that much more rarely, to spare the coordinator.
const WORKERS_PER_INTERVAL: usize = 64;

pub(crate) struct Analysis {
    pub local: Participant,
    /// If the root is here.
    pub(super) home: Option<Home>,
    exchange: Exchange,
    pub(super) table: SharedTable,
    pub(super) history: SharedHistory,
    pub(super) sampling: Option<Sampling>,
    pub(super) surveys: Surveys,
    /// Those of the seats that are free.
    pub(super) idle_runners: BTreeMap<usize, Box<Runner>>,
    /// When the root's machine was last told of the work here.
    reported_at: Duration,
    pub is_over: bool,
}

impl Analysis {
    pub fn new(local: Participant, home: Option<(Home, History)>, host: &mut Host) -> Self {
        let (home, history) = home.unzip();
        let mut analysis = Self {
            exchange: Exchange::new(&local, host),
            table: SharedTable::new(&local, host),
            history: SharedHistory::new(history.unwrap_or_default(), host),
            sampling: local.search.0.sampler().map(|_| Sampling::new(host.now)),
            surveys: Surveys::new(host.now),
            idle_runners: BTreeMap::new(),
            reported_at: host.now,
            is_over: false,
            local,
            home,
        };
        analysis.report(None, host);
        analysis
    }

    /// If the root is here.
    pub fn position(&self) -> Option<(BatchId, Place)> {
        self.home.as_ref().map(|home| home.position)
    }

    /// When [`Analysis::advance`] next has something to do, if only time passes. A machine that is all busy is advanced
    /// by its check-ins.
    pub fn deadline(&self, host: &Host) -> Option<Duration> {
        match &self.home {
            Some(home) => home.deadline(),
            None if self.sampling.is_some() => None,
            None => [self.exchange.deadline(&self.local, host)?].into_iter().chain(self.table.batches.deadline()).min(),
        }
    }

    /// Why it has no job for an idle processor, if it has any seats.
    pub fn idleness(&self) -> Option<Idleness> {
        (self.local.seats > 0).then(|| if self.local.tree.is_empty() { Idleness::NoJob } else { Idleness::Waiting })
    }

    pub fn stop(&mut self, host: &mut Host) {
        self.survey(host);
        self.home.iter_mut().for_each(|home| home.stop(&mut self.local, host));
    }

    pub fn allot(&mut self, allotted: Crew, host: &mut Host) {
        if let Some(home) = &mut self.home {
            home.allot(allotted, &mut self.local, host);
        }
    }

    pub fn meet_peer(&mut self, host: &mut Host) {
        self.set_crew(self.local.crew.clone(), host);
        self.home.iter_mut().for_each(|home| home.invite(&mut self.local, host));
    }

    pub fn forget_peer(&mut self, peer: PeerId, host: &Host) {
        self.set_crew(self.local.crew.clone(), host);
        self.home.iter_mut().for_each(|home| home.forget(peer));
        self.local.tree.forget_peer(peer);
        self.exchange.forget(peer);
        self.is_over |= self.local.home == Some(peer);
    }

    pub fn receive(&mut self, from: PeerId, message: Message, host: &mut Host) {
        // A message from a worker is booked there.
        if host.linked.get(&from) != Some(&PeerKind::Worker) {
            self.local.ledger.count(&message);
        }
        match message {
            Message::Search(_, message) => self.attempt(host, |it, host| it.act_on(from, message, host)),
            Message::Table(_, message) => self.table.receive(from, message, &mut self.local, host),
            Message::Trials(..) => {}
        }
    }

    /// Does all that is due after an event. True if the analysis is over.
    pub fn advance(&mut self, host: &mut Host) -> bool {
        if self.is_over {
            return true;
        }
        if let Some(crew) =
            self.home.as_mut().and_then(|home| home.change_crew(&self.history.merged, &mut self.local, host))
        {
            self.set_crew(crew, host);
        }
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
        if self.surveys.is_due(host) {
            self.survey(host);
        }
        if let Some(home) = &mut self.home {
            return home.finish_if_due(&mut self.local, host);
        }
        let interval = self.local.search.options().limits.nodes.map_or(REPORT_INTERVAL, |_| URGENT_REPORT_INTERVAL);
        let interval = interval * (self.local.peers.workers.len() / WORKERS_PER_INTERVAL + 1) as u32;
        if self.local.seats > 0 && host.now >= self.reported_at + interval {
            self.report(None, host);
        }
        self.table.send_due(&mut self.local, host);
        self.history.send_due(&mut self.local, host);
        self.is_over
    }

    fn set_crew(&mut self, crew: Crew, host: &Host) {
        let seats = self.local.seats;
        self.local.set_crew(crew, host);
        self.table.batches.regroup(&self.local.peers, self.local.seats);
        if self.local.seats != seats {
            self.exchange.start_afresh(&self.local, host);
            self.idle_runners.retain(|&seat, _| seat < self.local.seats);
        }
    }

    /// Tells the owners how their jobs stand, and the root's machine what is new at the top of the tree.
    fn survey(&mut self, host: &mut Host) {
        let ((forecasts, hints), local) = (self.local.tree.survey(), &mut self.local);
        self.surveys.keep(&hints, local);
        let (kept, mut of_root, mut by_owner) = (self.surveys.take(local, host), None, BTreeMap::<_, Vec<_>>::new());
        for (client, forecast) in forecasts.into_iter().filter(|(_, forecast)| forecast.done > 0) {
            match client {
                Client::Root => of_root = Some(forecast),
                Client::Owner(owner, job) => by_owner.entry(owner).or_default().push((job, forecast)),
            }
        }
        by_owner.into_iter().for_each(|(owner, each)| local.send(owner, SearchMessage::Forecasts(each), host));
        if let Some(home) = &mut self.home {
            home.keep(kept, local, host);
            home.keep_history(&self.history.merged, local, host);
            home.survey(of_root, local, host);
        } else if let Some(home) = local.home {
            kept.chunks(ENTRIES_IN_A_MESSAGE).for_each(|it| local.send(home, SearchMessage::Top(it.to_vec()), host));
        }
    }

    /// Stores a node that is finished.
    fn store(&mut self, node: &Node, host: &Host) {
        let (local, mut stored) = (&self.local, Vec::new());
        for (key, entry) in local.search.options().table.map(|_| node.backup.entries(node.nodes)).unwrap_or_default() {
            let at = (key, node.state.as_state());
            local.search.0.context().store(&host.table, at, entry, |key, entry| stored.push((key, entry.pack())));
        }
        self.surveys.keep(&stored, local);
        if self.table.worth_sharing(local).is_some_and(|time| node.nodes >= local.rate.nodes_in(time)) {
            self.table.share(&stored, local);
        }
    }

    fn act_on(&mut self, from: PeerId, message: SearchMessage, host: &mut Host) -> Result<(), SearchError> {
        let local = &mut self.local;
        match message {
            SearchMessage::Steal(leases) => self.exchange.hold(leases, host),
            SearchMessage::Grant(order) if self.sampling.is_none() => {
                let task = self.exchange.accept((from, order), local, host)?;
                task.into_iter().for_each(|task| self.table.prefetch_under(&task, local, host));
            }
            SearchMessage::Bid(limit) => self.exchange.answer_bid((from, limit), local, host)?,
            SearchMessage::Doubts(each) => {
                for (job, doubt) in each {
                    local.tree.stolen_from(from, job).into_iter().for_each(|job| local.tree.set_doubt(job, doubt));
                }
            }
            SearchMessage::Failures(each) => each.into_iter().for_each(|(job, it)| local.tree.set_failures(job, it)),
            SearchMessage::Refuse(leases) => self.exchange.refused(leases, from, host),
            SearchMessage::Offer => self.exchange.take_offer(from),
            SearchMessage::Decline(job) if local.tree.is_stolen_by(job, from) => local.tree.take_back(job),
            SearchMessage::Result(JobResult { job, solved, entries, leases }) => {
                self.exchange.hold(leases, host);
                if local.tree.is_stolen_by(job, from) {
                    adopt(&host.table, &entries);
                    if let (Some(home), Some(child)) = (&self.home, local.tree.fingerprint(job)) {
                        home.record_child(child, &solved, local, host);
                    }
                    local.tree.finish(job, solved);
                }
            }
            SearchMessage::Cancel(job) if let Some(job) = local.tree.stolen_from(from, job) => local.tree.cancel(job),
            SearchMessage::Retarget(job, query) if let Some(job) = local.tree.stolen_from(from, job) => {
                local.tree.retarget(job, query);
            }
            SearchMessage::Forecasts(each) => each.into_iter().for_each(|(job, it)| local.tree.set_forecast(job, it)),
            SearchMessage::Top(entries) => match &mut self.home {
                Some(home) => home.keep(entries, local, host),
                None => adopt(&host.table, &entries),
            },
            SearchMessage::History(gains) => self.history.merged.add(&gains),
            SearchMessage::Counts(counts) if let Some(sampling) = &mut self.sampling => sampling.post(counts, None),
            SearchMessage::Summaries(each) => self.take_summaries(Searcher::Peer(from), &each, host)?,
            SearchMessage::Work { work, timelines } if let Some(home) = &mut self.home => {
                home.take_report(from, (work, timelines), local, host);
            }
            SearchMessage::Crew(crew) if local.home == Some(from) => self.set_crew(crew, host),
            SearchMessage::Close(elapsed) if local.home == Some(from) => {
                let timelines = local.ledger.close(elapsed, host.now);
                self.survey(host);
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
    pub(super) fn carry_out_events(&mut self, host: &mut Host) {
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
                self.store(&node, host);
            }
            Event::Failed(fault) => return Err(fault),
        }
        Ok(())
    }

    pub(super) fn wants_samples(&self) -> bool {
        let is_running = !self.home.as_ref().is_some_and(Home::is_closing);
        is_running && self.sampling.as_ref().is_some_and(|sampling| !sampling.is_proven)
    }

    pub(super) fn send_summaries(&mut self, host: &mut Host) {
        if let (Some(summaries), Some(home)) = (self.sampling.as_ref().map(Sampling::summaries), self.local.home) {
            self.report(None, host);
            self.local.send(home, SearchMessage::Summaries(summaries), host);
        }
    }

    pub(super) fn take_summaries(
        &mut self,
        from: Searcher,
        summaries: &[Payload],
        host: &mut Host,
    ) -> Result<(), Fault> {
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
    pub(super) fn attempt<E: Into<SearchError>>(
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
