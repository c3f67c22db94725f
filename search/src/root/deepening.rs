//! Iterative deepening for games of two, with alpha-beta or MTD(f) at each depth.

use plywood_game::State;

use super::{Certainty, Driver, Finding};
use crate::node::Solved;
use crate::{Algorithm, Context, Depth, Options, Score, Value, Window};

/// The passes of one iteration.
enum Stage {
    /// MTD(f): the value lies between two scores, and the next test is `stride` past the one that moved last.
    Closing {
        floor: Score,
        ceiling: Score,
        test: Score,
        stride: i32,
    },
    /// A window that should hold the value. This pass gives the line.
    Exact(Window),
    /// An iteration ended in a win or a loss that rests on the horizon. A window that asks only about its distance
    /// never gets as far as the horizon, and so can prove it.
    Proving(Finding, Depth),
    Done,
}

pub(super) struct Deepening {
    options: Options,
    depth: Depth,
    limit: Depth,
    /// About how long the game can last, when solving.
    moves_left: Option<Depth>,
    /// The last iteration's score.
    guess: Score,
    stage: Stage,
}

impl Deepening {
    pub fn new(context: &Context, state: State<'_>, first: Depth, limit: Depth) -> Self {
        let options = context.options;
        let solves = options.solve && options.limits.depth.is_none();
        let moves_left = context.knowledge.moves_left(state).filter(|_| solves).map(|moves| Depth::new(moves.into()));
        let depth = if options.deepening { first.min(limit) } else { limit };
        let mut deepening = Self { options, depth, limit, moves_left, guess: Score::default(), stage: Stage::Done };
        deepening.begin(depth);
        deepening
    }

    /// Whether this iteration is meant to reach the end of the game.
    fn is_last(&self) -> bool {
        self.options.solve && self.depth == Depth::MAX
    }

    fn begin(&mut self, depth: Depth) {
        self.depth = depth;
        self.stage = if self.options.outcome_only && self.is_last() {
            Stage::Exact(Window::around(Score::default()))
        } else if self.options.algorithm == Algorithm::Mtdf {
            Stage::Closing { floor: -Score::INFINITY, ceiling: Score::INFINITY, test: self.guess, stride: 0 }
        } else {
            Stage::Exact(Window::FULL)
        };
    }

    fn end_iteration(&mut self, mut finding: Finding) -> Option<Finding> {
        let enough = if self.options.outcome_only { Certainty::Outcome } else { Certainty::Exact };
        if finding.certainty < enough {
            finding.certainty = Certainty::Guess;
        }
        if self.is_last() && finding.certainty >= enough {
            finding.depth = self.moves_left.unwrap_or(finding.depth);
        }
        self.guess = finding.score;
        if finding.certainty >= enough || self.depth >= self.limit {
            self.stage = Stage::Done;
        } else if self.moves_left.is_some_and(|left| 2 * u32::from(self.depth.plies()) >= left.plies().into()) {
            // The iterations from here on would cost more than their move ordering saves.
            self.begin(Depth::MAX);
        } else {
            self.begin(Depth::new(u32::from(self.depth.plies()) + 1));
        }
        Some(finding)
    }

    fn finding(&self, value: Value, score: Score, solved: Solved) -> Finding {
        let (floor, ceiling, even) = (value.floor, value.ceiling, Score::default());
        let certainty = if floor.proven && ceiling.proven && value.is_exact() {
            Certainty::Exact
        } else if (floor.proven && floor.score > even) || (ceiling.proven && ceiling.score < even) {
            Certainty::Outcome
        } else {
            Certainty::Guess
        };
        Finding { depth: self.depth, score, certainty, line: solved.line }
    }
}

/// The stage after one MTD(f) test. Steps grow while the tests fail the same way, and then the interval is halved.
fn close_in(value: Value, mut floor: Score, mut ceiling: Score, test: Score, stride: i32) -> Stage {
    let rose = value.floor.score >= test;
    if rose {
        floor = value.floor.score;
    } else {
        ceiling = value.ceiling.score;
    }
    if floor >= ceiling {
        return Stage::Exact(Window::around(if rose { floor } else { ceiling }));
    }
    let half = (i32::from(ceiling.get()) - i32::from(floor.get()) - 1) / 2;
    let test = if rose { floor.plus(1 + (stride / 2).min(half)) } else { ceiling.plus(-(stride / 2).min(half)) };
    Stage::Closing { floor, ceiling, test, stride: (stride + 1 + stride / 2).min(1 << 16) }
}

impl Driver for Deepening {
    fn pass(&self) -> Option<(Depth, Window)> {
        match &self.stage {
            Stage::Closing { test, .. } => Some((self.depth, Window::test(*test))),
            Stage::Exact(window) => Some((self.depth, *window)),
            Stage::Proving(finding, depth) if finding.score > Score::default() => {
                Some((*depth, Window { alpha: finding.score.plus(-1), ..Window::FULL }))
            }
            Stage::Proving(finding, depth) => Some((*depth, Window { beta: finding.score.plus(1), ..Window::FULL })),
            Stage::Done => None,
        }
    }

    fn absorb(&mut self, solved: Solved) -> Option<Finding> {
        let value = solved.value;
        self.stage = match std::mem::replace(&mut self.stage, Stage::Done) {
            Stage::Closing { floor, ceiling, test, stride } => close_in(value, floor, ceiling, test, stride),
            Stage::Exact(window) => {
                let (high, low) = (value.floor.score >= window.beta, value.ceiling.score <= window.alpha);
                let finding = self.finding(value, if low { value.ceiling.score } else { value.floor.score }, solved);
                let will_do = self.options.outcome_only && finding.certainty >= Certainty::Outcome;
                match finding.score.distance() {
                    _ if will_do => return self.end_iteration(finding),
                    _ if high => Stage::Exact(Window { beta: Score::INFINITY, ..window }),
                    _ if low => Stage::Exact(Window { alpha: -Score::INFINITY, ..window }),
                    Some(plies)
                        if finding.certainty != Certainty::Exact && plies <= u16::from(self.depth.plies()) + 1 =>
                    {
                        Stage::Proving(finding, Depth::new(u32::from(plies) + 1))
                    }
                    _ => return self.end_iteration(finding),
                }
            }
            Stage::Proving(unproven, _) => {
                let proof = self.finding(value, value.floor.score, solved);
                return self.end_iteration(if proof.certainty == Certainty::Exact { proof } else { unproven });
            }
            Stage::Done => Stage::Done,
        };
        None
    }
}
