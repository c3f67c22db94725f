//! Exact scores of the FFO's Othello endgames, against Gunnar Andersson's Zebra.

use std::fs;
use std::path::PathBuf;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::harness::Harness;
use crate::plywood::Analysis;
use crate::program::{Parsed, Program, number_after};
use crate::run::{Answer, Run};
use crate::sheet::Sheets;
use crate::table::{Measure, Table};

const MEASURE: Measure = Measure::Time("nodes");
const COEFFICIENTS: &str = "coeffs2.bin";
/// One thread, no book, no echo of the board, and exact scores.
const ZEBRA_FLAGS: [&str; 11] = ["-n", "1", "-b", "0", "-e", "0", "-wld", "0", "-script", "script", "results"];

#[derive(clap::Args)]
pub struct Ffo {
    #[command(flatten)]
    harness: Harness,
    /// The program `scrzebra`, with `coeffs2.bin` beside it
    #[arg(long, value_name = "PATH")]
    peer: PathBuf,
    #[command(flatten)]
    sheets: Sheets,
    /// The positions, from 1 to 79
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "40,41,42,43,44")]
    ids: Vec<u32>,
}

#[derive(Clone, Deserialize)]
struct Endgame {
    id: u32,
    board: String,
    to_move: char,
}

impl Ffo {
    pub fn run(&self) -> Result<Table> {
        let endgames = self.sheets.rows("othello-ffo", &self.ids, |endgame: &Endgame, id| endgame.id == **id)?;
        let positions: Vec<_> = endgames.iter().map(|it| format!("{} {}", it.board, it.to_move)).collect();
        let ids: Vec<_> = self.ids.iter().map(u32::to_string).collect();
        let scores = |analyses: &[Analysis]| Ok(Answer::Scores(analyses.iter().map(|it| it.score).collect()));

        // Zebra reads its coefficients from the working folder, and leaves a log there.
        let folder = tempfile::tempdir().map_err(Error::Scratch)?;
        let path = self.peer.with_file_name(COEFFICIENTS);
        fs::copy(&path, folder.path().join(COEFFICIENTS))
            .map_err(|error| Error::Input { path, problem: error.to_string() })?;
        let write_script = |text: &str| fs::write(folder.path().join("script"), text).map_err(Error::Scratch);
        let zebra = || {
            // It prints its own time only to a tenth of a second.
            let mut zebra = Program::new(&self.peer, &ZEBRA_FLAGS).in_folder(folder.path());
            write_script("")?;
            let start_up = zebra.start_up_seconds()?;
            write_script(&(positions.join("\n") + "\n"))?;
            zebra.run("", |output, seconds| {
                let results = fs::read_to_string(folder.path().join("results")).map_err(|error| error.to_string())?;
                let answer = parse_scores(&results, endgames.iter().map(|endgame| endgame.to_move))?;
                Ok(Run { answer, count: Some(number_after(output, "Total nodes:")?), seconds: seconds - start_up })
            })
        };

        let work = format!("FFO {}", ids.join(","));
        let row =
            self.harness.compare(work, MEASURE, |plywood| plywood.solve("othello", &[], &positions, scores), zebra)?;
        Ok(Table { peer: "Zebra", measure: MEASURE, rows: vec![row] })
    }
}

/// Zebra writes Black's discs and then White's, whoever is to move.
fn parse_scores(results: &str, sides: impl IntoIterator<Item = char>) -> Parsed<Answer> {
    let score = |line: &str, side| {
        let (black, white) = line.split_once('-')?;
        let lead = i32::from(black.trim().parse::<u8>().ok()?) - i32::from(white.trim().parse::<u8>().ok()?);
        Some(if side == 'X' { lead } else { -lead })
    };
    let scores =
        results.lines().zip(sides).map(|(line, side)| score(line, side).ok_or(format!("`{line}` is no score")));
    scores.collect::<Parsed<_>>().map(Answer::Scores)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_are_for_the_side_to_move() {
        let scores = parse_scores("40 - 24\n40 - 24\n 2 - 62\n", ['X', 'O', 'X']);
        assert_eq!(scores, Ok(Answer::Scores(vec![16, -16, -60])));
        assert!(parse_scores("Black win\n", ['X']).is_err());
    }
}
