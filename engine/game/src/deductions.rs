//! What a front end proves from the rules, without search.

use std::sync::Arc;

use crate::{Game, State};

/// A game with less to search, and the same values.
#[derive(Clone)]
pub struct Reduction {
    /// It has the same states and steps, but may list fewer of them, and [fold](Game::fold) more.
    pub game: Arc<dyn Game>,
    /// Whether the plies to the end under best play are the same too.
    pub keeps_lengths: bool,
}

/// What the rules prove about the sum of two roles' goals, over all the ends that can be reached from a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GoalSum {
    /// Every end has this one.
    Constant(u8),
    /// Two ends differ.
    Varies,
    /// Neither is proven.
    Unknown,
}

/// Whether a puzzle has a solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Solvability {
    /// It has.
    Solvable,
    /// It has none. If its notation has words for why, such as a wrong parity, the position is taken for a mistake.
    Unsolvable(Option<String>),
    /// Only a search can tell.
    Unknown,
}

/// Certain facts about a game. Every method is optional.
pub trait Deductions {
    /// The game from this state on, without what its rules show not to matter. Every machine finds the same.
    ///
    /// It ends early where no move could change its goals any more.
    fn reduced(&self, _state: State<'_>) -> Option<Reduction> {
        None
    }

    /// What the rules of a general game of two prove about the sum of its goals. Every machine finds the same.
    fn goal_sum(&self, _state: State<'_>) -> GoalSum {
        GoalSum::Unknown
    }

    /// What the rules of a puzzle prove about its solutions from here, without search.
    fn solvability(&self, _state: State<'_>) -> Solvability {
        Solvability::Unknown
    }
}
