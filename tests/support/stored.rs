//! Opens the files that an earlier release stored.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::processes::Cluster;
use crate::support::{Run, run};

pub fn succeeded(run: Run) -> Run {
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    run
}

/// A copy of the files in a folder, since opening a journal or a cache may write to it.
pub fn copy_of(folder: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        fs::write(copy.path().join(file.file_name()), fs::read(file.path()).unwrap()).unwrap();
    }
    copy
}

/// Opens each kind of file in a folder. Gives the result of each job in its journal, of which the last is unfinished.
pub fn open_all(folder: &Path) -> Vec<Value> {
    let path = |name: &str| folder.join(name).to_str().unwrap().to_owned();
    let lines = |name: &str| Vec::from_iter(fs::read_to_string(path(name)).unwrap().lines().skip(1).map(str::to_owned));

    let shown = succeeded(run("shell chess --json", &[], format!("load {}\nshow\n", path("position.txt"))));
    assert_eq!(shown.objects()[0]["position"], lines("position.txt")[0]);

    let depths = lines("suite.txt").into_iter().map(|line| line.rsplit(' ').next().unwrap().parse::<u8>().unwrap());
    let scaled = run("scale checkers --simulate --processors 2 --json --quiet --positions", &[&path("suite.txt")], "");
    assert_eq!(succeeded(scaled).objects()[0]["depths"], Value::from_iter(depths));

    for record in fs::read_dir(path("records")).unwrap().map(|file| file.unwrap().path()) {
        let stored: Value = serde_json::from_slice(&fs::read(&record).unwrap()).unwrap();
        let states = succeeded(run("replay --json", &[record.to_str().unwrap()], "")).objects();
        assert_eq!(states.len(), stored["steps"].as_array().unwrap().len() + 1);
    }
    succeeded(run("leaderboard", &[&path("records")], ""));

    let plan =
        plywood_deploy::Plan::parse(&fs::read_to_string(path("cluster.toml")).unwrap(), &folder.join("cluster.toml"));
    assert_eq!(
        plan.map(|plan| (plan.address(), plan.credentials())).unwrap(),
        ("localhost:7300".to_owned(), folder.join("credentials.pem"))
    );

    let (_, results) = open_journal(&folder.join("journal"));
    let resumed = results.last().unwrap()["workers"].as_array().unwrap();
    assert!(resumed.iter().any(|it| it["name"] == json!("before-restart")), "{resumed:?}");
    results
}

/// The jobs as they were stored, and then all their results.
pub fn open_journal(folder: &Path) -> (Vec<Value>, Vec<Value>) {
    let journal = copy_of(folder);
    let mut cluster = Cluster::start_with(&format!("--data {}", journal.path().display()), "");
    let (jobs, _worker) = (cluster.ask("jobs list"), cluster.add("worker --threads 2"));
    let results = (1..=jobs.len()).flat_map(|id| cluster.ask(&format!("jobs watch {id}"))).collect();
    (jobs, results)
}
