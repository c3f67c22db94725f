//! What is known about a position of a general game, for one role.

use std::cmp::Ordering;

use plywood_game::{Fault, Goal, Move, Role};

use crate::{Claim, Context, Depth, Outcome, Verdict};

/// The fields are those of a [`Verdict`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Answer {
    pub depth: Depth,
    pub score: i32,
    pub outcome: Option<Outcome>,
    pub claim: Option<Claim>,
    pub plies: Option<u16>,
    pub goals: Option<Vec<Goal>>,
    pub floor: Option<Goal>,
    pub ceiling: Option<Goal>,
    pub steps: Vec<Move>,
}

/// The outcome for a role whose goal compares so with its mark.
pub(super) fn outcome(lead: Ordering) -> Outcome {
    match lead {
        Ordering::Less => Outcome::Loss,
        Ordering::Equal => Outcome::Draw,
        Ordering::Greater => Outcome::Win,
    }
}

impl Answer {
    /// Takes these as the goals under best play. A role wins if it has more than every other.
    pub fn prove(&mut self, goals: Vec<Goal>, role: Role, claim: Claim) {
        self.claim = Some(claim);
        let others = goals.iter().enumerate().filter(|&(other, _)| other != role.index());
        let (own, mark) = (goals[role.index()], others.map(|(_, &goal)| goal).max().unwrap_or(Goal::EVEN));
        (self.score, self.outcome, self.goals) = (own.points().into(), Some(outcome(own.cmp(&mark))), Some(goals));
    }

    /// Names the steps.
    pub fn verdict(&self, context: &Context, role: Role) -> Result<Verdict, Fault> {
        let (rules, mut state, mut line) = (context.game(), context.record.state().to_buf(), Vec::new());
        for &step in &self.steps {
            line.push(rules.step_name(state.as_state(), step)?);
            state = rules.successor(state.as_state(), step)?;
        }
        let Self { score, outcome, claim, plies, floor, ceiling, .. } = *self;
        let plies = plies.filter(|_| context.keeps_lengths);
        let (role, goals) = (Some(role), self.goals.clone());
        Ok(Verdict { score, outcome, claim, assumption: None, plies, line, role, goals, floor, ceiling })
    }
}
