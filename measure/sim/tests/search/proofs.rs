//! Proof-number search against plain minimax: alone, and spread over machines under seeded schedules.

use std::sync::Arc;

use plywood_game::{Payoff, Record};
use plywood_search::{Algorithm, Options, Outcome, Report, TableStrategy};
use plywood_table::Table;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use crate::exactness::{SHUFFLE, SOLVABLE};
use crate::support::schedules::Schedules;
use crate::support::{Subject, options, table};

fn proving() -> Options {
    options(|options| options.algorithm = Algorithm::PROOF_NUMBER)
}

fn sharing_at_random(random: &mut SmallRng) -> Options {
    let mut options = proving();
    options.table =
        [TableStrategy::Private, TableStrategy::Partitioned, TableStrategy::Replicated].choose(random).copied();
    options
}

/// The outcome is the expected one, and the best move keeps it.
fn assert_proves(subject: &Subject, record: &Record, report: &Report, value: impl Fn(&Record) -> i32, case: &str) {
    let (verdict, expected) = (&report.verdict, value(record).signum());
    assert_eq!((verdict.score, verdict.outcome.is_some(), verdict.plies), (expected, true, None), "{case}");
    let mut child = record.clone();
    child.play_named(&*subject.game, &verdict.line[0]).unwrap();
    let sense = if child.state().mover() == record.state().mover() { 1 } else { -1 };
    assert_eq!(sense * value(&child).signum(), expected, "{case}");
}

#[test]
fn a_proof_agrees_with_minimax_under_any_schedule() {
    for (index, (game, plies)) in SOLVABLE.into_iter().enumerate() {
        let (subject, table) = (Subject::new(game), table());
        for seed in (0..15).map(|case| 100 * index as u64 + case) {
            let random = &mut SmallRng::seed_from_u64(seed);
            let record = subject.random_record(plies, random);
            let context = subject.set_up(&record, sharing_at_random(random));
            for report in [subject.search(&record, proving(), &table), Schedules::default().analyze(&context, random)] {
                assert_proves(
                    &subject,
                    &record,
                    &report,
                    |record| subject.minimax(record, 100),
                    &format!("seed {seed}"),
                );
            }
        }
    }
}

/// With no clock, a draw can take too long to prove. No win here is long, so a long clock gives the same values.
#[test]
fn a_proof_is_safe_where_only_repetition_ends_a_game() {
    let [endless, clocked] = ["", "draw after 30 reversible moves"].map(|clock| {
        let rules = SHUFFLE.replace("draw after 7 reversible moves", clock);
        Subject::new(&rules.replace("(3, 2)", "(3, 3)").replace("\"O.O\" \"X.X\"", "\"O.O\" \"...\" \".X.\""))
    });
    let (shared, mut outcomes) = (table(), Vec::new());
    for seed in 0..40 {
        let record = endless.random_record(seed % 20, &mut SmallRng::seed_from_u64(seed as u64));
        let same = clocked.record(&endless.game.position_text(record.state()), "");
        let mut limited = proving();
        limited.limits.nodes = Some(50_000);
        let fresh = Record::new(record.state().to_buf());
        if let Some(outcome) = endless.search(&fresh, limited, &shared).verdict.outcome {
            let expected = clocked.search(&same, options(|options| options.solve = true), &table()).verdict.outcome;
            assert_eq!(Some(outcome), expected, "seed {seed}");
            outcomes.push(outcome);
        }
    }
    assert!(outcomes.len() > 30 && outcomes.contains(&Outcome::Win) && outcomes.contains(&Outcome::Loss));

    let circling = Subject::new(
        "dimensions (2, 2) pieces { man 'X' 'O' } layout { \"O.\" \".X\" } draw by repetition 3 times
        main = find own man, pickup, orthogonal, step, points at empty, putdown.",
    );
    let context = circling.set_up(&Record::new(circling.game.initial()), proving());
    let spread = Schedules::default().analyze(&context, &mut SmallRng::seed_from_u64(1));
    for report in [circling.search(context.record(), proving(), &table()), spread] {
        assert_eq!(report.verdict.outcome, Some(Outcome::Draw));
    }
}

/// These take many jobs, and are too large for plain minimax.
#[test]
fn a_long_proof_agrees_with_alpha_beta_through_failures() {
    let mut schedules = Schedules::default();
    schedules.failures = 3;
    for (game, plies) in [("othello", 48), ("connect-four", 18)] {
        let subject = Subject::new(game);
        let value =
            |record: &Record| subject.search(record, options(|options| options.solve = true), &table()).verdict.score;
        for seed in 0..8 {
            let random = &mut SmallRng::seed_from_u64(seed);
            let record = subject.random_record(plies, random);
            let report = schedules.analyze(&subject.set_up(&record, sharing_at_random(random)), random);
            assert_proves(&subject, &record, &report, value, &format!("{game}, seed {seed}"));
        }
    }
    schedules.assert_seen(&["Grant", "Cancel", "Store"]);
}

#[test]
fn a_proof_ends_in_a_table_of_one_bucket() {
    let subject = Subject::new("tic-tac-toe");
    let report = subject.search(&Record::new(subject.game.initial()), proving(), &Arc::new(Table::new(0).unwrap()));
    assert_eq!(report.verdict.outcome, Some(Outcome::Draw));
}

#[test]
fn a_stored_proof_is_not_trusted_once_history_has_spoiled_it() {
    let (chess, table) = (Subject::new("chess"), table());
    for (clock, outcome) in [(90, Outcome::Win), (97, Outcome::Win), (98, Outcome::Draw)] {
        let mut record = chess.record(&format!("7k/8/5K2/8/8/8/8/1R6 w - - {clock} 1"), "");
        let verdict = chess.search(&record, proving(), &table).verdict;
        assert_eq!(verdict.outcome, Some(outcome), "{clock}");
        verdict.line.iter().for_each(|name| record.play_named(&*chess.game, name).unwrap());
        let payoff = record.payoff(&*chess.game, plywood_game::Role(0)).unwrap();
        assert_eq!(payoff == Some(Payoff::Win), outcome == Outcome::Win, "{clock}");
    }
}

#[test]
fn every_move_gets_its_own_outcome() {
    let subject = Subject::new("tic-tac-toe");
    let record = subject.random_record(3, &mut SmallRng::seed_from_u64(1));
    let mut all = proving();
    all.all_moves = true;
    let moves = subject.search(&record, all, &table()).moves;
    assert_eq!(moves.len(), 6);
    for verdict in moves {
        let mut child = record.clone();
        child.play_named(&*subject.game, &verdict.line[0]).unwrap();
        assert_eq!((verdict.score, verdict.outcome.is_some()), (-subject.minimax(&child, 100).signum(), true));
    }
}

#[test]
fn a_proof_does_not_start_with_a_way_back_to_the_root() {
    let subject = Subject::new(
        r#"dimensions (1, 1) pieces { mark 'X' 'O' } variables { n 0 to 3 }
        draw by repetition 3 times  draw after 100 reversible moves
        main = either [n = 0, set n to 1, say "wait"] or [n = 1, set n to 0, say "back"] or [n = 0, set n to 2, say "go"]
          or [n = 2, set n to 3, either say "a" or say "b" or say "c"] or [n = 3, win]."#,
    );
    let record = Record::read(&*subject.game, None, &["wait", "back"].map(str::to_owned)).unwrap();
    for seed in 0..10 {
        let report =
            Schedules::default().analyze(&subject.set_up(&record, proving()), &mut SmallRng::seed_from_u64(seed));
        assert_eq!(
            (report.verdict.outcome, report.verdict.line[0].as_str()),
            (Some(Outcome::Win), "go"),
            "seed {seed}"
        );
    }
}

#[test]
fn a_hard_move_does_not_hide_one_that_wins() {
    let chess = Subject::new("chess");
    let mut all = proving();
    (all.all_moves, all.limits.nodes) = (true, Some(400_000));
    let report = chess.search(&chess.record("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", ""), all, &table());
    assert_eq!((report.verdict.outcome, report.verdict.line[0].as_str()), (Some(Outcome::Win), "a1a8"));
    assert!(report.moves.iter().any(|verdict| verdict.outcome.is_none()));
}
