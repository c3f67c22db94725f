//! Drives the root: which search to run next, and what the searches so far add up to.

mod breadth_first;
mod deepening;
mod home;
mod interval;
mod probes;
mod questions;
mod thresholds;

use std::sync::Arc;

use plywood_game::{Fault, Fingerprint, Payoff, Role, Solvability, State, StateBuf};

use crate::general::{Answer, Inquiry};
use crate::mcts::{Poll, Summary};
use crate::node::{Heuristic, Solved, Task};
use crate::{Context, Depth, Score, Searcher, Value, Window};
use deepening::Deepening;
pub(crate) use home::{Home, Phase};
use questions::Questions;
use thresholds::Thresholds;

/// What the breadth-first searches of a puzzle may take together.
const BREADTH_FIRST_BYTES: usize = 128 << 20;

/// How far a finding can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    /// It rests on evaluations or, in a puzzle, is only a bound.
    Guess,
    /// The score's sign is proven.
    Outcome,
    Exact,
}

/// What one finished iteration found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    pub depth: Depth,
    pub score: Score,
    pub certainty: Certainty,
    pub line: Vec<Fingerprint>,
}

/// The last finished iteration: what the position is worth, and then each move if all are wanted.
#[derive(Clone, Debug)]
pub(crate) enum Findings {
    Scores(Vec<Finding>),
    /// In a general game, for this role.
    Goals(Role, Vec<Answer>),
    Samples(Summary),
}

/// The root of one analysis.
pub(crate) trait Agenda: Send {
    /// The search to run next, if there is one.
    fn task(&self) -> Option<Task>;

    /// Takes in the result of the last task. True if that finished an iteration.
    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault>;

    /// Takes in that a search has met [`Fault::OtherSum`]. True if that is news, and the last task is then given up.
    fn change_to_max_n(&mut self) -> Result<bool, Fault> {
        Ok(false)
    }

    /// The nodes that the next search may take, if it is not needed for a proof.
    fn node_budget(&self) -> Option<u64> {
        None
    }

    /// Takes in that the search has used up its budget, and is given up.
    fn exceed_budget(&mut self) {}

    /// Takes in how a Monte Carlo search stands, which has no tasks.
    fn take_summary(&mut self, _from: Searcher, _summary: Summary) {}

    fn is_complete(&self) -> bool {
        self.task().is_none()
    }

    fn findings(&self) -> Findings;
}

pub(crate) fn agenda(context: &Arc<Context>) -> Result<Box<dyn Agenda>, Fault> {
    Ok(match &context.view {
        _ if context.samples => Box::new(Poll::default()),
        Some(view) => Box::new(Inquiry::new(context, view)?),
        None => Box::new(Root::new(context)?),
    })
}

/// The driver for a game of two, from a first depth to a last.
pub(crate) fn two_player_driver(
    context: &Context,
    state: State<'_>,
    depths: (Depth, Depth),
    is_won_or_lost: bool,
) -> Box<dyn Driver> {
    if context.proves() {
        Box::new(Questions::default())
    } else {
        Box::new(Deepening::new(context, state, depths, is_won_or_lost))
    }
}

/// The iterations of one position.
pub(crate) trait Driver: Send {
    /// The next search, or `None` when there is no more to find out within the depth limit.
    fn pass(&self) -> Option<(Depth, Window)>;

    fn heuristic(&self) -> Heuristic {
        Heuristic::Admissible
    }

    /// The nodes that the next search may take, if it is not needed for a proof.
    fn node_budget(&self) -> Option<u64> {
        None
    }

    /// Takes in that the search has used up its budget, and is given up.
    fn exceed_budget(&mut self) {}

    /// Takes in that search's result. Gives a finding if it ends an iteration.
    fn absorb(&mut self, solved: Solved) -> Option<Finding>;
}

struct Branch {
    state: StateBuf,
    /// When every move is searched on its own: whether this one changes the mover.
    flips: Option<bool>,
    driver: Box<dyn Driver>,
    finding: Option<Finding>,
}

/// The agenda of a puzzle or a zero-sum game.
struct Root {
    branches: Vec<Branch>,
    /// The branch whose iteration is under way.
    turn: usize,
    /// The last finished iteration: the best move's finding, and then each move's if all are wanted.
    findings: Vec<Finding>,
    position: StateBuf,
    is_puzzle: bool,
    /// When every move is searched on its own: a win that one is proven to give, and whether any is quicker.
    quickest: Option<(Score, Quickest)>,
}

/// Whether a proven win is the quickest, although other moves are not solved.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quickest {
    Asking,
    Proven,
    Unknown,
}

impl Root {
    fn new(context: &Context) -> Result<Self, Fault> {
        let (game, state) = (&*context.game, context.record.state());
        let finding = |score, certainty, line| vec![Finding { depth: Depth::default(), score, certainty, line }];
        let (position, is_puzzle) = (state.to_buf(), context.is_puzzle);
        let is_hopeless = !context.options.all_moves && matches!(game.solvability(state), Solvability::Unsolvable(_));
        let payoff = context.record.payoff(game, state.mover().unwrap_or(Role(0)))?;
        if let Some(payoff) = payoff.or(is_hopeless.then_some(Payoff::Loss)) {
            let findings = finding(Score::of(payoff), Certainty::Exact, Vec::new());
            return Ok(Self { branches: Vec::new(), turn: 0, findings, position, is_puzzle, quickest: None });
        }
        let mut moves = Vec::new();
        game.moves(state, &mut moves)?;
        let branches = if context.options.all_moves {
            let each = moves.iter().map(|&step| {
                let child = game.successor(state, step)?;
                Branch::new(context, Some(child.as_state().mover() != state.mover()), child, moves.len())
            });
            each.collect::<Result<_, _>>()?
        } else {
            vec![Branch::new(context, None, state.to_buf(), 1)?]
        };
        // What is reported if the search is stopped before its first iteration ends.
        let findings = if context.is_puzzle {
            finding(Score::win_in(context.knowledge.estimate(state)?.moves.max(1)), Certainty::Guess, Vec::new())
        } else {
            let first = game.successor(state, moves[0])?.as_state().fingerprint();
            let guess = if context.proves() { 0 } else { context.knowledge.evaluate(state)? };
            finding(Score::points(guess), Certainty::Guess, vec![first])
        };
        let turn = branches.iter().position(|branch| branch.driver.pass().is_some()).unwrap_or(0);
        Ok(Self { branches, turn, findings, position, is_puzzle, quickest: None })
    }

    /// Adds up the branches' findings. False if that takes one more search.
    fn end_iteration(&mut self) -> bool {
        let mut each: Vec<Finding> = self.branches.iter().filter_map(|branch| branch.finding.clone()).collect();
        each.sort_by_key(|finding| std::cmp::Reverse((finding.score, finding.certainty)));
        let depth = each.iter().map(|finding| finding.depth).max().unwrap_or_default();
        let mut certainty = each.iter().map(|finding| finding.certainty).min().unwrap_or(Certainty::Guess);
        let Finding { score, certainty: own, .. } = each[0];
        if own > certainty && score > Score::default() {
            match self.quickest {
                // A solution that is not confirmed says nothing of shorter ones, where a bound does.
                _ if self.is_puzzle => {
                    let is_open = each.iter().any(|finding| finding.certainty == Certainty::Outcome);
                    certainty = if is_open { Certainty::Outcome } else { own };
                }
                // One winning move settles the outcome.
                _ if own == Certainty::Outcome => certainty = own,
                _ if score.distance().is_none() => certainty = Certainty::Outcome,
                Some((win, quickest)) if win == score => {
                    certainty = if quickest == Quickest::Proven { own } else { Certainty::Outcome };
                }
                _ => {
                    self.quickest = Some((score, Quickest::Asking));
                    return false;
                }
            }
        }
        let mut best = Finding { depth, certainty, ..each[0].clone() };
        if best.line.is_empty() {
            // Where every move is only known to lose there is no line, and the last iteration's move is as good as any.
            best.line.extend(self.findings[0].line.first());
        }
        self.findings = vec![best];
        if self.branches[0].flips.is_some() {
            self.findings.extend(each);
        }
        true
    }
}

impl Agenda for Root {
    fn task(&self) -> Option<Task> {
        if let Some((win, Quickest::Asking)) = self.quickest {
            let (depth, window) = (Depth::new(win.distance()?.into()), Window::test(win.plus(1)));
            return Some(Task::new(self.position.clone(), depth, window));
        }
        let branch = self.branches.get(self.turn)?;
        let (depth, window) = branch.driver.pass()?;
        Some(Task { heuristic: branch.driver.heuristic(), ..Task::new(branch.state.clone(), depth, window) })
    }

    fn node_budget(&self) -> Option<u64> {
        self.branches.get(self.turn)?.driver.node_budget()
    }

    fn exceed_budget(&mut self) {
        self.branches[self.turn].driver.exceed_budget();
    }

    fn absorb(&mut self, solved: Solved) -> Result<bool, Fault> {
        if let Some((win, quickest @ Quickest::Asking)) = &mut self.quickest {
            let Value { floor, ceiling } = solved.value;
            // A root that the search takes for a repetition says nothing of its moves.
            let is_proven =
                ceiling.proven && ceiling.score <= *win && (floor.score < ceiling.score || floor.score == *win);
            *quickest = if is_proven { Quickest::Proven } else { Quickest::Unknown };
            return Ok(self.end_iteration());
        }
        let branch = &mut self.branches[self.turn];
        let Some(finding) = branch.driver.absorb(solved) else { return Ok(false) };
        branch.finding = Some(branch.seen_from_root(finding));
        let is_open = |&index: &usize| self.branches[index].driver.pass().is_some();
        if let Some(next) = (self.turn + 1..self.branches.len()).find(is_open) {
            self.turn = next;
            return Ok(false);
        }
        self.turn = (0..self.branches.len()).find(is_open).unwrap_or(0);
        Ok(self.end_iteration())
    }

    fn findings(&self) -> Findings {
        Findings::Scores(self.findings.clone())
    }
}

impl Branch {
    fn new(context: &Context, flips: Option<bool>, state: StateBuf, branches: usize) -> Result<Self, Fault> {
        let limit = context.options.limits.depth.unwrap_or(Depth::MAX);
        let limit = if flips.is_some() { limit.less_one() } else { limit };
        let driver: Box<dyn Driver> = if context.is_puzzle {
            Box::new(Thresholds::new(context, state.as_state(), limit, BREADTH_FIRST_BYTES / branches)?)
        } else {
            let depths = (Depth::new(flips.is_none().into()), limit);
            two_player_driver(context, state.as_state(), depths, !context.game.profile().has_points)
        };
        Ok(Self { state, flips, driver, finding: None })
    }

    fn seen_from_root(&self, finding: Finding) -> Finding {
        let Some(flips) = self.flips else { return finding };
        Finding {
            depth: Depth::new(u32::from(finding.depth.plies()) + 1),
            score: finding.score.for_parent(flips),
            line: [vec![self.state.as_state().fingerprint()], finding.line].concat(),
            ..finding
        }
    }
}
