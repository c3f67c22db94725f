//! A cluster of separately started processes, and signals.

use serde_json::json;

use crate::processes::{Cluster, Process};
use crate::support::{per_worker, results};
use crate::{FFO_1, KORF_2};

#[test]
fn a_cluster_serves_one_game_after_another() {
    let mut cluster = Cluster::start();
    let _members = [cluster.add("worker --threads 2"), cluster.add("ttserver"), cluster.add("worker --threads 1")];
    let flags = format!("--solve --cluster {}", cluster.address);
    assert_eq!(results(&format!("analyze othello --algorithm mtdf {flags}"), &[FFO_1])[0]["score"], 18);
    let puzzle = &results(&format!("analyze 15-puzzle --table partitioned {flags}"), &[KORF_2])[0];
    assert_eq!((&puzzle["plies"], per_worker(puzzle, "nodes").len()), (&json!(55), 2));
}

#[test]
fn an_analysis_waits_for_a_worker_and_outlives_it() {
    let mut cluster = Cluster::start();
    let mut client = Process::start(
        &format!("analyze 15-puzzle --knowledge manhattan --no-table --cluster {}", cluster.address),
        &["--position", KORF_2],
    );
    client.wait_for_log("waiting for a worker");
    let first = cluster.add("worker --threads 1");
    client.wait_for_log("depth  51");
    drop(first);
    let _second = cluster.add("worker --threads 1");
    let run = client.finish();
    assert!(run.status == Some(0) && run.stdout.contains("solved in 55 moves, proven"), "{}{}", run.stdout, run.stderr);
}

#[test]
fn a_client_that_goes_away_frees_the_cluster() {
    let mut cluster = Cluster::start();
    let _worker = cluster.add("worker --threads 1");
    let mut endless = Process::start(&format!("analyze chess --solve --cluster {}", cluster.address), &[]);
    endless.wait_for_log("depth   3");
    drop(endless);
    assert_eq!(cluster.ask("jobs watch 1")[0]["interrupted"], true);
    assert_eq!(cluster.ask("jobs list")[0]["state"], "cancelled");
}

#[test]
fn losing_a_local_clusters_coordinator_is_an_error_that_names_it() {
    let mut client = Process::start("analyze chess --solve --fresh --table-size 1MiB --local 1", &[]);
    client.wait_for_log("depth   2");
    let children = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", client.0.id())).unwrap();
    let coordinator = children.split(' ').next().unwrap();
    assert!(
        std::process::Command::new("sh").args(["-c", &format!("kill -KILL {coordinator}")]).status().unwrap().success()
    );
    let run = client.finish();
    assert!(run.status == Some(1) && run.stderr.contains("lost the coordinator at 127.0.0.1:"), "{}", run.stderr);
}

#[test]
fn ctrl_c_prints_the_best_so_far_and_leaves_no_process() {
    for engine in ["--threads 2", "--local 2 --table-servers 1"] {
        let mut client = Process::start(&format!("analyze chess --solve --table-size 1MiB {engine}"), &[]);
        client.wait_for_log("depth   4");
        client.signal("INT");
        let run = client.finish();
        assert!(
            run.status == Some(0)
                && run.stdout.starts_with("most promising move ")
                && run.stdout.contains("interrupted after depth"),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn ctrl_c_prints_the_best_so_far_even_if_the_coordinator_is_frozen() {
    let mut cluster = Cluster::start();
    let _worker = cluster.add("worker --threads 1");
    let mut client = Process::start(&format!("analyze chess --solve --cluster {}", cluster.address), &[]);
    client.wait_for_log("depth   3");
    cluster.coordinator.signal("STOP");
    client.signal("INT");
    assert!(client.finish().stdout.contains("interrupted after depth"));
}

#[test]
fn a_local_cluster_ends_even_if_its_parent_is_killed() {
    let mut client = Process::start("analyze chess --solve --table-size 1MiB --local 2", &[]);
    let line = client.wait_for_log("a coordinator on ");
    client.0.kill().unwrap();
    client.finish();
    let address = line.split([' ', ',']).find(|word| word.starts_with("127.")).unwrap();
    assert!(std::net::TcpStream::connect(address).is_err());
}

#[cfg(target_os = "linux")]
#[test]
fn a_worker_stays_within_its_table_and_200_mib() {
    let mut cluster = Cluster::start();
    let workers = [cluster.add("worker --threads 2"), cluster.add("worker --threads 1")];
    for game in ["chess", "gomoku", "24-puzzle", "othello"] {
        let run =
            crate::support::run(&format!("analyze {game} --nodes 1000000 --cluster {}", cluster.address), &[], "");
        assert_eq!(run.status, Some(0), "{}", run.stderr);
    }
    for worker in &workers {
        assert!((16 << 10..216 << 10).contains(&worker.peak_kibibytes()));
    }
}
