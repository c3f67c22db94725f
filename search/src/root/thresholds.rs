//! IDA*'s thresholds. Without deepening, it is depth-first branch and bound from the depth limit down.

use plywood_game::{Fault, State};

use super::{Certainty, Driver, Finding};
use crate::node::Solved;
use crate::{Context, Depth, Score, Window};

pub(super) struct Thresholds {
    /// The moves allowed in the next pass.
    next: Option<Depth>,
    limit: Depth,
    deepens: bool,
    /// The shortest solution so far, when not deepening.
    solution: Option<Finding>,
}

impl Thresholds {
    pub fn new(context: &Context, state: State<'_>, limit: Depth) -> Result<Self, Fault> {
        let deepens = context.options.deepening;
        let estimate = if state.has_ended() { 0 } else { context.knowledge.estimate(state)?.moves };
        Ok(Self {
            next: Some(if deepens { Depth::new(estimate.into()).min(limit) } else { limit }),
            limit,
            deepens,
            solution: None,
        })
    }
}

impl Driver for Thresholds {
    fn pass(&self) -> Option<(Depth, Window)> {
        self.next.map(|moves| (moves, Window::test(Score::win_in(moves.plies().into()))))
    }

    fn absorb(&mut self, Solved { value, line, .. }: Solved) -> Option<Finding> {
        let depth = self.next.take()?;
        if value.floor.score >= Score::win_in(depth.plies().into()) {
            // With deepening every lower threshold is complete, so no solution is shorter.
            let is_shortest = self.deepens || line.is_empty();
            self.next = (!is_shortest).then(|| Depth::new(line.len() as u32 - 1));
            let certainty = if is_shortest { Certainty::Exact } else { Certainty::Outcome };
            self.solution = Some(Finding { depth, score: value.floor.score, certainty, line });
            return self.solution.clone();
        }
        if let Some(solution) = self.solution.take() {
            return Some(Finding { certainty: Certainty::Exact, ..solution });
        }
        let score = value.ceiling.score;
        let is_hopeless = score < Score::default();
        let shortest =
            score.distance().filter(|&moves| !is_hopeless && self.deepens && moves <= self.limit.plies().into());
        self.next = shortest.map(|moves| Depth::new(moves.into()));
        Some(Finding {
            depth,
            score,
            certainty: if is_hopeless { Certainty::Exact } else { Certainty::Guess },
            line: Vec::new(),
        })
    }
}
