//! A machine as a tester: each of its processors searches one of a batch's positions alone, from reading it to naming its
//! moves. A trial takes no messages while it runs, and no lock but for its check-ins.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use plywood_limits::StopToken;
use plywood_table::{Generation, Table};
use serde::{Deserialize, Serialize};

use crate::host::Host;
use crate::node_rate::NodeRate;
use crate::participant::SliceStop;
use crate::sequential::Sequential;
use crate::work::Searcher;
use crate::{AnalysisId, Found, Message, Payload, PeerId, Place, Report, Search, Work};

/// A promoted position takes along the entries of subtrees that took this long.
const WORTH_KEEPING: Duration = Duration::from_micros(250);
/// Results wait this long for company, if there is enough to search meanwhile.
const RESULT_INTERVAL: Duration = Duration::from_millis(4);
/// A trial whose seat has been given away has this long to end by itself.
const GRACE: Duration = Duration::from_millis(20);

/// Sets up the search of one of a batch's positions. One that it refuses is promoted, so that its driver says why.
pub type Prepare = Arc<dyn Fn(&Payload) -> Option<Search> + Send + Sync>;

/// What a tester and the machine that holds the roots say to each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TrialMessage {
    /// More positions, if any, and the terms for all.
    Positions {
        /// The processors that the tester may use.
        seats: usize,
        /// How long a trial may last.
        patience: Duration,
        /// In order.
        positions: Vec<(Place, Payload)>,
    },
    /// What has come of some. The first says that the tester is ready.
    Tried(Vec<(Place, Tried)>),
    /// The trials are over, or the tester cannot run any.
    Close,
}

/// What came of a trial.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tried {
    /// The position's result.
    Finished(Box<Report>),
    /// It needs longer, or has failed.
    Unfinished(Unfinished),
    /// The tester has no seat for it.
    Unstarted,
}

/// How far a trial got.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unfinished {
    pub(crate) found: Vec<Found>,
    pub(crate) elapsed: Duration,
    pub(crate) work: (Searcher, Work),
}

/// One position on one processor.
pub(crate) struct Trial {
    pub trials: AnalysisId,
    pub serial: u64,
    place: Place,
    position: Payload,
    prepare: Prepare,
    table: Arc<Table>,
    stop: StopToken,
    _generation: Generation,
    search: Option<Sequential>,
    rate: NodeRate,
    /// When it began, and when its slice did.
    since: [Duration; 2],
    /// Those of its last slice.
    nodes: u64,
    /// Once it is over: its report, unless it has failed.
    outcome: Option<Option<Report>>,
}

impl Trial {
    /// Gives the number of nodes.
    pub fn run(&mut self) -> u64 {
        self.stop.clone().run(|| self.run_slice()).unwrap_or_else(|_| {
            (self.search, self.outcome) = (None, Some(None));
            0
        })
    }

    fn run_slice(&mut self) -> u64 {
        if self.search.is_none() {
            self.search = (self.prepare)(&self.position).and_then(|it| Sequential::new(it, &self.table).ok());
        }
        let Some(search) = &mut self.search else {
            self.outcome = Some(None);
            return 0;
        };
        let before = search.space.work.nodes;
        search.space.worth_sharing = self.rate.nodes_in(WORTH_KEEPING);
        self.outcome = match search.run(self.rate.slice(true)) {
            Ok(is_over) => is_over.then(|| search.progress(Duration::ZERO).report().ok()),
            Err(_) => Some(None),
        };
        self.nodes = search.space.work.nodes - before;
        self.nodes
    }

    fn end(self, searcher: Searcher, elapsed: Duration) -> (Work, Tried) {
        let work = Work { busy: elapsed, ..self.search.as_ref().map_or_else(Work::default, |it| it.space.work) };
        if let Some(Some(report)) = self.outcome {
            let workers = vec![(searcher.to_string(), work)];
            return (work, Tried::Finished(Box::new(Report { elapsed, workers, ..report })));
        }
        let found = self.search.into_iter().flat_map(|it| {
            it.found.into_iter().chain([Found::Top(it.space.to_share)]).chain(it.space.history.checkpoint())
        });
        (work, Tried::Unfinished(Unfinished { found: found.collect(), elapsed, work: (searcher, work) }))
    }
}

/// One machine's trials of one batch.
pub(crate) struct Trials {
    id: AnalysisId,
    pub serial: u64,
    pub home: PeerId,
    prepare: Prepare,
    seats: usize,
    /// Each with the time that it began, and what stops it until it is overdue.
    running: BTreeMap<Place, (Duration, Option<SliceStop>)>,
    patience: Duration,
    rate: NodeRate,
    waiting: VecDeque<(Place, Payload)>,
    ended: Vec<(Place, Tried)>,
    sent_at: Duration,
}

impl Trials {
    pub fn new(id: AnalysisId, prepare: Prepare, home: PeerId, host: &mut Host) -> Self {
        host.send(home, Message::Trials(id, TrialMessage::Tried(Vec::new())));
        let (rate, running, waiting, ended, patience) = Default::default();
        let serial = host.new_serial();
        Self { id, serial, home, prepare, seats: 0, running, patience, rate, waiting, ended, sent_at: host.now }
    }

    pub fn take_positions(&mut self, seats: usize, patience: Duration, positions: Vec<(Place, Payload)>) {
        (self.seats, self.patience) = (seats, patience);
        self.waiting.extend(positions);
        if seats == 0 || patience.is_zero() {
            self.ended.extend(self.waiting.drain(..).map(|(place, _)| (place, Tried::Unstarted)));
        }
    }

    pub fn has_work(&self) -> bool {
        self.running.len() < self.seats && !self.waiting.is_empty()
    }

    pub fn begin(&mut self, host: &mut Host) -> Option<Box<Trial>> {
        let (place, position) = self.has_work().then(|| self.waiting.pop_front())??;
        let stop = StopToken::default();
        self.running.insert(place, (host.now, Some(SliceStop(stop.clone()))));
        Some(Box::new(Trial {
            trials: self.id,
            serial: self.serial,
            prepare: self.prepare.clone(),
            table: host.table.clone(),
            _generation: host.table.join_generation(),
            stop,
            search: None,
            rate: self.rate,
            since: [host.now; 2],
            nodes: 0,
            outcome: None,
            place,
            position,
        }))
    }

    /// Takes in a trial's slice. Gives the trial back if it goes on.
    pub fn take_slice(&mut self, mut trial: Box<Trial>, processor: usize, host: &mut Host) -> Option<Box<Trial>> {
        let [elapsed, slice] = trial.since.map(|since| host.now - since);
        if trial.outcome.is_none() && elapsed > slice {
            self.rate.observe(trial.nodes, slice);
        }
        let patience = if self.running.len() > self.seats { self.patience.min(GRACE) } else { self.patience };
        if trial.outcome.is_none() && elapsed < patience {
            (trial.rate, trial.since[1]) = (self.rate, host.now);
            return Some(trial);
        }
        let searcher = if self.home == host.me { Searcher::Processor(processor) } else { Searcher::Peer(host.me) };
        let (place, (work, tried)) = (trial.place, trial.end(searcher, elapsed));
        host.work += work;
        self.running.remove(&place);
        self.ended.push((place, tried));
        None
    }

    /// Does all that is due. With slow rules, a trial can outlast its patience within one slice.
    pub fn advance(&mut self, host: &mut Host) {
        let overdue = self.running.values_mut().filter(|(since, _)| host.now > *since + self.patience);
        overdue.for_each(|(_, stop)| *stop = None);
        let is_due = self.ended.len() >= self.waiting.len() || host.now >= self.sent_at + RESULT_INTERVAL;
        if is_due && !self.ended.is_empty() {
            host.send(self.home, Message::Trials(self.id, TrialMessage::Tried(std::mem::take(&mut self.ended))));
            self.sent_at = host.now;
        }
    }
}
