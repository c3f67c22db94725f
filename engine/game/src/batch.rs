//! Many random games at once.

use crate::{Fault, Goal, State};

/// What some random games came to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcomes {
    /// The games that ended.
    pub finished: u64,
    /// The games that were given up after [`crate::MAX_PLAYOUT_STEPS`].
    pub unfinished: u64,
    /// The steps of them all.
    pub steps: u64,
    /// For each role, the sum of its goals in the games that ended.
    pub points: Vec<u64>,
    /// The games that gave the first role more than [`Goal::EVEN`].
    pub wins: u64,
    /// Those that gave it less.
    pub losses: u64,
}

impl Outcomes {
    /// No games yet.
    pub fn new(roles: usize) -> Self {
        Self { points: vec![0; roles], ..Self::default() }
    }

    /// Counts a goal that a role got in some games.
    #[inline]
    pub fn score(&mut self, role: usize, goal: Goal, games: u64) {
        self.points[role] += u64::from(goal.points()) * games;
        if role == 0 {
            self.wins += if goal > Goal::EVEN { games } else { 0 };
            self.losses += if goal < Goal::EVEN { games } else { 0 };
        }
    }
}

impl std::ops::AddAssign<&Self> for Outcomes {
    fn add_assign(&mut self, more: &Self) {
        self.finished += more.finished;
        self.unfinished += more.unfinished;
        self.steps += more.steps;
        self.wins += more.wins;
        self.losses += more.losses;
        self.points.iter_mut().zip(&more.points).for_each(|(points, more)| *points += more);
    }
}

/// Plays uniformly random games side by side. The same seed gives the same games on every machine.
pub trait Batch: Send {
    /// How many games it plays at once. It is wasted on fewer.
    fn lanes(&self) -> usize;

    /// Plays `games` games from each of `starts`, and adds them to the `outcomes` at the same index.
    fn play(&mut self, starts: &[State<'_>], games: u64, outcomes: &mut [Outcomes]) -> Result<(), Fault>;
}

/// Offers a [`Batch`].
pub trait Batches {
    /// A faster way to play many random games, if the back end has one.
    fn batch(&self, _seed: u64) -> Option<Box<dyn Batch>> {
        None
    }
}
