//! Reads the tab-separated files of answers.

use std::collections::BTreeMap;
use std::path::PathBuf;

pub const DATA_VARIABLE: &str = "PLYWOOD_TEST_DATA";

/// A row's cells, by the headings of their columns.
#[derive(Clone, Debug)]
pub struct Row(BTreeMap<String, String>);

impl Row {
    pub fn get(&self, column: &str) -> Option<&str> {
        self.0.get(column).map(String::as_str)
    }

    pub fn text(&self, column: &str) -> &str {
        self.get(column).unwrap_or_default()
    }

    pub fn number(&self, column: &str) -> i64 {
        self.text(column).parse().unwrap_or_else(|_| panic!("no number under {column} in {self:?}"))
    }
}

pub fn data_folder() -> PathBuf {
    std::env::var_os(DATA_VARIABLE).expect(DATA_VARIABLE).into()
}

pub fn rows(sheet: &str) -> Vec<Row> {
    let path = data_folder().join(format!("positions/{sheet}.tsv"));
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let headings: Vec<String> = lines.next().unwrap().collect();
    lines.map(|cells| Row(headings.iter().cloned().zip(cells).collect())).collect()
}
