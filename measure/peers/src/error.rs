//! How a comparison fails, and with what exit status.

use std::io;
use std::path::PathBuf;
use std::process::{ExitCode, ExitStatus};

use crate::run::Answer;

pub const DATA_VARIABLE: &str = "PLYWOOD_TEST_DATA";

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the positions were not found: give their folder with --data, or set {DATA_VARIABLE}")]
    NoData,
    #[error("{path}: {problem}")]
    Input { path: PathBuf, problem: String },
    #[error("cannot run {program}: {source}")]
    Start { program: PathBuf, source: io::Error },
    #[error("{program} failed ({status})\n{complaint}")]
    Failed { program: PathBuf, status: ExitStatus, complaint: String },
    #[error("cannot read the output of {program}: {problem}")]
    Output { program: PathBuf, problem: String },
    #[error("the answers differ on {work}: Plywood gives {plywood}, and the peer {peer}")]
    Mismatch { work: String, plywood: Answer, peer: Answer },
    #[error("{work} was over too soon to be timed")]
    TooShort { work: String },
    #[error("cannot use a temporary file: {0}")]
    Scratch(io::Error),
    #[error("cannot print the table: {0}")]
    Print(io::Error),
}

impl Error {
    /// As in `plywood`: 2 for bad usage or input, and 1 for anything else.
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(if matches!(self, Self::NoData | Self::Input { .. } | Self::Start { .. }) { 2 } else { 1 })
    }
}
