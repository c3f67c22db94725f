//! Checking a suite's answers, and reviewing a game's moves.

use serde_json::{Value, json};

use crate::support::run;

fn column(objects: &[Value], field: &str) -> Value {
    objects.iter().map(|object| object[field].clone()).collect()
}

#[test]
fn check_lists_the_differences_and_sets_the_status() {
    let check = |suite: &str| run("analyze chess --solve --check --json --table-size 1MiB --positions -", &[], suite);
    let line = |answer: &str| format!("6k1/5ppp/8/8/8/8/8/R3K3 w - - {answer}\n");
    let right = line("bm Ra8#; dm 1; id \"first\";");
    let agreed = check(&right);
    assert_eq!((agreed.status, column(&agreed.objects(), "id")), (Some(0), json!(["first"])), "{}", agreed.stderr);
    let differing = check(&(right.clone() + &line("dm 2; id \"second\";") + &line("bm Ra7;")));
    assert_eq!((differing.status, column(&differing.objects(), "agrees")), (Some(1), json!([true, false, false])));
    assert!(differing.stderr.contains("line 2 (second): plies: expected 3, found 1"), "{}", differing.stderr);
    let bad = check(&("8/8 w\n".to_owned() + &right));
    assert_eq!((bad.status, bad.objects().len()), (Some(2), 1));
    assert_eq!(check(&line("")).status, Some(2));
}

#[test]
fn every_move_marks_the_moves_that_lose_value() {
    let review =
        run("analyze tic-tac-toe --solve --every-move --json --table-size 1MiB", &["--moves", "b2 b1 a1 c3"], "");
    assert_eq!(column(&review.objects(), "loses_value"), json!([false, true, false, false, null]));
    assert_eq!(column(&review.objects(), "played"), json!(["b2", "b1", "a1", "c3", null]));
}

#[test]
fn people_read_san_and_programs_read_uci() {
    let analyze =
        |flags: &str| run(&format!("analyze chess --solve --quiet {flags}"), &["--moves", "1. f3 e5 2. g4"], "");
    assert!(analyze("").stdout.contains("best move Qh4#"));
    assert_eq!(analyze("--json").objects()[0]["best_move"], "d8h4");
}
