//! General Game Playing: players, the protocol that managers call them by, a manager, and its records.
#![forbid(unsafe_code)]

mod brackets;
mod endpoint;
mod gardner;
mod host;
mod leaderboard;
mod players;
mod protocol;
mod record;
mod referee;
mod schedule;

pub use endpoint::serve;
pub use gardner::{Gardner, Movement};
pub use host::Host;
pub use leaderboard::{Standing, standings};
pub use players::{Briefing, Clocks, Cluster, Lapse, Local, Method, Player, Remote, Settings, Turn};
pub use record::{MatchRecord, Step};
pub use referee::{Entrant, Match, seats};
pub use schedule::seatings;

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
