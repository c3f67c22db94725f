//! Crashes, restarts, pauses, partitions and broken links. `PLYWOOD_SEEDS=FIRST..END` picks other schedules.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use plywood_search::Depth;
use rand::SeedableRng;
use rand::rngs::SmallRng;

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
            let last_pass = schedules.journal.iter().rfind(|checkpoint| checkpoint.child.is_none()).unwrap();
            assert_eq!(last_pass.solved.nodes, whole.work().nodes - before.work().nodes);
        }
    });
}
