//! What a cluster must do beside rules that are slow, endless or huge.

use std::path::Path;

use crate::processes::{Cluster, eventually};
use crate::support::{Run, plywood};

/// Gives each rule file in the folder a job for each algorithm, all at once. Another user is still answered, the jobs
/// can be cancelled, and the processes then come to rest.
pub fn withstand(folder: &Path) {
    let mut cluster = Cluster::start();
    let worker = cluster.add("worker --threads 2");
    let as_user = |user, line: &str, more: &[&str]| {
        Run::from(plywood(&cluster.line(line), more).env("USER", user).output().unwrap())
    };
    for file in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        for search in ["--solve", "--algorithm mcts --nodes 1000000000000"] {
            let run = as_user("careless", &format!("analyze --detach {search}"), &[file.to_str().unwrap()]);
            assert_eq!(run.status, Some(0), "{}: {}", file.display(), run.stderr);
        }
    }
    let active = || Vec::from_iter(cluster.ask("jobs list").into_iter().filter(|job| job["state"] == "active"));
    eventually("the worker is taken up", || {
        cluster.ask("cluster status")[0]["workers"][0]["idle"].as_f64() < Some(0.5)
    });
    for game in ["tic-tac-toe", "tic-tac-toe-kif"] {
        assert_eq!(as_user("other", "analyze --solve --json", &[game]).objects()[0]["outcome"], "draw");
    }
    assert!(active().len() > 2);
    std::thread::scope(|scope| {
        active().into_iter().for_each(|job| {
            drop(scope.spawn({
                let cluster = &cluster;
                move || cluster.ask(&format!("jobs cancel {}", job["id"]))
            }))
        });
    });
    [&worker, &cluster.coordinator].into_iter().for_each(|process| process.wait_until_at_rest());
    assert_eq!(cluster.ask("analyze tic-tac-toe --solve")[0]["outcome"], "draw");
}
