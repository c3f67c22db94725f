//! Why a match cannot be played.

/// Why a match cannot be played, or a record read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ArenaError {
    /// The rules.
    #[error(transparent)]
    Rules(#[from] plywood_games::LoadError),
    /// The players, the record, or rules that misbehave.
    #[error("{0}")]
    Input(String),
}

impl From<plywood_game::InputError> for ArenaError {
    fn from(error: plywood_game::InputError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<plywood_game::Fault> for ArenaError {
    fn from(fault: plywood_game::Fault) -> Self {
        Self::Input(fault.to_string())
    }
}
