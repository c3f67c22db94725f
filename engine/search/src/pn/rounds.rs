//! The root of a proof-number search: does the side to move win, and if not, does it at least draw?

use plywood_game::Fault;

use super::job::{Query, Target};
use super::numbers::ProofNumbers;
use crate::zero_sum::{Certainty, Driver, Finding};
use crate::{Depth, Payload, Score, Solved};

const FIRST_BUDGET: u64 = 1 << 14;
/// Each round has this many times the nodes of the last.
const GROWTH: u64 = 4;

/// It goes in rounds, so that there is a move to report on the way, and one hard move does not hold up the others.
pub(super) struct Rounds {
    /// `None` once it is answered.
    target: Option<Target>,
    surely_no_win: bool,
    budget: u64,
    rounds: u32,
}

impl Default for Rounds {
    fn default() -> Self {
        Self { target: Some(Target::Win), surely_no_win: false, budget: FIRST_BUDGET, rounds: 0 }
    }
}

impl Driver for Rounds {
    fn query(&self) -> Option<Payload> {
        Some(Payload::of(&Query { target: self.target?, budget: self.budget }))
    }

    fn absorb(&mut self, Solved { value, mut line, .. }: Solved) -> Result<Option<Finding>, Fault> {
        let numbers: ProofNumbers = value.read()?;
        let Some(target) = self.target else { return Ok(None) };
        let (score, certainty) = match (target, numbers.answer()) {
            (Target::Win, Some(false)) => {
                (self.target, self.surely_no_win) = (Some(Target::AtLeastDraw), numbers.is_sure);
                return Ok(None);
            }
            (Target::Win, Some(true)) => (1, Certainty::Outcome),
            (Target::AtLeastDraw, Some(false)) => (-1, Certainty::Outcome),
            (Target::AtLeastDraw, Some(true)) if self.surely_no_win && numbers.is_sure => (0, Certainty::Exact),
            _ => (0, Certainty::Guess),
        };
        if score == 0 {
            // After its first move, the line may be one that the opponent loses.
            line.truncate(1);
        }
        (self.rounds, self.budget) = (self.rounds + 1, self.budget.saturating_mul(GROWTH));
        self.target = self.target.filter(|_| numbers.answer().is_none());
        let met_the_longest_line = self.target.is_none() && certainty == Certainty::Guess;
        let iteration = if met_the_longest_line { Depth::MAX.plies().into() } else { self.rounds };
        Ok(Some(Finding { iteration, score: Score::points(score), certainty, line }))
    }

    fn proven_bounds(&self) -> (Score, Score) {
        (-Score::INFINITY, if self.surely_no_win { Score::default() } else { Score::INFINITY })
    }
}
