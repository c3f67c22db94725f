//! The example on a cluster. This program also stands in for a plain `plywood`, which lacks the knowledge, and for
//! another build of the example, whose `race` evaluates otherwise.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Output, Stdio};
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};
use plywood::{Fault, Knowledge, Registry, State};
use serde_json::Value;

const RACE: &str = env!("CARGO_BIN_EXE_plywood-race");
const ANALYZE: &str = "analyze breakthrough --knowledge race --depth 5 --reproducible --table-size 16MiB --json";

/// Says which program this one stands in for.
const STAND_IN: &str = "PLYWOOD_STAND_IN";

#[derive(Clone, Copy)]
enum Program {
    Race,
    Plain,
    OtherRace,
}

struct OtherRace;

impl Knowledge for OtherRace {
    fn evaluate(&self, _state: State<'_>) -> Result<i32, Fault> {
        Ok(777)
    }
}

/// A process that ends with its test.
struct Service(Child);

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Program {
    fn command(self, line: &str) -> Command {
        let mut command =
            Command::new(if let Self::Race = self { RACE.into() } else { std::env::current_exe().unwrap() });
        command.args(line.split(' ')).env(STAND_IN, if let Self::Plain = self { "plain" } else { "other" });
        command
    }

    fn start(self, line: &str) -> Service {
        Service(self.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    fn run(self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    fn score(self, line: &str) -> Value {
        serde_json::from_slice::<Value>(&self.run(line).stdout).unwrap()["score"].take()
    }

    fn assert_refused(self, line: &str, reason: &str) {
        let output = self.run(line);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && complaint.contains(reason), "{line}: {complaint}");
    }
}

struct Cluster {
    coordinator: Service,
    address: String,
}

impl Cluster {
    fn new(program: Program, data: Option<&Path>) -> Self {
        let mut command = program.command("coordinator --listen 127.0.0.1:0");
        command.args(data.iter().flat_map(|&data| [Path::new("--data"), data]));
        let mut coordinator = Service(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        let address = line_with("listening on ", coordinator.0.stdout.as_mut().unwrap()).replace("listening on ", "");
        Self { coordinator, address }
    }

    fn add(&mut self, program: Program, member: &str) -> Service {
        let member = program.start(&format!("{member} --table-size 16MiB --join {}", self.address));
        line_with(" joined from ", self.coordinator.0.stderr.as_mut().unwrap());
        member
    }

    fn analyze(&self, knowledge: &str) -> String {
        format!(
            "analyze breakthrough --knowledge {knowledge} --depth 5 --reproducible --json --cluster {}",
            self.address
        )
    }
}

fn line_with(wanted: &str, output: impl Read) -> String {
    BufReader::with_capacity(1, output).lines().map(Result::unwrap).find(|line| line.contains(wanted)).unwrap()
}

fn a_cluster_searches_with_it() {
    let alone = Program::Race.score(&format!("{ANALYZE} --threads 1"));
    assert_eq!(Program::Race.score(&format!("{ANALYZE} --local 2")), alone);
    assert_ne!(Program::Race.score(&format!("{} --threads 1", ANALYZE.replace("race", "none"))), alone);

    let mut cluster = Cluster::new(Program::Race, None);
    let _members = [cluster.add(Program::Race, "worker"), cluster.add(Program::Plain, "ttserver")];
    assert_eq!(Program::Race.score(&cluster.analyze("race")), alone);
}

fn a_worker_that_lacks_it_or_differs_says_so() {
    for (program, reason) in [(Program::Plain, "no knowledge called `race`"), (Program::OtherRace, "another build")] {
        let mut cluster = Cluster::new(Program::Race, None);
        let _worker = cluster.add(program, "worker");
        Program::Race.assert_refused(&cluster.analyze("race"), reason);
        // The bundled knowledge is the same in both.
        assert_eq!(Program::Race.score(&cluster.analyze("none")), 0);
    }
}

fn a_client_that_differs_is_refused() {
    let mut cluster = Cluster::new(Program::Race, None);
    let _worker = cluster.add(Program::Race, "worker");
    Program::OtherRace.assert_refused(&cluster.analyze("race"), "another build");
    Program::OtherRace.assert_refused(&format!("{} --detach", cluster.analyze("race")), "another build");
}

fn a_job_does_not_resume_with_another_build() {
    let data = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("race-{}", std::process::id()));
    let first = Cluster::new(Program::Race, Some(&data));
    assert!(Program::Race.run(&format!("{} --detach", first.analyze("race"))).status.success());
    drop(first);
    let mut second = Cluster::new(Program::OtherRace, Some(&data));
    let _worker = second.add(Program::OtherRace, "worker");
    Program::Race.assert_refused(&format!("jobs watch 1 --cluster {}", second.address), "another build");
    drop(second);
    std::fs::remove_dir_all(data).unwrap();
}

fn main() -> ExitCode {
    if let Ok(program) = std::env::var(STAND_IN) {
        let mut registry = Registry::default();
        if program == "other" {
            registry.add("race", |_| Ok(Arc::new(OtherRace)));
        }
        return plywood::run(registry);
    }
    let tests = [
        ("a_cluster_searches_with_it", a_cluster_searches_with_it as fn()),
        ("a_worker_that_lacks_it_or_differs_says_so", a_worker_that_lacks_it_or_differs_says_so),
        ("a_client_that_differs_is_refused", a_client_that_differs_is_refused),
        ("a_job_does_not_resume_with_another_build", a_job_does_not_resume_with_another_build),
    ];
    let trials = tests.map(|(name, test)| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit_code()
}
