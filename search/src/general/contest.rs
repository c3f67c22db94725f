//! One role against all others: a floor under its goal, and then a ceiling over it. Only where they meet is it proven.
//!
//! Each is a zero-sum game in which the doubts go one way (see [`Side`]), so both hold whatever the rules do in the
//! positions that the sample missed.

use plywood_game::{Fault, Goal, Role, StateBuf};

use super::question::{BEST, Question, Side, Stakes};
use super::{Answer, Plan, Subject, outcome};
use crate::node::{Solved, Task};
use crate::root::{Certainty, Driver, Finding, two_player_driver};
use crate::{Claim, Depth, Score};

pub(super) struct Contest {
    subject: Subject,
    stakes: Stakes,
    /// What it proves if the floor meets the ceiling. Without one, it only gives the two.
    claim: Option<Claim>,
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

impl Contest {
    pub fn new(subject: Subject, stakes: Stakes, claim: Option<Claim>) -> Result<Self, Fault> {
        let root = subject.ask(Question::Contest(stakes, Side::Floor))?;
        let depths = (Depth::new(1), subject.limit);
        Ok(Self {
            driver: two_player_driver(&subject.context, root.as_state(), depths, stakes.is_won_or_lost),
            floor: (stakes.total() - BEST).min(0),
            ceiling: stakes.total().max(BEST),
            side: Side::Floor,
            score: Score::default(),
            is_exhausted: false,
            answer: Answer { score: stakes.total() / 2, ..Answer::default() },
            subject,
            stakes,
            claim,
            root,
        })
    }

    /// Whether it has turned out that the game is not one of turns with a constant sum.
    pub fn has_gap(&self) -> bool {
        self.is_exhausted && self.answer.outcome.is_none()
    }

    fn take_floor(&mut self, finding: &Finding, score: Score) -> Result<(), Fault> {
        let points = self.stakes.points(score);
        match finding.certainty {
            Certainty::Exact => self.floor = points,
            Certainty::Outcome if score > Score::default() => self.floor = self.stakes.total() / 2 + 1,
            _ => {}
        }
        if !finding.line.is_empty() {
            self.answer.steps = self.subject.view.steps(self.root.as_state(), &finding.line)?;
        }
        let counts_steps = self.answer.steps.len() == finding.line.len();
        self.answer.plies = score.distance().filter(|_| counts_steps);
        (self.score, self.answer.score, self.answer.depth) = (score, points.clamp(0, BEST), finding.depth);
        Ok(())
    }

    fn take_ceiling(&mut self, finding: &Finding, score: Score) {
        match finding.certainty {
            Certainty::Exact => self.ceiling = self.stakes.points(score),
            Certainty::Outcome if score < Score::default() => self.ceiling = (self.stakes.total() - 1).div_euclid(2),
            _ => return,
        }
        self.answer.plies = self.answer.plies.filter(|_| score == self.score);
    }

    fn is_settled(&self) -> bool {
        let is_decided = 2 * self.floor > self.stakes.total() || 2 * self.ceiling < self.stakes.total();
        self.floor >= self.ceiling || (self.subject.context.options.outcome_only && is_decided)
    }

    fn conclude(&mut self) {
        if self.claim.is_none() {
            return;
        }
        let (total, only_outcome) = (self.stakes.total(), self.subject.context.options.outcome_only);
        let lead = (2 * self.floor).cmp(&total);
        self.answer.outcome = Some(outcome(if lead.is_gt() { lead } else { (2 * self.ceiling).cmp(&total) }));
        self.answer.claim = self.claim;
        if self.floor == self.ceiling && self.stakes.sum.is_some() {
            let points = |role| if Role(role) == self.stakes.role { self.floor } else { total - self.floor };
            self.answer.goals = (0..2).map(|role| as_goal(points(role))).collect();
        }
        if only_outcome {
            self.answer.score = if lead.is_gt() { 1 } else { (2 * self.ceiling - total).signum() };
        }
    }
}

impl Plan for Contest {
    fn task(&self) -> Option<Task> {
        let (depth, window) = self.driver.pass().filter(|_| !self.is_settled())?;
        Some(Task::new(self.root.clone(), depth, window))
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        let Some(finding) = self.driver.absorb(solved) else { return Ok(false) };
        let score = if self.root.as_state().mover() == Some(Role(0)) { finding.score } else { -finding.score };
        let is_over = self.driver.pass().is_none() && finding.certainty > Certainty::Guess;
        match self.side {
            Side::Floor => self.take_floor(&finding, score)?,
            Side::Ceiling => self.take_ceiling(&finding, score),
        }
        if self.is_settled() {
            self.conclude();
        } else if is_over && self.side == Side::Floor {
            (self.side, self.root) = (Side::Ceiling, self.subject.ask(Question::Contest(self.stakes, Side::Ceiling))?);
            let (context, depths) = (&self.subject.context, (finding.depth, self.subject.limit));
            self.driver = two_player_driver(context, self.root.as_state(), depths, false);
        } else {
            self.is_exhausted = is_over;
        }
        Ok(true)
    }

    fn answer(&self) -> Answer {
        let counts_plies = self.answer.outcome.is_some() && !self.subject.context.options.outcome_only;
        Answer {
            floor: as_goal(self.floor).filter(|_| self.floor > 0 || self.side == Side::Ceiling),
            ceiling: as_goal(self.ceiling).filter(|_| self.ceiling < BEST || self.is_exhausted || self.is_settled()),
            plies: self.answer.plies.filter(|_| counts_plies),
            ..self.answer.clone()
        }
    }
}
