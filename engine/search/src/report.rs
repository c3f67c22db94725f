//! Results as users see them.

use std::cmp::Ordering;
use std::time::Duration;

use plywood_game::{Goal, Role};
use serde::{Deserialize, Serialize};

use crate::work::Searcher;
use crate::{Timeline, Work};

/// What an analysis is after, which decides the words for what it finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// The score, as far as the search sees.
    Score,
    /// The exact score.
    Solution,
    /// Win, loss or draw.
    Outcome,
    /// An outcome too, but with no evaluation to fall back on, and rounds in place of depths.
    Proof,
    /// The mean of random games, unless the outcome is proven.
    Expectation,
}

impl Aim {
    /// Whether it is after more than a win, a loss or a draw.
    pub fn wants_score(self) -> bool {
        matches!(self, Self::Score | Self::Solution)
    }

    /// Whether it has failed if nothing is proven.
    pub fn wants_proof(self) -> bool {
        matches!(self, Self::Solution | Self::Outcome | Self::Proof)
    }

    /// What an iteration is called.
    pub fn iteration(self) -> &'static str {
        if self == Self::Proof { "round" } else { "depth" }
    }
}

/// How the game ends for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// A win, a positive final score, or a solved puzzle.
    Win,
    /// A loss, a negative final score, or a puzzle with no solution.
    Loss,
    /// A draw, or a final score of zero.
    Draw,
}

impl Outcome {
    /// The outcome for a side whose result compares so with a draw.
    pub(crate) fn of(lead: Ordering) -> Self {
        match lead {
            Ordering::Less => Self::Loss,
            Ordering::Equal => Self::Draw,
            Ordering::Greater => Self::Win,
        }
    }

    pub(crate) fn sign(self) -> i32 {
        i32::from(self == Self::Win) - i32::from(self == Self::Loss)
    }
}

/// What a proof says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Claim {
    /// The value of a game of two in which one's gain is the other's loss.
    Minimax,
    /// What the role can make sure of, whatever the others do. They may prefer to give it more.
    Guaranteed,
    /// What every role gets if each plays for its own goal, by the rule of max-n.
    MaxN,
    /// No solution of the puzzle is better or shorter. If none is given, there is none.
    Shortest,
}

/// What a position or a move is worth.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// For the side to move: points, an evaluation, or 32,000 - `n` for a win in `n` plies. In a puzzle it is minus the moves needed, or a bound on them.
    /// In a general game it is the goal of [`Verdict::role`]. When only the outcome was asked for, a proven score is 1, 0 or -1.
    /// Outside general games, Monte Carlo search expects from -100, a loss, to 100.
    pub score: i32,
    /// The outcome, if the result is exact to the end of the game.
    pub outcome: Option<Outcome>,
    /// What is proven, if there is an outcome. A result that release 0.1 stored has none.
    pub claim: Option<Claim>,
    /// What an author declared, and the proof rests on.
    pub assumption: Option<String>,
    /// The moves to a proven win or loss, when the winner hurries and the loser delays.
    pub plies: Option<u16>,
    /// The best line.
    pub line: Vec<String>,
    /// In a general game, the role that the score and the outcome are for.
    pub role: Option<Role>,
    /// Each role's goal under best play, if that is proven.
    pub goals: Option<Vec<Goal>>,
    /// A goal that the role is proven to reach whatever the others do.
    pub floor: Option<Goal>,
    /// A goal that the others are proven able to hold it to.
    pub ceiling: Option<Goal>,
    /// In a game of two that is not solved yet, a score that the side to move is proven to reach.
    pub least_score: Option<i32>,
    /// A score that it is proven not to pass.
    pub most_score: Option<i32>,
    /// In a puzzle that is not solved, no solution has fewer moves.
    pub least_plies: Option<u16>,
}

/// How far an unfinished search is from its proof, or from its last depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prospect {
    /// An estimate, for the processors that it has now.
    pub time_left: Duration,
    /// Nothing tells how many iterations are to come, so the time is only that of the one under way.
    pub is_open_ended: bool,
    /// The root's moves.
    pub moves: u16,
    /// Those that the pass under way has settled.
    pub settled_moves: u16,
}

/// The last finished iteration of an analysis, and the work done.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The position's worth.
    pub verdict: Verdict,
    /// If all moves were asked for: each one's worth, the best first. A line starts with its move.
    pub moves: Vec<Verdict>,
    /// The last finished iteration: its depth, IDA*'s threshold, or a round of proof-number search.
    pub depth: u32,
    /// The search time.
    pub elapsed: Duration,
    /// Each thread's or worker's name and work.
    pub workers: Vec<(String, Work)>,
    /// Once the search is over: when each processor was busy.
    pub timelines: Vec<Timeline>,
    /// The longest chain of nodes that had to be searched one after another. Only a depth-first search has one.
    pub critical_path: Option<u64>,
    /// If the search aims at a proof or a depth, and has not got there.
    pub prospect: Option<Prospect>,
}

impl Report {
    /// An estimate from 0 to 1, if there is a [`Report::prospect`] of the end. It can fall as well as rise.
    pub fn share_done(&self) -> Option<f64> {
        let whole = self.elapsed.saturating_add(self.prospect.filter(|it| !it.is_open_ended)?.time_left);
        Some(self.elapsed.div_duration_f64(whole.max(Duration::from_nanos(1))))
    }

    /// The work that was done before a restart, if the analysis has been resumed.
    pub fn earlier_work(&self) -> Option<Work> {
        self.workers.iter().find(|(name, _)| *name == Searcher::Earlier.to_string()).map(|worker| worker.1)
    }

    /// The work of all workers together.
    pub fn work(&self) -> Work {
        self.workers.iter().map(|worker| worker.1).sum()
    }

    /// A report of the position's verdict, which comes first, and each move's after it.
    pub(crate) fn of(depth: u32, verdicts: impl IntoIterator<Item = Verdict>) -> Self {
        let mut verdicts = verdicts.into_iter();
        Self { verdict: verdicts.next().unwrap_or_default(), moves: verdicts.collect(), depth, ..Self::default() }
    }
}
