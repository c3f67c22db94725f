//! `plywood query`

use plywood_games::Library;
use plywood_gdl::{Answer, Proof};
use serde_json::{Map, Value, json};

use crate::arguments::{GameArgs, Need};
use crate::failure::{Failure, Result, note};
use crate::output::print_either;
use crate::positions::PositionArgs;

#[derive(clap::Args)]
pub struct Query {
    #[command(flatten)]
    game: GameArgs,
    /// What to prove, in the rulesheet's notation, such as "(legal ?role ?move)" or "cell(X,Y,P) & ~line(P)"
    goal: String,
    #[command(flatten)]
    positions: PositionArgs,
    /// Suppose that this step is being played, so that `does` and `next` have answers (KIF and infix)
    #[arg(long, value_name = "MOVE")]
    step: Option<String>,
    /// Give a proof of each answer
    #[arg(long)]
    explain: bool,
}

impl Query {
    pub fn run(&self, library: &Library) -> Result {
        let loaded = self.game.load(library, Need::Little, &self.positions)?;
        let not_gdl =
            || Failure::input(format!("{} is written in Multigame, and only GDL can be queried", loaded.source.name));
        let (gdl, game) = (loaded.game.gdl().ok_or_else(not_gdl)?, loaded.game());
        gdl.doubts_about(&self.goal)?.iter().for_each(|doubt| note(format_args!("warning: {doubt}")));
        self.positions.for_each_record(&loaded.game, |_, record| {
            let step = self.step.as_ref().map(|text| game.parse_move(record.state(), text)).transpose()?;
            let answers = gdl.query(record.state(), step, &self.goal, self.explain)?;
            let mut lines = Vec::new();
            for Answer { bindings, proofs, .. } in &answers {
                let pairs: Vec<_> = bindings.iter().map(|(name, value)| format!("{name} = {value}")).collect();
                lines.push(if pairs.is_empty() { "true".to_owned() } else { pairs.join(", ") });
                outline(proofs, 1, &mut lines);
            }
            let text = if lines.is_empty() { "no answers".to_owned() } else { lines.join("\n") };
            print_either(
                self.game.json,
                json!({ "answers": answers.iter().map(|it| self.as_json(it)).collect::<Value>() }),
                text,
            )
        })
    }

    fn as_json(&self, answer: &Answer) -> Value {
        let bindings: Map<_, _> = answer.bindings.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
        json!({ "bindings": bindings, "proof": self.explain.then(|| proofs_as_json(&answer.proofs)) })
    }
}

fn outline(proofs: &[Proof], depth: usize, lines: &mut Vec<String>) {
    for Proof { claim, line, premises, is_abridged, .. } in proofs {
        let source = line.map(|line| format!("  [line {line}{}]", if *is_abridged { ", not spelled out" } else { "" }));
        lines.push(format!("{}{claim}{}", "  ".repeat(depth), source.unwrap_or_default()));
        outline(premises, depth + 1, lines);
    }
}

fn proofs_as_json(proofs: &[Proof]) -> Value {
    let each = proofs.iter().map(|Proof { claim, line, premises, is_abridged, .. }| {
        json!({ "claim": claim, "line": line, "premises": proofs_as_json(premises), "abridged": is_abridged })
    });
    each.collect()
}
