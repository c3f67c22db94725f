//! What came of starting or removing processes.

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

pub(super) fn failed(what: impl std::fmt::Display) -> impl FnOnce(std::io::Error) -> DeployError {
    move |error| DeployError(format!("cannot {what}: {error}"))
}
