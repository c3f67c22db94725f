//! IDA*'s thresholds. Without deepening, it is depth-first branch and bound from the depth limit down.
//!
//! Only passes with a bound that is certain prove anything. An estimate that may be too high has passes of its own
//! between them, until it has found some solution. That is then the shortest once the certain passes get to its length.

use plywood_game::{Fault, Solvability, State};

use super::breadth_first::{BreadthFirst, Found};
use super::{Certainty, Driver, Finding};
use crate::node::{Heuristic, Solved};
use crate::{Context, Depth, Score, Window};

/// The guide may use this many nodes, and twice those of the certain passes.
const GUIDE_HEAD_START: u64 = 1 << 20;
/// The breadth-first search gets one node for this many of IDA*'s.
const NODES_PER_BREADTH_FIRST_NODE: u64 = 8;
/// It runs between two passes, while every processor waits, so its steps are short.
const BREADTH_FIRST_STEP: std::ops::RangeInclusive<u64> = 1 << 10..=1 << 18;
/// A score cannot tell longer solutions apart.
const LONGEST_SOLUTION: usize = 1_000;

pub(super) struct Thresholds {
    /// The moves allowed in the next certain pass.
    next: Option<Depth>,
    /// The same for the guide.
    next_guided: Option<Depth>,
    /// The nodes that the guide may still use.
    guide_credit: u64,
    limit: Depth,
    deepens: bool,
    /// The rules prove that there is no solution, so the first pass is the last.
    is_hopeless: bool,
    /// The shortest solution so far, while it is not known to be the shortest of all.
    solution: Option<Finding>,
    breadth_first: Option<BreadthFirst>,
}

impl Thresholds {
    /// `spare_bytes` is the memory for a breadth-first search.
    pub fn new(context: &Context, state: State<'_>, limit: Depth, spare_bytes: usize) -> Result<Self, Fault> {
        let options = &context.options;
        let first = |heuristic| {
            let estimate = if state.has_ended() { 0 } else { context.estimator(heuristic).estimate(state)?.moves };
            Ok::<_, Fault>(if options.deepening { Depth::new(estimate.into()).min(limit) } else { limit })
        };
        let is_unlimited = options.deepening && options.table.is_some() && options.limits.depth.is_none();
        let solvability = context.game.solvability(state);
        let may_be_unsolvable = is_unlimited && solvability == Solvability::Unknown;
        Ok(Self {
            next: Some(first(Heuristic::Admissible)?),
            next_guided: context.guide.as_ref().map(|_| first(Heuristic::Guide)).transpose()?,
            guide_credit: GUIDE_HEAD_START,
            limit,
            deepens: options.deepening,
            is_hopeless: matches!(solvability, Solvability::Unsolvable(_)),
            solution: None,
            breadth_first: may_be_unsolvable.then(|| BreadthFirst::new(context.game.clone(), state, spare_bytes)),
        })
    }

    fn guided(&self) -> Option<Depth> {
        self.next_guided.filter(|_| self.guide_credit > 0 && !self.is_hopeless)
    }

    /// The threshold that follows a pass with this ceiling.
    fn after(&self, ceiling: Score) -> Option<Depth> {
        let moves =
            ceiling.distance().filter(|&moves| ceiling > Score::default() && moves <= self.limit.plies().into());
        moves.filter(|_| self.deepens).map(|moves| Depth::new(moves.into()))
    }

    /// Takes in a solution that no complete pass has shown to be the shortest.
    fn improve(&mut self, solution: Finding) -> Finding {
        self.next_guided = None;
        let shorter = solution.line.len().checked_sub(1).map(|moves| Depth::new(moves as u32));
        self.next = if self.deepens { self.next.filter(|&next| Some(next) <= shorter) } else { shorter };
        let certainty = if self.next.is_none() { Certainty::Exact } else { Certainty::Outcome };
        self.solution.insert(Finding { certainty, ..solution }).clone()
    }

    fn absorb_guided(&mut self, depth: Depth, Solved { value, line, nodes, .. }: Solved) -> Option<Finding> {
        self.guide_credit = self.guide_credit.saturating_sub(nodes);
        self.next_guided = self.after(value.ceiling.score).filter(|&next| next > depth);
        let is_solved = value.floor.score >= Score::win_in(depth.plies().into());
        is_solved
            .then(|| self.improve(Finding { depth, score: value.floor.score, certainty: Certainty::Outcome, line }))
    }

    fn absorb_certain(&mut self, depth: Depth, Solved { value, line, nodes, .. }: Solved) -> Finding {
        self.guide_credit = self.guide_credit.saturating_add(nodes.saturating_mul(2));
        if value.floor.score >= Score::win_in(depth.plies().into()) {
            // With deepening every lower threshold is complete, so no solution is shorter.
            self.next = None;
            return self.improve(Finding { depth, score: value.floor.score, certainty: Certainty::Outcome, line });
        }
        let score = if self.is_hopeless { -Score::win_in(0) } else { value.ceiling.score };
        self.next = self.after(score);
        let mut finding = match self.solution.take() {
            Some(solution) if self.deepens => self.improve(Finding { depth, ..solution }),
            Some(solution) => Finding { certainty: Certainty::Exact, ..solution },
            None if score < Score::default() => Finding { depth, score, certainty: Certainty::Exact, line: Vec::new() },
            None => Finding { depth, score, certainty: Certainty::Guess, line: Vec::new() },
        };
        if finding.certainty != Certainty::Exact
            && let Some(exact) = self.search_breadth_first(nodes)
        {
            (self.next, finding) = (None, exact);
        }
        finding
    }

    fn search_breadth_first(&mut self, nodes: u64) -> Option<Finding> {
        let share = if self.next.is_some() { nodes / NODES_PER_BREADTH_FIRST_NODE } else { u64::MAX };
        let share = share.clamp(*BREADTH_FIRST_STEP.start(), *BREADTH_FIRST_STEP.end());
        let (score, line) = match self.breadth_first.as_mut()?.advance(share) {
            Ok(Found::NotYet) => return None,
            Ok(Found::NoSolution) => (-Score::win_in(0), Vec::new()),
            Ok(Found::Solution(line)) if line.len() < LONGEST_SOLUTION => (Score::win_in(line.len() as u16), line),
            // A fault in the rules is left for IDA* to report.
            Ok(Found::Solution(_) | Found::TooManyPositions) | Err(_) => {
                self.breadth_first = None;
                return None;
            }
        };
        Some(Finding { depth: Depth::new(line.len() as u32), score, certainty: Certainty::Exact, line })
    }
}

impl Driver for Thresholds {
    fn pass(&self) -> Option<(Depth, Window)> {
        let moves = self.guided().or(self.next).filter(|_| self.next.is_some())?;
        Some((moves, Window::test(Score::win_in(moves.plies().into()))))
    }

    fn heuristic(&self) -> Heuristic {
        if self.guided().is_some() { Heuristic::Guide } else { Heuristic::Admissible }
    }

    fn node_budget(&self) -> Option<u64> {
        self.guided().map(|_| self.guide_credit)
    }

    fn exceed_budget(&mut self) {
        self.guide_credit = 0;
    }

    fn absorb(&mut self, solved: Solved) -> Option<Finding> {
        match self.guided() {
            Some(depth) => self.absorb_guided(depth, solved),
            None => Some(self.absorb_certain(self.next?, solved)),
        }
    }
}
