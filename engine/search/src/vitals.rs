//! How a machine is doing, for whoever runs the cluster.

use crate::Work;

/// A machine's totals since it started, and its state now.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Vitals {
    /// Its nodes, steals, busy time, and table probes and hits.
    pub work: Work,
    /// The share of its table that is in use.
    pub table_fill: f64,
    /// The processors that have a job.
    pub busy_processors: usize,
    /// What keeps a processor idle, if one is.
    pub idleness: Option<Idleness>,
}

/// Why a processor is idle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Idleness {
    /// No analysis that the machine takes part in is running.
    NoAnalysis,
    /// It is compiling rules, or getting pattern databases.
    Preparing,
    /// The jobs here wait for an eldest brother, or for their thieves.
    Waiting,
    /// It has asked for a job, and not been given one.
    NoJob,
}
