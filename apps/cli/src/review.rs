//! What `analyze` says beside a result: whether it is the suite's answer, and what the game's next move lost.

use plywood_games::suites::Entry;
use plywood_present::{Check, describe_move, describe_value};
use serde_json::{Value, json};

use crate::failure::{Failure, Result, note};
use crate::results::Analysed;

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// Compare the results with the suite's answers, list the differences, and exit with 1 if there are any
    #[arg(long, conflicts_with = "detach")]
    pub check: bool,
    /// Analyse each position of each game, and mark the moves that lose value
    #[arg(long, conflicts_with = "detach")]
    pub every_move: bool,
}

/// The reviews of one run.
pub struct Review<'a> {
    arguments: &'a ReviewArgs,
    checked: usize,
    differences: Vec<String>,
}

/// What a review adds to one result: to its JSON object, and to its text.
#[derive(Default)]
pub struct Remarks {
    pub fields: Vec<(&'static str, Value)>,
    pub text: String,
}

impl ReviewArgs {
    /// How many positions of a game with so many moves are analysed.
    pub fn count(&self, moves: usize) -> usize {
        if self.every_move { moves + 1 } else { 1 }
    }

    /// The positions of a game to analyse, each with the move that was played in it.
    pub fn positions<'e>(&self, game: &'e Entry) -> impl Iterator<Item = (Entry, Option<&'e str>)> + use<'e> {
        let last = game.moves.len();
        (if self.every_move { 0 } else { last }..=last).map(move |ply| {
            let mut entry = game.clone();
            if ply < last {
                entry.moves.truncate(ply);
                entry.expected = Default::default();
            }
            (entry, game.moves.get(ply).map(String::as_str))
        })
    }
}

impl<'a> Review<'a> {
    pub fn new(arguments: &'a ReviewArgs) -> Self {
        Self { arguments, checked: 0, differences: Vec::new() }
    }

    pub fn remarks(&mut self, result: &Analysed<'_>, played: Option<&str>) -> Result<Remarks> {
        let mut remarks = if self.arguments.every_move { judge_move(result, played)? } else { Remarks::default() };
        let Analysed { game, given, record, report, aim, .. } = *result;
        if !self.arguments.check {
            return Ok(remarks);
        } else if given.expected.is_empty() {
            remarks.fields.extend([("expected", Value::Null), ("agrees", Value::Null)]);
            return Ok(remarks);
        }
        let Check { expected, differences } = Check::of(&given.expected, report, game, record, aim)?;
        remarks.fields.extend([("expected", expected), ("agrees", differences.is_empty().into())]);
        self.checked += 1;
        if differences.is_empty() {
            remarks.text += "\n  agrees with the suite";
        } else {
            let line = given.line.map_or("the position".to_owned(), |line| format!("line {line}"));
            let id = given.id.as_ref().map_or(String::new(), |id| format!(" ({})", id.escape_debug()));
            remarks.text += &format!("\n  differs from the suite: {}", differences.join("; "));
            self.differences.push(format!("{line}{id}: {}", differences.join("; ")));
        }
        Ok(remarks)
    }

    /// Lists the differences.
    pub fn finish(self) -> Result {
        let (checked, differing) = (self.checked, self.differences.len());
        self.differences.iter().for_each(note);
        match (self.arguments.check, checked, differing) {
            (false, ..) => Ok(()),
            (_, 0, _) => Err(Failure::input("no position has an answer for --check to compare with")),
            (_, _, 0) => {
                note(format_args!("{checked} of {checked} results agree with the suite"));
                Ok(())
            }
            _ => Err(Failure::other(format!("{differing} of {checked} results differ from the suite"))),
        }
    }
}

/// The move played and the best move are scored by the same search, so that their scores can be compared.
fn judge_move(result: &Analysed<'_>, played: Option<&str>) -> Result<Remarks> {
    let Analysed { game, given, record, report, aim, .. } = *result;
    let step = played.map(|name| game.parse_move(record.state(), name)).transpose()?;
    let name = step.map(|step| game.step_name(record.state(), step)).transpose()?;
    let verdict = report.moves.iter().find(|each| name.is_some() && each.line.first() == name.as_ref());
    let loses = verdict.map(|verdict| verdict.score < report.verdict.score);
    let ply = given.moves.len();
    let score = json!(verdict.map(|verdict| verdict.score));
    let fields =
        vec![("ply", ply.into()), ("played", json!(name)), ("played_score", score), ("loses_value", json!(loses))];
    let shown = name.map(|name| format!("\n  ply {}, played {}", ply + 1, describe_move(game, record.state(), &name)));
    let mark = if loses == Some(true) { ", which loses value" } else { "" };
    let value = verdict.map(|verdict| format!(": {}{mark}", describe_value(verdict, game, aim)));
    Ok(Remarks { fields, text: shown.into_iter().chain(value).collect() })
}
