//! The root of a zero-sum game: one driver, or one for each move if all are to be scored.

use std::cmp::Ordering;
use std::sync::Arc;

use plywood_game::{Fault, Role, StateBuf};

use super::driver::{Certainty, Driver, Finding, Nature, ZeroSum};
use crate::algorithm::{Findings, Root, Task, next_turn};
use crate::context::Context;
use crate::{Claim, Depth, Outcome, Report, Score, Solved, Verdict};

struct Branch {
    state: StateBuf,
    /// When every move is searched on its own: whether this one changes the mover.
    flips: Option<bool>,
    driver: Box<dyn Driver>,
    finding: Option<Finding>,
}

impl Branch {
    /// As the root sees them.
    fn proven_bounds(&self) -> (Score, Score) {
        let (floor, ceiling) = self.driver.proven_bounds();
        match self.flips {
            None => (floor, ceiling),
            Some(false) => (floor.for_parent(false), ceiling.for_parent(false)),
            Some(true) => (ceiling.for_parent(true), floor.for_parent(true)),
        }
    }
}

pub(crate) struct ZeroSumRoot {
    search: Arc<dyn ZeroSum>,
    branches: Vec<Branch>,
    /// The branch whose iteration is under way.
    turn: usize,
    /// The last finished iteration: the best move's finding, and then each move's if all are wanted.
    findings: Vec<Finding>,
    /// A win that one move is proven to give while others are not solved, and how sure it is that none is quicker.
    quickest: Option<(Score, Certainty)>,
    /// Finds that out.
    confirming: Option<Box<dyn Driver>>,
}

impl ZeroSumRoot {
    pub fn new(search: Arc<dyn ZeroSum>) -> Result<Self, Fault> {
        let context = search.context().clone();
        let (game, state, mut moves) = (&*context.game, context.record.state(), Vec::new());
        let limit = context.options.limits.depth.unwrap_or(Depth::MAX);
        let branch = |state: StateBuf, flips: Option<bool>| {
            let depths = if flips.is_some() { (Depth::new(0), limit.less_one()) } else { (Depth::new(1), limit) };
            let driver = search.driver(
                state.as_state(),
                depths,
                Nature { is_won_or_lost: !game.profile().has_points, sampled_length: None },
            );
            Branch { state, flips, driver, finding: None }
        };
        let (mut branches, mut line) = (Vec::new(), Vec::new());
        let (score, certainty) = match context.record.payoff(game, state.mover().unwrap_or(Role(0)))? {
            Some(payoff) => (Score::of(payoff), Certainty::Exact),
            None => {
                game.moves(state, &mut moves)?;
                line.push(game.successor(state, moves[0])?.as_state().fingerprint());
                for &step in moves.iter().filter(|_| context.options.all_moves) {
                    let child = game.successor(state, step)?;
                    let flips = child.as_state().mover() != state.mover();
                    branches.push(branch(child, Some(flips)));
                }
                branches.extend(branches.is_empty().then(|| branch(state.to_buf(), None)));
                (search.first_guess()?, Certainty::Guess)
            }
        };
        let findings = vec![Finding { iteration: 0, score, certainty, line }];
        Ok(Self { search, branches, turn: 0, findings, quickest: None, confirming: None })
    }

    /// Adds up the branches' findings. False if that takes one more search.
    fn end_iteration(&mut self) -> bool {
        let mut each: Vec<Finding> = self.branches.iter().filter_map(|branch| branch.finding.clone()).collect();
        each.sort_by_key(|finding| std::cmp::Reverse((finding.score, finding.certainty)));
        let iteration = each.iter().map(|finding| finding.iteration).max().unwrap_or_default();
        let mut certainty = each.iter().map(|finding| finding.certainty).min().unwrap_or(Certainty::Guess);
        let Finding { score, certainty: own, .. } = each[0];
        if own > certainty && score > Score::default() {
            // One winning move settles the outcome.
            certainty = Certainty::Outcome;
            match self.quickest {
                _ if own == Certainty::Outcome => {}
                Some((win, quickest)) if win == score => certainty = quickest,
                _ => (self.quickest, self.confirming) = (Some((score, certainty)), self.search.confirm_quickest(score)),
            }
        }
        if self.confirming.is_some() {
            return false;
        }
        let mut best = Finding { iteration, certainty, ..each[0].clone() };
        if best.line.is_empty() {
            // Where every move is only known to lose there is no line, and the last iteration's move is as good as any.
            best.line.extend(self.findings[0].line.first());
        }
        self.findings = vec![best];
        self.findings.extend(each.into_iter().filter(|_| self.branches[0].flips.is_some()));
        true
    }
}

impl Root for ZeroSumRoot {
    fn task(&self) -> Option<Task> {
        let (state, driver) = match &self.confirming {
            Some(driver) => (self.search.context().record.state().to_buf(), driver),
            None => self.branches.get(self.turn).map(|branch| (branch.state.clone(), &branch.driver))?,
        };
        Some(Task { state, trail: Vec::new(), query: driver.query()? })
    }

    fn node_budget(&self) -> Option<u64> {
        self.confirming.as_ref().unwrap_or(&self.branches[self.turn].driver).node_budget()
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        if let Some(mut driver) = self.confirming.take() {
            self.quickest = driver.absorb(solved)?.map(|finding| (finding.score, finding.certainty));
            return Ok(self.end_iteration());
        }
        let branch = &mut self.branches[self.turn];
        let Some(mut finding) = branch.driver.absorb(solved)? else { return Ok(false) };
        if let Some(flips) = branch.flips {
            finding.iteration = (finding.iteration + 1).min(Depth::MAX.plies().into());
            finding.score = finding.score.for_parent(flips);
            finding.line.insert(0, branch.state.as_state().fingerprint());
        }
        branch.finding = Some(finding);
        let is_open = |index: usize| self.branches[index].driver.query().is_some();
        Ok(next_turn(&mut self.turn, self.branches.len(), is_open) && self.end_iteration())
    }

    fn nodes_left(&self, done: f64, left: f64) -> f64 {
        let open = self.branches.iter().enumerate().filter(|(_, branch)| branch.driver.query().is_some());
        let each = |(index, branch): (usize, &Branch)| match index.cmp(&self.turn) {
            Ordering::Equal => branch.driver.nodes_left(done, left),
            _ => branch.driver.nodes_left(0.0, done + left),
        };
        open.map(each).sum()
    }

    fn is_open_ended(&self) -> bool {
        self.branches.iter().any(|branch| branch.driver.query().is_some() && branch.driver.is_open_ended())
    }

    fn findings(&self) -> Findings {
        let (context, findings) = (self.search.context().clone(), self.findings.clone());
        let bounds = self.branches.iter().map(Branch::proven_bounds).reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)));
        Box::new(move || {
            let verdicts: Result<Vec<_>, _> = findings.iter().map(|finding| verdict(&context, finding)).collect();
            let mut report = Report::of(findings[0].iteration, verdicts?);
            if let Some((floor, ceiling)) = bounds.filter(|_| report.verdict.outcome.is_none()) {
                // No move wins or loses in less than one ply.
                report.verdict.least_score = (floor > -Score::win_in(1)).then(|| floor.get().into());
                report.verdict.most_score = (ceiling < Score::win_in(1)).then(|| ceiling.get().into());
            }
            Ok(report)
        })
    }
}

fn verdict(context: &Context, finding: &Finding) -> Result<Verdict, Fault> {
    let (score, only_outcome) = (i32::from(finding.score.get()), context.options.outcome_only);
    let proven = finding.certainty >= if only_outcome { Certainty::Outcome } else { Certainty::Exact };
    Ok(Verdict {
        score: if only_outcome && proven { score.signum() } else { score },
        outcome: proven.then_some(Outcome::of(score.cmp(&0))),
        claim: proven.then_some(Claim::Minimax),
        assumption: context.assumption.clone().filter(|_| proven),
        plies: finding.score.distance().filter(|_| proven && !only_outcome),
        line: context.name_line(&finding.line)?,
        ..Verdict::default()
    })
}
