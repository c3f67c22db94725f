//! What came of starting or removing processes.

use crate::Needs;

/// Why something could not be started or removed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct DeployError(pub(crate) String);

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

/// What came of running this binary where members are to run, without starting any.
#[derive(Debug)]
pub struct Visit {
    /// A host, or a group of Slurm jobs.
    pub place: String,
    /// What the processes there need.
    pub needs: Needs,
    /// The last line that it printed, or what went wrong and what to do. `None` if Slurm had no node free.
    pub result: Option<Result<String, DeployError>>,
}

impl DeployError {
    /// Says what it means, and what to do.
    pub(crate) fn explained(self, meaning: &str, advice: &str) -> Self {
        Self(format!("{meaning} ({}): {advice}", self.0))
    }
}

pub(super) fn failed(what: impl std::fmt::Display) -> impl FnOnce(std::io::Error) -> DeployError {
    move |error| DeployError(format!("cannot {what}: {error}"))
}
