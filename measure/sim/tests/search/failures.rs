//! Crashes, restarts, pauses, partitions and broken links. `PLYWOOD_SEEDS=FIRST..END` picks other schedules.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use plywood_search::{Depth, Found, Report};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::exactness::{DEPTH_LIMITED, SOLVABLE, random_options};
use crate::support::schedules::Schedules;
use crate::support::{Subject, options, table};

const SEEDS: u64 = 400;

pub fn for_each_seed(count: u64, mut check: impl FnMut(usize, &mut SmallRng, &mut Schedules)) {
    let given = std::env::var("PLYWOOD_SEEDS").unwrap_or_else(|_| format!("0..{count}"));
    let seeds: Range<u64> =
        given.split_once("..").map(|(first, end)| first.parse().unwrap()..end.parse().unwrap()).unwrap();
    for seed in seeds {
        let mut schedules = Schedules::default();
        schedules.failures = 8;
        let outcome =
            catch_unwind(AssertUnwindSafe(|| check(seed as usize, &mut SmallRng::seed_from_u64(seed), &mut schedules)));
        assert!(outcome.is_ok(), "replay with PLYWOOD_SEEDS={seed}..{}", seed + 1);
    }
}

#[test]
fn a_reproducible_value_survives() {
    let subjects = DEPTH_LIMITED.map(|(game, plies, depth)| (Subject::new(game), plies, depth));
    for_each_seed(SEEDS, |seed, random, schedules| {
        let (subject, plies, depth) = &subjects[seed % subjects.len()];
        let record = subject.random_record(*plies, random);
        let options = random_options(random, |options| {
            (options.reproducible, options.limits.depth) = (true, Some(Depth::new(*depth)))
        });
        let expected = subject.search(&record, options, &table()).verdict.score;
        assert_eq!(schedules.analyze(&subject.set_up(&record, options), random).verdict.score, expected);
    });
}

#[test]
fn a_proof_survives() {
    let subjects = SOLVABLE.map(|(game, plies)| (Subject::new(game), plies));
    for_each_seed(SEEDS, |seed, random, schedules| {
        let (subject, plies) = &subjects[seed % subjects.len()];
        let (record, options) =
            (subject.random_record(*plies, random), random_options(random, |options| options.solve = true));
        let expected = subject.search(&record, options, &table()).verdict;
        let found = schedules.analyze(&subject.set_up(&record, options), random).verdict;
        assert_eq!((found.score, found.outcome, found.plies), (expected.score, expected.outcome, expected.plies));
    });
}

/// Trials, promotions and crews that change, for up to three users at once.
#[test]
fn every_position_of_every_batch_survives() {
    let subjects = SOLVABLE.map(|(game, plies)| (Subject::new(game), plies));
    for_each_seed(SEEDS / 2, |_, random, schedules| {
        let batch = |random: &mut SmallRng| {
            let (subject, plies) = subjects.choose(random).unwrap();
            let options = random_options(random, |options| (options.solve, options.all_moves) = (true, false));
            let records = Vec::from_iter((0..random.random_range(1..5)).map(|_| subject.random_record(*plies, random)));
            let each = records.iter().map(|it| (subject.set_up(it, options), subject.search(it, options, &table())));
            each.unzip()
        };
        let (batches, expected): (Vec<Vec<_>>, Vec<Vec<_>>) =
            (0..random.random_range(1..4)).map(|_| batch(random)).unzip();
        let found = schedules.analyze_batches(&Vec::from_iter(batches.iter().map(Vec::as_slice)), random);
        let value = |report: &Report| (report.verdict.score, report.verdict.outcome, report.verdict.plies);
        assert_eq!(Vec::from_iter(found.iter().map(value)), Vec::from_iter(expected.concat().iter().map(value)));
    });
}

/// Without a table, an iteration of IDA* that finds nothing visits the same nodes however it is divided.
#[test]
fn no_job_is_lost_or_counted_twice() {
    let subject = Subject::new("15-puzzle");
    for_each_seed(SEEDS, |_, random, schedules| {
        let record = subject.random_record(1000, random);
        let estimate = u32::from(subject.advisor.knowledge.estimate(record.state()).unwrap().moves);
        let to_depth =
            |depth| options(|options| (options.table, options.limits.depth) = (None, Some(Depth::new(depth))));
        let [before, whole] =
            [estimate + 2, estimate + 4].map(|depth| subject.search(&record, to_depth(depth), &table()));
        let found = schedules.analyze(&subject.set_up(&record, to_depth(estimate + 4)), random);
        assert_eq!(found.verdict.score, whole.verdict.score);
        if whole.verdict.outcome.is_none() && whole.depth > before.depth {
            let mut passes = schedules.journal.iter().filter_map(|checkpoint| match &checkpoint.found {
                Found::Pass(_, solved) => Some(solved.nodes),
                _ => None,
            });
            assert_eq!(passes.next_back(), Some(whole.work().nodes - before.work().nodes));
        }
    });
}
