//! How well one network plays against another.

use plywood_game::{Fault, Payoff};

use super::network::Network;
use super::self_play::Game;

/// Without these, the same two games would be played again and again.
const RANDOM_PLIES: usize = 4;

impl Network {
    /// Its points out of 100 in pairs of games with the sides swapped, when both look one move ahead.
    pub fn score_against(&self, other: &Self, pairs: u32) -> Result<f64, Fault> {
        let (start, mut lead) = (self.game.initial(), 0);
        for (seed, (players, sign)) in
            (0..pairs).flat_map(|seed| [(seed, ([self, other], 1)), (seed, ([other, self], -1))])
        {
            lead += sign
                * match Game::new(seed.into()).play(players, start.as_state(), |ply, _| ply < RANDOM_PLIES)? {
                    Some(Payoff::Win) => 1,
                    Some(Payoff::Loss) => -1,
                    Some(Payoff::Points(points)) => points.signum().into(),
                    Some(Payoff::Draw) | None => 0,
                };
        }
        Ok(50.0 + 25.0 * f64::from(lead) / f64::from(pairs.max(1)))
    }
}
