//! One `go`, and the `info` lines that it gives.

use std::cell::RefCell;

use plywood_games::Library;
use plywood_proto::wire::Accepted;
use plywood_search::{Report, Score, Verdict};

use super::go::Go;
use super::position::Position;
use super::{confess, tell};
use crate::connection::Watcher;
use crate::engine::{Engine, EngineArgs};
use crate::failure::Result;
use crate::interrupt::Interrupt;
use crate::output::print;

pub struct Search<'a> {
    pub library: &'a Library,
    pub position: Position,
    pub go: &'a Go,
    pub lines: usize,
    pub clears_tables: bool,
    pub interrupt: &'a Interrupt,
}

/// If the other program has stopped listening, `bestmove` finds that out.
#[derive(Default)]
pub struct Informer {
    lines: usize,
    candidates: Vec<String>,
    best: RefCell<Vec<String>>,
}

fn score(verdict: &Verdict) -> String {
    match Score::new(verdict.score).distance() {
        Some(plies) => format!("mate {}", verdict.score.signum() * i32::from(plies.div_ceil(2))),
        None => format!("cp {}", verdict.score),
    }
}

impl Watcher for Informer {
    fn accepted(&self, accepted: Accepted) {
        if accepted.workers == 0 {
            self.say("the cluster has no worker");
        }
    }

    fn say(&self, message: &str) {
        let _ = tell(message);
    }

    fn iteration(&self, report: &Report) {
        let all = if report.moves.is_empty() { std::slice::from_ref(&report.verdict) } else { &report.moves };
        let is_wanted = |it: &&Verdict| {
            self.candidates.is_empty() || it.line.first().is_some_and(|it| self.candidates.contains(it))
        };
        let (depth, nodes, time) = (report.depth.plies(), report.work().nodes, report.elapsed.as_millis());
        let rate = (nodes as f64 / report.elapsed.as_secs_f64().max(1e-3)) as u64;
        for (verdict, rank) in all.iter().filter(is_wanted).take(self.lines).zip(1..) {
            let line = if verdict.line.is_empty() { String::new() } else { format!(" pv {}", verdict.line.join(" ")) };
            let score = score(verdict);
            let _ = print(format_args!(
                "info depth {depth} multipv {rank} score {score} nodes {nodes} nps {rate} time {time}{line}"
            ));
            if rank == 1 && !verdict.line.is_empty() {
                self.best.replace(verdict.line.clone());
            }
        }
    }
}

impl Search<'_> {
    /// The best line. If a cluster fails, this process searches for the time that is left.
    pub fn run(&self, engine: &mut Option<Engine>, arguments: &EngineArgs) -> Result<Vec<String>> {
        let (mut request, legal) = (self.position.request.clone(), &self.position.legal);
        let candidates: Vec<_> = self.go.candidates.iter().filter(|name| legal.contains(name)).cloned().collect();
        (request.options.limits.depth, request.options.limits.nodes) = (self.go.depth, self.go.nodes);
        (request.options.all_moves, request.options.clear_tables) =
            (self.lines > 1 || !candidates.is_empty(), self.clears_tables);
        let best = RefCell::new(candidates.first().or(legal.first()).cloned().into_iter().collect());
        let informer = Informer { lines: self.lines, candidates, best };
        let search = |engine: &mut Option<Engine>, arguments: &EngineArgs| -> Result {
            let mut started =
                engine.take().map_or_else(|| arguments.start(self.library.budget(), &informer, self.interrupt), Ok)?;
            informer.iteration(&started.analyze(
                &request,
                &request.prepare(self.library)?,
                &informer,
                self.interrupt,
            )?);
            *engine = Some(started);
            Ok(())
        };
        if let Err(failure) = search(engine, arguments) {
            confess(failure)?;
            let mut here = arguments.clone();
            here.move_to(None);
            if !arguments.is_in_process() && !self.interrupt.is_raised() {
                search(&mut None, &here).or_else(confess)?;
            }
        }
        Ok(informer.best.into_inner())
    }
}
