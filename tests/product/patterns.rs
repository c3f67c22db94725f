//! Pattern databases for a user's own puzzle, and their cache.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;

use tempfile::TempDir;

use crate::processes::{Cluster, Process, eventually};
use crate::support::{Run, plywood, run};

const RULES: &str = r#"dimensions (5, 2)  pieces { tile "123456789" }
    layout { ".5321" "94876" }  target { "12345" "6789." }
    main = find any tile, pickup, orthogonal, step, points at empty field, putdown."#;
const SOLVED: &str = "solved in 55 moves, proven";

/// The rule file, and a cache of its own.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("own.mg"), RULES).unwrap();
        Self(folder)
    }

    fn start(&self, line: &str) -> Process {
        Process(plywood(line, &[]).current_dir(self.0.path()).env("PLYWOOD_CACHE", "cache").spawn().unwrap())
    }

    fn solve(&self, flags: &str) -> Run {
        let run = self.start(&format!("analyze own.mg --table-size 1MiB {flags}")).finish();
        assert!(run.status == Some(0) && run.stdout.contains(SOLVED), "{}{}", run.stdout, run.stderr);
        run
    }

    fn databases(&self) -> BTreeSet<PathBuf> {
        let files = fs::read_dir(self.0.path().join("cache")).into_iter().flatten().map(|entry| entry.unwrap().path());
        files.filter(|path| path.extension().is_some_and(|it| it == "pdb")).collect()
    }

    fn database(&self) -> PathBuf {
        self.databases().pop_first().unwrap()
    }
}

#[test]
fn databases_are_built_once_and_again_if_damaged() {
    let home = Home::new();
    assert!(!home.solve("--knowledge manhattan").stderr.contains("building"));
    assert_eq!(home.solve("--local 2").stderr.matches("building pattern databases").count(), 1);
    assert!(!home.solve("").stderr.contains("building"));
    let (path, mut bytes) = (home.database(), fs::read(home.database()).unwrap());
    bytes[1000..].fill(99);
    fs::write(path, bytes).unwrap();
    assert!(home.solve("").stderr.contains("(it is damaged): building it again"));
    assert!(!home.solve("").stderr.contains("building"));
}

#[test]
fn a_frozen_builder_holds_up_neither_ctrl_c_nor_a_worker() {
    let home = Home::new();
    home.solve("");
    let lock = File::open(home.database().with_extension("lock")).unwrap();
    fs::remove_file(home.database()).unwrap();
    lock.lock().unwrap();

    let mut impatient = home.start("analyze own.mg");
    impatient.wait_for_log("waiting for another process");
    impatient.signal("INT");
    let interrupted = impatient.finish();
    assert!(interrupted.status == Some(1) && interrupted.stderr.contains("interrupted"), "{}", interrupted.stderr);

    let cluster = Cluster::start();
    let mut worker = home.start(&format!("worker --threads 1 --table-size 1MiB --join {}", cluster.address));
    let client = home.start(&cluster.line("analyze own.mg"));
    assert_eq!(cluster.ask("analyze tic-tac-toe --solve")[0]["outcome"], "draw");
    // The lock's holder is as silent as one that is frozen.
    worker.wait_for_log("building pattern databases for own.mg");
    assert!(client.finish().stdout.contains(SOLVED));
}

#[test]
fn workers_with_caches_of_their_own_build_a_database_once_between_them() {
    let (mut cluster, homes) = (Cluster::start(), [Home::new(), Home::new(), Home::new()]);
    let workers = homes.each_ref().map(|home| {
        let worker = home.start(&format!("worker --threads 1 --table-size 1MiB --join {}", cluster.address));
        cluster.coordinator.wait_for_log(" joined from ");
        worker
    });
    let solved = homes[0].start(&cluster.line("analyze own.mg")).finish();
    assert!(solved.stdout.contains(SOLVED), "{}", solved.stderr);
    eventually("each has both databases", || homes.iter().all(|home| home.databases().len() == 2));
    let contents = homes.each_ref().map(|home| Vec::from_iter(home.databases().iter().map(|it| fs::read(it).unwrap())));
    assert!(contents[1..].iter().all(|copies| *copies == contents[0]));
    let logs = workers.map(|worker| (worker.signal("TERM"), worker.finish().stderr).1);
    assert!(logs.iter().any(|log| !log.contains("building pattern databases")), "{logs:?}");
}

#[test]
fn a_refusal_says_what_the_rules_would_need() {
    let diagonal = RULES.replace("orthogonal", "any direction");
    let cases = [
        ("pdb", RULES.replace("any tile", "misplaced piece"), "needs moves that do not look for a `misplaced piece`"),
        ("manhattan", diagonal, "needs a sliding puzzle whose tiles move one step along a row or a column"),
    ];
    for (knowledge, rules, reason) in cases {
        let refused = run("analyze - --knowledge", &[knowledge], rules);
        assert!(refused.status == Some(2) && refused.stderr.contains(reason), "{}", refused.stderr);
    }
}
