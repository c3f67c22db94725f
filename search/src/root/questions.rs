//! The root of a proof-number search: does the side to move win, and if not, does it at least draw?

use super::{Certainty, Driver, Finding};
use crate::node::Solved;
use crate::proof::{Budget, Goal, Standing};
use crate::{Depth, Score, Window};

const FIRST_BUDGET: Budget = Budget(1 << 14);
/// Each round has this many times the nodes of the last.
const GROWTH: u64 = 4;

/// It goes in rounds, so that there is a move to report on the way, and one hard move does not hold up the others.
pub(super) struct Questions {
    /// `None` once it is answered.
    goal: Option<Goal>,
    surely_no_win: bool,
    budget: Budget,
    rounds: u32,
}

impl Default for Questions {
    fn default() -> Self {
        Self { goal: Some(Goal::Win), surely_no_win: false, budget: FIRST_BUDGET, rounds: 0 }
    }
}

impl Driver for Questions {
    fn pass(&self) -> Option<(Depth, Window)> {
        Some((self.budget.as_depth(), self.goal?.window()))
    }

    fn absorb(&mut self, Solved { value, mut line, .. }: Solved) -> Option<Finding> {
        let standing = Standing::from_value(value);
        let (score, certainty) = match (self.goal?, standing.answer()) {
            (Goal::Win, Some(false)) => {
                (self.goal, self.surely_no_win) = (Some(Goal::AtLeastDraw), standing.is_sure);
                return None;
            }
            (Goal::Win, Some(true)) => (1, Certainty::Outcome),
            (Goal::AtLeastDraw, Some(false)) => (-1, Certainty::Outcome),
            (Goal::AtLeastDraw, Some(true)) if self.surely_no_win && standing.is_sure => (0, Certainty::Exact),
            _ => (0, Certainty::Guess),
        };
        if score == 0 {
            // After its first move, the line may be one that the opponent loses.
            line.truncate(1);
        }
        (self.rounds, self.budget) = (self.rounds + 1, Budget(self.budget.0.saturating_mul(GROWTH)));
        self.goal = self.goal.filter(|_| standing.answer().is_none());
        let met_the_longest_line = self.goal.is_none() && certainty == Certainty::Guess;
        let depth = if met_the_longest_line { Depth::MAX } else { Depth::new(self.rounds) };
        Some(Finding { depth, score: Score::points(score), certainty, line })
    }
}
