//! Monte Carlo search on simulated clusters with failures, whose tables are so small that its trees are pruned.

use plywood_search::Algorithm;
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::support::schedules::Schedules;
use crate::support::{Subject, options, table};

#[test]
fn what_it_proves_is_what_exhaustive_search_proves() {
    let mut schedules = Schedules::default();
    schedules.failures = 2;
    let games = [
        ("tic-tac-toe", 4),
        ("tic-tac-toe-kif", 4),
        ("tic-tac-toe-epilog", 4),
        ("buttons-and-lights", 2),
        ("connect-three-trio", 19),
    ];
    for (name, plies) in games {
        let (subject, random, mut proofs) = (Subject::new(name), &mut SmallRng::seed_from_u64(1), 0);
        for _ in 0..20 {
            let record = subject.random_record(plies, random);
            let sampling = options(|it| (it.algorithm, it.limits.nodes) = (Algorithm::MONTE_CARLO, Some(100_000)));
            let sampled = schedules.analyze(&subject.set_up(&record, sampling), random).verdict;
            if sampled.outcome.is_some() {
                let exact = subject.search(&record, options(|it| it.solve = true), &table()).verdict;
                assert_eq!((sampled.outcome, &sampled.goals), (exact.outcome, &exact.goals), "{name}");
                proofs += 1;
            }
            let mut played = record.clone();
            sampled.line.iter().for_each(|step| played.play_named(&*subject.game, step).unwrap());
            assert!(!sampled.line.is_empty());
        }
        assert!(proofs >= 5, "{name}: only {proofs} proofs");
    }
    schedules.assert_seen(&["Counts"]);
}

#[test]
fn roles_that_move_at_once_each_find_their_dominant_move() {
    let dilemma = Subject::new(
        "(role a) (role b) (other a b) (other b a) (init start) (move keep) (move tell)
         (<= (legal ?r ?m) (role ?r) (move ?m)) (<= (next (did ?r ?m)) (does ?r ?m)) (<= terminal (not (true start)))
         (pays keep keep 60) (pays keep tell 0) (pays tell keep 100) (pays tell tell 30)
         (<= (goal ?r ?n) (other ?r ?s) (true (did ?r ?m)) (true (did ?s ?k)) (pays ?m ?k ?n))",
    );
    let random = &mut SmallRng::seed_from_u64(2);
    let sampling = options(|it| (it.algorithm, it.limits.nodes) = (Algorithm::MONTE_CARLO, Some(20_000)));
    let context = dilemma.set_up(&dilemma.random_record(0, random), sampling);
    for _ in 0..10 {
        let verdict = Schedules::default().analyze(&context, random).verdict;
        assert_eq!((verdict.line, verdict.outcome), (vec!["(tell tell)".to_owned()], None));
    }
}
