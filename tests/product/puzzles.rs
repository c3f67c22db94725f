//! Puzzles: other goals, and what `proven` and "cannot be solved" rest on.

use serde_json::json;

use crate::support::{line_of, results, run};

const BLANK_LAST: &str = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0";
/// Six slides from that goal.
const NEAR_BLANK_LAST: &str = "1 2 3 4 5 0 7 8 10 6 11 12 9 13 14 15";

#[test]
fn a_goal_reaches_every_kind_of_knowledge_and_every_worker() {
    for flags in ["manhattan --threads 1", "linear-conflict --local 2", "none --threads 2"] {
        let line = format!("analyze 15-puzzle --json --table-size 1MiB --knowledge {flags}");
        let result = &run(&line, &["--position", NEAR_BLANK_LAST, "--goal", BLANK_LAST], "").objects()[0];
        assert_eq!((&result["plies"], &result["goal"]), (&json!(6), &json!(BLANK_LAST)), "{flags}");
        let arguments = ["--position", NEAR_BLANK_LAST, "--goal", BLANK_LAST, "--moves", &line_of(result)];
        assert_eq!(run("show 15-puzzle --json", &arguments, "").objects()[0]["goals"], json!([100]));
    }
}

#[test]
fn every_estimate_gives_the_same_lengths_to_a_goal_with_the_blank_in_the_middle() {
    let positions = ["567408321", "281463075", "281043765", "134862705", "123/804/765"];
    for knowledge in ["pdb", "linear-conflict", "manhattan"] {
        let each = results(&format!("analyze 8-puzzle --goal 123804765 --knowledge {knowledge}"), &positions);
        assert_eq!(each.iter().map(|it| it["plies"].as_u64().unwrap()).collect::<Vec<_>>(), [30, 12, 9, 5, 0]);
    }
}

#[test]
fn an_unsolvable_position_names_the_goal_and_the_other_usual_one() {
    let refusal =
        |game: &str, position| run(&format!("analyze {game} --knowledge none"), &["--position", position], "");
    let shown = refusal("15-puzzle", NEAR_BLANK_LAST);
    assert_eq!(shown.status, Some(2));
    assert!(shown.stderr.contains("the goal `0 1 2 3") && shown.stderr.contains(BLANK_LAST), "{}", shown.stderr);
    let shown = refusal("8-puzzle", "0 2 1 3 4 5 6 7 8");
    assert!(shown.stderr.contains("cannot be solved") && !shown.stderr.contains("--goal"), "{}", shown.stderr);
}

#[test]
fn a_goal_that_does_not_fit_is_refused_with_the_cause() {
    let cases = [
        ("chess", "startpos", "only a puzzle"),
        ("tic-tac-toe-kif", "x", "only a puzzle"),
        ("8-puzzle", "1 2", "9 tiles"),
    ];
    for (game, goal, cause) in cases {
        let shown = run(&format!("analyze {game}"), &["--goal", goal], "");
        assert!(
            shown.status == Some(2) && shown.stderr.contains("--goal") && shown.stderr.contains(cause),
            "{}",
            shown.stderr
        );
    }
}

#[test]
fn an_estimate_that_is_too_high_gives_the_shortest_unless_it_is_declared_a_bound() {
    let solve = |declaration: &str, engine: &str| {
        let rules = run("games 8-puzzle", &[], "").stdout + declaration + " = 6 * count misplaced piece.";
        let line = format!("analyze - --json --knowledge rules --table-size 1MiB {engine}");
        run(&line, &["--position", "8 7 6 0 4 1 2 5 3"], rules).objects().remove(0)
    };
    for engine in ["--threads 2", "--local 2"] {
        let result = solve("evaluate", engine);
        assert_eq!(
            [&result["plies"], &result["claim"], &result["assumption"]],
            [&json!(31), &json!("shortest"), &json!(null)]
        );
        let result = solve("admissible evaluate", engine);
        assert!(result["assumption"].as_str().unwrap().contains("evaluate"), "{result}");
    }
}
