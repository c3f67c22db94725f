//! Uniformly random games.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::record::{draw, remember};
use crate::{Fault, Game, Goal, Kind, Move, Outcomes, Payoff, Record, Role, RoleMoves, Signature, State, Word};

/// A playout is given up after this many steps, since a random walk through a puzzle may never end.
pub const MAX_PLAYOUT_STEPS: u32 = 10_000;
const STEPS_BETWEEN_CHECKPOINTS: u32 = 64;

/// One random game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Playout {
    /// The steps played.
    pub steps: u32,
    /// What the first role got, or `None` if the game was given up.
    pub payoff: Option<Payoff>,
}

/// Plays random games, reusing its buffers.
pub struct Playouts<'a> {
    game: &'a dyn Game,
    random: SmallRng,
    room: Vec<Word>,
    moves: Vec<Move>,
    lists: RoleMoves,
    earlier: Vec<Signature>,
}

impl<'a> Playouts<'a> {
    /// A source of playouts that is the same for the same seed.
    pub fn new(game: &'a dyn Game, seed: u64) -> Self {
        let room = vec![0; 2 * game.profile().state_words];
        let random = SmallRng::seed_from_u64(seed);
        Self { game, random, room, moves: Vec::new(), lists: RoleMoves::default(), earlier: Vec::new() }
    }

    /// Plays one game, and adds it to `outcomes`.
    pub fn count(&mut self, start: &Record, outcomes: &mut Outcomes) -> Result<(), Fault> {
        let Playout { steps, payoff } = self.play(start)?;
        outcomes.steps += u64::from(steps);
        let Some(payoff) = payoff else {
            outcomes.unfinished += 1;
            return Ok(());
        };
        outcomes.finished += 1;
        let profile = self.game.profile();
        for role in 0..profile.roles.len() {
            let goal = if profile.kind == Kind::General {
                let end = State::new(&self.room[steps as usize % 2 * profile.state_words..]);
                self.game.goal(end, Role(role as u8))?.unwrap_or(Goal::WORST)
            } else if role == 0 {
                Goal::of(payoff)
            } else {
                Goal::of(payoff).opposite()
            };
            outcomes.score(role, goal, 1);
        }
        Ok(())
    }

    /// Plays uniformly random steps from `start` to the end of the game, draw rules included.
    pub fn play(&mut self, start: &Record) -> Result<Playout, Fault> {
        let game = self.game;
        let has_draw_rules = game.profile().draws != Default::default();
        let is_general = game.profile().kind == Kind::General;
        let (mut current, mut next) = self.room.split_at_mut(game.profile().state_words);
        let words = start.state().words();
        current[..words.len()].copy_from_slice(words);
        start.earlier().clone_into(&mut self.earlier);
        for steps in 0..MAX_PLAYOUT_STEPS {
            if steps % STEPS_BETWEEN_CHECKPOINTS == STEPS_BETWEEN_CHECKPOINTS - 1 {
                plywood_limits::checkpoint();
            }
            let state = State::new(current);
            let mut pick = |moves: &[Move]| moves[self.random.random_range(0..moves.len() as u32) as usize];
            let step = if is_general {
                game.role_moves(state, &mut self.lists)?;
                self.lists
                    .iter()
                    .map(|(_, moves)| if let [only] = moves { *only } else { pick(moves) })
                    .reduce(Move::join)
            } else {
                self.moves.clear();
                game.moves(state, &mut self.moves)?;
                (!self.moves.is_empty()).then(|| pick(&self.moves))
            };
            let Some(step) = step else { return Ok(Playout { steps, payoff: Some(game.payoff(state, Role(0))?) }) };
            if has_draw_rules && draw(game, state, &self.earlier)?.is_some() {
                return Ok(Playout { steps, payoff: Some(Payoff::Draw) });
            }
            if has_draw_rules {
                game.play(state, step, next)?;
                remember(&mut self.earlier, state, State::new(next));
            } else {
                game.play_unsigned(state, step, next)?;
            }
            std::mem::swap(&mut current, &mut next);
        }
        Ok(Playout { steps: MAX_PLAYOUT_STEPS, payoff: None })
    }
}
