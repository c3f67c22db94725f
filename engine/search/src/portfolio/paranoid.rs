//! One role against all others: a floor under its goal, and then a ceiling over it. Only where they meet is it proven.
//!
//! Each is a zero-sum game in which the doubts go one way (see [`Side`]), so both hold whatever the rules do in the
//! positions that the sample missed.

use std::sync::Arc;

use plywood_game::{Fault, Goal, Role, StateBuf};

use crate::algorithm::Task;
use crate::general::{Answer, BEST, Plan, Question, Scoring, Side, Viewpoint};
use crate::zero_sum::{Certainty, Driver, Finding, Nature, ZeroSum};
use crate::{Claim, Depth, Outcome, Score, Solved};

pub(super) struct Paranoid {
    search: Arc<dyn ZeroSum>,
    viewpoint: Viewpoint,
    scoring: Scoring,
    /// What it proves if the floor meets the ceiling. Without one, it only gives the two.
    claim: Option<Claim>,
    sampled_length: Option<u16>,
    side: Side,
    root: StateBuf,
    driver: Box<dyn Driver>,
    /// In points. With a sum that is not the usual one, they can be beyond the goals.
    floor: i32,
    ceiling: i32,
    /// The floor's last score, for the role.
    score: Score,
    /// Both sides were searched until they were settled.
    is_exhausted: bool,
    answer: Answer,
}

fn as_goal(points: i32) -> Option<Goal> {
    Goal::new(points.clamp(0, BEST) as u8)
}

impl Paranoid {
    pub fn new(
        search: Arc<dyn ZeroSum>,
        viewpoint: Viewpoint,
        scoring: Scoring,
        claim: Option<Claim>,
        sampled_length: Option<u16>,
    ) -> Result<Self, Fault> {
        let root = viewpoint.ask(Question::Paranoid(scoring, Side::Floor))?;
        let depths = (Depth::new(1), viewpoint.limit);
        Ok(Self {
            driver: search.driver(
                root.as_state(),
                depths,
                Nature { is_won_or_lost: scoring.is_won_or_lost, sampled_length },
            ),
            floor: (scoring.total() - BEST).min(0),
            ceiling: scoring.total().max(BEST),
            side: Side::Floor,
            score: Score::default(),
            is_exhausted: false,
            answer: Answer { score: scoring.total() / 2, ..Answer::default() },
            search,
            viewpoint,
            scoring,
            claim,
            sampled_length,
            root,
        })
    }

    /// Whether it has turned out that the game is not one of turns with a constant sum.
    pub fn has_gap(&self) -> bool {
        self.is_exhausted && self.answer.outcome.is_none()
    }

    fn take_floor(&mut self, finding: &Finding, score: Score) -> Result<(), Fault> {
        let points = self.scoring.points(score);
        match finding.certainty {
            Certainty::Exact => self.floor = points,
            Certainty::Outcome if score > Score::default() => self.floor = self.scoring.total() / 2 + 1,
            _ => {}
        }
        if !finding.line.is_empty() {
            self.answer.steps = self.viewpoint.view.steps(self.root.as_state(), &finding.line)?;
        }
        let counts_steps = self.answer.steps.len() == finding.line.len();
        self.answer.plies = score.distance().filter(|_| counts_steps);
        (self.score, self.answer.score, self.answer.iteration) = (score, points.clamp(0, BEST), finding.iteration);
        Ok(())
    }

    fn take_ceiling(&mut self, finding: &Finding, score: Score) {
        match finding.certainty {
            Certainty::Exact => self.ceiling = self.scoring.points(score),
            Certainty::Outcome if score < Score::default() => self.ceiling = (self.scoring.total() - 1).div_euclid(2),
            _ => return,
        }
        self.answer.plies = self.answer.plies.filter(|_| score == self.score);
    }

    fn is_settled(&self) -> bool {
        let is_decided = 2 * self.floor > self.scoring.total() || 2 * self.ceiling < self.scoring.total();
        self.floor >= self.ceiling || (self.viewpoint.options.outcome_only && is_decided)
    }

    fn conclude(&mut self) {
        if self.claim.is_none() {
            return;
        }
        let (total, only_outcome) = (self.scoring.total(), self.viewpoint.options.outcome_only);
        let lead = (2 * self.floor).cmp(&total);
        self.answer.outcome = Some(Outcome::of(if lead.is_gt() { lead } else { (2 * self.ceiling).cmp(&total) }));
        self.answer.claim = self.claim;
        if self.floor == self.ceiling && self.scoring.sum.is_some() {
            let points = |role| if Role(role) == self.scoring.role { self.floor } else { total - self.floor };
            self.answer.goals = (0..2).map(|role| as_goal(points(role))).collect();
        }
        if only_outcome {
            self.answer.score = if lead.is_gt() { 1 } else { (2 * self.ceiling - total).signum() };
        }
    }
}

impl Plan for Paranoid {
    fn task(&self) -> Option<Task> {
        let query = self.driver.query().filter(|_| !self.is_settled())?;
        Some(Task { state: self.root.clone(), trail: Vec::new(), query })
    }

    fn node_budget(&self) -> Option<u64> {
        self.driver.node_budget()
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        let Some(finding) = self.driver.absorb(solved)? else { return Ok(false) };
        let score = if self.root.as_state().mover() == Some(Role(0)) { finding.score } else { -finding.score };
        let is_over = self.driver.query().is_none() && finding.certainty > Certainty::Guess;
        match self.side {
            Side::Floor => self.take_floor(&finding, score)?,
            Side::Ceiling => self.take_ceiling(&finding, score),
        }
        if self.is_settled() {
            self.conclude();
        } else if is_over && self.side == Side::Floor {
            (self.side, self.root) =
                (Side::Ceiling, self.viewpoint.ask(Question::Paranoid(self.scoring, Side::Ceiling))?);
            let depths = (Depth::new(finding.iteration), self.viewpoint.limit);
            self.driver = self.search.driver(
                self.root.as_state(),
                depths,
                Nature { is_won_or_lost: false, sampled_length: self.sampled_length },
            );
        } else {
            self.is_exhausted = is_over;
        }
        Ok(true)
    }

    fn answer(&self) -> Answer {
        let counts_plies = self.answer.outcome.is_some() && !self.viewpoint.options.outcome_only;
        Answer {
            floor: as_goal(self.floor).filter(|_| self.floor > 0 || self.side == Side::Ceiling),
            ceiling: as_goal(self.ceiling).filter(|_| self.ceiling < BEST || self.is_exhausted || self.is_settled()),
            plies: self.answer.plies.filter(|_| counts_plies),
            ..self.answer.clone()
        }
    }
}
