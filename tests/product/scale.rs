//! `plywood scale`. No test here looks at a real time.

use serde_json::{Value, json};

use crate::KORF_2;
use crate::processes::{Cluster, Process};
use crate::support::run;

const SMALL: &str = "--suite 3 --table-size 1MiB --json --quiet";

fn rows(line: &str, more: &[&str]) -> Vec<Value> {
    let run = run(&format!("scale {line}"), more, "");
    assert_eq!(run.status, Some(0), "{line}: {}", run.stderr);
    run.objects()
}

fn column(rows: &[Value], field: &str) -> Value {
    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
fn every_platform_gives_its_rows_in_the_order_asked_for() {
    for (platform, coordinators) in [("", 0), ("--local --table-servers 1", 1), ("--simulate", 1)] {
        let rows =
            rows(&format!("othello --depth 7 --reproducible --processors 2,1 --repeat 2 {SMALL} {platform}"), &[]);
        assert_eq!(column(&rows, "processors"), json!([2, 1]));
        for row in &rows {
            assert_eq!((&row["runs"], &row["disagreements"], &row["complete"]), (&json!(6), &json!(0), &json!(true)));
            assert_eq!(
                (&row["simulated"], &row["coordinators"]),
                (&json!(platform == "--simulate"), &json!(coordinators))
            );
            assert_eq!(row["messages"] == 0, platform.is_empty());
            assert!(["idle", "communication"].iter().all(|share| (0.0..=1.0).contains(&row[share].as_f64().unwrap())));
        }
        // One thread does the sequential search, every time, so every run must have started from an empty table.
        if platform.is_empty() {
            assert_eq!((&rows[1]["nodes"], &rows[1]["search_overhead"]), (&rows[1]["baseline"]["nodes"], &json!(0.0)));
        }
    }
}

#[test]
fn a_running_cluster_lends_its_first_processors_with_cleared_tables() {
    let mut cluster = Cluster::start();
    let _workers = [cluster.add("worker --threads 2"), cluster.add("worker --threads 2")];
    let line = format!("checkers --depth 9 --no-history --repeat 1 {SMALL} --cluster {}", cluster.address);
    let measured = rows(&line, &["--processors", "1,3"]);
    assert_eq!(column(&measured, "processors"), json!([1, 3]));
    // One processor does the sequential search each time, unless a table has kept something.
    for row in [&measured[0], &rows(&line, &["--processors", "1"])[0]] {
        assert!(row["search_overhead"].as_f64().unwrap().abs() < 0.02, "{row}");
    }
    let refused = run(&format!("scale {line} --processors 5"), &[], "");
    assert_eq!(refused.status, Some(2));
    assert!(refused.stderr.contains("5 processors were asked for, and the cluster has 4"), "{}", refused.stderr);
}

#[test]
fn a_simulation_replays_from_its_report() {
    let line = format!("checkers --simulate --time 20ms --processors 4,32 {SMALL}");
    let first = rows(&line, &[]);
    assert_eq!(rows(&line, &["--node-time", first[0]["settings"]["node_time"].as_str().unwrap()]), first);
}

#[test]
fn the_iteration_that_solves_a_puzzle_is_left_out() {
    let line = "15-puzzle --knowledge manhattan --solve --simulate --processors 4 --json --position";
    let row = &rows(line, &[KORF_2])[0];
    let below = &run(
        "analyze 15-puzzle --knowledge manhattan --depth 53 --threads 1 --table-size 16MiB --json --position",
        &[KORF_2],
        "",
    );
    assert_eq!((&row["depths"], &row["baseline"]["nodes"]), (&json!([54]), &below.objects()[0]["nodes"]));
}

#[test]
fn variants_are_compared_and_saved_with_a_suite_that_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let (out, suite) = (folder.path().to_str().unwrap(), folder.path().join("suite.txt"));
    let line =
        "connect-four --simulate --node-time 1us --processors 4 --algorithm alphabeta,mtdf --table private,replicated";
    let first = rows(&format!("{line} --nodes 20000 {SMALL} --out"), &[out]);
    assert_eq!(column(&first, "algorithm"), json!(["alphabeta", "alphabeta", "mtdf", "mtdf"]));
    assert_eq!(first.iter().map(|row| row["shared_hits"] == 0).collect::<Vec<_>>(), [true, false, true, false]);
    for name in ["scale.json", "scale.csv", "scale.txt", "speedup.svg", "overhead.svg", "timeline-4-mtdf-private.svg"] {
        assert!(std::fs::read_to_string(folder.path().join(name)).unwrap().contains("simulated"), "{name}");
    }
    let again = rows(&format!("{line} --table-size 1MiB --json --positions"), &[suite.to_str().unwrap()]);
    assert_eq!(
        (column(&again, "depths"), column(&again, "nodes")),
        (column(&first, "depths"), column(&first, "nodes"))
    );
}

#[test]
fn every_bundled_game_has_a_suite() {
    for game in run("games --json", &[], "").objects() {
        let name = game["name"].as_str().unwrap();
        assert_eq!(
            rows(&format!("{name} --simulate --node-time 1us --nodes 3000 --processors 2 {SMALL}"), &[])[0]["positions"],
            3
        );
    }
    assert_eq!(
        rows(&format!("othello --solve --processors 2 --repeat 1 {SMALL}"), &[])[0]["depths"],
        json!([null, null, null])
    );
}

#[test]
fn a_solved_suite_reads_back_and_a_search_of_one_node_shows_no_speedup() {
    let solved = run("scale tic-tac-toe --simulate --processors 2 --json --positions -", &[], "X../.../... O  # solve");
    assert_eq!(solved.objects()[0]["depths"], json!([null]), "{}", solved.stderr);
    assert_eq!(rows(&format!("8-puzzle --depth 1 --simulate --processors 2 {SMALL}"), &[])[0]["speedup"], 1.0);
}

#[test]
fn ctrl_c_keeps_what_is_finished() {
    let mut scale = Process::start("scale othello --depth 9 --suite 20 --repeat 1000 --processors 1,2 --json", &[]);
    scale.wait_for_log("position 2 of 20");
    scale.signal("INT");
    let run = scale.finish();
    assert_eq!((run.status, column(&run.objects(), "complete")), (Some(1), json!([false, false])));
    assert!(run.objects()[0]["runs"].as_u64().unwrap() >= 2);
}

#[test]
fn more_processors_than_cores_get_a_warning() {
    let many = std::thread::available_parallelism().unwrap().get() + 1;
    let stderr = |more| run(&format!("scale tic-tac-toe --processors {many} {SMALL} {more}"), &[], "").stderr;
    assert!(stderr("").contains("outnumber") && !stderr("--simulate").contains("outnumber"));
}

#[test]
fn nonsense_is_refused_with_the_reason() {
    let cases = [
        ("--processors 0", "", "from 1 to 1024"),
        ("--simulate --processors 1025", "", "from 1 to 1024"),
        ("--processors 2,2", "", "twice"),
        ("--suite 0", "", "from 1 to 1024"),
        ("--positions -", "# nothing\n", "has no positions"),
        ("--positions -", "XXX/OO./... O\n", "the game is over"),
        ("--simulate --processors 1024 --table-size 1TiB", "", "smaller --table-size"),
        ("--table private,replicated", "", "nothing to compare"),
        ("--latency 1ms", "", "--simulate"),
        ("--simulate --speeds 1,0", "", "from 0.001"),
        ("--simulate --node-time 0ns", "", "at least 1ns"),
        ("--local 1 --processors 2", "", "take 2 local workers"),
        ("--algorithm ida", "", "IDA* solves puzzles"),
        ("--out /dev/null/results", "", "cannot write to"),
    ];
    for (flags, input, reason) in cases {
        let run = run(&format!("scale tic-tac-toe {flags}"), &[], input);
        assert!(
            run.status == Some(2) && run.stdout.is_empty() && run.stderr.contains(reason),
            "{flags}: {}",
            run.stderr
        );
    }
}
