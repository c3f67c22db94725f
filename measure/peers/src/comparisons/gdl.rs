//! Random games of GDL rulesheets, and the time to compile them, against ggplib's propositional networks.

use std::fmt;
use std::fs::File;
use std::path::PathBuf;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::harness::{Harness, check_round};
use crate::program::{Parsed, Program, object};
use crate::run::{Built, Run};
use crate::table::{Measure, align, geometric_mean};

const MEASURE: Measure = Measure::Rate("playouts");
const GAMES: &str = "ticTacToe,connectFour,breakthrough,reversi,hex,englishDraughts,checkers,speedChess";

#[derive(clap::Args)]
pub struct Gdl {
    #[command(flatten)]
    harness: Harness,
    /// A program that runs ggplib's depth charges
    ///
    /// It is run as `PATH RULES.kif SECONDS`. It must build its state machine with no cache, play random games on one
    /// thread for that many seconds, and print one JSON object: `build_seconds`, `playouts`, `states` (the joint moves
    /// made) and `seconds` (without the build).
    #[arg(long, value_name = "PATH")]
    peer: PathBuf,
    /// The folder that holds `NAME.kif` for each game
    #[arg(long, value_name = "DIR")]
    rules: PathBuf,
    /// The names of the games
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = GAMES)]
    games: Vec<String>,
    /// How long each program plays in a round, in whole seconds
    #[arg(long = "time", value_name = "TIME", default_value = "3s", value_parser = parse_seconds)]
    seconds: u64,
}

#[derive(Deserialize)]
struct DepthCharges {
    build_seconds: f64,
    playouts: u64,
    states: u64,
    seconds: f64,
}

struct Row {
    game: String,
    batched: Built,
    /// With `--no-batch`: one state at a time, as the peer plays.
    single: Built,
    peer: Built,
}

pub struct Report(Vec<Row>);

impl Gdl {
    pub fn run(&self) -> Result<Report> {
        // The peer takes minutes to build them all, so find a missing file first.
        let paths = self.games.iter().map(|game| self.rulesheet(game)).collect::<Result<Vec<_>>>()?;
        let rows = self.games.iter().zip(&paths).map(|(game, path)| self.row(game, path));
        rows.collect::<Result<_>>().map(Report)
    }

    fn rulesheet(&self, game: &str) -> Result<String> {
        let path = self.rules.join(format!("{game}.kif"));
        let bad = |problem| Error::Input { path: path.clone(), problem };
        File::open(&path).map_err(|error| bad(error.to_string()))?;
        path.to_str().map(str::to_owned).ok_or_else(|| bad("the path is not UTF-8".to_owned()))
    }

    fn row(&self, game: &str, path: &str) -> Result<Row> {
        self.harness.best_of_rounds(
            |plywood, number| {
                let batched = plywood.gdl_playouts(path, self.seconds, &[])?;
                let single = plywood.gdl_playouts(path, self.seconds, &["--no-batch"])?;
                let peer =
                    Program::new(&self.peer, &[path, &self.seconds.to_string()]).run("", |output, _| parse(output))?;
                check_round(game, number, MEASURE, &batched.run, &peer.run)?;
                check_round(&format!("{game} --no-batch"), number, MEASURE, &single.run, &peer.run)?;
                Ok(Row { game: game.to_owned(), batched, single, peer })
            },
            |one, other| Row {
                game: one.game,
                batched: better(one.batched, other.batched),
                single: better(one.single, other.single),
                peer: better(one.peer, other.peer),
            },
        )
    }
}

impl Row {
    /// Plywood's figure over the peer's: the two speeds, and the time to build.
    fn ratios(&self) -> [f64; 3] {
        let speed = |ours: &Built| MEASURE.ratio(&ours.run, &self.peer.run);
        [speed(&self.batched), speed(&self.single), self.batched.build_seconds / self.peer.build_seconds]
    }

    fn cells(&self) -> [String; 9] {
        let [batched, single, build] = ratio_texts(self.ratios());
        let note = if self.batched.is_compiled && self.single.is_compiled { "" } else { " (not compiled)" };
        let rate = |built: &Built| MEASURE.text(&built.run);
        let time = |built: &Built| format!("{:.3} s", built.build_seconds);
        [
            format!("{}{note}", self.game),
            rate(&self.peer),
            rate(&self.batched),
            batched,
            rate(&self.single),
            single,
            time(&self.peer),
            time(&self.batched),
            build,
        ]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let speed = "Speed ratio";
        let head =
            ["Work", "ggplib", "Plywood", speed, "--no-batch", speed, "Peer's build", "Plywood's build", "Time ratio"];
        let mut lines = vec![head.map(str::to_owned)];
        lines.extend(self.0.iter().map(Row::cells));
        if self.0.len() > 1 {
            let mean = |column: usize| geometric_mean(self.0.iter().map(|row| row.ratios()[column]));
            let [batched, single, build] = ratio_texts(std::array::from_fn(mean));
            lines.push(["geometric mean", "", "", &batched, "", &single, "", "", &build].map(str::to_owned));
        }
        f.write_str(&align(&lines))
    }
}

fn ratio_texts([batched, single, build]: [f64; 3]) -> [String; 3] {
    [format!("{batched:.2}x"), format!("{single:.2}x"), format!("{build:.4}x")]
}

/// The faster play and the shorter build, which may come from different rounds. A failure to compile is not hidden.
fn better(one: Built, other: Built) -> Built {
    Built {
        run: MEASURE.better(one.run, other.run),
        build_seconds: one.build_seconds.min(other.build_seconds),
        is_compiled: one.is_compiled && other.is_compiled,
    }
}

/// ggplib's benchmark takes no fraction of a second.
fn parse_seconds(text: &str) -> Parsed<u64> {
    let time = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    match (time.as_secs(), time.subsec_nanos()) {
        (seconds @ 1..=3600, 0) => Ok(seconds),
        _ => Err("give whole seconds, from 1s to 1h".to_owned()),
    }
}

fn parse(output: &str) -> Parsed<Built> {
    let DepthCharges { build_seconds, playouts, states, seconds } = object(output)?;
    if build_seconds <= 0.0 {
        return Err("`build_seconds` is not positive".to_owned());
    }
    Ok(Built { run: Run::playouts(playouts, states, seconds), build_seconds, is_compiled: true })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn built(playouts: u64, build_seconds: f64) -> Built {
        Built { run: Run::playouts(playouts, 8 * playouts, 1.0), build_seconds, is_compiled: true }
    }

    #[test]
    fn reads_playouts_and_the_time_to_build() {
        assert_eq!(parse(r#"{"build_seconds": 2.5, "playouts": 4, "states": 32, "seconds": 1}"#), Ok(built(4, 2.5)));
        assert!(parse(r#"{"build_seconds": 0, "playouts": 4, "states": 32, "seconds": 1}"#).is_err());
    }

    #[test]
    fn the_best_play_and_the_best_build_are_picked_apart() {
        assert_eq!(better(built(9, 2.0), built(4, 1.0)), built(9, 1.0));
    }

    #[test]
    fn each_ratio_has_its_mean_and_a_proved_game_is_marked() {
        let row = |scale: u64, is_compiled| Row {
            game: "game".to_owned(),
            batched: Built { is_compiled, ..built(100 * scale, scale as f64) },
            single: built(20 * scale, 1.0),
            peer: built(10, 100.0),
        };
        let text = Report(vec![row(1, true), row(4, false)]).to_string();
        assert!(text.split_whitespace().rev().take(3).eq(["0.0200x", "4.00x", "20.00x"]), "{text}");
        assert_eq!(text.matches("(not compiled)").count(), 1, "{text}");
    }
}
