//! The runs of `scale --batch`, each of which searches the whole suite side by side.

use std::time::{Duration, Instant};

use plywood_client::{Analysis, Batch, Engine};
use plywood_proto::{Request, wire};
use plywood_scale::{Experiment, ParallelRun, Round};
use plywood_search::{Report, Search};
use plywood_sim::Schedule;

use super::baseline::Case;
use super::platform::{Platform, warn_of_company};
use super::rounds::{Runner, require_agreement};
use crate::failure::{Failure, Result};

/// Positions with the same options.
struct Job {
    request: Request,
    positions: Vec<wire::Position>,
    searches: Vec<Search>,
}

impl Runner<'_> {
    /// Each position is still a round, and is charged its share of the batch's time.
    pub fn run_batch(&mut self, suite: &[Case], experiment: &mut Experiment) -> Result {
        let (job, is_exact) = self.job(suite)?;
        let (algorithm, mut wrong) = (self.variants[0].0.algorithm, 0);
        for repeat in 0..experiment.setup.repeats {
            let round = |report| Round {
                depth: job.request.options.limits.depth.map(|depth| depth.plies()),
                baselines: vec![(algorithm, report)],
                runs: Vec::new(),
                repeat,
            };
            let mut rounds = Vec::from_iter(
                self.unless_interrupted(self.sequential.search_all(&job.searches))?.into_iter().map(round),
            );
            for &(_, processors) in &experiment.setup.rows {
                let timed = self.time(&job, &Schedule::new(processors, self.seed.wrapping_add(repeat as u64)));
                let (reports, time) = self.unless_interrupted(timed)?;
                let crowded = (self.measures_ceiling && processors.get() > 1)
                    .then(|| self.sequential.crowded(&job.searches, processors));
                let (crowded, busy) = (crowded.transpose()?, reports.iter().map(|it| it.work().busy).sum::<Duration>());
                for (round, mut report) in rounds.iter_mut().zip(reports) {
                    let share = report.work().busy.div_duration_f64(busy.max(Duration::from_nanos(1)));
                    (report.elapsed, report.timelines, report.critical_path) = (time.mul_f64(share), Vec::new(), None);
                    round.runs.push(ParallelRun { report, crowded: crowded.map(|crowded| crowded.mul_f64(share)) });
                }
            }
            wrong += if is_exact { rounds.iter().map(Round::disagreements).sum() } else { 0 };
            experiment.rounds.append(&mut rounds);
            self.save(experiment)?;
        }
        require_agreement(wrong)
    }

    /// Also whether every correct search must give the same values.
    fn job(&self, suite: &[Case]) -> Result<(Job, bool)> {
        let mut request = Request::clone(&suite[0].request);
        let limits = request.options.limits;
        let differs = |case: &Case| case.request.options != request.options || case.noted_depth.is_some();
        if self.variants.len() > 1 || limits.time.is_some() || limits.nodes.is_some() || suite.iter().any(differs) {
            return Err(Failure::input(
                "--batch takes one algorithm and table strategy, and --solve or --depth for all positions",
            ));
        }
        (request.position, request.moves, request.options.clear_tables) = (None, Vec::new(), false);
        request.options.fresh = true;
        let position = |Case { request, .. }: &Case| wire::Position {
            text: request.position.clone(),
            moves: request.moves.clone(),
            ..Default::default()
        };
        let (positions, set_up) = (Vec::from_iter(suite.iter().map(position)), request.set_up(self.library)?);
        let searches = positions.iter().map(|position| Ok(set_up(position)?)).collect::<Result<_>>()?;
        let is_exact = request.options.reproducible || limits.depth.is_none();
        Ok((Job { request, positions, searches }, is_exact))
    }

    /// From empty tables. The time runs from the submission to the last result.
    fn time(&mut self, job: &Job, schedule: &Schedule) -> Result<(Vec<Report>, Duration)> {
        let (mut request, mut watch, mut threads) = (job.request.clone(), self.interrupt.watch(warn_of_company), None);
        request.processors = Some(schedule.processors);
        let engine = match &mut self.platform {
            Platform::Simulated(simulator) => {
                simulator.clear_tables();
                let results = simulator.analyze_batches(&[&job.searches], schedule, &mut |_| self.interrupt.flow())?;
                let time = results.iter().map(|&(_, at)| at).max().unwrap_or_default();
                return Ok((results.into_iter().map(|(report, _)| report).collect(), time));
            }
            Platform::Threads(bytes) => {
                let count = schedule.processors.get();
                threads.insert(Engine::threads_with_table(count, *bytes * count as u64)?)
            }
            Platform::Cluster(engine) => engine,
        };
        let mut clearing = request.at(&job.positions[0]);
        (clearing.options.clear_tables, clearing.options.limits.nodes) = (true, Some(1));
        Analysis::new(&clearing, self.library)?.run(engine, &mut watch)?;
        let (started, mut batch, mut reports) =
            (Instant::now(), Batch::new(engine, &request, self.library)?, Vec::new());
        job.positions.chunks(Batch::WINDOW).try_for_each(|run| batch.add(run.to_vec(), &mut watch))?;
        while reports.len() < job.positions.len() && !self.interrupt.is_raised() {
            reports.extend(batch.poll(&mut watch)?.map(|finished| finished.result).transpose()?);
        }
        Ok((reports, started.elapsed()))
    }
}
