//! General games: any number of roles, which may move at once, with goals that need not add up to a constant.
//!
//! The kernels and the tree of jobs search a [`View`] of such a game, whose states carry a [`Question`]. At the root, a
//! [`Plan`] decides which questions to ask. So stealing, the tables and the journal need to know nothing of it.

mod answer;
mod contest;
mod horizon;
mod prospect;
mod puzzle;
mod question;
mod rivalry;
mod sample;
mod strategy;
mod strides;
mod view;

use std::cmp::Reverse;
use std::sync::Arc;

use plywood_game::{Fault, Goal, Move, Role, RoleMoves, StateBuf};

use crate::node::{Solved, Task};
use crate::root::{Agenda, Findings};
use crate::{Context, Depth};
pub(crate) use answer::Answer;
use answer::outcome;
pub(crate) use horizon::Horizon;
pub use prospect::Prospect;
pub(crate) use prospect::{Choice, appeal, takes_all};
pub(crate) use question::Question;
pub(crate) use sample::Sample;
pub(crate) use view::View;

/// The searches of one position.
trait Plan: Send {
    /// The next search, or `None` when there is no more to find out within the depth limit.
    fn task(&self) -> Option<Task>;

    /// Takes in that search's result. True if it ends an iteration.
    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault>;

    /// See [`Agenda::change_to_max_n`].
    fn change_to_max_n(&mut self) -> Result<bool, Fault> {
        Ok(false)
    }

    fn answer(&self) -> Answer;
}

/// A position to search, and for whom.
#[derive(Clone)]
struct Subject {
    context: Arc<Context>,
    view: Arc<View>,
    position: StateBuf,
    role: Role,
    limit: Depth,
}

impl Subject {
    fn ask(&self, question: Question) -> Result<StateBuf, Fault> {
        self.view.ask(question, self.position.as_state())
    }

    fn after(&self, steps: &[Move]) -> Result<StateBuf, Fault> {
        steps.iter().try_fold(self.position.clone(), |state, &step| self.view.rules.successor(state.as_state(), step))
    }

    fn goal_after(&self, steps: &[Move]) -> Result<Goal, Fault> {
        view::goal(&*self.view.rules, self.after(steps)?.as_state(), self.role)
    }
}

/// The root of an analysis of a general game.
pub(crate) struct Inquiry {
    role: Role,
    /// The position's own, and then one for each of `steps`. They take turns, an iteration each.
    plans: Vec<Box<dyn Plan>>,
    /// Every step, if all are wanted.
    steps: Vec<Move>,
    /// What is reported until there is a better move.
    first_step: Option<Move>,
    turn: usize,
}

impl Inquiry {
    pub fn new(context: &Arc<Context>, view: &Arc<View>) -> Result<Self, Fault> {
        let (state, mut lists, mut steps) = (context.record.state(), RoleMoves::default(), Vec::new());
        view.rules.role_moves(state, &mut lists)?;
        let role = context.role(&lists);
        let limit = context.options.limits.depth.unwrap_or(Depth::MAX);
        let root = Subject { context: context.clone(), view: view.clone(), position: state.to_buf(), role, limit };
        if context.options.all_moves {
            lists.try_append_steps(&mut steps)?;
        }
        let sample = context.sample()?;
        let mut plans = vec![strategy::plan(root.clone(), sample)?];
        for &step in &steps {
            let child = Subject { position: root.after(&[step])?, limit: limit.less_one(), ..root.clone() };
            plans.push(strategy::plan(child, sample)?);
        }
        let first_step = lists.iter().map(|(_, moves)| moves[0]).reduce(Move::join);
        let turn = plans.iter().position(|plan| plan.task().is_some()).unwrap_or(0);
        Ok(Self { role, plans, steps, first_step, turn })
    }
}

impl Agenda for Inquiry {
    fn task(&self) -> Option<Task> {
        self.plans[self.turn].task()
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        if !self.plans[self.turn].absorb(solved)? && self.task().is_some() {
            return Ok(false);
        }
        let is_open = |&index: &usize| self.plans[index].task().is_some();
        let later = (self.turn + 1..self.plans.len()).find(is_open);
        self.turn = later.or_else(|| (0..=self.turn).find(is_open)).unwrap_or(0);
        Ok(later.is_none())
    }

    fn change_to_max_n(&mut self) -> Result<bool, Fault> {
        let has_changed =
            self.plans.iter_mut().try_fold(false, |any, plan| plan.change_to_max_n().map(|it| any | it))?;
        if has_changed {
            self.turn = self.plans.iter().position(|plan| plan.task().is_some()).unwrap_or(0);
        }
        Ok(has_changed)
    }

    fn findings(&self) -> Findings {
        let mut answers: Vec<Answer> = self.plans.iter().map(|plan| plan.answer()).collect();
        if answers[0].steps.is_empty() {
            answers[0].steps.extend(self.first_step);
        }
        for (answer, &step) in answers[1..].iter_mut().zip(&self.steps) {
            answer.steps.insert(0, step);
            answer.plies = answer.plies.map(|plies| plies + 1);
        }
        answers[1..].sort_by_key(|answer| {
            let haste = answer.outcome.map_or(0, |outcome| outcome.sign()) * answer.plies.map_or(0, i32::from);
            (Reverse((answer.score, answer.outcome.is_some())), haste)
        });
        Findings::Goals(self.role, answers)
    }
}
