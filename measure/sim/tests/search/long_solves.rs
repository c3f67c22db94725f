//! Solves that choose their method and learn their order of moves.

use std::sync::Arc;

use plywood_game::Record;
use plywood_search::{Found, Options, Report};
use plywood_table::Table;

use crate::failures::for_each_seed;
use crate::support::{Subject, options};

fn race(columns: usize, rows: usize) -> Subject {
    let row = |symbol: &str| format!("\"{}\" ", symbol.repeat(columns));
    let (layout, last) =
        (row("B").repeat(2) + &row(".").repeat(rows - 4) + &row("W").repeat(2), char::from(b'`' + columns as u8));
    Subject::new(&format!(
        "dimensions ({columns}, {rows}) pieces {{ pawn 'W' 'B' }} layout {{ {layout} }}
        regions {{ goal [a{rows} to {last}{rows}] [a1 to {last}1] }}
        main = find own pawn, pickup, forward,
            either [step, points at empty field] or [either rotate 45 or rotate -45, step, not points at own piece],
            putdown, try [points at goal, win]."
    ))
}

fn outcome(change: impl FnOnce(&mut Options)) -> Options {
    options(|options| {
        (options.solve, options.outcome_only) = (true, true);
        change(options);
    })
}

fn search(subject: &Subject, record: &Record, options: Options) -> Report {
    subject.search(record, options, &Arc::new(Table::new(32 << 20).unwrap()))
}

#[test]
fn a_long_proof_costs_little_more_than_going_straight_to_the_end() {
    let subject = Subject::new(
        "dimensions (7, 7) pieces { block '*' } regions { mine [a1] [b1] }
        main = find empty field, try [test [find mine, column = 1], north] else east,
            replace by block, step, points at empty field, replace by block.",
    );
    let start = Record::new(subject.game.initial());
    let [usual, straight] =
        [true, false].map(|deepening| search(&subject, &start, outcome(|it| it.deepening = deepening)));
    assert_eq!((usual.verdict.score, straight.verdict.score), (1, 1));
    assert!(usual.work().nodes < 2 * straight.work().nodes, "{:?} and {:?}", usual.work(), straight.work());
}

#[test]
fn a_quick_win_in_a_long_game_is_found() {
    let subject = race(8, 8);
    let record = subject.record("BBB....B/BBB...../......../......../......WW/......../WWWW..../WWWW.... W", "");
    let report = search(&subject, &record, options(|it| (it.solve, it.limits.nodes) = (true, Some(3_000_000))));
    assert_eq!((report.verdict.score > 0, report.verdict.plies), (true, Some(7)));
}

#[test]
fn learning_saves_nodes_and_can_be_repeated() {
    let (mut subject, mut found) = (race(4, 5), Vec::new());
    let start = Record::new(subject.game.initial());
    for learns in [true, true, false] {
        subject.advisor.tutor.take_if(|_| !learns);
        let report = search(&subject, &start, options(|it| it.solve = true));
        found.push((report.verdict.plies, report.work().nodes));
    }
    assert!(found[0] == found[1] && found[0].0 == found[2].0 && found[0].1 < found[2].1, "{found:?}");
}

#[test]
fn a_solve_that_gives_dives_up_survives_failures() {
    let subject = race(4, 5);
    let mut given_up = 0;
    for_each_seed(4, |_, random, schedules| {
        let record = subject.careful_record(4, random);
        let expected = search(&subject, &record, outcome(|_| ())).verdict;
        let found = schedules.analyze(&subject.set_up(&record, outcome(|_| ())), random).verdict;
        assert_eq!((found.score, found.outcome), (expected.score, expected.outcome));
        given_up += schedules
            .journal
            .iter()
            .filter(|it| matches!(&it.found, Found::Pass(_, pass) if pass.value.0.is_empty()))
            .count();
    });
    assert!(given_up > 0);
}
