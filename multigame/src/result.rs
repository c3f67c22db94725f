//! Whether the game is over in a position that is given as a board.
//!
//! A board has no last move, so its result is inferred. Where that would be wrong, the text states it: `result:draw`.

use plywood_game::{Fault, InputError, MAX_POINTS, Payoff, Role};

use crate::geometry::Field;
use crate::interpreter::Interpreter;
use crate::position::Position;
use crate::rules::{Ending, Rules, Stmt};

const PREFIX: &str = "result:";

/// A result that a position's text states. `None` is a game that goes on.
pub(crate) struct Stated(pub Option<Ending>);

impl Stated {
    /// Splits the result off the end of a position.
    pub fn split(text: &str) -> Result<(&str, Option<Self>), InputError> {
        let Some((board, last)) = text.rsplit_once(char::is_whitespace) else { return Ok((text, None)) };
        let last = last.to_ascii_lowercase();
        let ending =
            match last.strip_prefix(PREFIX) {
                None => return Ok((text, None)),
                Some("none") => None,
                Some("draw") => Some(Ending::DRAW),
                Some("win") => Some(Ending::won_by(Role(0))),
                Some("loss") => Some(Ending::won_by(Role(1))),
                Some(other) => {
                    let points = other.parse::<i16>().ok().filter(|points| (-MAX_POINTS..=MAX_POINTS).contains(points));
                    let advice = "write `none`, or the first player's `win`, `loss`, `draw` or points";
                    Some(Ending(points.ok_or_else(|| {
                        InputError::new(format!("`{}` is not a result: {advice}", other.escape_debug()))
                    })?))
                }
            };
        Ok((board.trim_end(), Some(Self(ending))))
    }
}

impl std::fmt::Display for Stated {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0.map(|ending| ending.payoff(Role(0))) {
            None => write!(f, "{PREFIX}none"),
            Some(Payoff::Win) => write!(f, "{PREFIX}win"),
            Some(Payoff::Loss) => write!(f, "{PREFIX}loss"),
            Some(Payoff::Draw) => write!(f, "{PREFIX}draw"),
            Some(Payoff::Points(points)) => write!(f, "{PREFIX}{points}"),
        }
    }
}

/// The result that a board has if its text states none.
pub(crate) fn infer(rules: &Rules, position: &Position) -> Result<Option<Ending>, Fault> {
    let mut position = Position { ending: None, ..position.clone() };
    position.end_at_target(rules);
    if position.ending.is_some() || position == Position::initial(rules) {
        return Ok(position.ending);
    }
    let (mover, last_mover) = (position.mover, rules.after(position.mover));
    if let Some(ending) = ending_after_a_move(rules, &position)? {
        return Ok(Some(ending));
    }
    // People often give the winner as the side to move.
    position.mover = last_mover;
    Ok(ending_after_a_move(rules, &position)?.filter(|&ending| ending == Ending::won_by(mover)))
}

/// Runs the closing statements of `main` from each piece that could have made the last move.
fn ending_after_a_move(rules: &Rules, position: &Position) -> Result<Option<Ending>, Fault> {
    let last_mover = rules.after(position.mover);
    let main = rules.sides[last_mover.index()].main.parts();
    let closing =
        Stmt::sequence(main[main.iter().rposition(Stmt::changes_board).map_or(main.len(), |at| at + 1)..].to_vec());
    let owns_pieces = rules.pieces.iter().any(|piece| piece.owner == Some(last_mover));
    let could_have_moved =
        |field: &Field| !owns_pieces || rules.pieces[position.cells[field.index()].index()].owner == Some(last_mover);
    let fingers = rules.geometry.playable.iter().filter(could_have_moved);
    fingers
        .map(|finger| Interpreter::new(rules).ending(&closing, position, finger))
        .find_map(Result::transpose)
        .transpose()
}
