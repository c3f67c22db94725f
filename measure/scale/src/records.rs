//! The report as JSON and as CSV.

use serde_json::{Value, json};

use crate::row::{Row, Summary};

impl Summary<'_> {
    /// One object for each row.
    pub fn objects(&self) -> Vec<Value> {
        self.rows.iter().map(|row| self.object(row)).collect()
    }

    fn object(&self, row: &Row) -> Value {
        let (setup, (algorithm, baseline), totals) = (self.setup, self.baseline, row.totals);
        let depths: Vec<_> = self.rounds[..self.positions()].iter().map(|round| round.depth).collect();
        json!({
            "processors": row.processors, "simulated": setup.simulated, "game": setup.game,
            "algorithm": row.variant.algorithm, "table": row.variant.table,
            "seconds": totals.seconds(), "speedup": row.speedup, "speedup_deviation": row.spread.deviation,
            "speedup_min": row.spread.least, "speedup_max": row.spread.most,
            "efficiency": row.efficiency(), "ceiling": row.ceiling,
            "work": totals.work_seconds(), "critical_path": totals.critical_path_seconds(), "most_speedup": row.most_speedup,
            "nodes": totals.count(|work| work.nodes), "evaluations": totals.count(|work| work.evaluations),
            "search_overhead": row.search_overhead, "idle": row.synchronisation + row.imbalance,
            "synchronisation": row.synchronisation, "load_imbalance": row.imbalance, "communication": row.communication,
            "steals": totals.count(|work| work.steals), "messages": totals.count(|work| work.messages),
            "bytes": totals.count(|work| work.bytes), "table_hits": totals.count(|work| work.table_hits),
            "shared_hits": totals.count(|work| work.shared_hits),
            "coordinators": u8::from(setup.has_coordinator), "table_servers": setup.table_servers,
            "positions": self.positions(), "runs": self.rounds.len(), "disagreements": row.disagreements,
            "complete": self.is_complete(), "depths": depths,
            "baseline": {
                "algorithm": algorithm, "seconds": baseline.seconds(),
                "nodes": baseline.count(|work| work.nodes), "evaluations": baseline.count(|work| work.evaluations),
            },
            "version": env!("CARGO_PKG_VERSION"),
            "hardware": { "cpu": setup.hardware.cpu, "cores": setup.hardware.cores, "system": setup.hardware.system },
            "settings": setup.settings,
        })
    }

    /// The same fields, with `baseline.seconds` for a nested one.
    pub(crate) fn csv(&self) -> std::io::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for (index, object) in self.objects().iter().enumerate() {
            let cells = flatten("", object);
            if index == 0 {
                writer.write_record(cells.iter().map(|cell| &cell.0))?;
            }
            writer.write_record(cells.iter().map(|cell| &cell.1))?;
        }
        writer.into_inner().map_err(|error| error.into_error())
    }
}

fn flatten(path: &str, value: &Value) -> Vec<(String, String)> {
    let text = match value {
        Value::Object(fields) => {
            let separator = if path.is_empty() { "" } else { "." };
            return fields.iter().flat_map(|(key, value)| flatten(&format!("{path}{separator}{key}"), value)).collect();
        }
        Value::Null => String::new(),
        // A spreadsheet would run this as a formula.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    vec![(path.to_owned(), text)]
}

#[cfg(test)]
mod tests {
    use crate::row::tests::experiment;

    #[test]
    fn a_games_name_stays_text_in_a_spreadsheet() {
        let csv = experiment("=1+1,\"x\"").summary().unwrap().csv().unwrap();
        let first = csv::Reader::from_reader(&csv[..]).into_records().next().unwrap().unwrap();
        assert_eq!(first.iter().take(3).collect::<Vec<_>>(), ["4", "true", "'=1+1,\"x\""]);
    }
}
