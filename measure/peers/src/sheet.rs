//! Reads the tab-separated files of published positions.

use std::fmt::Display;
use std::path::PathBuf;

use serde::de::DeserializeOwned;

use crate::error::{DATA_VARIABLE, Error, Result};

#[derive(clap::Args)]
pub struct Sheets {
    /// The folder that holds `positions/` [default: $PLYWOOD_TEST_DATA]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl Sheets {
    /// For each of `wanted`, the row that `has` it.
    pub fn rows<Row: Clone + DeserializeOwned, Key: Display>(
        &self,
        sheet: &str,
        wanted: impl IntoIterator<Item = Key>,
        has: impl Fn(&Row, &Key) -> bool,
    ) -> Result<Vec<Row>> {
        let folder = self.data.clone().or_else(|| std::env::var_os(DATA_VARIABLE).map(PathBuf::from));
        let path = folder.ok_or(Error::NoData)?.join(format!("positions/{sheet}.tsv"));
        let bad = |problem| Error::Input { path: path.clone(), problem };
        let rows: Vec<Row> = csv::ReaderBuilder::new()
            .delimiter(b'\t')
            .from_path(&path)
            .and_then(|reader| reader.into_deserialize().collect())
            .map_err(|error| bad(error.to_string()))?;
        let find = |key| {
            rows.iter().find(|row| has(row, &key)).cloned().ok_or_else(|| bad(format!("there is no position {key}")))
        };
        wanted.into_iter().map(find).collect()
    }
}
