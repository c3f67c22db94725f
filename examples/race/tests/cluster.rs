//! The example on a cluster. This program also stands in for a plain `plywood`, which lacks the knowledge.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, ExitCode, Output, Stdio};

use libtest_mimic::{Arguments, Trial};
use serde_json::Value;

const RACE: &str = env!("CARGO_BIN_EXE_plywood-race");
const ANALYZE: &str = "analyze breakthrough --knowledge race --depth 5 --reproducible --table-size 16MiB --json";

/// A process that ends with its test.
struct Service(Child);

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn start(program: impl AsRef<std::ffi::OsStr>, line: &str) -> Service {
    Service(Command::new(program).args(line.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
}

fn line_with(wanted: &str, output: impl Read) -> String {
    BufReader::with_capacity(1, output).lines().map(Result::unwrap).find(|line| line.contains(wanted)).unwrap()
}

fn run(line: &str) -> Output {
    Command::new(RACE).args(line.split(' ')).output().unwrap()
}

fn score(line: &str) -> Value {
    serde_json::from_slice::<Value>(&run(line).stdout).unwrap()["score"].take()
}

fn a_cluster_searches_with_it() {
    let alone = score(&format!("{ANALYZE} --threads 1"));
    assert_eq!(score(&format!("{ANALYZE} --local 2")), alone);
    assert_ne!(score(&format!("{} --threads 1", ANALYZE.replace("race", "none"))), alone);
}

fn a_worker_that_lacks_it_says_so() {
    let mut coordinator = start(RACE, "coordinator --listen 127.0.0.1:0");
    let address = line_with("listening on ", coordinator.0.stdout.as_mut().unwrap()).replace("listening on ", "");
    let _worker = start(std::env::current_exe().unwrap(), &format!("worker --table-size 16MiB --join {address}"));
    line_with(" joined from ", coordinator.0.stderr.as_mut().unwrap());
    let output = run(&format!("analyze breakthrough --knowledge race --depth 5 --cluster {address}"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && complaint.contains("no knowledge called `race`"), "{complaint}");
}

fn main() -> ExitCode {
    if std::env::args().any(|argument| argument == "--join") {
        return plywood::run(plywood::Registry::default());
    }
    let tests = [
        ("a_cluster_searches_with_it", a_cluster_searches_with_it as fn()),
        ("a_worker_that_lacks_it_says_so", a_worker_that_lacks_it_says_so),
    ];
    let trials = tests.map(|(name, test)| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit_code()
}
