//! Results as users see them.

use std::time::Duration;

use plywood_game::{Fault, Fingerprint, Goal, Payoff, Role};

use crate::root::{Certainty, Finding, Findings};
use crate::{Context, Depth, Score, Searcher, Timeline, Work};

/// How the game ends for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// A win, a positive final score, or a solved puzzle.
    Win,
    /// A loss, a negative final score, or a puzzle with no solution.
    Loss,
    /// A draw, or a final score of zero.
    Draw,
}

impl Outcome {
    pub(crate) fn sign(self) -> i32 {
        i32::from(self == Self::Win) - i32::from(self == Self::Loss)
    }
}

/// What a proof says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// For the side to move: see [`crate::Score::get`]. In a puzzle it is minus the moves needed, or a bound on them.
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
}

/// An analysis so far. Naming its moves is slow, so that is left to [`Progress::report`].
#[derive(Clone, Debug)]
pub struct Progress {
    pub(crate) findings: Findings,
    pub(crate) searchers: Vec<(Searcher, Work)>,
    pub(crate) timelines: Vec<Timeline>,
    pub(crate) elapsed: Duration,
}

/// The last finished iteration of an analysis, and the work done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The position's worth.
    pub verdict: Verdict,
    /// If all moves were asked for: each one's worth, the best first. A line starts with its move.
    pub moves: Vec<Verdict>,
    /// The last finished iteration.
    pub depth: Depth,
    /// The search time.
    pub elapsed: Duration,
    /// Each thread's or worker's name and work.
    pub workers: Vec<(String, Work)>,
    /// Once the search is over: when each processor was busy.
    pub timelines: Vec<Timeline>,
}

impl Report {
    /// The work of all workers together.
    pub fn work(&self) -> Work {
        self.workers.iter().map(|worker| worker.1).sum()
    }
}

impl Progress {
    /// Names the moves.
    pub fn report(&self, context: &Context) -> Result<Report, Fault> {
        let (depth, verdicts): (_, Result<Vec<_>, _>) = match &self.findings {
            Findings::Scores(each) => (each[0].depth, each.iter().map(|finding| verdict(context, finding)).collect()),
            Findings::Goals(role, each) => {
                (each[0].depth, each.iter().map(|answer| answer.verdict(context, *role)).collect())
            }
            Findings::Samples(summary) => {
                let verdicts = summary.verdicts(context)?;
                (Depth::new(verdicts[0].line.len() as u32), Ok(verdicts))
            }
        };
        let mut moves = verdicts?;
        let proven = moves.iter_mut().filter(|verdict| verdict.outcome.is_some());
        proven.for_each(|verdict| verdict.assumption.clone_from(&context.assumption));
        Ok(Report {
            verdict: moves.remove(0),
            moves,
            depth,
            elapsed: self.elapsed,
            timelines: self.timelines.clone(),
            workers: self.searchers.iter().map(|&(searcher, work)| (searcher.to_string(), work)).collect(),
        })
    }
}

fn verdict(context: &Context, finding: &Finding) -> Result<Verdict, Fault> {
    let (score, distance) = (i32::from(finding.score.get()), finding.score.distance());
    let only_outcome = context.options.outcome_only && !context.is_puzzle;
    let proven = finding.certainty >= if only_outcome { Certainty::Outcome } else { Certainty::Exact };
    let is_hopeless = context.is_puzzle && score < 0;
    Ok(Verdict {
        score: match distance {
            _ if is_hopeless => Score::of(Payoff::Loss).get().into(),
            Some(moves) if context.is_puzzle => -i32::from(moves),
            _ if only_outcome && proven => score.signum(),
            _ => score,
        },
        outcome: proven.then_some([Outcome::Loss, Outcome::Draw, Outcome::Win][(score.signum() + 1) as usize]),
        claim: proven.then_some(if context.is_puzzle { Claim::Shortest } else { Claim::Minimax }),
        plies: distance.filter(|_| proven && !only_outcome && !is_hopeless),
        line: name_line(context, &finding.line)?,
        ..Verdict::default()
    })
}

fn name_line(context: &Context, line: &[Fingerprint]) -> Result<Vec<String>, Fault> {
    let game = &*context.game;
    let mut record = context.record.clone();
    let mut names = Vec::new();
    for &wanted in line {
        // A line to the end of the move clock may be drawn by repetition first.
        if record.end(game)?.is_some() {
            break;
        }
        let mut found = None;
        for (step, name) in game.named_moves(record.state())? {
            if found.is_none() && game.successor(record.state(), step)?.as_state().fingerprint() == wanted {
                found = Some((step, name));
            }
        }
        let (step, name) = found.ok_or(Fault::IllegalMove)?;
        names.push(name);
        record.play(game, step)?;
    }
    Ok(names)
}
