//! The root of a general game: a plan for the position, and one for each step if all are to be scored.

use std::cmp::Reverse;
use std::sync::Arc;

use plywood_game::{Fault, Move, RoleMoves};

use super::choice::Chooser;
use crate::algorithm::{Findings, Root, Task, next_turn};
use crate::general::{Answer, GeneralGame, Plan, Viewpoint};
use crate::{Report, Solved};

pub(super) struct GeneralRoot {
    game: Arc<GeneralGame>,
    /// The position's own, and then one for each of `steps`. They take turns, an iteration each.
    plans: Vec<Box<dyn Plan>>,
    /// Every step, if all are wanted.
    steps: Vec<Move>,
    /// What is reported until there is a better move.
    first_step: Option<Move>,
    turn: usize,
}

impl GeneralRoot {
    pub fn new(game: Arc<GeneralGame>, root: Viewpoint, chooser: &Chooser) -> Result<Self, Fault> {
        let (mut lists, mut steps) = (RoleMoves::default(), Vec::new());
        game.rules.role_moves(root.position.as_state(), &mut lists)?;
        if root.options.all_moves {
            lists.try_append_steps(&mut steps)?;
        }
        let mut plans = vec![chooser.plan(root.clone(), &game)?];
        for &step in &steps {
            let child = Viewpoint { position: root.after(&[step])?, limit: root.limit.less_one(), ..root.clone() };
            plans.push(chooser.plan(child, &game)?);
        }
        let first_step = lists.iter().map(|(_, moves)| moves[0]).reduce(Move::join);
        let turn = plans.iter().position(|plan| plan.task().is_some()).unwrap_or(0);
        Ok(Self { game, plans, steps, first_step, turn })
    }
}

impl Root for GeneralRoot {
    fn task(&self) -> Option<Task> {
        self.plans[self.turn].task()
    }

    fn node_budget(&self) -> Option<u64> {
        self.plans[self.turn].node_budget()
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        if !self.plans[self.turn].absorb(solved)? && self.task().is_some() {
            return Ok(false);
        }
        Ok(next_turn(&mut self.turn, self.plans.len(), |index| self.plans[index].task().is_some()))
    }

    fn change_plan(&mut self) -> Result<bool, Fault> {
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
        let game = self.game.clone();
        Box::new(move || {
            let verdicts: Result<Vec<_>, _> = answers.iter().map(|answer| game.verdict(answer)).collect();
            Ok(Report::of(answers[0].iteration, verdicts?))
        })
    }
}
