//! Random games against the bitboard programs that the authors of Regular Boardgames wrote by hand.

use std::path::PathBuf;

use crate::error::Result;
use crate::harness::Harness;
use crate::program::{Parsed, Program, number_after};
use crate::run::Run;
use crate::table::{Measure, Table};

const MEASURE: Measure = Measure::Rate("playouts");

#[derive(clap::Args)]
pub struct Playouts {
    #[command(flatten)]
    harness: Harness,
    #[command(flatten)]
    peers: Peers,
    /// How long each program plays in a round
    #[arg(long = "time", value_name = "TIME", default_value = "3s", value_parser = parse_milliseconds)]
    milliseconds: u32,
}

#[derive(clap::Args)]
#[group(required = true)]
struct Peers {
    /// The program `connect4`
    #[arg(long, value_name = "PATH")]
    connect_four: Option<PathBuf>,
    /// The program `breakthrough`
    #[arg(long, value_name = "PATH")]
    breakthrough: Option<PathBuf>,
    /// The program `reversi`
    #[arg(long, value_name = "PATH")]
    othello: Option<PathBuf>,
    /// The program `english_draughts`
    #[arg(long, value_name = "PATH")]
    checkers: Option<PathBuf>,
}

impl Playouts {
    pub fn run(&self) -> Result<Table> {
        let games = [
            ("connect-four", &self.peers.connect_four),
            ("breakthrough", &self.peers.breakthrough),
            ("othello", &self.peers.othello),
            ("checkers", &self.peers.checkers),
        ];
        let mut rows = Vec::new();
        for (game, peer) in games {
            let Some(peer) = peer else { continue };
            rows.push(self.harness.compare(
                game.to_owned(),
                MEASURE,
                |plywood| plywood.playouts(game, self.milliseconds),
                || Program::new(peer, &[&self.milliseconds.to_string()]).run("", |output, _| parse(output)),
            )?);
        }
        Ok(Table { peer: "Hand-written", measure: MEASURE, rows })
    }
}

/// Anything shorter plays too few games for their mean lengths to be compared.
fn parse_milliseconds(text: &str) -> Parsed<u32> {
    match humantime::parse_duration(text).map_err(|error| error.to_string())?.as_millis().try_into() {
        Ok(milliseconds @ 100..=3_600_000) => Ok(milliseconds),
        _ => Err("give a time from 100ms to 1h".to_owned()),
    }
}

fn parse(output: &str) -> Parsed<Run> {
    let milliseconds: u32 = number_after(output, "time:")?;
    let (playouts, states) = (number_after(output, "number of plays:")?, number_after(output, "number of states:")?);
    Ok(Run::playouts(playouts, states, f64::from(milliseconds) / 1e3))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Answer;

    #[test]
    fn reads_playouts_and_their_mean_length() {
        let output = "time: 500 ms\nnumber of plays: 4 (8.0 plays/sec)\nnumber of states: 90 (180.0 states/sec)\n";
        assert_eq!(parse(output), Ok(Run { answer: Answer::MeanLength(22.5), count: Some(4), seconds: 0.5 }));
    }
}
