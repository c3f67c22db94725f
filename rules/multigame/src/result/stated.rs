//! A result as a position's text states it: `result:draw`.

use plywood_game::{InputError, MAX_POINTS, Payoff, Role};

use crate::rules::Ending;

const PREFIX: &str = "result:";

/// Marks a board that Plywood stored. Release 0.1 stated no result where its own reading of the board was right.
pub const STORED: &str = "result:stored";

/// A result that a position's text states.
pub(crate) enum Stated {
    /// `None` is a game that goes on.
    Ending(Option<Ending>),
    Stored,
}

impl Stated {
    /// Splits the result off the end of a position.
    pub fn split(text: &str) -> Result<(&str, Option<Self>), InputError> {
        let Some((board, last)) = text.rsplit_once(char::is_whitespace) else { return Ok((text, None)) };
        let last = last.to_ascii_lowercase();
        let ending = match last.strip_prefix(PREFIX) {
            None => return Ok((text, None)),
            _ if last == STORED => return Ok((board.trim_end(), Some(Self::Stored))),
            Some("none") => None,
            Some("draw") => Some(Ending::DRAW),
            Some("win") => Some(Ending::won_by(Role(0))),
            Some("loss") => Some(Ending::won_by(Role(1))),
            Some(other) => {
                let points = other.parse::<i16>().ok().filter(|points| (-MAX_POINTS..=MAX_POINTS).contains(points));
                let advice = "write `none`, or the first player's `win`, `loss`, `draw` or points";
                let message = format!("`{}` is not a result: {advice}", other.escape_debug());
                Some(Ending(points.ok_or_else(|| InputError::new(message))?))
            }
        };
        Ok((board.trim_end(), Some(Self::Ending(ending))))
    }
}

impl std::fmt::Display for Stated {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self::Ending(ending) = self else { return f.write_str(STORED) };
        match ending.map(|ending| ending.payoff(Role(0))) {
            None => write!(f, "{PREFIX}none"),
            Some(Payoff::Win) => write!(f, "{PREFIX}win"),
            Some(Payoff::Loss) => write!(f, "{PREFIX}loss"),
            Some(Payoff::Draw) => write!(f, "{PREFIX}draw"),
            Some(Payoff::Points(points)) => write!(f, "{PREFIX}{points}"),
        }
    }
}
