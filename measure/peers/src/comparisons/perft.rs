//! `perft --no-bulk` against Regular Boardgames, which compiles one program for each game.

use std::path::PathBuf;

use crate::error::Result;
use crate::harness::Harness;
use crate::program::{Parsed, Program, number_after};
use crate::run::Run;
use crate::table::{Measure, Table};

const MEASURE: Measure = Measure::Rate("leaves");

#[derive(clap::Args)]
pub struct Perft {
    #[command(flatten)]
    harness: Harness,
    #[command(flatten)]
    peers: Peers,
}

#[derive(clap::Args)]
#[group(required = true)]
struct Peers {
    /// The perft program for `connect4.rbg`
    #[arg(long, value_name = "PATH")]
    connect_four: Option<PathBuf>,
    /// The perft program for `reversi.rbg`
    #[arg(long, value_name = "PATH")]
    othello: Option<PathBuf>,
    /// The perft program for `englishDraughts.rbg`
    #[arg(long, value_name = "PATH")]
    checkers: Option<PathBuf>,
    /// The perft program for `chess.rbg`
    #[arg(long, value_name = "PATH")]
    chess: Option<PathBuf>,
    /// The perft program for `breakthrough.rbg`
    #[arg(long, value_name = "PATH")]
    breakthrough: Option<PathBuf>,
}

impl Perft {
    pub fn run(&self) -> Result<Table> {
        let games = [
            ("connect-four", 9, &self.peers.connect_four),
            ("othello", 9, &self.peers.othello),
            ("checkers", 9, &self.peers.checkers),
            ("chess", 5, &self.peers.chess),
            ("breakthrough", 6, &self.peers.breakthrough),
        ];
        let mut rows = Vec::new();
        for (game, depth, peer) in games {
            let Some(peer) = peer else { continue };
            rows.push(self.harness.compare(
                format!("{game}, depth {depth}"),
                MEASURE,
                |plywood| plywood.perft(game, depth, None),
                || Program::new(peer, &[&depth.to_string()]).run("", |output, _| parse(output)),
            )?);
        }
        Ok(Table { peer: "RBG", measure: MEASURE, rows })
    }
}

fn parse(output: &str) -> Parsed<Run> {
    let milliseconds: u32 = number_after(output, "time:")?;
    Ok(Run::perft(number_after(output, "perft:")?, f64::from(milliseconds) / 1e3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_leaves_and_not_states() {
        let output = "time: 250 ms\nperft: 49\nnumber of states: 57 (228.0 states/sec)\n";
        assert_eq!(parse(output), Ok(Run::perft(49, 0.25)));
    }

    #[test]
    fn names_the_missing_line() {
        assert_eq!(parse("time: 250 ms\n"), Err("no line starts with `perft:` and a number".to_owned()));
    }
}
