//! One `go`, and the `info` lines that it gives.

use std::cell::{Cell, RefCell};
use std::sync::mpsc;
use std::time::Duration;

use plywood_client::{Analysis, Engine, Update};
use plywood_games::Library;
use plywood_proto::Request;
use plywood_search::{Depth, Limits, Report, Score, Verdict};

use super::go::Go;
use super::position::Position;
use super::{confess, tell};
use crate::engine::EngineArgs;
use crate::failure::Result;
use crate::interrupt::Interrupt;
use crate::output::print;

const FALLBACK_PLIES: u32 = 2;
/// On a crowded board, even one ply can take hours.
const FALLBACK_NODES: u64 = 10_000;
/// A cluster may be busy, or have no worker.
const WARM_UP_PATIENCE: Duration = Duration::from_secs(3);

pub struct Search<'a> {
    pub library: &'a Library,
    pub position: Position,
    pub go: &'a Go,
    pub time: Option<Duration>,
    pub lines: usize,
    pub interrupt: &'a Interrupt,
}

/// If the other program has stopped listening, `bestmove` finds that out.
#[derive(Default)]
struct Informer {
    lines: usize,
    candidates: Vec<String>,
    best: RefCell<Vec<String>>,
    has_line: Cell<bool>,
}

pub fn say(message: &str) {
    let _ = tell(message);
}

fn score(verdict: &Verdict) -> String {
    match Score::new(verdict.score).distance() {
        Some(plies) => format!("mate {}", verdict.score.signum() * i32::from(plies.div_ceil(2))),
        None => format!("cp {}", verdict.score),
    }
}

impl Informer {
    fn hear(&self, update: Update<'_>) {
        match update {
            Update::Iteration(report) => self.iteration(report),
            Update::Queued { workers: 0, .. } => say("the cluster has no worker"),
            _ => {}
        }
    }

    fn iteration(&self, report: &Report) {
        let all = if report.moves.is_empty() { std::slice::from_ref(&report.verdict) } else { &report.moves };
        let is_wanted = |it: &&Verdict| {
            self.candidates.is_empty() || it.line.first().is_some_and(|it| self.candidates.contains(it))
        };
        let (depth, nodes, time) = (report.depth, report.work().nodes, report.elapsed.as_millis());
        let rate = (nodes as f64 / report.elapsed.as_secs_f64().max(1e-3)) as u64;
        for (verdict, rank) in all.iter().filter(is_wanted).take(self.lines).zip(1..) {
            let line = if verdict.line.is_empty() { String::new() } else { format!(" pv {}", verdict.line.join(" ")) };
            let score = score(verdict);
            let _ = print(format_args!(
                "info depth {depth} multipv {rank} score {score} nodes {nodes} nps {rate} time {time}{line}"
            ));
            if rank == 1 && !verdict.line.is_empty() {
                self.best.replace(verdict.line.clone());
                self.has_line.set(depth > 0);
            }
        }
    }
}

impl Search<'_> {
    /// The best line, whatever becomes of a cluster.
    pub fn run(&self, engine: &mut Option<Engine>, arguments: &EngineArgs) -> Result<Vec<String>> {
        let (mut request, legal) = (self.position.request.clone(), &self.position.legal()?);
        let candidates: Vec<_> = self.go.candidates.iter().filter(|name| legal.contains(name)).cloned().collect();
        (request.options.limits.depth, request.options.limits.nodes) = (self.go.depth, self.go.nodes);
        request.options.limits.time = self.time;
        request.options.all_moves = self.lines > 1 || !candidates.is_empty();
        let best = RefCell::new(candidates.first().or(legal.first()).cloned().into_iter().collect());
        let informer = Informer { lines: self.lines, candidates, best, has_line: Cell::new(false) };
        let mut here = arguments.clone();
        here.move_to(None);
        if let Err(failure) = self.search(engine, arguments, &request, &informer, self.interrupt) {
            confess(failure)?;
            if !arguments.is_in_process() && !self.interrupt.is_raised() {
                self.search(&mut None, &here, &request, &informer, self.interrupt).or_else(confess)?;
            }
        }
        // However late it is, a short search is better than any move.
        if !informer.has_line.get() && !legal.is_empty() {
            (request.options.limits, request.options.table) = (fallback_limits(), None);
            let engine = if arguments.is_in_process() { engine } else { &mut None };
            self.search(engine, &here, &request, &informer, &Interrupt::default()).or_else(confess)?;
        }
        Ok(informer.best.into_inner())
    }

    fn search(
        &self,
        engine: &mut Option<Engine>,
        arguments: &EngineArgs,
        request: &Request,
        informer: &Informer,
        interrupt: &Interrupt,
    ) -> Result {
        let started = arguments.ensure(engine, self.library.budget(), &say, interrupt)?;
        let report = Analysis::new(request, self.library)?.run(started, &mut interrupt.watch(|it| informer.hear(it)));
        // A cluster that was only too slow is kept: a new one would have to compile the rules again.
        engine.take_if(|_| report.is_err() && !interrupt.is_raised());
        informer.iteration(&report?);
        Ok(())
    }
}

fn fallback_limits() -> Limits {
    let mut limits = Limits::default();
    (limits.depth, limits.nodes) = (Some(Depth::new(FALLBACK_PLIES)), Some(FALLBACK_NODES));
    limits
}

/// Has a cluster compile the rules, or empties the tables, before any clock runs.
pub fn warm_up(engine: &mut Engine, library: &Library, clears_tables: bool) -> Result {
    let (mut request, interrupt) = (Position::initial(library)?.request, Interrupt::default());
    (request.options.limits, request.options.clear_tables) = (fallback_limits(), clears_tables);
    let (analysis, (_under_way, ended), alarm) =
        (Analysis::new(&request, library)?, mpsc::channel::<()>(), interrupt.clone());
    std::thread::spawn(move || {
        let _ = ended.recv_timeout(WARM_UP_PATIENCE);
        alarm.raise();
    });
    Ok(analysis.run(engine, &mut interrupt.watch(|it| Informer::default().hear(it))).map(drop)?)
}
