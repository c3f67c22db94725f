//! What an analysis of a general game settles before it searches: the rules to search, and for whom.

use std::sync::{Arc, OnceLock};

use plywood_game::{Fault, Game, GoalSum, Role, RoleMoves, Ruleset, StateBuf};

use super::answer::Answer;
use super::sample::Sample;
use crate::context::Problem;
use crate::{Limits, Verdict};

pub(crate) struct GeneralGame {
    /// The rules, without what metagaming has shown not to matter.
    pub rules: Arc<dyn Game>,
    pub whole: Arc<dyn Ruleset>,
    pub is_reduced: bool,
    pub position: StateBuf,
    /// Whose goal is the score.
    pub role: Role,
    /// No move that could delay the end has been left out.
    keeps_lengths: bool,
    /// The rules that the sample is drawn from.
    sampled: Arc<dyn Game>,
    prove_sum: bool,
    limits: Limits,
    /// Only the root needs it.
    sample: OnceLock<Result<Sample, Fault>>,
}

impl GeneralGame {
    pub fn new(Problem { rules: whole, record, options, .. }: &Problem) -> Result<Self, Fault> {
        let (state, mut lists) = (record.state(), RoleMoves::default());
        // In reduced rules, a role whose moves are all alike would no longer seem to have a choice.
        whole.role_moves(state, &mut lists)?;
        let chooser = lists.iter().find(|(_, moves)| moves.len() > 1).map(|(role, _)| role);
        // What is left out can change a value at the horizon, though never a proof.
        let may_reduce = options.metagame && !options.reproducible && !options.all_moves;
        let reduction = may_reduce.then(|| whole.reduced(state)).flatten();
        let rules = reduction.as_ref().map_or(whole.clone() as _, |reduction| reduction.game.clone());
        Ok(Self {
            is_reduced: reduction.is_some(),
            position: state.to_buf(),
            role: options.role.or(state.mover()).or(chooser).unwrap_or(Role(0)),
            keeps_lengths: reduction.is_none_or(|reduction| reduction.keeps_lengths),
            // With several roles the sample decides what is proven, which metagaming must not change.
            sampled: if whole.profile().roles.len() > 1 { whole.clone() } else { rules.clone() },
            prove_sum: options.prove_sum,
            limits: options.limits,
            sample: OnceLock::new(),
            whole: whole.clone(),
            rules,
        })
    }

    pub fn sample(&self) -> Result<&Sample, Fault> {
        let start = self.position.as_state();
        let sum = || if self.prove_sum { self.whole.goal_sum(start) } else { GoalSum::Unknown };
        let sample = self.sample.get_or_init(|| Sample::new(&*self.sampled, start, &self.limits, sum));
        sample.as_ref().map_err(|&fault| fault)
    }

    /// Names an answer's steps.
    pub fn verdict(&self, answer: &Answer) -> Result<Verdict, Fault> {
        let (mut state, mut line) = (self.position.clone(), Vec::new());
        let mut name = |&step| {
            line.push(self.whole.step_name(state.as_state(), step)?);
            self.rules.successor(state.as_state(), step).map(|next| state = next)
        };
        answer.steps.iter().take(1).try_for_each(&mut name)?;
        self.limits.cut_short(|| answer.steps.iter().skip(1).try_for_each(name))?;
        let Answer { score, outcome, claim, plies, floor, ceiling, .. } = *answer;
        let (plies, role, goals) = (plies.filter(|_| self.keeps_lengths), Some(self.role), answer.goals.clone());
        Ok(Verdict {
            score,
            outcome,
            claim,
            assumption: None,
            plies,
            line,
            role,
            goals,
            floor,
            ceiling,
            ..Verdict::default()
        })
    }
}
