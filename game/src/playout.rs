//! Uniformly random games.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::record::{draw, remember};
use crate::{Fault, Game, Move, Payoff, Record, Role, Signature, State, Word};

/// A playout is given up after this many steps, since a random walk through a puzzle may never end.
pub const MAX_PLAYOUT_STEPS: u32 = 10_000;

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
    earlier: Vec<Signature>,
}

impl<'a> Playouts<'a> {
    /// A source of playouts that is the same for the same seed.
    pub fn new(game: &'a dyn Game, seed: u64) -> Self {
        let room = vec![0; 2 * game.profile().state_words];
        Self { game, random: SmallRng::seed_from_u64(seed), room, moves: Vec::new(), earlier: Vec::new() }
    }

    /// Plays uniformly random steps from `start` to the end of the game, draw rules included.
    pub fn play(&mut self, start: &Record) -> Result<Playout, Fault> {
        let game = self.game;
        let has_draw_rules = game.profile().draws != Default::default();
        let (mut current, mut next) = self.room.split_at_mut(game.profile().state_words);
        let words = start.state().words();
        current[..words.len()].copy_from_slice(words);
        start.earlier().clone_into(&mut self.earlier);
        for steps in 0..MAX_PLAYOUT_STEPS {
            let state = State::new(current);
            self.moves.clear();
            game.moves(state, &mut self.moves)?;
            if self.moves.is_empty() {
                return Ok(Playout { steps, payoff: Some(game.payoff(state, Role(0))?) });
            }
            if has_draw_rules && draw(game, state, &self.earlier)?.is_some() {
                return Ok(Playout { steps, payoff: Some(Payoff::Draw) });
            }
            let choice = self.random.random_range(0..self.moves.len() as u32);
            if has_draw_rules {
                game.play(state, self.moves[choice as usize], next)?;
                remember(&mut self.earlier, state, State::new(next));
            } else {
                game.play_unsigned(state, self.moves[choice as usize], next)?;
            }
            std::mem::swap(&mut current, &mut next);
        }
        Ok(Playout { steps: MAX_PLAYOUT_STEPS, payoff: None })
    }
}
