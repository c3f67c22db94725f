//! The result of one position, as JSON and as text.

use indicatif::HumanCount;
use plywood_game::{Game, Goal, Kind, Record};
use plywood_search::{Algorithm, Depth, Options, Outcome, Report, Score, Verdict};
use serde_json::{Value, json};

use crate::arguments::Given;
use crate::failure::Result;
use crate::output::{describe_status, throughput};

/// What an analysis is after, which decides the words for what it finds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    Score,
    Outcome,
    /// An outcome too, but with no evaluation to fall back on, and rounds in place of depths.
    Proof,
    /// The mean of random games, unless the outcome is proven.
    Expectation,
}

impl Aim {
    pub fn of(options: &Options) -> Self {
        match options.algorithm {
            Algorithm::ProofNumber => Self::Proof,
            Algorithm::MonteCarlo => Self::Expectation,
            _ if options.outcome_only => Self::Outcome,
            _ => Self::Score,
        }
    }

    /// What an iteration is called.
    pub fn iteration(self) -> &'static str {
        if self == Self::Proof { "round" } else { "depth" }
    }
}

pub struct Analysed<'a> {
    pub game: &'a dyn Game,
    pub given: &'a Given,
    pub record: &'a Record,
    pub report: &'a Report,
    pub aim: Aim,
    pub interrupted: bool,
}

fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Win => "win",
        Outcome::Loss => "loss",
        Outcome::Draw => "draw",
    }
}

fn count(number: u16, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

fn role_name<'g>(verdict: &Verdict, game: &'g dyn Game) -> Option<&'g str> {
    game.profile().roles.get(verdict.role?.index()).map(String::as_str)
}

/// The value of a general game.
fn describe_goals(verdict: &Verdict, game: &dyn Game, aim: Aim) -> String {
    let (roles, role) = (&game.profile().roles, role_name(verdict, game).unwrap_or_default());
    let length = verdict.plies.map(|plies| format!(" in {}", count(plies, "ply", "plies"))).unwrap_or_default();
    if let Some(goals) = &verdict.goals {
        let each: Vec<_> = roles.iter().zip(goals).map(|(role, goal)| format!("{role} {}", goal.points())).collect();
        return each.join(", ") + &length;
    }
    match (verdict.outcome, verdict.floor.map(Goal::points), verdict.ceiling.map(Goal::points)) {
        (Some(outcome), ..) if aim != Aim::Score => format!("{} for {role}", outcome_name(outcome)),
        (Some(_), ..) => format!("{role} {}{length} against the rest", verdict.score),
        (None, Some(floor), Some(ceiling)) if floor < ceiling => format!("{role} {floor} to {ceiling}"),
        (None, Some(floor), _) => format!("{role} at least {floor}"),
        (None, None, _) if aim == Aim::Proof || (roles.len() == 1 && aim != Aim::Expectation) => "unknown".to_owned(),
        (None, None, _) => format!("{role} {}?", verdict.score),
    }
}

pub fn describe_value(verdict: &Verdict, game: &dyn Game, aim: Aim) -> String {
    if game.profile().kind == Kind::General {
        return describe_goals(verdict, game, aim);
    }
    let is_puzzle = game.profile().kind == Kind::Puzzle && aim != Aim::Expectation;
    match (verdict.outcome, verdict.plies, Score::new(verdict.score).distance()) {
        (Some(_), Some(moves), _) if is_puzzle => format!("solved in {}", count(moves, "move", "moves")),
        (Some(_), None, _) if is_puzzle => "no solution".to_owned(),
        (None, ..) if is_puzzle && verdict.line.len() as i32 == -verdict.score => {
            format!("at most {} moves", verdict.line.len())
        }
        (None, ..) if is_puzzle => format!("at least {} moves", -verdict.score),
        (Some(outcome), Some(plies), _) => format!("{} in {}", outcome_name(outcome), count(plies, "ply", "plies")),
        (Some(outcome), None, _) if aim != Aim::Score || verdict.score == 0 => outcome_name(outcome).to_owned(),
        (Some(outcome), None, _) => format!("{:+} ({})", verdict.score, outcome_name(outcome)),
        (None, ..) if aim == Aim::Proof => "unknown".to_owned(),
        (None, _, Some(plies)) => format!("{} in {plies}?", if verdict.score > 0 { "win" } else { "loss" }),
        (None, _, None) => format!("{:+}", verdict.score),
    }
}

fn verdict_object(verdict: &Verdict, move_key: &str) -> Value {
    json!({
        move_key: verdict.line.first(), "pv": verdict.line, "score": verdict.score, "proven": verdict.outcome.is_some(),
        "outcome": verdict.outcome.map(outcome_name), "plies": verdict.plies,
        "goals": verdict.goals.as_ref().map(|goals| goals.iter().map(|goal| goal.points()).collect::<Vec<_>>()),
        "floor": verdict.floor.map(Goal::points), "ceiling": verdict.ceiling.map(Goal::points),
    })
}

impl Analysed<'_> {
    pub fn json(&self, compile_seconds: f64) -> Value {
        let (report, work) = (self.report, self.report.work());
        let workers = report.workers.iter().map(|(name, work)| {
            json!({ "name": name, "nodes": work.nodes, "steals": work.steals, "table_hits": work.table_hits, "shared_hits": work.shared_hits })
        });
        let rest = json!({
            "role": role_name(&report.verdict, self.game), "depth": report.depth.plies(), "nodes": work.nodes, "evaluations": work.evaluations,
            "seconds": report.elapsed.as_secs_f64(), "compile_seconds": compile_seconds, "workers": workers.collect::<Vec<_>>(),
            "position": self.game.position_text(self.record.state()), "line": self.given.line, "interrupted": self.interrupted,
            "moves": report.moves.iter().map(|verdict| verdict_object(verdict, "move")).collect::<Vec<_>>(),
        });
        [verdict_object(&report.verdict, "best_move"), rest]
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    }

    pub fn text(&self) -> Result<String> {
        let (report, verdict) = (self.report, &self.report.verdict);
        let describe = |verdict| describe_value(verdict, self.game, self.aim);
        let mut lines = Vec::from_iter(
            self.given.line.map(|line| format!("line {line}: {}", self.game.position_text(self.record.state()))),
        );
        if self.record.end(self.game)?.is_some() {
            lines.push(describe_status(self.game, self.record)?);
            return Ok(lines.join("\n"));
        }
        let certainty = match (verdict.outcome, self.interrupted) {
            (Some(_), _) => "proven".to_owned(),
            (None, true) => format!("interrupted after {} {}", self.aim.iteration(), report.depth.plies()),
            (None, false) if self.aim == Aim::Expectation => {
                format!("expected from {} random games", HumanCount(report.work().evaluations))
            }
            (None, false) if report.depth == Depth::MAX => {
                format!("not proven: the search gave up at its limit of {} plies", Depth::MAX.plies())
            }
            (None, false) if verdict.ceiling.is_some() && self.game.profile().roles.len() > 1 => {
                "not proven: the rest depends on what the others choose".to_owned()
            }
            (None, false) if self.aim == Aim::Proof => "not proven within the limit".to_owned(),
            (None, false) => format!("at depth {}", report.depth.plies()),
        };
        let value = format!("{}, {certainty}", describe(verdict));
        let merit = if self.aim == Aim::Proof && verdict.outcome.is_none() { "most promising" } else { "best" };
        lines.push(verdict.line.first().map_or(value.clone(), |best| format!("{merit} move {best}: {value}")));
        lines.extend((verdict.line.len() > 1).then(|| format!("  line: {}", verdict.line.join(" "))));
        lines.extend(
            report
                .moves
                .iter()
                .map(|each| format!("  {:<10}{}", each.line.first().map_or("", String::as_str), describe(each))),
        );
        lines.push(format!("  {}", throughput(report.work().nodes, "nodes", report.elapsed.as_secs_f64())));
        for (name, work) in report.workers.iter().filter(|_| report.workers.len() > 1) {
            let shared = if work.shared_hits > 0 {
                format!(", {} hits on others' entries", HumanCount(work.shared_hits))
            } else {
                String::new()
            };
            lines.push(format!(
                "  {name}: {} nodes, {} steals{shared}",
                HumanCount(work.nodes),
                HumanCount(work.steals)
            ));
        }
        Ok(lines.join("\n"))
    }
}
