//! A machine's part in a search by sampling, which has rounds and news in place of jobs.

use std::sync::Arc;
use std::time::Duration;

use plywood_game::Fault;

use crate::algorithm::{News, Round, Sampled};
use crate::host::Host;
use crate::participant::Participant;
use crate::processor::SamplingRound;
use crate::{Payload, Processor, SearchMessage, Work};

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
struct Inbox {
    unread: Vec<Arc<Payload>>,
    summary: Option<Payload>,
    told_at: Option<Duration>,
}

pub(super) struct Sampling {
    /// For each seat.
    inboxes: Vec<Inbox>,
    began_at: Duration,
    reported_at: Duration,
    /// The root is proven, so there is nothing left to sample.
    pub is_proven: bool,
}

impl Sampling {
    pub fn new(now: Duration) -> Self {
        Self { inboxes: Vec::new(), began_at: now, reported_at: now, is_proven: false }
    }

    pub fn post(&mut self, counts: Payload, author: Option<usize>) {
        let counts = Arc::new(counts);
        for (index, inbox) in self.inboxes.iter_mut().enumerate() {
            inbox.unread.extend((Some(index) != author && inbox.unread.len() < MOST_UNREAD).then(|| counts.clone()));
        }
    }

    pub fn is_report_due(&mut self, now: Duration) -> bool {
        let is_due = now >= self.reported_at + LEAST_INTERVAL.max((now - self.began_at) / INTERVALS);
        self.reported_at = if is_due { now } else { self.reported_at };
        is_due
    }

    pub fn summaries(&self) -> Vec<Payload> {
        self.inboxes.iter().filter_map(|inbox| inbox.summary.clone()).collect()
    }

    pub fn give_round(
        &mut self,
        (seat, processor): (usize, &mut Processor),
        local: &mut Participant,
        host: &Host,
    ) -> SamplingRound {
        self.inboxes.resize(self.inboxes.len().max(local.seats), Inbox::default());
        let inbox = &mut self.inboxes[seat];
        processor.turn_to(&local.search);
        processor.memory.take_if(|_| local.search.options().clear_tables && inbox.told_at.is_none());
        local.ledger.begin_slice(seat, host.now, host.now);
        let round = Round {
            nodes: processor.rate.slice(true),
            bytes: host.table.bytes() / host.idle.len(),
            seed: host.me.0 << 16 | processor.index as u64,
            counts: std::mem::take(&mut inbox.unread),
            wants_news: inbox.told_at.is_none_or(|told_at| host.now >= told_at + NEWS_INTERVAL),
        };
        let Participant { id: analysis, serial, ref search, .. } = *local;
        let (search, stop) = (search.clone(), local.stop.0.clone());
        SamplingRound { analysis, serial, seat, search, stop, round, started_at: host.now, outcome: None }
    }

    /// Gives the processor's summary, if it has a new one.
    pub fn take_round(
        &mut self,
        (round, processor): (SamplingRound, &mut Processor),
        local: &mut Participant,
        host: &mut Host,
    ) -> Result<Option<Payload>, Fault> {
        let (index, time) = (round.seat, host.now - round.started_at);
        local.ledger.end_slice(index, host.now);
        let Some(Sampled { work, shows_rate, news }) = round.outcome.transpose()? else { return Ok(None) };
        local.ledger.work[index] += work;
        host.work += Work { busy: time, ..work };
        if shows_rate {
            processor.rate.observe(work.nodes, time);
        }
        let Some(News { counts, summary, is_proven }) = news else { return Ok(None) };
        (self.inboxes[index].summary, self.inboxes[index].told_at) = (Some(summary.clone()), Some(host.now));
        self.is_proven |= is_proven;
        let workers = local.peers.workers.clone();
        let ring = workers.iter().cycle().skip(workers.partition_point(|&worker| worker < host.me));
        for &listener in ring.take(workers.len().min(MOST_LISTENERS)) {
            local.send(listener, SearchMessage::Counts(counts.clone()), host);
        }
        self.post(counts, Some(index));
        Ok(Some(summary))
    }
}
