//! How full the transposition tables are, and how often they have helped.

use indicatif::HumanCount;

use crate::engine::Engine;
use crate::failure::Result;
use crate::output::columns;

pub fn describe(engine: Option<&Engine>) -> Result<String> {
    let tables = match engine {
        None => vec![("this process".to_owned(), 0.0, 0, 0)],
        Some(Engine::InProcess(threads)) => {
            let vitals = threads.vitals();
            vec![("this process".to_owned(), vitals.table_fill, vitals.work.table_probes, vitals.work.table_hits)]
        }
        Some(Engine::Cluster(connection)) => (connection.members()?.into_iter())
            .map(|member| (member.name(), member.vitals.unwrap_or_default()))
            .map(|(name, vitals)| (name, vitals.table_fill, vitals.work.unwrap_or_default()))
            .map(|(name, fill, work)| (name, fill, work.table_probes, work.table_hits))
            .collect(),
    };
    let rows = tables.into_iter().map(|(name, fill, probes, hits)| {
        let [fill, rate] = [fill, hits as f64 / probes.max(1) as f64].map(|share| format!("{:.1}%", 100.0 * share));
        [name, fill, HumanCount(probes).to_string(), HumanCount(hits).to_string(), rate]
    });
    Ok(columns(["transposition table", "full", "probes", "hits", "hit rate"], rows))
}
