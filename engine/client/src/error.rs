//! What can go wrong.

use plywood_game::{Fault, InputError};
use plywood_games::{BuildError, LoadError};
use plywood_mesh::{ClusterError, CredentialsError};
use plywood_proto::RequestError;
use plywood_search::SearchError;
use plywood_table::TableError;

/// Why a game cannot be loaded, a move played or an analysis run. Its message names the cause.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The rules, the position, a move or the options are at fault.
    #[error(transparent)]
    Request(RequestError),
    /// The machine has too little memory for the table.
    #[error(transparent)]
    Table(#[from] TableError),
    /// Pattern databases could not be built.
    #[error(transparent)]
    Databases(#[from] BuildError),
    /// A cluster's credentials cannot be read.
    #[error(transparent)]
    Credentials(#[from] CredentialsError),
    /// A cluster cannot be reached, or has failed.
    #[error(transparent)]
    Cluster(#[from] ClusterError),
    /// A file could not be read, or a thread or a process not be started.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// The message, since this is what a `main` that returns the error prints.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

macro_rules! faulty_request {
    ($($error:ty),*) => {
        $(impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::Request(error.into())
            }
        })*
    };
}

faulty_request!(RequestError, LoadError, InputError, SearchError);

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        SearchError::from(fault).into()
    }
}
