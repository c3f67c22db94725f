//! A machine's part in a Monte Carlo search, which has shifts and news in place of jobs.

use std::sync::Arc;
use std::time::Duration;

use super::{Analysis, Role, Site};
use crate::mcts::{ArmCount, Sampler, Shift, Summary};
use crate::processor::Processor;
use crate::root::Phase;
use crate::{Action, PeerId, SearchMessage, Searcher, Work};

/// How often a processor tells the others what it has counted.
const NEWS_INTERVAL: Duration = Duration::from_millis(4);
/// It tells this many machines: those that follow its own, in a ring.
const MOST_LISTENERS: usize = 8;
/// A processor that is further behind than this many pieces of news misses the rest.
const MOST_UNREAD: usize = 64;
/// Summaries and iterations come no more often than this, or than this share of the time so far.
const LEAST_INTERVAL: Duration = Duration::from_millis(20);
const INTERVALS: u32 = 4;

#[derive(Clone, Default)]
struct Desk {
    unread: Vec<Arc<[ArmCount]>>,
    summary: Summary,
    told_at: Option<Duration>,
}

pub(super) struct Sampling {
    /// For each processor.
    desks: Vec<Desk>,
    began_at: Duration,
    reported_at: Duration,
    /// The root is proven, so there is nothing left to sample.
    is_proven: bool,
}

impl Sampling {
    pub fn new(processors: usize, now: Duration) -> Self {
        Self { desks: vec![Desk::default(); processors], began_at: now, reported_at: now, is_proven: false }
    }

    fn post(&mut self, news: &Arc<[ArmCount]>, author: Option<usize>) {
        let others = self.desks.iter_mut().enumerate().filter(|desk| Some(desk.0) != author);
        others.filter(|(_, desk)| desk.unread.len() < MOST_UNREAD).for_each(|(_, desk)| desk.unread.push(news.clone()));
    }

    fn is_report_due(&mut self, now: Duration) -> bool {
        let is_due = now >= self.reported_at + LEAST_INTERVAL.max((now - self.began_at) / INTERVALS);
        self.reported_at = if is_due { now } else { self.reported_at };
        is_due
    }
}

impl Analysis {
    pub(super) fn wants_samples(&self) -> bool {
        let is_closing = matches!(&self.role, Role::Home(home) if matches!(home.phase, Phase::Closing(..)));
        self.sampling.as_ref().is_some_and(|sampling| !sampling.is_proven) && !is_closing
    }

    pub(super) fn give_shift(&mut self, processor: &mut Processor, site: &Site) {
        let Some(sampling) = &mut self.sampling else { return };
        let news = std::mem::take(&mut sampling.desks[processor.index].unread);
        processor.turn_to(&self.context);
        let sampler = processor.sampler.get_or_insert_with(|| Sampler::new(site.me.0 << 16 | processor.index as u64));
        if self.context.options.clear_tables && sampling.desks[processor.index].told_at.is_none() {
            sampler.forget();
        }
        self.ledger.begin_stretch(processor.index, site.now, site.now);
        processor.shift = Some(Shift {
            analysis: self.id,
            serial: self.serial,
            context: self.context.clone(),
            bytes: site.table.bytes() / site.idle.len(),
            stretch: processor.pace.stretch(true),
            news,
            started_at: site.now,
            outcome: Ok(Work::default()),
        });
    }

    pub fn take_shift(&mut self, shift: Shift, processor: &mut Processor, site: &mut Site) {
        let (index, time, has_company) = (processor.index, site.now - shift.started_at, self.has_company());
        self.ledger.end_stretch(index, site.now);
        let (Some(sampling), Some(sampler)) = (&mut self.sampling, &mut processor.sampler) else { return };
        let work = match shift.outcome {
            Ok(work) => work,
            Err(fault) => return self.fail(fault.into(), site),
        };
        self.ledger.work[index] += work;
        site.work += Work { busy: time, ..work };
        if work.nodes >= shift.stretch && !sampler.is_batched(&self.context) {
            processor.pace.observe(work.nodes, time);
        }
        let desk = &mut sampling.desks[index];
        if desk.told_at.is_some_and(|told_at| site.now < told_at + NEWS_INTERVAL) && !sampler.is_proven() {
            return;
        }
        (desk.summary, desk.told_at) = (sampler.summary(), Some(site.now));
        sampling.is_proven |= sampler.is_proven();
        let news = if has_company { sampler.take_untold() } else { Vec::new() };
        sampling.post(&news[..].into(), Some(index));
        if let Role::Home(_) = self.role {
            let summary = std::mem::take(&mut sampling.desks[index].summary);
            self.take_summary(Searcher::Processor(index), summary, site);
        } else if sampling.is_proven || sampling.is_report_due(site.now) {
            self.send_summary(site);
        }
        let workers = &self.peers.workers;
        let ring = workers.iter().cycle().skip(workers.partition_point(|&worker| worker < site.me));
        for listener in ring.take(workers.len().min(MOST_LISTENERS)).copied().collect::<Vec<PeerId>>() {
            self.send(listener, SearchMessage::Counts(news.clone()), site);
        }
    }

    pub(super) fn take_counts(&mut self, news: Vec<ArmCount>) {
        self.sampling.iter_mut().for_each(|sampling| sampling.post(&news[..].into(), None));
    }

    pub(super) fn send_summary(&mut self, site: &mut Site) {
        if let (Some(sampling), Some(home)) = (&self.sampling, self.home()) {
            let summary = Summary::merged(sampling.desks.iter().map(|desk| &desk.summary));
            self.report(None, site);
            self.send(home, SearchMessage::Summary(summary), site);
        }
    }

    pub(super) fn take_summary(&mut self, from: Searcher, summary: Summary, site: &mut Site) {
        let (Role::Home(home), Some(sampling)) = (&mut self.role, &mut self.sampling) else { return };
        if summary.fits(self.context.game.profile().roles.len()) {
            home.root.take_summary(from, summary);
        }
        if home.root.is_complete() {
            self.stop(site);
        } else if !matches!(home.phase, Phase::Closing(..)) && sampling.is_report_due(site.now) {
            site.actions.push(Action::Iteration(self.id, home.progress(&self.ledger.work, site.now)));
        }
    }
}
