//! The sequential searches of an experiment: the baseline, the ceiling, the calibration, and choosing depths.

use std::num::NonZero;
use std::sync::Arc;
use std::time::{Duration, Instant};

use plywood_client::{Analysis, Engine};
use plywood_game::Kind;
use plywood_games::Library;
use plywood_proto::Request;
use plywood_search::{Depth, Limits, Report, Search, search_sequentially};
use plywood_table::Table;

use crate::arguments::all_cores;
use crate::commands::on_threads;
use crate::failure::Result;
use crate::interrupt::Interrupt;

const CALIBRATION_TIME: Duration = Duration::from_secs(2);
const MOST_CALIBRATION_POSITIONS: usize = 10;

pub struct Sequential<'a> {
    library: &'a Library,
    interrupt: &'a Interrupt,
    table: Arc<Table>,
    table_bytes: u64,
    /// In a simulation, time is counted in nodes of this length.
    pub node_time: Option<Duration>,
}

/// One position of the suite.
pub struct Case {
    pub request: Request,
    /// The depth that its file gives it.
    pub noted_depth: Option<Depth>,
}

/// The same work for every run on one position.
#[derive(Clone, Copy)]
pub struct Workload {
    pub limits: Limits,
    /// Whether every correct search must give the same value.
    pub is_exact: bool,
}

impl<'a> Sequential<'a> {
    pub fn new(library: &'a Library, interrupt: &'a Interrupt, table_bytes: u64) -> Result<Self> {
        Ok(Self { library, interrupt, table: Arc::new(Table::new(table_bytes)?), table_bytes, node_time: None })
    }

    pub fn search(&self, request: &Request) -> Result<Report> {
        Ok(self.search_all(&[request.prepare(self.library)?])?.swap_remove(0))
    }

    /// One after another, with a table that is emptied only at the start.
    pub fn search_all(&self, searches: &[Search]) -> Result<Vec<Report>> {
        self.table.clear();
        let timed = |search| {
            let mut report = self.search_in(search, &self.table)?;
            report.elapsed = self.node_time.map_or(report.elapsed, |time| time.mul_f64(report.work().nodes as f64));
            Ok(report)
        };
        searches.iter().map(timed).collect()
    }

    /// The mean time of several independent runs of these searches at once.
    pub fn crowded(&self, searches: &[Search], copies: NonZero<usize>) -> Result<Duration> {
        let tables =
            (0..copies.get()).map(|_| Ok(Arc::new(Table::new(self.table_bytes)?))).collect::<Result<Vec<_>>>()?;
        let time =
            |index: usize| searches.iter().map(|search| Ok(self.search_in(search, &tables[index])?.elapsed)).sum();
        let times: Vec<Result<Duration>> = on_threads(copies, time);
        Ok(times.into_iter().sum::<Result<Duration>>()? / copies.get() as u32)
    }

    /// The real time of a node, over the start of the search of several positions.
    pub fn calibrate(&self, suite: &[Case]) -> Result<Duration> {
        let (sample, mut time, mut nodes) = (&suite[..suite.len().min(MOST_CALIBRATION_POSITIONS)], Duration::ZERO, 0);
        for case in sample {
            let mut request = case.request.clone();
            request.options.limits.depth = case.noted_depth.or(request.options.limits.depth);
            request.options.limits.time = Some(CALIBRATION_TIME / sample.len() as u32);
            let report = self.search(&request)?;
            (time, nodes) = (time + report.elapsed, nodes + report.work().nodes);
        }
        Ok(time.div_f64(nodes.max(1) as f64).max(Duration::from_nanos(1)))
    }

    /// Turns a limit on time or nodes into the last depth that the sequential search finishes within it, and leaves out
    /// the iteration that solves a puzzle, in which luck decides.
    pub fn workload(&self, case: &Case) -> Result<Workload> {
        let (mut request, mut limits) = (case.request.clone(), Limits::default());
        let (options, given) = (request.options, request.options.limits);
        let is_puzzle = request.prepare(self.library)?.game().profile().kind == Kind::Puzzle;
        limits.depth = case.noted_depth.or(given.depth);
        let report = if case.noted_depth.is_some() {
            return Ok(Workload { limits, is_exact: options.reproducible && !is_puzzle });
        } else if given != limits {
            if let Some((time, node_time)) = given.time.zip(self.node_time) {
                let nodes = (time.div_duration_f64(node_time) as u64).min(given.nodes.unwrap_or(u64::MAX));
                (request.options.limits.time, request.options.limits.nodes) = (None, Some(nodes));
            }
            self.search(&request)?
        } else if is_puzzle {
            // Only the length matters here, so it is found in the quickest way.
            (request.knowledge, request.options.all_moves, request.options.deepening) = (None, false, true);
            request.build.take();
            let mut threads = Engine::threads_with_table(all_cores().get(), self.table_bytes)?;
            Analysis::new(&request, self.library)?.run(&mut threads, &mut |_| self.interrupt.flow())?
        } else {
            return Ok(Workload {
                limits,
                is_exact: options.reproducible || (options.solve && limits.depth.is_none()),
            });
        };
        let is_solved = report.verdict.outcome.is_some();
        limits.depth = match report.verdict.plies.filter(|_| is_puzzle) {
            Some(length) => Some(Depth::new(length.saturating_sub(1).into())),
            None if is_solved || (given.time.is_none() && given.nodes.is_none()) => given.depth,
            None => Some(Depth::new(report.depth.max(1))),
        };
        let is_exact = if is_puzzle { is_solved } else { options.reproducible || limits.depth.is_none() };
        Ok(Workload { limits, is_exact: is_exact && (options.solve || options.reproducible) })
    }

    fn search_in(&self, search: &Search, table: &Arc<Table>) -> Result<Report> {
        search.prepare_root();
        let started = Instant::now();
        let elapsed = || (!self.interrupt.is_raised()).then(|| started.elapsed());
        Ok(search_sequentially(search, table, elapsed)?.report()?)
    }
}
