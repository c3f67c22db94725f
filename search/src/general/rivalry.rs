//! The root of a max-n search: iterations until no line meets the horizon, and then the rest of the line.

use plywood_game::{Fault, Goal, StateBuf};

use super::question::Question;
use super::strides::Strides;
use super::{Answer, Plan, Subject};
use crate::node::{Solved, Task};
use crate::{Claim, Depth, Window};

pub(super) struct Rivalry {
    subject: Subject,
    /// Where the next pass starts, if there is one.
    start: Option<StateBuf>,
    depth: Depth,
    strides: Strides,
    /// The goals are known. A line ends where the table answered, so passes go on from its end.
    is_tracing: bool,
    claim: Claim,
    answer: Answer,
}

impl Rivalry {
    /// `known` gives the move until the first iteration ends. Its floor and ceiling stay.
    pub fn new(subject: Subject, known: Answer, claim: Claim) -> Result<Self, Fault> {
        let depth = if subject.context.options.deepening { Depth::new(1).min(subject.limit) } else { subject.limit };
        let start = Some(subject.ask(Question::MaxN)?);
        let Answer { depth: known_depth, floor, ceiling, steps, .. } = known;
        let score = floor.unwrap_or(Goal::EVEN).points().into();
        let answer = Answer { depth: known_depth, score, floor, ceiling, steps, ..Answer::default() };
        Ok(Self { subject, start, depth, strides: Strides::new(), is_tracing: false, claim, answer })
    }

    /// Goes on from the end of the line, unless the game is over there.
    fn trace(&mut self) -> Result<(), Fault> {
        let end = self.subject.view.ask(Question::MaxN, self.subject.after(&self.answer.steps)?.as_state())?;
        let goes_on = !end.as_state().has_ended() && self.answer.steps.len() < Depth::MAX.plies().into();
        (self.start, self.is_tracing) = (goes_on.then_some(end), true);
        Ok(())
    }
}

impl Plan for Rivalry {
    fn task(&self) -> Option<Task> {
        Some(Task::new(self.start.clone()?, self.depth, Window::FULL))
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        let (Some(start), Some(prospect)) = (self.start.take(), solved.prospect) else { return Ok(false) };
        let (steps, roles) = (self.subject.view.steps(start.as_state(), &solved.line)?, self.subject.view.roles());
        let goals: &[Goal] = &prospect.goals[..roles];
        if self.is_tracing {
            if prospect.is_final && !steps.is_empty() {
                self.answer.steps.extend(steps);
                self.trace()?;
            }
            return Ok(self.start.is_none());
        }
        (self.answer.depth, self.answer.steps) = (self.depth, steps);
        self.answer.score = goals[self.subject.role.index()].points().into();
        if prospect.is_final && prospect.takes_turns {
            self.answer.prove(goals.to_vec(), self.subject.role, self.claim);
            self.trace()?;
            return Ok(self.start.is_none());
        }
        if !prospect.is_final && self.depth < self.subject.limit {
            self.strides.observe(solved.nodes);
            self.depth = Depth::new(u32::from(self.depth.plies()) + self.strides.stride()).min(self.subject.limit);
            self.start = Some(start);
        }
        Ok(true)
    }

    fn answer(&self) -> Answer {
        self.answer.clone()
    }
}
