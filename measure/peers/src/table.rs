//! The table of figures and ratios.

use std::fmt;

use crate::run::Run;

/// The figure that is compared, with the name of what the programs count.
#[derive(Clone, Copy)]
pub enum Measure {
    Rate(&'static str),
    /// For solvers, whose nodes are not alike.
    Time(&'static str),
}

impl Measure {
    fn of(self, run: &Run) -> f64 {
        match self {
            Self::Rate(_) => run.count.unwrap_or(0) as f64 / run.seconds,
            Self::Time(_) => run.seconds,
        }
    }

    pub fn ratio(self, plywood: &Run, peer: &Run) -> f64 {
        self.of(plywood) / self.of(peer)
    }

    pub fn better(self, one: Run, other: Run) -> Run {
        let is_one_better = match self {
            Self::Rate(_) => self.of(&one) > self.of(&other),
            Self::Time(_) => self.of(&one) < self.of(&other),
        };
        if is_one_better { one } else { other }
    }

    pub fn text(self, run: &Run) -> String {
        match (self, self.of(run)) {
            (Self::Time(_), seconds) => format!("{seconds:.2} s"),
            (Self::Rate(_), rate @ 1e6..) => format!("{:.2} M/s", rate / 1e6),
            (Self::Rate(_), rate) => format!("{:.1} k/s", rate / 1e3),
        }
    }
}

/// Each program's best round.
pub struct Row {
    pub work: String,
    pub plywood: Run,
    pub peer: Run,
}

pub struct Table {
    pub peer: &'static str,
    pub measure: Measure,
    pub rows: Vec<Row>,
}

impl Table {
    fn ratio(&self, row: &Row) -> f64 {
        self.measure.ratio(&row.plywood, &row.peer)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ratio, unit) = match self.measure {
            Measure::Rate(unit) => ("Speed ratio", unit),
            Measure::Time(unit) => ("Time ratio", unit),
        };
        let counts = [format!("Plywood's {unit}"), format!("Peer's {unit}")];
        let mut lines = vec![["Work", "Plywood", self.peer, ratio, &counts[0], &counts[1]].map(str::to_owned)];
        let count = |run: &Run| run.count.map_or("-".to_owned(), |count| count.to_string());
        lines.extend(self.rows.iter().map(|row @ Row { work, plywood, peer }| {
            let (ours, theirs) = (self.measure.text(plywood), self.measure.text(peer));
            [work.clone(), ours, theirs, format!("{:.2}x", self.ratio(row)), count(plywood), count(peer)]
        }));
        if self.rows.len() > 1 {
            let mean = geometric_mean(self.rows.iter().map(|row| self.ratio(row)));
            lines.push(["geometric mean", "", "", &format!("{mean:.2}x"), "", ""].map(str::to_owned));
        }
        f.write_str(&align(&lines))
    }
}

pub fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}

/// Sets the first column to the left, and the figures to the right.
pub fn align<const COLUMNS: usize>(lines: &[[String; COLUMNS]]) -> String {
    let width = |column: usize| lines.iter().map(|cells| cells[column].len()).max().unwrap_or(0);
    let mut text = String::new();
    for cells in lines {
        let mut line = format!("{:<1$}", cells[0], width(0));
        for (column, figure) in cells.iter().enumerate().skip(1) {
            line += &format!("  {figure:>0$}", width(column));
        }
        text += line.trim_end();
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_of_ratios_is_geometric() {
        let row = |seconds| Row { work: String::new(), plywood: Run::perft(100, 1.0), peer: Run::perft(100, seconds) };
        let table = Table { peer: "peer", measure: Measure::Rate("leaves"), rows: vec![row(2.0), row(8.0)] };
        assert!(table.to_string().ends_with(" 4.00x\n"), "{table}");
    }

    #[test]
    fn the_faster_round_is_better_by_either_measure() {
        for measure in [Measure::Rate("leaves"), Measure::Time("leaves")] {
            assert_eq!(measure.better(Run::perft(9, 1.0), Run::perft(9, 2.0)).seconds, 1.0);
            assert_eq!(measure.better(Run::perft(9, 2.0), Run::perft(9, 1.0)).seconds, 1.0);
        }
    }
}
