//! How full the transposition tables are, and how often they have helped.

use indicatif::HumanCount;
use plywood_client::{Engine, TableUse};

use crate::failure::Result;
use crate::output::columns;

pub fn describe(engine: Option<&Engine>) -> Result<String> {
    let here = || vec![("this process".to_owned(), 0.0, 0, 0)];
    let each = |tables: Vec<TableUse>| tables.into_iter().map(|it| (it.name, it.fill, it.probes, it.hits)).collect();
    let rows = engine.map(Engine::tables).transpose()?.map_or_else(here, each).into_iter().map(
        |(name, fill, probes, hits)| {
            let [fill, rate] = [fill, hits as f64 / probes.max(1) as f64].map(|share| format!("{:.1}%", 100.0 * share));
            [name, fill, HumanCount(probes).to_string(), HumanCount(hits).to_string(), rate]
        },
    );
    Ok(columns(["transposition table", "full", "probes", "hits", "hit rate"], rows))
}
