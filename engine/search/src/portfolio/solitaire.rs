//! A game of one role: the best goal, and then the shortest way to it.
//!
//! Every pass asks whether some goal can be reached within some depth. The table keeps the failures, so a state is
//! searched again only with more depth or for a lower goal.

use plywood_game::{Fault, Goal, Move, StateBuf};

use crate::algorithm::Task;
use crate::alphabeta::Query;
use crate::general::{Answer, GeneralGame, Plan, Question, Strides, Viewpoint, puzzle_score};
use crate::score::Window;
use crate::{Claim, Depth, Outcome, Score, Solved, Value};

struct Way {
    goal: Goal,
    steps: Vec<Move>,
    /// The goal cannot be reached in fewer steps than this.
    least_steps: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// Is there a better goal within this depth?
    Improving,
    /// Is there one that begins with so many steps of the best way? It may be far beyond the iterations.
    Polishing(usize),
    /// Is there a shorter way to the best goal?
    Shortening,
    Done,
}

pub(super) struct Solitaire {
    viewpoint: Viewpoint,
    root: StateBuf,
    /// Where the next pass starts.
    start: StateBuf,
    best: Option<Way>,
    /// No goal is better than the best way's.
    is_best: bool,
    /// None is within this many steps.
    searched: u32,
    depth: u32,
    strides: Strides,
    stage: Stage,
}

impl Solitaire {
    pub fn new(viewpoint: Viewpoint, game: &GeneralGame) -> Result<Self, Fault> {
        let (root, options) = (viewpoint.ask(Question::Puzzle)?, viewpoint.options);
        let is_sampled = viewpoint.position.as_state().signature() == game.position.as_state().signature();
        let endings = game.sample()?.endings.iter().filter(|_| is_sampled && options.limits.depth.is_none());
        let best = endings.max_by_key(|ending| (ending.goals[0], std::cmp::Reverse(ending.steps.len())));
        let best = best.map(|ending| Way { goal: ending.goals[0], steps: ending.steps.clone(), least_steps: 1 });
        let mut puzzle = Self {
            start: root.clone(),
            depth: if options.deepening { 1 } else { viewpoint.limit.plies().into() },
            is_best: false,
            searched: 0,
            strides: Strides::new(),
            stage: Stage::Improving,
            viewpoint,
            root,
            best,
        };
        puzzle.improve_unless_perfect();
        Ok(puzzle)
    }

    fn limit(&self) -> u32 {
        self.viewpoint.limit.plies().into()
    }

    fn improve_unless_perfect(&mut self) {
        self.stage = Stage::Improving;
        if self.best.as_ref().is_some_and(|best| best.goal == Goal::BEST) {
            self.shorten();
        }
    }

    fn shorten(&mut self) {
        (self.is_best, self.stage) = (true, Stage::Done);
        let Some(Way { steps, least_steps, .. }) = &self.best else { return };
        let (least, length) = (*least_steps, steps.len() as u32);
        if least < length && least <= self.limit() {
            self.depth = (least + self.strides.stride() - 1).min(least.midpoint(length - 1)).min(self.limit());
            self.stage = Stage::Shortening;
        }
    }

    fn deepen(&mut self) {
        self.stage = if self.searched < self.limit() { Stage::Improving } else { Stage::Done };
        self.depth = (self.searched + self.strides.stride()).min(self.limit());
    }

    /// Goes on after an iteration that found nothing, with the end of the best way if that is longer.
    fn polish(&mut self) -> Result<(), Fault> {
        self.deepen();
        let (view, steps) = (&self.viewpoint.view, self.best.as_ref().map_or(&[][..], |best| &best.steps));
        let kept = steps.len().saturating_sub(self.searched as usize);
        if kept > 0 && self.stage == Stage::Improving {
            self.start = view.ask(Question::Puzzle, self.viewpoint.after(&steps[..kept])?.as_state())?;
            self.stage = Stage::Polishing(kept);
        }
        Ok(())
    }

    fn adopt(&mut self, rest: Vec<Move>, wanted: Score) -> Result<(), Fault> {
        let (mut steps, least_steps) = match (self.stage, self.best.take()) {
            (Stage::Polishing(kept), Some(best)) => (best.steps[..kept].to_vec(), self.searched + 1),
            (Stage::Shortening, Some(best)) => (Vec::new(), best.least_steps),
            _ => (Vec::new(), self.searched + 1),
        };
        steps.extend(rest);
        let goal = self.viewpoint.goal_after(&steps)?;
        // A line that does not do what its search said would be asked for again and again.
        if puzzle_score(goal) < wanted {
            return Err(Fault::IllegalMove);
        }
        self.best = Some(Way { goal, steps, least_steps });
        Ok(())
    }

    fn query(&self) -> Option<Query> {
        let best = self.best.as_ref().map_or(Score::default(), |best| puzzle_score(best.goal));
        let (depth, wanted) = match self.stage {
            Stage::Improving | Stage::Polishing(_) => (self.depth, best.plus(1)),
            Stage::Shortening => (self.depth, best),
            Stage::Done => return None,
        };
        Some(Query { depth: Depth::new(depth), window: Window::test(wanted) })
    }
}

impl Plan for Solitaire {
    fn task(&self) -> Option<Task> {
        Some(Task::at_root(self.start.clone(), &self.query()?))
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        let Some(wanted) = self.query().map(|query| query.window.beta) else { return Ok(false) };
        let value: Value = solved.value.read()?;
        let has_found = value.floor.score >= wanted;
        let start = std::mem::replace(&mut self.start, self.root.clone());
        if has_found {
            self.adopt(self.viewpoint.view.steps(start.as_state(), &solved.line)?, wanted)?;
        } else if !matches!(self.stage, Stage::Polishing(_)) {
            self.strides.observe(solved.nodes);
        }
        match self.stage {
            Stage::Shortening => {
                if let Some(best) = self.best.as_mut().filter(|_| !has_found) {
                    best.least_steps = self.depth + 1;
                }
                self.shorten();
            }
            _ if has_found => self.improve_unless_perfect(),
            Stage::Improving if value.ceiling.proven => {
                (self.searched, self.strides) = (self.depth, Strides::new());
                self.shorten();
            }
            Stage::Improving => {
                self.searched = self.depth;
                self.polish()?;
            }
            Stage::Polishing(_) | Stage::Done => {
                self.deepen();
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn answer(&self) -> Answer {
        let mut answer = Answer { iteration: self.searched, ..Answer::default() };
        let Some(Way { goal, steps, least_steps }) = &self.best else { return answer };
        answer.iteration = answer.iteration.max(least_steps - 1);
        (answer.score, answer.steps) = (goal.points().into(), steps.clone());
        (answer.floor, answer.ceiling) = (Some(*goal), self.is_best.then_some(*goal));
        if self.is_best && *least_steps as usize >= steps.len() {
            (answer.outcome, answer.goals) = (Some(Outcome::of(goal.cmp(&Goal::EVEN))), Some(vec![*goal]));
            answer.claim = Some(Claim::Shortest);
            (answer.plies, answer.iteration) = (Some(steps.len() as u16), answer.iteration.max(steps.len() as u32));
        }
        answer
    }
}
