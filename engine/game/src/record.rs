//! A game in progress, with the history that its draw rules need.

use crate::{Fault, Game, Goal, InputError, Kind, Move, Notation, Payoff, Role, Ruleset, Signature, State, StateBuf};

/// Why a game is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndReason {
    /// A move ended it, or there is no move.
    Rules,
    /// The position has occurred too often.
    Repetition,
    /// Too many moves went by with no irreversible one.
    MoveClock,
    /// The rules call the position dead.
    DeadPosition,
}

/// The current state of a game, and the positions since its last irreversible move.
#[derive(Clone, Debug)]
pub struct Record {
    state: StateBuf,
    earlier: Vec<Signature>,
}

impl Record {
    /// A game that starts from `state`.
    pub fn new(state: StateBuf) -> Self {
        Self { state, earlier: Vec::new() }
    }

    /// A game that has come to `state` through these positions: see [`Record::earlier`].
    pub fn with_past(state: StateBuf, earlier: Vec<Signature>) -> Self {
        Self { state, earlier }
    }

    /// Reads a position, or takes the initial one, and plays the named moves from it: see [`Record::play_recorded`].
    pub fn read(game: &dyn Ruleset, position: Option<&str>, moves: &[String]) -> Result<Self, InputError> {
        let mut record = Self::new(position.map_or_else(|| Ok(game.initial()), |text| game.parse_position(text))?);
        for (index, name) in moves.iter().enumerate() {
            record
                .play_recorded(game, name)
                .map_err(|error| InputError::new(format!("move {}: {error}", index + 1)))?;
        }
        Ok(record)
    }

    /// The current state.
    pub fn state(&self) -> State<'_> {
        self.state.as_state()
    }

    /// The positions before this one and since the last irreversible move, oldest first.
    pub fn earlier(&self) -> &[Signature] {
        &self.earlier
    }

    /// Plays a legal step.
    pub fn play(&mut self, game: &dyn Game, step: Move) -> Result<(), Fault> {
        let next = game.successor(self.state(), step)?;
        remember(&mut self.earlier, self.state.as_state(), next.as_state());
        self.state = next;
        Ok(())
    }

    /// Plays the step with this name, if it is legal and the game is not over.
    pub fn play_named(&mut self, game: &dyn Notation, name: &str) -> Result<(), InputError> {
        if self.end(game)?.is_some() {
            return Err(InputError::new(format!("`{}` cannot be played: the game is over", name.escape_debug())));
        }
        let step = game.parse_move(self.state(), name)?;
        Ok(self.play(game, step)?)
    }

    /// Plays a step of a game that has taken place. Its players may have played on where they could have had a draw.
    pub fn play_recorded(&mut self, game: &dyn Notation, name: &str) -> Result<(), InputError> {
        if game.is_over(self.state(), &mut Vec::new())? {
            return self.play_named(game, name);
        }
        let step = game.parse_move(self.state(), name)?;
        Ok(self.play(game, step)?)
    }

    /// Why the game is over, if it is.
    pub fn end(&self, game: &dyn Game) -> Result<Option<EndReason>, Fault> {
        if game.is_over(self.state(), &mut Vec::new())? {
            return Ok(Some(EndReason::Rules));
        }
        draw(game, self.state(), &self.earlier)
    }

    /// What a role gets, if the game is over.
    pub fn payoff(&self, game: &dyn Game, role: Role) -> Result<Option<Payoff>, Fault> {
        Ok(match self.end(game)? {
            None => None,
            Some(EndReason::Rules) => Some(game.payoff(self.state(), role)?),
            Some(_) => Some(Payoff::Draw),
        })
    }

    /// Every role's goal, if the game is over. A win is 100, a draw 50, and a loss or no goal 0.
    pub fn goals(&self, game: &dyn Game) -> Result<Option<Vec<Goal>>, Fault> {
        if self.end(game)?.is_none() {
            return Ok(None);
        }
        let each = (0..game.profile().roles.len() as u8).map(Role).map(|role| {
            let is_general = game.profile().kind == Kind::General;
            let goal = if is_general { game.goal(self.state(), role)? } else { self.payoff(game, role)?.map(Goal::of) };
            Ok(goal.unwrap_or(Goal::WORST))
        });
        each.collect::<Result<_, _>>().map(Some)
    }
}

/// Brings the list of earlier positions up to date for the move from `state` to `next`.
pub(crate) fn remember(earlier: &mut Vec<Signature>, state: State<'_>, next: State<'_>) {
    if next.clock() == 0 {
        earlier.clear();
    } else {
        earlier.push(state.signature());
    }
}

/// The draw rule that ends the game in a state that still has moves.
pub(crate) fn draw(game: &dyn Game, state: State<'_>, earlier: &[Signature]) -> Result<Option<EndReason>, Fault> {
    let rules = game.profile().draws;
    let occurrences = || 1 + earlier.iter().filter(|&&seen| seen == state.signature()).count();
    Ok(if rules.repetitions.is_some_and(|limit| occurrences() >= limit.into()) {
        Some(EndReason::Repetition)
    } else if rules.clock.is_some_and(|limit| state.clock() >= limit) {
        Some(EndReason::MoveClock)
    } else if rules.dead_positions && game.is_dead(state)? {
        Some(EndReason::DeadPosition)
    } else {
        None
    })
}
