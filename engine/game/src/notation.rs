//! Positions and moves as text.

use crate::{Fault, Game, InputError, Move, Role, State, StateBuf};

/// Reads and writes a game's positions and moves. Search needs it only to name the line that it has found.
pub trait Notation: Game {
    /// Reads a position in the game's notation.
    fn parse_position(&self, text: &str) -> Result<StateBuf, InputError>;

    /// The position as text that [`Notation::parse_position`] reads.
    fn position_text(&self, state: State<'_>) -> String;

    /// Each legal step with its name. No two names are the same.
    fn named_moves(&self, state: State<'_>) -> Result<Vec<(Move, String)>, Fault>;

    /// The name of one legal step.
    fn step_name(&self, state: State<'_>, step: Move) -> Result<String, Fault> {
        let named = self.named_moves(state)?.into_iter().find(|named| named.0 == step);
        named.map(|(_, name)| name).ok_or(Fault::IllegalMove)
    }

    /// Finds the legal step that `text` names.
    fn parse_move(&self, state: State<'_>, text: &str) -> Result<Move, InputError>;

    /// A line of named steps from `state`, as people write it: in SAN, for chess. [`Notation::parse_move`] reads that too.
    fn display_line(&self, _state: State<'_>, names: &[String]) -> Vec<String> {
        names.to_vec()
    }

    /// The names of the moves that one role may choose from, in the order of [`Game::role_moves`].
    fn choices(&self, state: State<'_>, role: Role) -> Result<Vec<String>, Fault> {
        if state.mover() != Some(role) {
            return Ok(Vec::new());
        }
        Ok(self.named_moves(state)?.into_iter().map(|(_, name)| name).collect())
    }

    /// Finds the move of one role that `text` names.
    fn parse_choice(&self, state: State<'_>, role: Role, text: &str) -> Result<Move, InputError> {
        if state.mover() != Some(role) {
            return Err(InputError::new(format!("{} is not to move", self.profile().roles[role.index()])));
        }
        self.parse_move(state, text)
    }
}
