//! Long solves: what a restart repeats, and what they say on the way. Every time here is virtual.

use std::time::Duration;

use plywood_search::{Algorithm, Options, Search};
use plywood_sim::Failure;
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::support::lab::Lab;
use crate::support::{Subject, options};

/// One pass of some 700,000 nodes, and smaller ones before it.
fn puzzle() -> Search {
    let subject = Subject::new("15-puzzle");
    subject.set_up(&subject.record("13 5 4 10 9 12 8 14 2 3 7 1 0 15 11 6", ""), Options::to_depth(53))
}

#[test]
fn killing_every_process_repeats_little() {
    let othello = Subject::new("othello");
    let record = othello.random_record(43, &mut SmallRng::seed_from_u64(2));
    let proof = options(|options| options.algorithm = Algorithm::PROOF_NUMBER);
    for search in [puzzle(), othello.set_up(&record, Options::solving()), othello.set_up(&record, proof)] {
        let (whole, time) = Lab::default().run_one([1, 2], &search);
        let crash =
            |machine| (time.mul_f64(0.65), Failure::Crash { machine, downtime: Some(Duration::from_millis(10)) });
        let (resumed, longer) = Lab { failures: vec![crash(0), crash(1)], ..Lab::default() }.run_one([1, 2], &search);
        assert_eq!((resumed.verdict.score, resumed.verdict.outcome), (whole.verdict.score, whole.verdict.outcome));
        assert!(longer < time.mul_f64(1.25), "{time:?} and then {longer:?}, {:?}", search.options().algorithm);
        assert!(resumed.earlier_work().unwrap().nodes > whole.work().nodes / 2);
    }
}

#[test]
fn the_time_left_is_about_right_and_moves_get_settled() {
    for shape in [[1, 1], [2, 1]] {
        let mut lab = Lab::default();
        let (whole, _) = lab.run_one(shape, &puzzle());
        let later = Vec::from_iter(lab.progress.iter().filter(|report| report.elapsed > whole.elapsed / 4));
        let ratios = later.iter().map(|it| it.prospect.unwrap().time_left.div_duration_f64(whole.elapsed - it.elapsed));
        let ratios = Vec::from_iter(ratios);
        assert!(2 * ratios.iter().filter(|ratio| (0.5..2.0).contains(*ratio)).count() > ratios.len(), "{ratios:?}");
        assert!(later.iter().any(|it| it.prospect.is_some_and(|it| (1..it.moves).contains(&it.settled_moves))));
        assert_eq!(whole.prospect, None);
    }
}
