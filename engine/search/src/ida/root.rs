//! The root of a puzzle: its own thresholds, or those of each move if all are to be scored.

use std::sync::Arc;

use plywood_game::{Fault, Payoff, StateBuf};

use super::node::{Heuristics, NEVER};
use super::thresholds::{Finding, Thresholds};
use crate::algorithm::{Findings, Root, Task, next_turn};
use crate::context::Context;
use crate::{Claim, Depth, Outcome, Report, Score, Solved, Verdict};

/// What the breadth-first searches may take together.
const BREADTH_FIRST_BYTES: usize = 128 << 20;

pub(super) struct PuzzleRoot {
    context: Arc<Context>,
    branches: Vec<(StateBuf, Thresholds)>,
    /// The branches are the root's children.
    has_each_move: bool,
    turn: usize,
}

impl PuzzleRoot {
    pub fn new(context: Arc<Context>, heuristics: &Heuristics) -> Result<Self, Fault> {
        let (root, mut moves) = (context.record.state(), Vec::new());
        if context.options.all_moves {
            context.game.moves(root, &mut moves)?;
        }
        let mut states = moves.iter().map(|&step| context.game.successor(root, step)).collect::<Result<Vec<_>, _>>()?;
        states.extend(moves.is_empty().then(|| root.to_buf()));
        let limit = context.options.limits.depth.unwrap_or(Depth::MAX);
        let (limit, bytes) =
            (if moves.is_empty() { limit } else { limit.less_one() }, BREADTH_FIRST_BYTES / states.len());
        let each = states.into_iter().map(|state| {
            let start = (state.as_state(), context.rules.solvability(state.as_state()));
            Thresholds::new(&context, heuristics, start, limit, bytes).map(|thresholds| (state, thresholds))
        });
        let branches: Vec<_> = each.collect::<Result<_, _>>()?;
        let turn = branches.iter().position(|branch| branch.1.query().is_some()).unwrap_or(0);
        Ok(Self { context, branches, has_each_move: !moves.is_empty(), turn })
    }
}

impl Root for PuzzleRoot {
    fn task(&self) -> Option<Task> {
        let (state, thresholds) = &self.branches[self.turn];
        Some(Task::at_root(state.clone(), &thresholds.query()?))
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        if solved.is_given_up() {
            self.branches[self.turn].1.exceed_budget();
            return Ok(false);
        }
        let has_ended = self.branches[self.turn].1.absorb(solved)?;
        Ok(has_ended && next_turn(&mut self.turn, self.branches.len(), |it| self.branches[it].1.query().is_some()))
    }

    fn node_budget(&self) -> Option<u64> {
        self.branches[self.turn].1.node_budget()
    }

    fn nodes_left(&self, done: f64, left: f64) -> f64 {
        let later = self.branches[self.turn + 1..].iter().filter(|branch| branch.1.query().is_some()).count();
        self.branches[self.turn].1.nodes_left(done, left) + later as f64 * (done + left)
    }

    fn findings(&self) -> Findings {
        let (context, has_each_move) = (self.context.clone(), self.has_each_move);
        let each = self.branches.iter().map(|(state, thresholds)| {
            let (Finding { threshold, least, solution }, step) = (thresholds.finding.clone(), u16::from(has_each_move));
            let first = Vec::from_iter(has_each_move.then(|| state.as_state().fingerprint()));
            let solution = solution.map(|rest| [first.clone(), rest].concat());
            (Finding { threshold: threshold + step, least: least + step, solution }, first)
        });
        let mut each: Vec<_> = each.collect();
        Box::new(move || {
            each.sort_by_key(|(finding, _)| (finding.moves(), !finding.is_proven()));
            let all = || each.iter().map(|it| &it.0);
            let whole = Finding {
                threshold: all().map(|finding| finding.threshold).max().unwrap_or(0),
                least: all().map(|finding| finding.least).min().unwrap_or(0),
                solution: all().find_map(|finding| finding.solution.clone()),
            };
            let moves = each.iter().filter(|_| has_each_move).map(|(finding, first)| (finding, first));
            let verdicts = [(&whole, &each[0].1)].into_iter().chain(moves).map(|(finding, first)| {
                let (is_proven, is_hopeless) = (finding.is_proven(), finding.moves() >= NEVER);
                Ok(Verdict {
                    score: if is_hopeless { Score::of(Payoff::Loss).get().into() } else { -i32::from(finding.moves()) },
                    outcome: is_proven.then_some(if is_hopeless { Outcome::Loss } else { Outcome::Win }),
                    claim: is_proven.then_some(Claim::Shortest),
                    assumption: context.assumption.clone().filter(|_| is_proven),
                    plies: (is_proven && !is_hopeless).then_some(finding.moves()),
                    least_plies: (!is_proven && !is_hopeless).then_some(finding.least),
                    line: context.name_line(finding.solution.as_ref().unwrap_or(first))?,
                    ..Verdict::default()
                })
            });
            Ok(Report::of(whole.threshold.into(), verdicts.collect::<Result<Vec<_>, Fault>>()?))
        })
    }
}
