//! How a build tells of its progress, and how it can fail.

use std::ops::ControlFlow;

/// What a build is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress<'a> {
    /// About this share of the work is done, from 0 to 1.
    Building(f64),
    /// Another process is building the same database, or sending it.
    Waiting,
    /// Something is wrong with the cache, and the build goes on regardless.
    Warning(&'a str),
}

/// Hears from a build many times a second, and can stop it.
pub type Watch<'w> = dyn FnMut(Progress<'_>) -> ControlFlow<()> + 'w;

/// Why there are no databases.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The [`Watch`] asked to stop.
    #[error("interrupted while building pattern databases")]
    Interrupted,
    /// The system refused this many bytes.
    #[error("there is no room for another {} MiB to build pattern databases in", .0 >> 20)]
    Memory(usize),
    /// The cache's size cannot be read.
    #[error("PLYWOOD_CACHE_SIZE must be a size with its unit, such as 4GiB")]
    CacheSize,
}

pub(crate) fn tell(watch: &mut Watch<'_>, progress: Progress<'_>) -> Result<(), BuildError> {
    watch(progress).continue_value().ok_or(BuildError::Interrupted)
}
