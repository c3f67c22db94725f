//! Rules that are slow, endless or huge, and machines that are small.

#[path = "../support/hostile.rs"]
mod suite;

use std::path::Path;
use std::process::{Command, Stdio};

use crate::processes::{Cluster, Process, eventually};
use crate::support::{plywood, run};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hostile");

fn rules(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

#[test]
fn another_user_is_answered_beside_them_all() {
    suite::withstand(Path::new(FOLDER));
}

#[test]
fn a_time_limit_frees_the_processors_in_the_middle_of_a_random_game() {
    let (mut cluster, line) = (Cluster::start(), "analyze --algorithm mcts --time 2s --json");
    let worker = cluster.add("worker --threads 2");
    for line in [cluster.line(line), format!("{line} --threads 2 --table-size 1MiB")] {
        let run = run(&line, &[&rules("slow-steps.mg")], "");
        assert!(run.status == Some(0) && run.objects()[0]["proven"] == false, "{}", run.stderr);
    }
    worker.wait_until_at_rest();
}

#[test]
fn rules_that_are_too_slow_for_a_time_limit_are_refused() {
    let slower = std::fs::read_to_string(rules("slow-start.kif")).unwrap() + "(digit a) (digit b) (digit c) (digit d)";
    let run = run("analyze - --time 1s --interpret --table-size 1MiB", &[], slower);
    assert!(run.status == Some(2) && run.stderr.contains("too slow for this time limit"), "{}", run.stderr);
}

#[test]
fn a_time_limit_does_without_metagaming_that_would_not_end() {
    let mut cluster = Cluster::start();
    let _worker = cluster.add("worker --threads 1");
    let line = "analyze --time 1s --json";
    for line in [cluster.line(line), format!("{line} --threads 1 --table-size 1MiB")] {
        let run = run(&line, &[&rules("growing-terms.kif")], "");
        assert!(run.status == Some(0) && run.objects()[0]["proven"] == false, "{}", run.stderr);
    }
}

#[test]
fn a_worker_forgets_old_games_to_make_room() {
    let (mut cluster, rules) = (Cluster::start(), run("games tic-tac-toe", &[], "").stdout);
    let _worker = small_worker(&mut cluster, 1200);
    for edition in 0..12 {
        let run = run(&cluster.line("analyze - --depth 2"), &[], format!("{rules}// {edition}\n"));
        assert_eq!(run.status, Some(0), "{}", run.stderr);
    }
}

#[test]
fn a_cancel_stops_the_coordinators_own_work_for_good() {
    let journal = tempfile::tempdir().unwrap();
    let mut cluster = Cluster::start_with(&format!("--data {}", journal.path().display()), "");
    let _worker = cluster.add("worker --threads 1");
    assert_eq!(run(&cluster.line("analyze --solve --detach"), &[&rules("slow-start.kif")], "").status, Some(0));
    assert_eq!(cluster.ask("jobs cancel 1")[0]["state"], "cancelled");
    cluster.coordinator.wait_until_at_rest();
    cluster.kill();
    cluster.restart();
    cluster.coordinator.wait_until_at_rest();
}

#[test]
fn sigterm_ends_every_process_in_the_middle_of_the_rules() {
    let mut cluster = Cluster::start();
    let worker = cluster.add("worker --threads 1");
    let searches = [("slow-steps.mg", "--algorithm mcts --time 1h"), ("slow-start.kif", "--solve")];
    searches
        .iter()
        .for_each(|(name, search)| _ = run(&cluster.line(&format!("analyze --detach {search}")), &[&rules(name)], ""));
    let mut alone = Process::start("analyze --solve --interpret --table-size 1MiB", &[&rules("slow-start.kif")]);
    alone.wait_for_log("shown");
    eventually("the worker is busy", || cluster.ask("cluster status")[0]["workers"][0]["idle"] == 0.0);
    for (mut process, status) in [(worker, 0), (cluster.coordinator, 0), (alone, 1)] {
        process.signal("TERM");
        eventually("it has ended", || process.0.try_wait().unwrap().is_some());
        assert_eq!(process.finish().status, Some(status));
    }
}

#[test]
fn a_cancel_ends_a_build_of_databases_that_nobody_else_waits_for() {
    let (cluster, cache) = (Cluster::start(), tempfile::tempdir().unwrap());
    let mut command = plywood(&format!("worker --threads 1 --table-size 1MiB --join {}", cluster.address), &[]);
    let mut worker = Process(command.env("PLYWOOD_CACHE", cache.path()).spawn().unwrap());
    cluster.ask("analyze 24-puzzle --knowledge pdb-large --detach");
    worker.wait_for_log("building pattern databases");
    assert_eq!(cluster.ask("analyze tic-tac-toe-kif --solve")[0]["outcome"], "draw");
    assert_eq!(cluster.ask("analyze 8-puzzle --position 1,0,2,3,4,5,6,7,8")[0]["plies"], 1);
    cluster.ask("jobs cancel 1");
    worker.wait_until_at_rest();
    let bytes: u64 = std::fs::read_dir(cache.path()).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(bytes < 1 << 20, "a large database was finished");
}

/// A worker with this much address space.
fn small_worker(cluster: &mut Cluster, mebibytes: u32) -> Process {
    let script = format!(r#"ulimit -v {} && exec "$0" worker --threads 1 --join {}"#, mebibytes << 10, cluster.address);
    let mut command = Command::new("sh");
    let worker =
        Process(command.args(["-c", &script, env!("CARGO_BIN_EXE_plywood")]).stderr(Stdio::piped()).spawn().unwrap());
    cluster.coordinator.wait_for_log(" joined from ");
    worker
}

#[test]
fn a_worker_with_little_memory_sits_out_what_it_cannot_hold() {
    let filler = (0..150_000).map(|number| format!("(filler {number} x)\n"));
    let long_rules = run("games tic-tac-toe-kif", &[], "").stdout + &filler.collect::<String>();
    let mut cluster = Cluster::start();
    let _small = small_worker(&mut cluster, 400);
    let alone = run(&cluster.line("analyze tic-tac-toe --solve"), &[], "");
    assert!(
        alone.status == Some(1) && alone.stderr.contains("worker-1: there is too little memory"),
        "{}",
        alone.stderr
    );
    assert_eq!(cluster.ask("jobs list")[0]["state"], "failed");

    let _others = [small_worker(&mut cluster, 700), cluster.add("worker --threads 1")];
    let batch = run(&cluster.line("analyze connect-four --solve --json --positions -"), &[], "121212\n4455\n");
    assert_eq!(Vec::from_iter(batch.objects().iter().map(|it| it["plies"].clone())), [1, 3], "{}", batch.stderr);
    let long = run(&cluster.line("analyze - --depth 2 --interpret --json"), &[], long_rules);
    assert_eq!(long.status, Some(0), "{}", long.stderr);
    let workers = || cluster.ask("cluster status").remove(0)["workers"].take();
    eventually("the status names it", || {
        workers()[0]["sat_out"].as_str().is_some_and(|it| it.starts_with("job 3: there is too little memory"))
    });
    assert!(workers()[0]["name"] == "worker-1" && workers()[2]["sat_out"].is_null(), "{}", workers());
}
