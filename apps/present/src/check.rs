//! A result beside a suite's answer.

use plywood_game::{InputError, Move, Payoff, Record, Ruleset};
use plywood_games::suites::Expected;
use plywood_search::{Aim, Outcome, Report};
use serde_json::{Map, Value, json};

/// A suite's answer, and how a result differs from it.
pub struct Check {
    /// The answer as JSON, with the names that a result's fields and moves have.
    pub expected: Value,
    /// Each difference in words. There are none if the result agrees.
    pub differences: Vec<String>,
}

fn name(payoff: Payoff) -> &'static str {
    match payoff {
        Payoff::Win | Payoff::Points(1..) => "win",
        Payoff::Draw | Payoff::Points(0) => "draw",
        Payoff::Loss | Payoff::Points(_) => "loss",
    }
}

fn payoff(outcome: Outcome) -> Payoff {
    match outcome {
        Outcome::Win => Payoff::Win,
        Outcome::Draw => Payoff::Draw,
        Outcome::Loss => Payoff::Loss,
    }
}

impl Check {
    /// Compares a result with the answer. A value agrees only if it is proven, and a search that settles for the outcome
    /// is held only to that. It is an error if the answer names a move that is not legal.
    pub fn of(
        expected: &Expected,
        report: &Report,
        game: &dyn Ruleset,
        record: &Record,
        aim: Aim,
    ) -> Result<Self, InputError> {
        let (state, verdict) = (record.state(), &report.verdict);
        let parse = |name: &String| {
            game.parse_move(state, name).map_err(|error| InputError::new(format!("in the answer, {error}")))
        };
        let steps = |names: &[String]| names.iter().map(parse).collect::<Result<Vec<Move>, _>>();
        let names =
            |steps: &[Move]| steps.iter().map(|&step| game.step_name(state, step)).collect::<Result<Vec<_>, _>>();
        let (best, avoid) = (names(&steps(&expected.best_moves)?)?, names(&steps(&expected.avoid_moves)?)?);
        let mut scores = Vec::new();
        for (name, score) in &expected.move_scores {
            scores.push((game.step_name(state, parse(name)?)?, *score));
        }

        let mut differences = Vec::new();
        let mut compare = |what: &str, wanted: Option<String>, found: Option<String>| {
            let found = found.unwrap_or("none".to_owned());
            differences
                .extend(wanted.filter(|it| *it != found).map(|it| format!("{what}: expected {it}, found {found}")));
        };
        let is_exact = aim.wants_score();
        let by_score = expected.score.filter(|_| game.profile().has_points && !is_exact);
        let outcome = expected.outcome.or(by_score.map(|score| Payoff::Points(score.signum() as i16)));
        let has_value = expected.score.is_some() || expected.outcome.is_some() || expected.plies.is_some();
        let (chosen, text) = (verdict.line.first(), |number: i32| number.to_string());
        if has_value && verdict.outcome.is_none() {
            compare("value", Some("a proven one".to_owned()), None);
        } else {
            compare(
                "outcome",
                outcome.map(|it| name(it).to_owned()),
                verdict.outcome.map(|it| name(payoff(it)).to_owned()),
            );
            let has_length = is_exact || verdict.plies.is_some();
            compare("plies", expected.plies.filter(|_| has_length).map(text), verdict.plies.map(|it| it.to_string()));
            compare("score", expected.score.filter(|_| by_score.is_none()).map(text), Some(text(verdict.score)));
            let valued = if report.moves.is_empty() { std::slice::from_ref(verdict) } else { &report.moves[..] };
            for each in valued.iter().filter(|each| is_exact && each.outcome.is_some()) {
                if let Some((name, score)) = scores.iter().find(|scored| Some(&scored.0) == each.line.first()) {
                    compare(&format!("score of {name}"), Some(text(*score)), Some(text(each.score)));
                }
            }
        }
        // Any move that keeps the outcome will do for a search that settles for it.
        let wants_best = !(best.is_empty() || has_value && matches!(aim, Aim::Outcome | Aim::Proof));
        if wants_best && !chosen.is_some_and(|name| best.contains(name)) {
            compare("best move", Some(best.join(" or ")), chosen.cloned());
        }
        if chosen.is_some_and(|name| avoid.contains(name)) {
            compare("best move", Some(format!("not {}", avoid.join(" or "))), chosen.cloned());
        }

        let list = |names: &[String]| (!names.is_empty()).then(|| json!(names));
        let fields = [
            ("best_moves", list(&best)),
            ("avoid_moves", list(&avoid)),
            ("score", expected.score.map(Value::from)),
            ("outcome", expected.outcome.map(|outcome| name(outcome).into())),
            ("plies", expected.plies.map(Value::from)),
            ("move_scores", (!scores.is_empty()).then(|| scores.into_iter().collect())),
        ];
        let object: Map<_, _> = fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
        Ok(Self { expected: object.into(), differences })
    }
}
