//! The search past the horizon, until a position is calm enough to evaluate.
//!
//! Which moves are followed does not depend on the window, so the value does not either.

use plywood_game::{Fault, Move, Quiescence, State, Word};

use super::alphabeta::final_score;
use crate::{Bound, Context, Score, Value, Window, Work};

/// Forced moves are followed this far.
pub(super) const QUIESCENCE_PLIES: usize = 24;
/// Moves that could be declined are followed this far.
const OPTIONAL_PLIES: usize = 8;
/// Of the moves worth following in one position, the best ranked this many are.
const MOST_FOLLOWED: usize = 32;

pub(super) struct Quiescing<'a> {
    pub context: &'a Context,
    pub work: &'a mut Work,
    pub moves: &'a mut Vec<Move>,
}

impl Quiescing<'_> {
    /// The value of an unfinished state at the horizon. It is never a proof.
    #[inline]
    pub fn value(&mut self, state: State<'_>, window: Window, room: &mut [Word]) -> Result<Value, Fault> {
        let calm = self.context.knowledge.quiescence(state);
        if calm == Quiescence::Quiet {
            return Ok(Value::exactly(Bound::guessed(self.evaluate(state)?)));
        }
        let bound = Bound::guessed(self.search(state, calm, window, 0, room)?);
        Ok(if bound.score >= window.beta {
            Value::at_least(bound)
        } else if bound.score <= window.alpha {
            Value::at_most(bound)
        } else {
            Value::exactly(bound)
        })
    }

    #[inline]
    fn evaluate(&mut self, state: State<'_>) -> Result<Score, Fault> {
        self.work.evaluations += 1;
        self.context.knowledge.evaluate(state).map(Score::points)
    }

    fn search(
        &mut self,
        state: State<'_>,
        calm: Quiescence,
        window: Window,
        ply: usize,
        room: &mut [Word],
    ) -> Result<Score, Fault> {
        let (game, knowledge) = (&*self.context.game, &*self.context.knowledge);
        let mut best = match calm {
            Quiescence::Forced if ply < QUIESCENCE_PLIES => -Score::INFINITY,
            Quiescence::Optional if ply < OPTIONAL_PLIES => self.evaluate(state)?,
            _ => return self.evaluate(state),
        };
        if best >= window.beta {
            return Ok(best);
        }
        let (next, deeper) = room.split_at_mut(game.profile().state_words);
        let mut followed = [(0, Move(0)); MOST_FOLLOWED + 1];
        let (start, mut count) = (self.moves.len(), 0);
        game.moves(state, self.moves)?;
        for step in self.moves.drain(start..) {
            game.play(state, step, next)?;
            if calm == Quiescence::Forced || knowledge.is_noisy(state, State::new(next)) {
                let rank = knowledge.rank(state, State::new(next));
                let place = followed[..count].partition_point(|other| other.0 >= rank);
                followed.copy_within(place..count, place + 1);
                followed[place] = (rank, step);
                count = (count + 1).min(MOST_FOLLOWED);
            }
        }
        for &(_, step) in &followed[..count] {
            game.play(state, step, next)?;
            let child = State::new(next);
            let flips = child.mover() != state.mover();
            self.work.nodes += 1;
            let score = if game.is_over(child, self.moves)? {
                self.work.evaluations += 1;
                final_score(game, child)?
            } else if self.context.draws.dead_positions && game.is_dead(child)? {
                Score::default()
            } else {
                let narrowed = Window { alpha: window.alpha.max(best), ..window };
                self.search(child, knowledge.quiescence(child), narrowed.for_child(flips), ply + 1, deeper)?
            };
            best = best.max(score.for_parent(flips));
            if best >= window.beta {
                break;
            }
        }
        Ok(best)
    }
}
