//! The report for a terminal.

use std::fmt;

use serde_json::Value;

use crate::row::{Row, Summary};

type Column = (&'static str, fn(&Row) -> String);

const SPEED: [Column; 9] = [
    ("seconds", |row| format!("{:.3}", row.totals.seconds())),
    ("speedup", |row| format!("{:.2}", row.speedup)),
    ("spread", |row| row.spread.deviation.map(|deviation| format!("±{deviation:.2}")).unwrap_or_default()),
    ("ceiling", |row| row.ceiling.map(|ceiling| format!("{ceiling:.2}")).unwrap_or_default()),
    ("efficiency", |row| percent(row.efficiency())),
    ("search", |row| percent(row.search_overhead)),
    ("synchronisation", |row| percent(row.synchronisation)),
    ("communication", |row| percent(row.communication)),
    ("imbalance", |row| percent(row.imbalance)),
];
const COUNTS: [Column; 10] = [
    ("work", |row| format!("{:.3} s", row.totals.work_seconds())),
    ("critical path", |row| row.totals.critical_path_seconds().map(|it| format!("{it:.3} s")).unwrap_or_default()),
    ("most speedup", |row| row.most_speedup.map(|most| format!("{most:.1}")).unwrap_or_default()),
    ("nodes", |row| rounded(row.totals.count(|work| work.nodes))),
    ("evaluations", |row| rounded(row.totals.count(|work| work.evaluations))),
    ("steals", |row| rounded(row.totals.count(|work| work.steals))),
    ("messages", |row| rounded(row.totals.count(|work| work.messages))),
    ("bytes", |row| rounded(row.totals.count(|work| work.bytes))),
    ("table hits", |row| rounded(row.totals.count(|work| work.table_hits))),
    ("shared hits", |row| rounded(row.totals.count(|work| work.shared_hits))),
];

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn rounded(count: u64) -> String {
    let prefix =
        [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(scale, _)| count as f64 >= *scale);
    prefix.map_or_else(|| count.to_string(), |(scale, prefix)| format!("{:.1} {prefix}", count as f64 / scale))
}

fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Summary<'_> {
    /// A column that is empty in every row is left out.
    fn table(&self, f: &mut fmt::Formatter<'_>, title: &str, columns: &[Column]) -> fmt::Result {
        let column = |heading: &str, cell: &dyn Fn(&Row) -> String| -> Vec<String> {
            [heading.to_owned()].into_iter().chain(self.rows.iter().map(cell)).collect()
        };
        let mut cells = vec![
            column("", &|row| self.setup.label(row.variant)),
            column("processors", &|row| row.processors.to_string()),
        ];
        cells.extend(columns.iter().map(|(heading, cell)| column(heading, cell)));
        cells.retain(|column| column[1..].iter().any(|cell| !cell.is_empty()));
        writeln!(f, "\n{}", self.setup.title(title))?;
        for line in 0..=self.rows.len() {
            let padded = cells.iter().map(|column| {
                format!("{:>1$}", column[line], column.iter().map(|cell| cell.chars().count()).max().unwrap_or(0))
            });
            writeln!(f, "{}", padded.collect::<Vec<_>>().join("  "))?;
        }
        Ok(())
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (setup, (algorithm, baseline), hardware) = (self.setup, self.baseline, &self.setup.hardware);
        let (cpu, cores) = (hardware.cpu.as_deref().unwrap_or("an unknown processor"), plural(hardware.cores, "core"));
        writeln!(f, "plywood {} on {cpu}, {cores}, {}", env!("CARGO_PKG_VERSION"), hardware.system)?;
        write!(f, "processors: {}", setup.platform)?;
        if setup.has_coordinator {
            write!(f, ", with a coordinator and {} beside them", plural(setup.table_servers, "table server"))?;
        }
        let settings = setup.settings.iter().filter(|(_, value)| !matches!(value, Value::Null | Value::Bool(false)));
        let settings =
            settings.map(|(name, value)| format!("{name}={}", value.as_str().map_or(value.to_string(), str::to_owned)));
        writeln!(f, "\nsettings: {}", settings.collect::<Vec<_>>().join(" "))?;
        writeln!(
            f,
            "sequential {algorithm}{}: {}, {:.3} s, {} nodes, {} evaluations",
            if setup.simulated { " (simulated time)" } else { "" },
            plural(self.positions(), "position"),
            baseline.seconds(),
            rounded(baseline.count(|work| work.nodes)),
            rounded(baseline.count(|work| work.evaluations)),
        )?;
        self.table(f, "Speedup and overheads", &SPEED)?;
        self.table(f, "Work", &COUNTS)?;
        let disagreements: usize = self.rows.iter().map(|row| row.disagreements).sum();
        let runs = plural(self.rounds.len() * self.rows.len(), "run");
        write!(f, "\n{disagreements} of {runs} disagreed with the sequential search's value")?;
        if !self.is_complete() {
            let planned = setup.positions.len() * setup.repeats;
            write!(f, "\nincomplete: each row has {} of its {planned} runs", self.rounds.len())?;
        }
        Ok(())
    }
}
