//! What is known about a position of a general game, for one role.

use plywood_game::{Goal, Move, Role};

use crate::{Claim, Outcome};

/// The fields are those of a [`crate::Verdict`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Answer {
    pub iteration: u32,
    pub score: i32,
    pub outcome: Option<Outcome>,
    pub claim: Option<Claim>,
    pub plies: Option<u16>,
    pub goals: Option<Vec<Goal>>,
    pub floor: Option<Goal>,
    pub ceiling: Option<Goal>,
    pub steps: Vec<Move>,
}

impl Answer {
    /// Takes these as the goals under best play. A role wins if it has more than every other.
    pub fn prove(&mut self, goals: Vec<Goal>, role: Role, claim: Claim) {
        self.claim = Some(claim);
        let others = goals.iter().enumerate().filter(|&(other, _)| other != role.index());
        let (own, mark) = (goals[role.index()], others.map(|(_, &goal)| goal).max().unwrap_or(Goal::EVEN));
        (self.score, self.outcome, self.goals) = (own.points().into(), Some(Outcome::of(own.cmp(&mark))), Some(goals));
    }
}
