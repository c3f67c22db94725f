//! `plywood bench`. Its node count is the same on every machine, so a change in it shows that the search has changed.

use std::sync::Arc;
use std::time::Instant;

use plywood_games::{Library, Source};
use plywood_proto::Request;
use plywood_search::{Depth, search_sequentially};
use plywood_table::Table;
use serde_json::json;

use crate::failure::{Failure, Result, note};
use crate::output::{print_either, throughput};

const TABLE_BYTES: u64 = 32 << 20;

/// A game, the moves to play first, and the depth.
const WORKLOAD: [(&str, &str, u32); 7] = [
    ("connect-four", "4 4 3 5", 16),
    ("othello", "f5 d6 c3 d3 c4 f4 f6 f3 e6 e7", 11),
    ("checkers", "11-15 23-19 8-11 22-17", 15),
    ("chess", "e2e4 e7e5 g1f3 b8c6", 6),
    ("breakthrough", "d2d3 e7e6", 7),
    ("gomoku", "j10 k11 j11", 4),
    ("24-puzzle", "", 80),
];

#[derive(clap::Args)]
pub struct Bench {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub fn run(self, library: &Library) -> Result {
        let (mut nodes, mut seconds) = (0, 0.0);
        for (name, moves, depth) in WORKLOAD {
            let mut request =
                Request::new(Source::bundled(name).ok_or_else(|| Failure::other(format!("{name} is not bundled")))?);
            request.moves = plywood_games::suites::split_moves(moves);
            // The strongest knowledge of a puzzle would first have to be built.
            request.knowledge = name.ends_with("puzzle").then(|| "linear-conflict".to_owned());
            request.options.limits.depth = Some(Depth::new(depth));
            let (search, table) = (request.prepare(library)?, Arc::new(Table::new(TABLE_BYTES)?));
            let started = Instant::now();
            let report = search_sequentially(&search, &table, || Some(started.elapsed()))?.report()?;
            note(format_args!("{name:<14}{}", throughput(report.work().nodes, "nodes", report.elapsed.as_secs_f64())));
            nodes += report.work().nodes;
            seconds += report.elapsed.as_secs_f64();
        }
        let object = json!({ "nodes": nodes, "seconds": seconds, "nodes_per_second": nodes as f64 / seconds });
        print_either(self.json, object, throughput(nodes, "nodes", seconds))
    }
}
