//! The result of one position, as JSON and as text.

use indicatif::HumanCount;
use plywood_game::{Game, Record};
use plywood_present::{Aim, describe_certainty, describe_status, describe_value, report_object};
use plywood_search::Report;
use serde_json::Value;

use crate::failure::Result;
use crate::output::throughput;
use crate::positions::Given;

pub struct Analysed<'a> {
    pub game: &'a dyn Game,
    pub given: &'a Given,
    pub record: &'a Record,
    pub report: &'a Report,
    pub aim: Aim,
    pub interrupted: bool,
}

impl Analysed<'_> {
    pub fn json(&self, compile_seconds: f64) -> Value {
        let mut object = report_object(self.report, self.game, self.record);
        object["compile_seconds"] = compile_seconds.into();
        (object["line"], object["interrupted"]) = (self.given.line.into(), self.interrupted.into());
        object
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
        let certainty = describe_certainty(report, self.game, self.aim, self.interrupted);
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
