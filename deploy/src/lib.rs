//! Starts and removes a cluster's processes, through ssh or Slurm, and writes units for systemd.
//!
//! Whatever comes from the cluster file reaches other programs as an argument, never as shell code.
#![forbid(unsafe_code)]

pub mod daemon;
mod plan;
pub mod slurm;
pub mod ssh;
pub mod systemd;
mod tool;

pub use plan::{Launcher, Plan};

/// Why something could not be started or removed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct DeployError(String);

/// What came of one host, or of one batch of Slurm jobs.
#[derive(Debug)]
pub struct Outcome {
    /// Its name.
    pub place: String,
    /// The workers and table servers that are meant to run there.
    pub members: usize,
    /// What was done, in words.
    pub result: Result<String, DeployError>,
}

fn failed(what: impl std::fmt::Display) -> impl FnOnce(std::io::Error) -> DeployError {
    move |error| DeployError(format!("cannot {what}: {error}"))
}
