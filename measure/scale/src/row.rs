//! The arithmetic: from runs to speedup and overheads.

use std::time::Duration;

use plywood_search::{Report, Timeline, Work};

use crate::experiment::{Experiment, Round, Setup, Variant};

/// The figures for one variant on one number of processors. Times and counts are for the suite, as a mean of the repeats.
#[derive(Clone, Debug)]
pub struct Row {
    pub(crate) variant: Variant,
    pub(crate) processors: usize,
    pub(crate) totals: Totals,
    pub(crate) speedup: f64,
    /// Of the single runs' speedups.
    pub(crate) spread: Spread,
    /// The speedup that independent searches achieve.
    pub(crate) ceiling: Option<f64>,
    /// The speedup if the search took only its critical path.
    pub(crate) most_speedup: Option<f64>,
    pub(crate) search_overhead: f64,
    /// This and the next two are shares of the processors' time.
    pub(crate) synchronisation: f64,
    pub(crate) communication: f64,
    pub(crate) imbalance: f64,
    pub(crate) disagreements: usize,
    /// Of the first position.
    pub(crate) timelines: (Duration, Vec<Timeline>),
}

/// The sum of some runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Totals {
    elapsed: Duration,
    pub work: Work,
    critical_path: Option<Duration>,
    /// How many times the runs cover the suite.
    suites: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread {
    /// A single run has none.
    pub deviation: Option<f64>,
    pub least: f64,
    pub most: f64,
}

/// An experiment's figures so far.
#[derive(Clone, Debug)]
pub struct Summary<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) rounds: &'a [Round],
    /// The algorithm whose sequential search was the fastest, and its totals.
    pub(crate) baseline: (&'static str, Totals),
    pub(crate) rows: Vec<Row>,
}

impl Totals {
    fn of<'a>(reports: impl Iterator<Item = &'a Report> + Clone, positions: usize) -> Self {
        Self {
            elapsed: reports.clone().map(|report| report.elapsed).sum(),
            work: reports.clone().map(Report::work).sum(),
            critical_path: reports.clone().map(critical_path).sum(),
            suites: reports.count() as f64 / positions as f64,
        }
    }

    pub fn seconds(&self) -> f64 {
        self.elapsed.as_secs_f64() / self.suites
    }

    /// The time that all processors spent searching.
    pub fn work_seconds(&self) -> f64 {
        self.work.busy.as_secs_f64() / self.suites
    }

    pub fn critical_path_seconds(&self) -> Option<f64> {
        self.critical_path.map(|time| time.as_secs_f64() / self.suites)
    }

    pub fn count(&self, field: fn(&Work) -> u64) -> u64 {
        (field(&self.work) as f64 / self.suites).round() as u64
    }
}

impl Spread {
    fn of(samples: &[f64]) -> Self {
        let mean = samples.iter().sum::<f64>() / samples.len() as f64;
        let squares: f64 = samples.iter().map(|sample| (sample - mean).powi(2)).sum();
        Self {
            deviation: (samples.len() > 1).then(|| (squares / (samples.len() - 1) as f64).sqrt()),
            least: samples.iter().copied().fold(f64::INFINITY, f64::min),
            most: samples.iter().copied().fold(0.0, f64::max),
        }
    }
}

/// A search that is settled at its root takes no time that can be measured, and so shows no speedup.
fn speedup(sequential: Duration, parallel: Duration, work: Work) -> f64 {
    if work.nodes == 0 { 1.0 } else { ratio(sequential, parallel) }
}

/// A node on it takes as long as the run's mean node.
fn critical_path(report: &Report) -> Option<Duration> {
    let work = report.work();
    let nodes = report.critical_path.or((work.nodes == 0).then_some(0))?;
    Some(work.busy.mul_f64((nodes as f64 / work.nodes.max(1) as f64).min(1.0)))
}

fn ratio(time: Duration, to: Duration) -> f64 {
    time.div_duration_f64(to.max(Duration::from_nanos(1)))
}

impl Row {
    pub(crate) fn efficiency(&self) -> f64 {
        self.speedup / self.processors as f64
    }
}

impl Experiment {
    /// The figures, over the rounds that every row has finished or, if there is none, the rows that are finished.
    pub fn summary(&self) -> Option<Summary<'_>> {
        let complete = self.rounds.iter().take_while(|round| round.runs.len() == self.setup.rows.len()).count();
        let rounds = self.rounds.get(..complete.max(1)).filter(|rounds| !rounds[0].runs.is_empty())?;
        let positions = rounds.len().min(self.setup.positions.len());
        let each = rounds[0].baselines.iter().enumerate().map(|(index, &(algorithm, _))| {
            (index, algorithm, Totals::of(rounds.iter().map(|round| &round.baselines[index].1), positions))
        });
        let (best, algorithm, baseline) = each.min_by_key(|(.., totals)| totals.elapsed)?;
        let rows =
            self.setup.rows.iter().take(rounds[0].runs.len()).enumerate().map(|(index, &(variant, processors))| {
                let (runs, processors) = (rounds.iter().map(|round| &round.runs[index]), processors.get());
                let totals = Totals::of(runs.clone().map(|run| &run.report), positions);
                let speedups = rounds.iter().zip(runs.clone()).map(|(round, run)| {
                    speedup(round.baselines[best].1.elapsed, run.report.elapsed, run.report.work())
                });
                let share = |time| ratio(time, totals.elapsed * processors as u32).min(1.0);
                let (idle, first) = (1.0 - share(totals.work.busy), &rounds[0].runs[index].report);
                let synchronisation = share(totals.work.synchronising).min(idle);
                let crowded = runs.clone().map(|run| run.crowded).sum::<Option<Duration>>();
                Row {
                    speedup: speedup(baseline.elapsed, totals.elapsed, totals.work),
                    spread: Spread::of(&speedups.collect::<Vec<_>>()),
                    ceiling: crowded.map(|crowded| processors as f64 * ratio(baseline.elapsed, crowded)),
                    most_speedup: totals.critical_path.map(|path| speedup(baseline.elapsed, path, totals.work)),
                    search_overhead: totals.work.evaluations.max(1) as f64 / baseline.work.evaluations.max(1) as f64
                        - 1.0,
                    communication: share(totals.work.communicating),
                    imbalance: idle - synchronisation,
                    disagreements: rounds.iter().filter(|round| !round.agrees_with(&round.runs[index].report)).count(),
                    timelines: (first.elapsed, first.timelines.clone()),
                    synchronisation,
                    variant,
                    processors,
                    totals,
                }
            });
        Some(Summary { setup: &self.setup, rounds, baseline: (algorithm, baseline), rows: rows.collect() })
    }
}

impl Summary<'_> {
    /// Whether every planned run is in it.
    pub(crate) fn is_complete(&self) -> bool {
        self.rounds.len() == self.setup.positions.len() * self.setup.repeats && self.rows.len() == self.setup.rows.len()
    }

    /// The positions that it covers.
    pub(crate) fn positions(&self) -> usize {
        self.rounds.len().min(self.setup.positions.len())
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use std::num::NonZero;

    use super::*;
    use crate::{Hardware, ParallelRun};

    fn report(seconds: u64, evaluations: u64, score: i32) -> Report {
        let (mut report, mut work) = (Report::default(), Work::default());
        (report.elapsed, report.verdict.score) = (Duration::from_secs(seconds), score);
        (work.nodes, report.critical_path) = (evaluations * 8, Some(evaluations));
        (work.evaluations, work.busy, work.synchronising) = (evaluations, report.elapsed * 3, report.elapsed / 4);
        report.workers = vec![(String::new(), work)];
        report
    }

    /// Two rounds of two rows on four processors, and a third that was cut short.
    pub fn experiment(game: &str) -> Experiment {
        let round = |baseline: u64, runs: &[(u64, i32)]| Round {
            repeat: 0,
            depth: Some(5),
            baselines: vec![("alphabeta", report(2 * baseline, 300, 0)), ("mtdf", report(baseline, 100, 0))],
            runs: runs
                .iter()
                .map(|&(time, score)| ParallelRun { report: report(time, 127, score), crowded: None })
                .collect(),
        };
        let row = |algorithm| (Variant { algorithm, table: "private" }, NonZero::new(4).unwrap());
        let setup = Setup {
            game: game.to_owned(),
            platform: "machines".to_owned(),
            simulated: true,
            has_coordinator: true,
            table_servers: 0,
            rows: vec![row("alphabeta"), row("mtdf")],
            positions: vec![String::new(); 3],
            repeats: 1,
            hardware: Hardware::detect(),
            settings: Default::default(),
        };
        Experiment {
            setup,
            rounds: vec![round(8, &[(4, 0), (1, 0)]), round(16, &[(4, 1), (1, 0)]), round(99, &[(1, 0)])],
        }
    }

    #[test]
    fn a_row_is_measured_against_the_fastest_baseline_on_the_finished_rounds() {
        let experiment = experiment("game");
        let summary = experiment.summary().unwrap();
        let row = &summary.rows[0];
        assert_eq!((summary.baseline.0, summary.positions(), summary.is_complete()), ("mtdf", 2, false));
        assert_eq!((row.totals.seconds(), row.speedup, row.efficiency(), row.disagreements), (8.0, 3.0, 0.75, 1));
        assert_eq!((row.totals.work_seconds(), row.totals.critical_path_seconds()), (24.0, Some(3.0)));
        assert_eq!(row.most_speedup, Some(8.0));
        assert_eq!(experiment.rounds.iter().map(Round::disagreements).collect::<Vec<_>>(), [0, 1, 0]);
        assert_eq!((row.spread.least, row.spread.most, row.spread.deviation), (2.0, 4.0, Some(2f64.sqrt())));
        assert_eq!(((100.0 * row.search_overhead).round(), row.synchronisation, row.imbalance), (27.0, 0.0625, 0.1875));
    }

    #[test]
    fn with_no_finished_round_the_finished_rows_are_kept() {
        let mut experiment = experiment("game");
        experiment.rounds.drain(..2);
        assert_eq!(experiment.summary().unwrap().rows.len(), 1);
        experiment.rounds[0].runs.clear();
        assert!(experiment.summary().is_none());
    }
}
