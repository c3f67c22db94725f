//! The search against plain minimax: alone, and spread over machines under seeded schedules.

use plywood_game::{Payoff, Record};
use plywood_search::{Algorithm, Depth, Options, Outcome, Report, TableStrategy};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support::minimax::WIN;
use crate::support::schedules::Schedules;
use crate::support::{Subject, options, table};

/// Pieces shuffle about and capture, so lines repeat and the clock runs out.
pub const SHUFFLE: &str = "dimensions (3, 2) pieces { man 'X' 'O' } layout { \"O.O\" \"X.X\" }
    draw by repetition 3 times  draw after 7 reversible moves
    main = find own man, pickup,
      either [orthogonal, step, points at empty] or [diagonal, step, points at opponent man, irreversible], putdown.
    evaluate = 10 * count own man + mobility.";

/// Taking a stone from the top row earns another move, and the game ends in points.
const EXTRA_TURNS: &str = "dimensions (4, 2) pieces { stone 'X' 'O' }
    main = find empty, replace by own stone, try [row = 2, test [south, step, points at opponent stone], move again].
    no moves = score weights own stone [3 -1 4 1 -5 9 2 6] - weights opponent stone [2 7 -1 8 2 -8 1 8].";

/// A game, the random moves to play first, and a depth that plain minimax can reach.
pub const DEPTH_LIMITED: [(&str, usize, u32); 7] = [
    ("othello", 20, 4),
    ("othello", 54, 7),
    ("checkers", 24, 5),
    ("connect-four", 12, 5),
    ("chess", 200, 2),
    (SHUFFLE, 3, 7),
    (EXTRA_TURNS, 1, 5),
];
pub const SOLVABLE: [(&str, usize); 5] =
    [("tic-tac-toe", 2), ("othello", 53), ("connect-four", 31), (SHUFFLE, 3), (EXTRA_TURNS, 1)];

pub fn random_options(random: &mut SmallRng, change: impl FnOnce(&mut Options)) -> Options {
    let tables =
        [None, Some(TableStrategy::Private), Some(TableStrategy::Partitioned), Some(TableStrategy::Replicated)];
    options(|options| {
        options.algorithm = *[Algorithm::AUTO, Algorithm::ALPHA_BETA, Algorithm::MTDF].choose(random).unwrap();
        options.table = *tables.choose(random).unwrap();
        (options.history, options.deepening) = (random.random_bool(0.8), random.random_bool(0.8));
        change(options);
    })
}

/// A proven line, played out, must end the game with the score that was claimed.
fn assert_line_holds(subject: &Subject, record: &Record, report: &Report) {
    let (game, verdict) = (&*subject.game, &report.verdict);
    let mut end = record.clone();
    verdict.line.iter().for_each(|name| end.play_named(game, name).unwrap());
    let payoff = end.payoff(game, record.state().mover().unwrap()).unwrap();
    match verdict.plies {
        Some(plies) => assert_eq!(
            (verdict.line.len(), payoff == Some(Payoff::Win)),
            (plies.into(), verdict.outcome == Some(Outcome::Win))
        ),
        None if game.profile().has_points => assert_eq!(payoff, Some(Payoff::Points(verdict.score as i16))),
        None => assert!(matches!(payoff, None | Some(Payoff::Draw))),
    }
}

#[test]
fn a_reproducible_search_equals_minimax_under_any_schedule() {
    let mut schedules = Schedules::default();
    for (index, (game, plies, depth)) in DEPTH_LIMITED.into_iter().enumerate() {
        // One table serves every position, so that entries from other roots and other depths are met.
        let (subject, table) = (Subject::new(game), table());
        for seed in (0..30).map(|case| 100 * index as u64 + case) {
            let random = &mut SmallRng::seed_from_u64(seed);
            let record = subject.random_record(plies, random);
            let expected = subject.minimax(&record, depth);
            for _ in 0..4 {
                let options = random_options(random, |options| {
                    (options.reproducible, options.limits.depth) = (true, Some(Depth::new(depth)))
                });
                assert_eq!(
                    subject.search(&record, options, &table).verdict.score,
                    expected,
                    "seed {seed}, alone: {options:?}"
                );
                assert_eq!(
                    schedules.analyze(&subject.set_up(&record, options), random).verdict.score,
                    expected,
                    "seed {seed}: {options:?}"
                );
            }
        }
    }
    assert!(schedules.count >= 500);
    schedules.assert_seen(&["Grant", "Refuse", "Cancel", "Retarget", "Store", "Fetch"]);
    schedules.assert_seen(&["Grant for a bid", "Doubts", "Failures"]);
}

/// These are too deep for plain minimax, so the sequential search with no table stands in for it.
#[test]
fn a_deep_search_equals_the_sequential_one_under_any_schedule() {
    let mut schedules = Schedules::default();
    for (game, plies, depth) in [("othello", 14, 7), ("checkers", 60, 11), ("connect-four", 6, 10), ("chess", 150, 4)] {
        let subject = Subject::new(game);
        for seed in 0..10 {
            let random = &mut SmallRng::seed_from_u64(seed);
            let record = subject.random_record(plies, random);
            let fixed =
                |options: &mut Options| (options.reproducible, options.limits.depth) = (true, Some(Depth::new(depth)));
            let mut plain = options(fixed);
            plain.table = None;
            let expected = subject.search(&record, plain, &table()).verdict.score;
            for _ in 0..4 {
                let options = random_options(random, fixed);
                assert_eq!(
                    schedules.analyze(&subject.set_up(&record, options), random).verdict.score,
                    expected,
                    "{game}, seed {seed}: {options:?}"
                );
            }
        }
    }
    schedules.assert_seen(&["History", "Decline"]);
}

#[test]
fn a_solution_equals_minimax_to_the_end_under_any_schedule() {
    for (index, (game, plies)) in SOLVABLE.into_iter().enumerate() {
        let (subject, table) = (Subject::new(game), table());
        for seed in (0..40).map(|case| 100 * index as u64 + case) {
            let random = &mut SmallRng::seed_from_u64(seed);
            let record = subject.random_record(plies, random);
            let expected = subject.minimax(&record, 100);
            for _ in 0..3 {
                let options = random_options(random, |options| options.solve = true);
                for report in [
                    subject.search(&record, options, &table),
                    Schedules::default().analyze(&subject.set_up(&record, options), random),
                ] {
                    assert_eq!(
                        (report.verdict.score, report.verdict.outcome.is_some()),
                        (expected, true),
                        "seed {seed}: {options:?}"
                    );
                    assert_line_holds(&subject, &record, &report);
                }
            }
            let options = random_options(random, |options| (options.solve, options.outcome_only) = (true, true));
            let verdict = Schedules::default().analyze(&subject.set_up(&record, options), random).verdict;
            assert_eq!(
                (verdict.score, verdict.outcome.is_some(), verdict.plies),
                (expected.signum(), true, None),
                "seed {seed}"
            );
            assert!(!verdict.line.is_empty(), "seed {seed}");
        }
    }
}

#[test]
fn the_bounds_of_an_unfinished_solve_hold() {
    let (mut floors, mut ceilings) = (0, 0);
    for ((game, plies), seed) in SOLVABLE.into_iter().flat_map(|case| (0..12).map(move |seed| (case, seed))) {
        let (subject, random) = (Subject::new(game), &mut SmallRng::seed_from_u64(seed));
        let record = subject.random_record(plies, random);
        let expected = subject.minimax(&record, 100);
        let mut options = random_options(random, |options| (options.solve, options.all_moves) = (true, seed % 2 == 0));
        let whole = subject.search(&record, options, &table()).work().nodes;
        for tenths in 1..10 {
            options.limits.nodes = Some(1 + whole * tenths / 10);
            let verdict = subject.search(&record, options, &table()).verdict;
            let bounds = verdict.least_score.unwrap_or(-WIN)..=verdict.most_score.unwrap_or(WIN);
            assert!(bounds.contains(&expected), "{game}, seed {seed}: {expected} is not in {bounds:?}");
            floors += usize::from(verdict.least_score.is_some());
            ceilings += usize::from(verdict.most_score.is_some());
        }
    }
    assert!(floors > 20 && ceilings > 20, "{floors} floors, {ceilings} ceilings");
}

#[test]
fn every_move_gets_its_own_value() {
    for (game, plies) in SOLVABLE {
        let subject = Subject::new(game);
        for seed in 0..5 {
            let record = subject.random_record(plies, &mut SmallRng::seed_from_u64(seed));
            let report =
                subject.search(&record, options(|options| (options.solve, options.all_moves) = (true, true)), &table());
            assert_eq!(report.moves.len(), subject.game.named_moves(record.state()).unwrap().len());
            assert_eq!(report.verdict, report.moves[0]);
            for verdict in report.moves {
                let mut child = record.clone();
                child.play_named(&*subject.game, &verdict.line[0]).unwrap();
                let sense = if child.state().mover() == record.state().mover() { 1 } else { -1 };
                let expected = sense * subject.minimax(&child, 100);
                assert_eq!(
                    verdict.score,
                    if expected.abs() > 31_000 { expected - expected.signum() } else { expected },
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn a_puzzle_gets_its_shortest_solution_under_any_schedule() {
    let subject = Subject::new("8-puzzle");
    for seed in 0..60 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let record = subject.random_record(40, random);
        let shortest =
            subject.search(&record, options(|options| options.table = None), &table()).verdict.plies.unwrap();
        let options = random_options(random, |options| {
            options.algorithm = Algorithm::IDA;
            options.limits.depth = (!options.deepening).then_some(Depth::new(u32::from(shortest) + 3));
        });
        let report = Schedules::default().analyze(&subject.set_up(&record, options), random);
        assert_eq!(report.verdict.plies, Some(shortest), "seed {seed}: {options:?}");
        assert_line_holds(&subject, &record, &report);
    }
}

/// With no estimate the table does all the pruning, and what earlier positions left in it must not mislead.
#[test]
fn a_puzzles_table_entries_hold_for_other_roots() {
    let informed = Subject::new("8-puzzle");
    let blind = Subject::with(informed.game.clone(), std::sync::Arc::new(plywood_game::NoKnowledge));
    let shared = std::sync::Arc::new(plywood_table::Table::new(16 << 20).unwrap());
    for seed in 0..25 {
        let record = informed.random_record(60, &mut SmallRng::seed_from_u64(seed));
        let expected = informed.search(&record, options(|options| options.table = None), &table()).verdict.plies;
        assert_eq!(blind.search(&record, Options::default(), &shared).verdict.plies, expected, "seed {seed}");
    }
}

#[test]
fn a_puzzle_whose_lines_all_end_is_proven_hopeless() {
    let pegs = "dimensions (5, 1) players 1 pieces { peg 'o' }
        main = find peg, pickup, orthogonal, step, points at peg, remove, step, points at empty, putdown.
        no moves = try [count peg = 1, win].";
    let subject = Subject::new(pegs);
    let solve = |position| subject.search(&subject.record(position, ""), Options::default(), &table()).verdict;
    assert_eq!((solve("oo.o.").outcome, solve("oo.o.").plies), (Some(Outcome::Win), Some(2)));
    assert_eq!((solve("oo.oo").outcome, solve("oo.oo").plies), (Some(Outcome::Loss), None));
}

#[test]
fn a_stored_mate_is_not_trusted_once_history_has_spoiled_it() {
    let (chess, table) = (Subject::new("chess"), table());
    let to_depth = options(|options| options.limits.depth = Some(Depth::new(5)));
    let score =
        |position: &str, moves: &str| chess.search(&chess.record(position, moves), to_depth, &table).verdict.score;
    assert_eq!(score("7k/8/5K2/8/8/8/8/1R6 w - - 0 1", ""), WIN - 3);
    assert_eq!(score("7k/8/5K2/8/8/8/8/1R6 w - - 97 1", ""), WIN - 3);
    assert_eq!(score("7k/8/5K2/8/8/8/8/1R6 w - - 98 1", ""), 0);

    // Black is lost, unless going back to a position that has occurred twice.
    let (start, shuffle) = ("7k/8/8/8/8/8/Q7/K7 w - - 0 1", "a2a3 h8g7 a3a2 g7h8 a2a3 h8g7 a3a2");
    assert!(score("8/6k1/8/8/8/8/Q7/K7 b - - 7 1", "") < -500);
    assert_eq!(score(start, shuffle), 0);
}

#[test]
fn an_evaluation_never_passes_for_a_proof() {
    let othello = Subject::new("othello");
    let record = othello.random_record(48, &mut SmallRng::seed_from_u64(3));
    let verdict =
        othello.search(&record, options(|options| options.limits.depth = Some(Depth::new(8))), &table()).verdict;
    assert_eq!((verdict.outcome, verdict.plies), (None, None));
}

#[test]
fn each_heuristic_saves_nodes() {
    let subject = Subject::new("checkers");
    let nodes = |change: fn(&mut Options)| {
        let mut options = options(change);
        options.limits.depth = Some(Depth::new(10));
        let each = (0..4).map(|seed| {
            subject.search(&subject.random_record(10, &mut SmallRng::seed_from_u64(seed)), options, &table())
        });
        each.map(|report| report.work().nodes).sum::<u64>()
    };
    let with_all = nodes(|_| {});
    let factor = |change| nodes(change) as f64 / with_all as f64;
    let factors = [factor(|it| it.table = None), factor(|it| it.history = false), factor(|it| it.deepening = false)];
    // Just under what they save, since a table that only orders moves, or only cuts off, still saves some.
    assert!(factors.iter().zip([4.0, 2.2, 2.0]).all(|(&factor, least)| factor > least), "{factors:?}");
}

#[test]
fn a_draw_by_the_move_clock_is_proven() {
    for (game, position) in [("checkers", "B:WK1:BK32"), ("chess", "7k/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 60 1")] {
        let subject = Subject::new(game);
        let (record, table) = (subject.record(position, ""), plywood_table::Table::new(16 << 20).unwrap());
        let report = subject.search(&record, options(|options| options.solve = true), &table.into());
        assert_eq!(report.verdict.outcome, Some(Outcome::Draw), "{game}");
        assert_line_holds(&subject, &record, &report);
    }
}

#[test]
fn the_best_move_is_proven_while_others_are_not() {
    let cases = [("chess", "7k/8/5K2/8/8/8/8/1R6 w - - 0 1", 5, 3), ("8-puzzle", "1 0 2 3 4 5 6 7 8", 1, 1)];
    for (game, position, depth, plies) in cases {
        let subject = Subject::new(game);
        let all = options(|options| (options.all_moves, options.limits.depth) = (true, Some(Depth::new(depth))));
        let report = subject.search(&subject.record(position, ""), all, &table());
        assert_eq!(report.verdict.plies, Some(plies), "{game}");
        assert!(report.moves.iter().any(|verdict| verdict.outcome.is_none()), "{game}");
    }
}
