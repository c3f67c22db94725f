//! Runs another program and reads what it prints.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;
use std::str::FromStr;
use std::time::Instant;

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// What was found in a program's output, or what is wrong with it.
pub type Parsed<T> = std::result::Result<T, String>;

pub struct Program(Command);

impl Program {
    pub fn new(path: &Path, arguments: &[&str]) -> Self {
        // A relative path must survive a change of folder.
        let mut command = Command::new(std::path::absolute(path).as_deref().unwrap_or(path));
        command.args(arguments);
        Self(command)
    }

    pub fn in_folder(mut self, folder: &Path) -> Self {
        self.0.current_dir(folder);
        self
    }

    /// Runs it to its end, and gives `parse` its standard output and the seconds that it took.
    pub fn run<T>(&mut self, input: &str, parse: impl FnOnce(&str, f64) -> Parsed<T>) -> Result<T> {
        // Unlike a pipe, a file needs no thread to feed it.
        let mut file = tempfile::tempfile().map_err(Error::Scratch)?;
        file.write_all(input.as_bytes()).and_then(|()| file.rewind()).map_err(Error::Scratch)?;

        let program = self.0.get_program().into();
        let started = Instant::now();
        let output = match self.0.stdin(file).output() {
            Ok(output) => output,
            Err(source) => return Err(Error::Start { program, source }),
        };
        let seconds = started.elapsed().as_secs_f64();
        if !output.status.success() {
            let complaint = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
            let complaint = String::from_utf8_lossy(complaint).trim().to_owned();
            return Err(Error::Failed { program, status: output.status, complaint });
        }
        parse(&String::from_utf8_lossy(&output.stdout), seconds).map_err(|problem| Error::Output { program, problem })
    }

    /// The seconds that it takes with nothing to do. Plywood's clock leaves these out, so a peer's must too.
    pub fn start_up_seconds(&mut self) -> Result<f64> {
        self.run("", |_, seconds| Ok(seconds))
    }
}

/// One line of JSON.
pub fn object<T: DeserializeOwned>(line: &str) -> Parsed<T> {
    serde_json::from_str(line).map_err(|error| error.to_string())
}

/// The number that follows `label` at the start of a line.
pub fn number_after<T: FromStr>(output: &str, label: &str) -> Parsed<T> {
    output
        .lines()
        .find_map(|line| line.strip_prefix(label)?.split_whitespace().next()?.trim_matches('"').parse().ok())
        .ok_or_else(|| format!("no line starts with `{label}` and a number"))
}
