//! The runs of an experiment. They go position by position, so that a slow spell of the machine hits every row alike.

use std::num::NonZero;
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use plywood_client::Analysis;
use plywood_games::Library;
use plywood_proto::Request;
use plywood_scale::{Experiment, ParallelRun, Round, Variant};
use plywood_search::{Options, Report};
use plywood_sim::Schedule;

use super::baseline::{Case, Sequential, Workload};
use super::platform::Platform;
use crate::failure::{Failure, Result, note};
use crate::interrupt::Interrupt;

const FEWEST_NODES: u64 = 10_000;

pub struct Runner<'a> {
    pub library: &'a Library,
    pub interrupt: &'a Interrupt,
    pub sequential: Sequential<'a>,
    pub platform: Platform,
    pub variants: Vec<(Variant, Options)>,
    pub seed: u64,
    pub measures_ceiling: bool,
    pub out: Option<&'a Path>,
    pub quiet: bool,
}

impl Runner<'_> {
    /// Whatever happens, the experiment keeps the runs that were finished.
    pub fn run(&mut self, suite: &[Case], experiment: &mut Experiment) -> Result {
        let (repeats, mut workloads, mut wrong) = (experiment.setup.repeats, Vec::<Workload>::new(), 0);
        let bar = self.progress_bar(suite.len() * repeats * experiment.setup.rows.len());
        for (repeat, (place, position)) in
            (0..repeats).flat_map(|repeat| suite.iter().enumerate().map(move |each| (repeat, each)))
        {
            let stage = format!("position {} of {}, repeat {} of {repeats}", place + 1, suite.len(), repeat + 1);
            bar.set_message(stage.clone());
            if repeat == 0 {
                workloads.push(self.unless_interrupted(self.sequential.workload(position))?);
            }
            let limits = workloads[place].limits;
            // Simulated time does not vary, so the first repeat's baselines do for the rest.
            let earlier = experiment.rounds.get(place).filter(|_| repeat > 0 && experiment.setup.simulated);
            let requests: Vec<_> = self
                .variants
                .iter()
                .map(|&(variant, options)| {
                    let mut request = position.request.clone();
                    (request.options, request.options.limits) = (options, limits);
                    request.options.solve = position.request.options.solve;
                    (variant, request)
                })
                .collect();
            let baselines = earlier.map_or_else(|| self.baselines(&requests), |round| Ok(round.baselines.clone()))?;
            if baselines.iter().all(|baseline| baseline.1.work().nodes < FEWEST_NODES) && !self.quiet && repeat == 0 {
                bar.suspend(|| {
                    note(format_args!("warning: position {} is too easy for its times to mean much", place + 1))
                });
            }
            let depth = limits.depth.map(|depth| depth.plies());
            experiment.rounds.push(Round { repeat, depth, baselines, runs: Vec::new() });
            let (rows, number) = (&experiment.setup.rows, experiment.rounds.len() - 1);
            for (variant, request) in &requests {
                for &(_, processors) in rows.iter().filter(|row| row.0 == *variant) {
                    let schedule = Schedule::new(processors, self.seed.wrapping_add(number as u64));
                    let trial = self.trial(request, &schedule);
                    experiment.rounds[number].runs.push(self.unless_interrupted(trial)?);
                    bar.inc(1);
                }
            }
            let round = &experiment.rounds[number];
            wrong += if workloads[place].is_exact { round.disagreements() } else { 0 };
            if !self.quiet {
                bar.suspend(|| note(format_args!("{stage}: {}", describe(round, rows, experiment.setup.simulated))));
            }
            self.save(experiment)?;
        }
        require_agreement(wrong)
    }

    pub fn save(&self, experiment: &Experiment) -> Result {
        let Some((folder, summary)) = self.out.zip(experiment.summary()) else { return Ok(()) };
        summary.save(folder).map_err(|error| Failure::other(format!("cannot write to {}: {error}", folder.display())))
    }

    fn baselines(&self, requests: &[(Variant, Request)]) -> Result<Vec<(&'static str, Report)>> {
        let by_algorithm = requests.chunk_by(|one, next| one.0.algorithm == next.0.algorithm);
        by_algorithm
            .map(|same| Ok((same[0].0.algorithm, self.unless_interrupted(self.sequential.search(&same[0].1))?)))
            .collect()
    }

    fn trial(&mut self, request: &Request, schedule: &Schedule) -> Result<ParallelRun> {
        let analysis = Analysis::new(request, self.library)?;
        let report = self.platform.run(&analysis, schedule, self.interrupt)?;
        let crowded = (self.measures_ceiling && schedule.processors.get() > 1)
            .then(|| self.sequential.crowded(&[analysis.search], schedule.processors));
        Ok(ParallelRun { report, crowded: crowded.transpose()? })
    }

    pub fn unless_interrupted<T>(&self, result: Result<T>) -> Result<T> {
        if self.interrupt.is_raised() { Err(Failure::other("interrupted")) } else { result }
    }

    fn progress_bar(&self, runs: usize) -> ProgressBar {
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(runs as u64) };
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} runs, {elapsed}, about {eta} to go: {msg}");
        let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(500));
        }
        bar
    }
}

pub fn require_agreement(wrong: usize) -> Result {
    if wrong > 0 {
        return Err(Failure::other(format!(
            "{wrong} runs disagreed on a value that must be exact: check the knowledge, or report this as a bug"
        )));
    }
    Ok(())
}

fn describe(round: &Round, rows: &[(Variant, NonZero<usize>)], simulated: bool) -> String {
    let sequential = round.baselines.iter().map(|baseline| baseline.1.elapsed).min().unwrap_or_default();
    let each = rows.iter().zip(&round.runs).map(|((_, processors), trial)| {
        format!("{:.2} on {processors}", sequential.div_duration_f64(trial.report.elapsed))
    });
    format!(
        "{}{:.2} s sequentially, {}speedup {}",
        round.depth.map(|depth| format!("depth {depth}, ")).unwrap_or_default(),
        sequential.as_secs_f64(),
        if simulated { "simulated " } else { "" },
        each.collect::<Vec<_>>().join(", ")
    )
}
