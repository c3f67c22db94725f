//! The root of a Monte Carlo search: it gathers the processors' summaries, and reads a verdict from them.

use std::collections::BTreeMap;

use plywood_game::{Fault, Goal, Kind, Move, Role, RoleMoves};

use super::counts::{ArmCount, Proof, Summary, UNITS, best_arm};
use super::{choosers, forced_part};
use crate::general::Answer;
use crate::node::{Solved, Task};
use crate::root::{Agenda, Findings};
use crate::{Claim, Context, Searcher, Verdict};

#[derive(Default)]
pub(crate) struct Poll(BTreeMap<Searcher, Summary>);

impl Agenda for Poll {
    fn task(&self) -> Option<Task> {
        None
    }

    fn absorb(&mut self, _solved: Solved) -> Result<bool, Fault> {
        Ok(false)
    }

    fn take_summary(&mut self, from: Searcher, summary: Summary) {
        self.0.insert(from, summary);
    }

    fn is_complete(&self) -> bool {
        self.0.values().any(|summary| summary.proof.is_some())
    }

    fn findings(&self) -> Findings {
        Findings::Samples(Summary::merged(self.0.values()))
    }
}

impl Summary {
    /// What the position is worth, and then each move of the role if all are wanted.
    pub(crate) fn verdicts(&self, context: &Context) -> Result<Vec<Verdict>, Fault> {
        let (state, mut lists) = (context.record.state(), RoleMoves::default());
        context.game().role_moves(state, &mut lists)?;
        let role = context.role(&lists);
        let mut counts = (0..).map(|arm| ArmCount { arm, ..self.arms.get(arm as usize).cloned().unwrap_or_default() });
        let hands: Vec<(Role, Vec<_>)> =
            choosers(&lists).map(|(role, moves)| (role, counts.by_ref().take(moves.len()).collect())).collect();
        let best: Vec<_> = hands.iter().filter_map(|(role, arms)| best_arm(arms, *role)).collect();
        let own = hands.iter().position(|hand| hand.0 == role);
        let claim = match context.game().profile().kind {
            Kind::ZeroSum => Claim::Minimax,
            // The solution need not be the shortest.
            Kind::Puzzle => Claim::Guaranteed,
            // The sample takes time, and only a proof needs it.
            Kind::General if self.proof.is_none() && self.arms.iter().all(|arm| arm.proof.is_none()) => Claim::MaxN,
            Kind::General => context.sample()?.strengthen(Claim::MaxN),
        };

        let verdict = |first: &[&ArmCount], proof: Option<&Proof>| {
            let sampled = own.map(|own| first[own]).filter(|arm| arm.visits > 0 || arm.proof.is_some());
            let mean =
                self.means.get(role.index()).map_or(Goal::EVEN.points().into(), |&mean| mean as f64 / UNITS as f64);
            let first: Vec<_> = first.iter().map(|count| count.arm).collect();
            let line = self.lines.iter().filter(|line| line.starts_with(&first)).max_by_key(|line| line.len());
            let points = sampled.map_or(mean, |arm| arm.worth(role));
            let mut answer = Answer {
                score: points.round() as i32,
                steps: steps(context, line.unwrap_or(&first))?,
                ..Answer::default()
            };
            proof.into_iter().for_each(|proof| answer.prove(proof.goals.clone(), role, claim));
            let verdict = answer.verdict(context, role)?;
            Ok(match context.game().profile().kind {
                Kind::General => verdict,
                _ => Verdict { score: 2 * verdict.score - 100, role: None, goals: None, ..verdict },
            })
        };
        let mut verdicts = vec![verdict(&best, self.proof.as_ref())];
        if context.options.all_moves {
            let hand = own.unwrap_or(0);
            let mut arms: Vec<_> = hands[hand].1.iter().collect();
            let rank = |arm: &ArmCount| (arm.arm == best[hand].arm, arm.worth(hands[hand].0).to_bits());
            arms.sort_by_key(|arm| std::cmp::Reverse(rank(arm)));
            let with = |arm| [&best[..hand], &[arm], &best[hand + 1..]].concat();
            verdicts.extend(arms.into_iter().map(|arm| verdict(&with(arm), arm.proof.as_ref())));
        }
        verdicts.into_iter().collect()
    }
}

/// The steps along a line of arms.
fn steps(context: &Context, line: &[u32]) -> Result<Vec<Move>, Fault> {
    let (game, mut state, mut lists) = (context.game(), context.record.state().to_buf(), RoleMoves::default());
    let (mut line, mut steps) = (line.iter().peekable(), Vec::new());
    while line.peek().is_some() {
        game.role_moves(state.as_state(), &mut lists)?;
        let parts: Vec<_> = choosers(&lists).flat_map(|(_, moves)| moves).collect();
        let mut chosen = line.by_ref().take(choosers(&lists).count().max(1)).map(|&arm| parts.get(arm as usize));
        let step =
            chosen.try_fold(forced_part(&lists), |step, part| Some(step.join(**part?))).ok_or(Fault::IllegalMove)?;
        state = game.successor(state.as_state(), step)?;
        steps.push(step);
    }
    Ok(steps)
}
