//! Processes that run beside a test.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command};

use crate::support::{Run, plywood};

/// A process that ends with its test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Reads up to the first line that has `wanted` in it, and gives that line.
pub fn read_until(output: &mut impl Read, wanted: &str) -> String {
    let lines = BufReader::with_capacity(1, output).lines().map(Result::unwrap);
    lines.into_iter().find(|line| line.contains(wanted)).unwrap_or_else(|| panic!("the output ended before `{wanted}`"))
}

impl Process {
    pub fn start(line: &str, more: &[&str]) -> Self {
        Self(plywood(line, more).spawn().unwrap())
    }

    pub fn wait_for_log(&mut self, wanted: &str) -> String {
        read_until(self.0.stderr.as_mut().unwrap(), wanted)
    }

    pub fn signal(&self, name: &str) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status().unwrap().success());
    }

    /// Standard error only ends once every child process that inherited it has ended too.
    pub fn finish(mut self) -> Run {
        let (mut stdout, mut stderr) = (String::new(), String::new());
        self.0.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        self.0.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        Run { status: self.0.wait().unwrap().code(), stdout, stderr }
    }
}

pub struct Cluster {
    pub coordinator: Process,
    pub address: String,
}

impl Cluster {
    pub fn start() -> Self {
        let mut coordinator = Process::start("coordinator --listen 127.0.0.1:0", &[]);
        let greeting = read_until(coordinator.0.stdout.as_mut().unwrap(), "listening on ");
        Self { address: greeting.replace("listening on ", ""), coordinator }
    }

    pub fn add(&mut self, command: &str) -> Process {
        let member = Process::start(&format!("{command} --table-size 16MiB --join {}", self.address), &[]);
        self.coordinator.wait_for_log(" joined from ");
        member
    }
}
