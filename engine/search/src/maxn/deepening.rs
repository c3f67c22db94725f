//! The root of a max-n search: iterations until no line meets the horizon, and then the rest of the line.

use plywood_game::{Fault, Goal, StateBuf};

use super::node::{GoalVector, Query};
use crate::algorithm::Task;
use crate::general::{Answer, Plan, Question, Strides, Viewpoint};
use crate::{Claim, Depth, Solved};

pub(crate) struct MaxNDeepening {
    viewpoint: Viewpoint,
    /// Where the next pass starts, if there is one.
    start: Option<StateBuf>,
    depth: Depth,
    strides: Strides,
    /// The goals are known. A line ends where the table answered, so passes go on from its end.
    is_tracing: bool,
    claim: Claim,
    answer: Answer,
}

impl MaxNDeepening {
    /// `known` gives the move until the first iteration ends. Its floor and ceiling stay.
    pub fn new(viewpoint: Viewpoint, known: Answer, claim: Claim) -> Result<Self, Fault> {
        let depth = if viewpoint.options.deepening { Depth::new(1).min(viewpoint.limit) } else { viewpoint.limit };
        let start = Some(viewpoint.ask(Question::MaxN)?);
        let Answer { iteration, floor, ceiling, steps, .. } = known;
        let score = floor.unwrap_or(Goal::EVEN).points().into();
        let answer = Answer { iteration, score, floor, ceiling, steps, ..Answer::default() };
        Ok(Self { viewpoint, start, depth, strides: Strides::new(), is_tracing: false, claim, answer })
    }

    /// Goes on from the end of the line, unless the game is over there.
    fn trace(&mut self) -> Result<(), Fault> {
        let end = self.viewpoint.view.ask(Question::MaxN, self.viewpoint.after(&self.answer.steps)?.as_state())?;
        let goes_on = !end.as_state().has_ended() && self.answer.steps.len() < Depth::MAX.plies().into();
        (self.start, self.is_tracing) = (goes_on.then_some(end), true);
        Ok(())
    }
}

impl Plan for MaxNDeepening {
    fn task(&self) -> Option<Task> {
        Some(Task::at_root(self.start.clone()?, &Query { depth: self.depth, wants_line: true }))
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        let value: GoalVector = solved.value.read()?;
        let Some(start) = self.start.take() else { return Ok(false) };
        let (steps, roles) = (self.viewpoint.view.steps(start.as_state(), &solved.line)?, self.viewpoint.view.roles());
        let goals: &[Goal] = &value.goals[..roles];
        if self.is_tracing {
            if value.is_final && !steps.is_empty() {
                self.answer.steps.extend(steps);
                self.trace()?;
            }
            return Ok(self.start.is_none());
        }
        (self.answer.iteration, self.answer.steps) = (self.depth.plies().into(), steps);
        self.answer.score = goals[self.viewpoint.role.index()].points().into();
        if value.is_final && value.takes_turns {
            self.answer.prove(goals.to_vec(), self.viewpoint.role, self.claim);
            self.trace()?;
            return Ok(self.start.is_none());
        }
        if !value.is_final && self.depth < self.viewpoint.limit {
            self.strides.observe(solved.nodes);
            self.depth = Depth::new(u32::from(self.depth.plies()) + self.strides.stride()).min(self.viewpoint.limit);
            self.start = Some(start);
        }
        Ok(true)
    }

    fn answer(&self) -> Answer {
        self.answer.clone()
    }
}
