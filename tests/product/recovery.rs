//! Real processes that are killed or frozen in the middle of a solve.

use crate::KORF_2;
use crate::processes::{Cluster, Process};
use crate::support::plywood;

/// Workers are throttled so that the solve is still under way when something is done to them.
const SLOW_WORKER: &str = "worker --threads 1 --throttle 0.01";
const WORKER: &str = "worker --threads 1";

fn solve_until_depth_51(cluster: &Cluster) -> Process {
    let mut client = Process::start(&cluster.line("analyze 15-puzzle --knowledge manhattan"), &["--position", KORF_2]);
    client.wait_for_log("depth  51");
    client
}

fn assert_exact(client: Process) -> String {
    let run = client.finish();
    assert!(run.status == Some(0) && run.stdout.contains("solved in 55 moves, proven"), "{}{}", run.stdout, run.stderr);
    run.stdout
}

#[test]
fn a_solve_survives_the_killing_of_a_table_server_a_worker_and_all_workers() {
    let mut cluster = Cluster::start();
    let members = [cluster.add("ttserver"), cluster.add(SLOW_WORKER), cluster.add(SLOW_WORKER)];
    let client = solve_until_depth_51(&cluster);
    for member in members {
        drop(member);
        cluster.coordinator.wait_for_log(" left: ");
    }
    let _last = cluster.add(WORKER);
    assert_exact(client);
}

#[test]
fn a_frozen_worker_is_dropped_and_joins_again() {
    let mut cluster = Cluster::start();
    let frozen = cluster.add(SLOW_WORKER);
    let client = solve_until_depth_51(&cluster);
    frozen.signal("STOP");
    let _other = cluster.add(WORKER);
    cluster.coordinator.wait_for_log("worker-1 left: ");
    frozen.signal("CONT");
    cluster.coordinator.wait_for_log("worker-3 joined");
    assert_exact(client);
}

#[test]
fn a_worker_hands_its_work_back_on_sigterm() {
    let mut cluster = Cluster::start();
    let leaving = cluster.add(SLOW_WORKER);
    let client = solve_until_depth_51(&cluster);
    let _other = cluster.add(WORKER);
    leaving.signal("TERM");
    assert_eq!(leaving.finish().status, Some(0));
    assert_exact(client);
}

#[test]
fn a_killed_coordinator_resumes_and_its_client_waits_for_it() {
    let journal = tempfile::tempdir().unwrap();
    let mut cluster = Cluster::start_with(&format!("--data {}", journal.path().display()), "");
    let slow = cluster.add(SLOW_WORKER);
    let mut client = solve_until_depth_51(&cluster);
    cluster.kill();
    client.wait_for_log("waiting for it to resume job 1");
    drop(slow);
    // This worker starts before its coordinator.
    let mut early = cluster.member(WORKER);
    early.wait_for_log(&format!("cannot reach the coordinator at {}", cluster.address));
    cluster.restart();
    assert!(assert_exact(client).contains("before-restart: "));
    cluster.kill();
    cluster.restart();
    assert_eq!(cluster.ask("jobs result 1")[0]["plies"], 55);
    cluster.coordinator.wait_for_log(" joined from ");
}

#[test]
fn workers_that_cannot_reach_each_other_steal_through_the_coordinator() {
    let mut cluster = Cluster::start();
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let _unreachable = cluster.add(&format!("{WORKER} --advertise {closed}"));
    let mut caller = cluster.add(WORKER);
    caller.wait_for_log("going through the coordinator");
    // With one legal move, only one worker can have a job from the coordinator.
    let result = &cluster.ask("analyze checkers --moves 11-15,22-18 --depth 16")[0];
    assert!(crate::support::per_worker(result, "steals").iter().sum::<u64>() > 2 * 16, "{result}");
}

#[test]
fn an_interrupted_solve_on_this_machine_resumes_unless_it_is_to_be_fresh() {
    for (engine, signal) in [("--threads 1", "KILL"), ("--local 1", "INT")] {
        let cache = tempfile::tempdir().unwrap();
        let files = || std::fs::read_dir(cache.path().join("solves")).map_or(0, Iterator::count);
        let start = |flags: &str| {
            let mut command = plywood(&format!("analyze chess --solve --table-size 16MiB {engine} {flags}"), &[]);
            Process(command.env("PLYWOOD_CACHE", cache.path()).spawn().unwrap())
        };
        let interrupt = |process: Process, signal| {
            process.signal(signal);
            process.finish()
        };
        let mut first = start("");
        first.wait_for_log(" left of this iteration, and more may follow");
        interrupt(first, signal);
        let mut second = start("--json");
        second.wait_for_log("resuming an interrupted search");
        let result = interrupt(second, "INT").objects().remove(0);
        assert!(result["workers"].as_array().unwrap().iter().any(|it| it["name"] == "before-restart"), "{result}");
        assert!(result["share_done"].is_null(), "nobody knows how deep a proof of chess is");
        let mut fresh = start("--fresh");
        fresh.wait_for_log("depth   3");
        assert!(!interrupt(fresh, "INT").stdout.contains("before-restart") && files() == 1);
    }
}
