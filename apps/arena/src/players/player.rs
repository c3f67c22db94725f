//! What a manager asks of a player.

use std::time::{Duration, Instant};

use plywood_game::{Fault, Record, Role, Ruleset};
use plywood_games::{LoadedGame, Source};
use serde::{Deserialize, Serialize};

/// The time that a player has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clocks {
    /// To get ready.
    pub start: Duration,
    /// For each move.
    pub play: Duration,
}

impl Clocks {
    /// No clock is longer.
    pub const LONGEST: Duration = Duration::from_secs(24 * 3600);
}

/// What a player is told before a match.
#[derive(Clone)]
pub struct MatchInfo {
    /// The match's name.
    pub id: String,
    /// The rules.
    pub source: Source,
    /// The same, ready to play.
    pub game: LoadedGame,
    /// The player's role.
    pub role: Role,
    /// Its time.
    pub clocks: Clocks,
    /// The seed of the nonsense words that a player who could read the names gets in their place.
    pub scramble: Option<u64>,
}

/// A call for a move.
#[derive(Clone, Debug)]
pub struct Turn {
    /// The steps so far.
    pub steps: Vec<String>,
    /// The position that they lead to.
    pub position: String,
    /// The player's legal moves. It has none if another role is in control.
    pub choices: Vec<String>,
    /// When the answer is due.
    pub deadline: Instant,
}

impl Turn {
    /// A role's turn where a game stands.
    pub fn new(
        game: &dyn Ruleset,
        record: &Record,
        steps: &[String],
        role: Role,
        deadline: Instant,
    ) -> Result<Self, Fault> {
        let (position, choices) = (game.position_text(record.state()), game.choices(record.state(), role)?);
        Ok(Self { steps: steps.to_vec(), position, choices, deadline })
    }
}

/// How a player fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "lowercase")]
pub enum PlayerError {
    /// The clock ran out.
    #[error("late")]
    Late,
    /// The answer was no legal move, or not `ready`.
    #[error("illegal")]
    Illegal,
    /// There was no connection, or no HTTP on it.
    #[error("unreachable")]
    Unreachable,
    /// It was in another match.
    #[error("busy")]
    Busy,
}

/// A player. It is its own duty to return by each deadline, so that it cannot stall a match.
pub trait Player: Send + Sync {
    /// Why it cannot play a match at all, if that can be told beforehand.
    fn refusal(&self, _briefing: &MatchInfo) -> Option<String> {
        None
    }

    /// Where it is, if it is elsewhere. Messages do not say which role they are for, so it can have only one.
    fn url(&self) -> Option<&str> {
        None
    }

    /// Gets ready.
    fn start(&self, info: &MatchInfo, deadline: Instant) -> Result<(), PlayerError>;

    /// Is told of a turn, and gives a move if it has a choice.
    fn play(&self, turn: &Turn) -> Result<Option<String>, PlayerError>;

    /// Whether it has called the match off. Its last answer then does not count, and nothing is played in its place.
    fn has_left(&self) -> bool {
        false
    }

    /// The match has ended with this step, or with none has been called off.
    fn finish(&self, last: Option<&str>);
}
