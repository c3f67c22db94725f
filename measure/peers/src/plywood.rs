//! The Plywood side of every comparison.

use std::path::PathBuf;

use serde::Deserialize;

use crate::error::Result;
use crate::program::{Parsed, Program, object};
use crate::run::{Answer, Built, Run};

#[derive(clap::Args)]
pub struct Plywood {
    /// The `plywood` binary to measure
    #[arg(long = "plywood", value_name = "PATH")]
    path: PathBuf,
    /// More flags for `plywood`, such as `--table-size 1GiB`
    #[arg(last = true)]
    flags: Vec<String>,
}

#[derive(Deserialize)]
struct Perft {
    leaves: u64,
    seconds: f64,
}

#[derive(Deserialize)]
struct Playouts {
    playouts: u64,
    states: u64,
    seconds: f64,
}

#[derive(Deserialize)]
struct GdlPlayouts {
    #[serde(flatten)]
    played: Playouts,
    compile_seconds: f64,
    compiled: bool,
}

#[derive(Deserialize)]
pub struct Analysis {
    pub score: i32,
    pub outcome: Option<Outcome>,
    pub plies: Option<u32>,
    proven: bool,
    nodes: u64,
    seconds: f64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Win,
    Loss,
    Draw,
}

impl Plywood {
    /// Builds every leaf, from the initial position unless given another.
    pub fn perft(&self, game: &str, depth: u8, position: Option<&str>) -> Result<Run> {
        let depth = depth.to_string();
        let mut arguments = vec!["perft", game, &depth, "--no-bulk"];
        arguments.extend(position.into_iter().flat_map(|position| ["--position", position]));
        self.program(&arguments)
            .run("", |output, _| object(output).map(|Perft { leaves, seconds }| Run::perft(leaves, seconds)))
    }

    pub fn playouts(&self, game: &str, milliseconds: u32) -> Result<Run> {
        self.program(&["playouts", game, "--time", &format!("{milliseconds}ms")]).run("", |output, _| {
            object(output).map(|Playouts { playouts, states, seconds }| Run::playouts(playouts, states, seconds))
        })
    }

    pub fn gdl_playouts(&self, rules: &str, seconds: u64, flags: &[&str]) -> Result<Built> {
        self.program(&[&["playouts", rules, "--time", &format!("{seconds}s")], flags].concat()).run("", |output, _| {
            let GdlPlayouts { played, compile_seconds, compiled } = object(output)?;
            let run = Run::playouts(played.playouts, played.states, played.seconds);
            Ok(Built { run, build_seconds: compile_seconds, is_compiled: compiled })
        })
    }

    /// Solves the positions in one process, and has `answer` restate the results in the peer's terms.
    pub fn solve(
        &self,
        game: &str,
        flags: &[&str],
        positions: &[String],
        answer: impl FnOnce(&[Analysis]) -> Parsed<Answer>,
    ) -> Result<Run> {
        let arguments = [&["analyze", game, "--solve", "--positions", "-"], flags].concat();
        self.program(&arguments).run(&(positions.join("\n") + "\n"), |output, _| {
            let analyses = output.lines().map(object).collect::<Parsed<Vec<Analysis>>>()?;
            let proven = analyses.iter().filter(|analysis| analysis.proven).count();
            if proven != positions.len() {
                return Err(format!("{proven} of {} positions are proven", positions.len()));
            }
            Ok(Run {
                answer: answer(&analyses)?,
                count: Some(analyses.iter().map(|analysis| analysis.nodes).sum()),
                seconds: analyses.iter().map(|analysis| analysis.seconds).sum(),
            })
        })
    }

    fn program(&self, arguments: &[&str]) -> Program {
        let mut arguments = [arguments, &["--threads", "1", "--json"]].concat();
        arguments.extend(self.flags.iter().map(String::as_str));
        Program::new(&self.path, &arguments)
    }
}
