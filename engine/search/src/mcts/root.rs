//! The root of a Monte Carlo search: it gathers the processors' summaries, and reads a verdict from them.

use std::collections::BTreeMap;
use std::sync::Arc;

use plywood_game::{Fault, Goal, Kind, Move, Role, RoleMoves};

use super::arms::{choosers, forced_part};
use super::counts::{ArmCount, Proof, Summary, UNITS, best_arm};
use crate::algorithm::{Findings, Root, Task};
use crate::general::{Answer, GeneralGame};
use crate::work::Searcher;
use crate::{Claim, Payload, Report, Solved, Verdict};

pub(super) struct SummaryRoot {
    game: Arc<GeneralGame>,
    all_moves: bool,
    summaries: BTreeMap<Searcher, Summary>,
}

impl SummaryRoot {
    pub fn new(game: Arc<GeneralGame>, all_moves: bool) -> Self {
        Self { game, all_moves, summaries: BTreeMap::new() }
    }
}

impl Root for SummaryRoot {
    fn task(&self) -> Option<Task> {
        None
    }

    fn absorb(&mut self, _solved: Solved) -> Result<bool, Fault> {
        Ok(false)
    }

    fn take_summaries(&mut self, from: Searcher, summaries: &[Payload]) -> Result<(), Fault> {
        let each = summaries.iter().map(Payload::read).collect::<Result<Vec<Summary>, _>>()?;
        let roles = self.game.rules.profile().roles.len();
        self.summaries.insert(from, Summary::merged(each.iter().filter(|summary| summary.fits(roles))));
        Ok(())
    }

    fn is_complete(&self) -> bool {
        self.summaries.values().any(|summary| summary.proof.is_some())
    }

    fn findings(&self) -> Findings {
        let (game, all_moves, summary) = (self.game.clone(), self.all_moves, Summary::merged(self.summaries.values()));
        Box::new(move || {
            let verdicts = summary.verdicts(&game, all_moves)?;
            Ok(Report::of(verdicts[0].line.len() as u32, verdicts))
        })
    }
}

impl Summary {
    /// What the position is worth, and then each move of the role if all are wanted.
    fn verdicts(&self, game: &GeneralGame, all_moves: bool) -> Result<Vec<Verdict>, Fault> {
        let (state, mut lists) = (game.position.as_state(), RoleMoves::default());
        game.rules.role_moves(state, &mut lists)?;
        let role = game.role;
        let mut counts = (0..).map(|arm| ArmCount { arm, ..self.arms.get(arm as usize).cloned().unwrap_or_default() });
        let groups: Vec<(Role, Vec<_>)> =
            choosers(&lists).map(|(role, moves)| (role, counts.by_ref().take(moves.len()).collect())).collect();
        let best: Vec<_> = groups.iter().filter_map(|(role, arms)| best_arm(arms, *role)).collect();
        let own = groups.iter().position(|group| group.0 == role);
        let claim = match game.rules.profile().kind {
            Kind::ZeroSum => Claim::Minimax,
            // The solution need not be the shortest.
            Kind::Puzzle => Claim::Guaranteed,
            // The sample takes time, and only a proof needs it.
            Kind::General if self.proof.is_none() && self.arms.iter().all(|arm| arm.proof.is_none()) => Claim::MaxN,
            Kind::General => game.sample()?.strengthen(Claim::MaxN),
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
                steps: steps(game, line.unwrap_or(&first))?,
                ..Answer::default()
            };
            proof.into_iter().for_each(|proof| answer.prove(proof.goals.clone(), role, claim));
            let verdict = game.verdict(&answer)?;
            Ok(match game.rules.profile().kind {
                Kind::General => verdict,
                _ => Verdict { score: 2 * verdict.score - 100, role: None, goals: None, ..verdict },
            })
        };
        let mut verdicts = vec![verdict(&best, self.proof.as_ref())];
        if all_moves {
            let group = own.unwrap_or(0);
            let mut arms: Vec<_> = groups[group].1.iter().collect();
            let rank = |arm: &ArmCount| (arm.arm == best[group].arm, arm.worth(groups[group].0).to_bits());
            arms.sort_by_key(|arm| std::cmp::Reverse(rank(arm)));
            let with = |arm| [&best[..group], &[arm], &best[group + 1..]].concat();
            verdicts.extend(arms.into_iter().map(|arm| verdict(&with(arm), arm.proof.as_ref())));
        }
        verdicts.into_iter().collect()
    }
}

/// The steps along a line of arms.
fn steps(game: &GeneralGame, line: &[u32]) -> Result<Vec<Move>, Fault> {
    let (mut state, mut lists) = (game.position.clone(), RoleMoves::default());
    let (mut line, mut steps) = (line.iter().peekable(), Vec::new());
    while line.peek().is_some() {
        game.rules.role_moves(state.as_state(), &mut lists)?;
        let parts: Vec<_> = choosers(&lists).flat_map(|(_, moves)| moves).collect();
        let mut chosen = line.by_ref().take(choosers(&lists).count().max(1)).map(|&arm| parts.get(arm as usize));
        let step =
            chosen.try_fold(forced_part(&lists), |step, part| Some(step.join(**part?))).ok_or(Fault::IllegalMove)?;
        state = game.rules.successor(state.as_state(), step)?;
        steps.push(step);
    }
    Ok(steps)
}
