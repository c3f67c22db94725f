//! Exact distances in Connect Four, against Pascal Pons's solver on one of his test sets.

use std::num::NonZero;
use std::path::PathBuf;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::harness::Harness;
use crate::plywood::{Analysis, Outcome};
use crate::program::{Parsed, Program};
use crate::run::{Answer, Run};
use crate::sheet::Sheets;
use crate::table::{Measure, Table};

const MEASURE: Measure = Measure::Time("nodes");

#[derive(clap::Args)]
pub struct ConnectFour {
    #[command(flatten)]
    harness: Harness,
    /// The program `c4solver`
    #[arg(long, value_name = "PATH")]
    peer: PathBuf,
    #[command(flatten)]
    sheets: Sheets,
    /// The test set
    #[arg(long, default_value = "L1_R2")]
    set: String,
    /// How many of its positions to solve
    #[arg(long, value_name = "N", default_value = "20")]
    first: NonZero<u32>,
}

#[derive(Clone, Deserialize)]
struct Position {
    set: String,
    n: u32,
    moves: String,
}

impl ConnectFour {
    pub fn run(&self) -> Result<Table> {
        let wanted = (1..=self.first.get()).map(|n| format!("{n} of {}", self.set));
        let rows =
            self.sheets.rows("connect4", wanted, |it: &Position, key| *key == format!("{} of {}", it.n, it.set))?;
        let positions: Vec<_> = rows.into_iter().map(|position| position.moves).collect();
        let scores = |analyses: &[Analysis]| {
            let scores = analyses.iter().zip(&positions).map(|(it, moves)| pons_score(moves, it.outcome, it.plies));
            scores.collect::<Parsed<_>>().map(Answer::Scores)
        };

        // It would load an opening book from the working folder, so that is an empty one.
        let folder = tempfile::tempdir().map_err(Error::Scratch)?;
        let pons = || {
            let mut pons = Program::new(&self.peer, &[]).in_folder(folder.path());
            let start_up = pons.start_up_seconds()?;
            pons.run(&(positions.join("\n") + "\n"), |output, seconds| {
                Ok(Run { answer: parse_scores(output)?, count: None, seconds: seconds - start_up })
            })
        };

        let work = format!("first {} of {}", self.first, self.set);
        let row = self.harness.compare(
            work,
            MEASURE,
            |plywood| plywood.solve("connect-four", &[], &positions, scores),
            pons,
        )?;
        Ok(Table { peer: "Pons", measure: MEASURE, rows: vec![row] })
    }
}

/// For Pons a win is worth 22 less the stones that the winner has played by the end.
fn pons_score(moves: &str, outcome: Option<Outcome>, plies: Option<u32>) -> Parsed<i32> {
    let worth = |plies: u32| 22 - (moves.len() + plies as usize).div_ceil(2) as i32;
    match (outcome, plies) {
        (Some(Outcome::Draw), _) => Ok(0),
        (Some(Outcome::Win), Some(plies)) => Ok(worth(plies)),
        (Some(Outcome::Loss), Some(plies)) => Ok(-worth(plies)),
        _ => Err(format!("there is no distance to the end from {moves}")),
    }
}

/// Each line has a position and its score.
fn parse_scores(output: &str) -> Parsed<Answer> {
    let score = |line: &str| line.split_whitespace().nth(1)?.parse().ok();
    let scores = output.lines().map(|line| score(line).ok_or(format!("`{line}` has no score")));
    scores.collect::<Parsed<_>>().map(Answer::Scores)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_score_a_line() {
        assert_eq!(parse_scores("121212 18\n44553 -18\n"), Ok(Answer::Scores(vec![18, -18])));
        assert!(parse_scores("121212\n").is_err());
    }

    #[test]
    fn distances_become_scores() {
        assert_eq!(pons_score("121212", Some(Outcome::Win), Some(1)), Ok(18));
        assert_eq!(pons_score("44553", Some(Outcome::Loss), Some(2)), Ok(-18));
        assert_eq!(pons_score("4", Some(Outcome::Draw), None), Ok(0));
        assert!(pons_score("4", Some(Outcome::Win), None).is_err());
    }
}
