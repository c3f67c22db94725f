//! Knowledge for any GDL game: features of a position, weighted by how well they foretell the ends of random games.
//!
//! A feature with the wrong sign loses games, so none is trusted. The fit is seeded and counts steps, not time, so
//! every machine and back end comes to the same weights.

use std::sync::{Arc, OnceLock};

use plywood_game::{Fault, Goal, Knowledge, Role, RoleMoves, Ruleset, State, StateBuf};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

/// The random games that are fitted to have this many steps together, and each at most this many.
const FITTED_STEPS: usize = 4000;
const LONGEST_GAME: usize = 400;
/// The positions of each game that are fitted to.
const POSITIONS_PER_GAME: usize = 6;
const PLAYOUTS: usize = 4;
/// Shrinks the weights as so many more positions would, in which the features foretold nothing.
const CAUTION: f64 = 20.0;
const SWEEPS: usize = 50;

#[derive(Clone, Copy)]
pub enum Feature {
    /// The role's choices, now or after the others' next move.
    Mobility,
    /// The same of the others.
    Restriction,
    /// The goal that the rules give it, although the game is not over.
    GoalProximity,
    /// The mean of a few random games.
    Playouts,
}

pub const HEURISTICS: [(&str, &[Feature]); 5] = [
    ("fitted", &[Feature::Mobility, Feature::Restriction, Feature::GoalProximity, Feature::Playouts]),
    ("mobility", &[Feature::Mobility]),
    ("restriction", &[Feature::Restriction]),
    ("goal-proximity", &[Feature::GoalProximity]),
    ("playouts", &[Feature::Playouts]),
];

/// A role's goal is about `mean`, plus each weight times how far its feature is from its centre.
#[derive(Debug)]
struct Fit {
    mean: f64,
    centres: Vec<f64>,
    weights: Vec<f64>,
}

pub struct Fitted {
    game: Arc<dyn Ruleset>,
    features: &'static [Feature],
    /// By role. Only a process that searches needs them.
    fits: OnceLock<Result<Vec<Fit>, Fault>>,
}

impl Fitted {
    pub fn new(game: Arc<dyn Ruleset>, features: &'static [Feature]) -> Self {
        Self { game, features, fits: OnceLock::new() }
    }

    /// Lists the moves of a state, and plays one of the steps.
    fn advance(
        &self,
        state: State<'_>,
        lists: &mut RoleMoves,
        random: &mut SmallRng,
    ) -> Result<Option<StateBuf>, Fault> {
        self.game.role_moves(state, lists)?;
        let step = lists.random_step(random);
        step.map(|step| self.game.successor(state, step)).transpose()
    }

    /// The states of a random game, the last included.
    fn random_game(&self, start: State<'_>, random: &mut SmallRng) -> Result<Vec<StateBuf>, Fault> {
        let (mut states, mut lists) = (vec![start.to_buf()], RoleMoves::default());
        while states.len() < LONGEST_GAME
            && let Some(next) = self.advance(states[states.len() - 1].as_state(), &mut lists, random)?
        {
            states.push(next);
        }
        Ok(states)
    }

    fn points(&self, state: &StateBuf, role: Role) -> Result<f64, Fault> {
        Ok(self.game.goal(state.as_state(), role)?.unwrap_or(Goal::WORST).points().into())
    }

    fn measure(&self, feature: Feature, state: State<'_>, role: Role) -> Result<f64, Fault> {
        let random = &mut SmallRng::seed_from_u64(state.signature().0);
        match feature {
            Feature::Mobility | Feature::Restriction => {
                let [mut now, mut later] = <[RoleMoves; 2]>::default();
                if let Some(next) = self.advance(state, &mut now, random)? {
                    self.game.role_moves(next.as_state(), &mut later)?;
                }
                let is_wanted = |other: &Role| (*other == role) == matches!(feature, Feature::Mobility);
                let choices = |other| if now.of(other).len() > 1 { now.of(other) } else { later.of(other) }.len();
                let roles = (0..self.game.profile().roles.len() as u8).map(Role);
                Ok((roles.filter(is_wanted).map(choices).sum::<usize>() as f64).sqrt())
            }
            Feature::GoalProximity => {
                Ok(self.game.goal(state, role).ok().flatten().unwrap_or(Goal::EVEN).points().into())
            }
            Feature::Playouts => (0..PLAYOUTS).try_fold(0.0, |mean, _| {
                let states = self.random_game(state, random)?;
                Ok(mean + self.points(&states[states.len() - 1], role)? / PLAYOUTS as f64)
            }),
        }
    }

    fn fit(&self) -> Result<Vec<Fit>, Fault> {
        let (random, mut steps) = (&mut SmallRng::seed_from_u64(0), 0);
        let mut rows = vec![Vec::new(); self.game.profile().roles.len()];
        while steps < FITTED_STEPS {
            let states = self.random_game(self.game.initial().as_state(), random)?;
            let Some((end, before)) = states.split_last() else { break };
            steps += states.len();
            for state in before.choose_multiple(random, POSITIONS_PER_GAME) {
                for (rows, role) in rows.iter_mut().zip((0..).map(Role)) {
                    let each = self.features.iter().map(|&feature| self.measure(feature, state.as_state(), role));
                    rows.push((each.collect::<Result<Vec<_>, _>>()?, self.points(end, role)?));
                }
            }
        }
        Ok(rows.iter().map(|rows| regress(rows, self.features.len())).collect())
    }
}

/// Ridge regression, one weight at a time.
fn regress(rows: &[(Vec<f64>, f64)], features: usize) -> Fit {
    let count = rows.len().max(1) as f64;
    let centres: Vec<_> = (0..features).map(|at| rows.iter().map(|row| row.0[at]).sum::<f64>() / count).collect();
    let mean = rows.iter().map(|row| row.1).sum::<f64>() / count;
    let mut fit = Fit { mean, centres, weights: vec![0.0; features] };
    for at in (0..features).cycle().take(SWEEPS * features) {
        fit.weights[at] = 0.0;
        let offset = |row: &(Vec<f64>, f64)| row.0[at] - fit.centres[at];
        let spread: f64 = rows.iter().map(|row| offset(row) * offset(row)).sum();
        let agreement: f64 = rows.iter().map(|row| offset(row) * (row.1 - fit.predict(&row.0))).sum();
        fit.weights[at] = if spread > 1e-6 { agreement / (spread * (1.0 + CAUTION / count)) } else { 0.0 };
    }
    fit
}

impl Fit {
    fn predict(&self, values: &[f64]) -> f64 {
        let each = values.iter().zip(&self.centres).zip(&self.weights);
        self.mean + each.map(|((value, centre), weight)| weight * (value - centre)).sum::<f64>()
    }
}

impl Knowledge for Fitted {
    fn expect(&self, state: State<'_>, role: Role) -> Result<Option<Goal>, Fault> {
        let fit = &self.fits.get_or_init(|| self.fit()).as_ref().map_err(|&fault| fault)?[role.index()];
        let values = self.features.iter().map(|&feature| self.measure(feature, state, role));
        // A guess is never as good as a win, or as bad as a loss.
        Ok(Goal::new(fit.predict(&values.collect::<Result<Vec<_>, _>>()?).round().clamp(1.0, 99.0) as u8))
    }

    fn has_ranks(&self) -> bool {
        false
    }
}
