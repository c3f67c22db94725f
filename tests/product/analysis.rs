//! `analyze`, in one process and on a local cluster.

use serde_json::json;

use crate::support::{line_of, per_worker, results, run};
use crate::{FFO_1, KORF_2};

const SMALL: &str = "--table-size 16MiB";

#[test]
fn the_main_job_runs_on_a_local_cluster() {
    let shown =
        run(&format!("analyze othello --solve --local 2 --table-servers 1 {SMALL}"), &["--position", FFO_1], "");
    assert_eq!(shown.status, Some(0), "{}", shown.stderr);
    assert!(shown.stdout.starts_with("best move g8: +18 (win), proven\n"), "{}", shown.stdout);
    for expected in ["ttserver-", " 1  . . X X X X X .", "black to move", "depth   3"] {
        assert!(shown.stderr.contains(expected), "{}", shown.stderr);
    }
}

#[test]
fn every_worker_searches_and_the_shared_tables_are_shared() {
    for servers in [0, 1] {
        for strategy in ["private", "partitioned", "replicated"] {
            let flags = format!("--local 2 --table-servers {servers} --table {strategy} {SMALL}");
            let result = &results(&format!("analyze 15-puzzle --knowledge manhattan {flags}"), &[KORF_2])[0];
            assert_eq!((&result["plies"], &result["proven"]), (&json!(55), &json!(true)), "{flags}");
            assert_eq!(per_worker(result, "nodes").iter().filter(|&&nodes| nodes > 0).count(), 2, "{flags}");
            assert_eq!(per_worker(result, "nodes").iter().sum::<u64>(), result["nodes"], "{flags}");
            assert_eq!(per_worker(result, "shared_hits").iter().sum::<u64>() > 0, strategy != "private", "{flags}");
            let end = run("show 15-puzzle --json", &["--position", KORF_2, "--moves", &line_of(result)], "");
            assert_eq!(end.objects()[0]["goals"], json!([100]), "{flags}");
        }
    }
}

/// The search's own tests check the sequential search against plain minimax.
#[test]
fn a_reproducible_score_is_the_same_on_any_number_of_threads_and_workers() {
    let cases = [
        ("othello --depth 7", "---------------------------OX------XXX-------------------------- O"),
        ("checkers --depth 9", "W:W17,21,22,K3,30:B5,9,12,K26,K27"),
    ];
    for (game, position) in cases {
        let score = |flags: &str| {
            results(&format!("analyze {game} --reproducible {SMALL} {flags}"), &[position])[0]["score"].clone()
        };
        let expected = score("--threads 1 --no-table --no-history --no-deepening");
        for algorithm in ["alphabeta", "mtdf"] {
            for processors in ["--threads", "--local"] {
                for count in [1, 2, 4, 8] {
                    let flags = format!("--algorithm {algorithm} {processors} {count}");
                    assert_eq!(score(&flags), expected, "{game} {flags}");
                }
            }
        }
    }
}

#[test]
fn results_have_the_documented_fields() {
    let solve = |flags: &str, position: &str| {
        let result = &results(&format!("analyze {flags} {SMALL}"), &[position])[0];
        json!(["best_move", "score", "proven", "outcome", "plies"].map(|field| &result[field]))
    };
    assert_eq!(solve("othello --solve", FFO_1), json!(["g8", 18, true, "win", null]));
    assert_eq!(
        solve("othello --solve --outcome-only", FFO_1).as_array().unwrap()[1..],
        json!([1, true, "win", null]).as_array().unwrap()[..]
    );
    assert_eq!(solve("chess --solve", "7k/8/6K1/8/8/8/8/R7 w - -"), json!(["a1a8", 31_999, true, "win", 1]));
    assert_eq!(solve("chess", "R6k/8/6K1/8/8/8/8/8 b - -"), json!([null, -32_000, true, "loss", 0]));
    assert_eq!(solve("tic-tac-toe", "X../.O./.OX X"), json!(["b3", 0, true, "draw", null]));
    assert_eq!(solve("8-puzzle", "1 0 2 3 4 5 6 7 8"), json!(["1", -1, true, "win", 1]));
    assert_eq!(solve("8-puzzle", "0 1 2 3 4 5 6 7 8"), json!([null, 0, true, "win", 0]));
    assert_eq!(solve("15-puzzle --depth 47 --knowledge manhattan", KORF_2), json!([null, -49, false, null, null]));
}

/// The scores are the Fédération Française d'Othello's.
#[test]
fn all_moves_are_scored() {
    let result = &results(&format!("analyze othello --solve --all-moves --local 2 {SMALL}"), &[FFO_1])[0];
    let scores: Vec<_> =
        result["moves"].as_array().unwrap().iter().map(|each| each["score"].as_i64().unwrap()).collect();
    assert_eq!((scores, &result["moves"][1]["move"]), (vec![18, 12, 6, 6, 4, -4, -22, -24], &json!("h1")));
}

#[test]
fn limits_end_a_search_with_a_move() {
    for flags in
        ["--nodes 20000 --threads 1", "--nodes 20000 --local 2", "--time 200ms", "--time 200ms --local 1", "--nodes 1"]
    {
        let result = &results(&format!("analyze chess {flags} {SMALL}"), &["startpos"])[0];
        assert!(
            result["best_move"].is_string() && result["proven"] == false && result["outcome"].is_null(),
            "{flags}: {result}"
        );
    }
}

#[test]
fn a_users_own_rules_travel_to_the_workers() {
    // Take one or two stones; whoever takes the last wins. Multiples of three lose.
    let rules = "dimensions (10, 1) pieces { stone 'o' } layout { \"oooooooooo\" }
        main = take, either [] or take.  take = find stone, not [east, step, points at stone], remove.";
    let result = &run(&format!("analyze - --json --local 2 {SMALL}"), &[], rules).objects()[0];
    assert_eq!((&result["best_move"], &result["outcome"], &result["plies"]), (&json!("j1"), &json!("win"), &json!(7)));
}

#[test]
fn a_proof_says_what_it_has_and_has_not_shown() {
    let text = |flags: &str| {
        crate::support::run(&format!("analyze {flags} --algorithm pn --table-size 16MiB"), &[], "").stdout
    };
    assert!(text("tic-tac-toe --local 2").contains(": draw, proven"));
    assert!(text("chess --threads 2 --nodes 50000").contains(": unknown, not proven"));
}

#[test]
fn an_unfinished_solve_does_not_read_like_a_result() {
    let text = |flags: &str| run(&format!("analyze {flags} --solve --quiet {SMALL}"), &[], "").stdout;
    assert!(text("othello --threads 1 --no-deepening --nodes 1").starts_with("no result: "));
    for place in ["--threads 1", "--local 1"] {
        let unfinished = text(&format!("connect-four --nodes 300000 {place}"));
        assert!(unfinished.starts_with("most promising move ") && unfinished.contains("not solved"), "{unfinished}");
        assert!(unfinished.contains("proven so far: no loss in under "), "{unfinished}");
    }
}
