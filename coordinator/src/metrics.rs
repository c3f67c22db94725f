//! The cluster's figures in Prometheus's text format.

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use plywood_proto::wire::{Vitals, Work};

use crate::jobs::Jobs;

/// A name, what it means, and its value for one member. A name that ends in `_total` is a counter.
type Metric = (&'static str, &'static str, fn(&Vitals, &Work) -> f64);

const PER_MEMBER: [Metric; 8] = [
    ("nodes_total", "Positions visited", |_, work| work.nodes as f64),
    ("steals_total", "Jobs taken from another processor", |_, work| work.steals as f64),
    ("busy_seconds_total", "Processor time with a job", |_, work| work.busy_microseconds as f64 / 1e6),
    ("table_probes_total", "Keys looked up", |_, work| work.table_probes as f64),
    ("table_hits_total", "Keys found", |_, work| work.table_hits as f64),
    ("table_fill_ratio", "The share of the table in use", |vitals, _| vitals.table_fill),
    ("idle_ratio", "The share of the last second without a job", |vitals, _| vitals.idle_share),
    ("tunnels", "Members reached only through the coordinator", |vitals, _| vitals.tunnels.into()),
];

pub fn router(jobs: Arc<Jobs>) -> Router {
    Router::new().route("/metrics", get(async move || ([("content-type", "text/plain; version=0.0.4")], text(&jobs))))
}

fn text(jobs: &Jobs) -> String {
    let heading = |name: &str, help: &str| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        format!("# HELP plywood_{name} {help}.\n# TYPE plywood_{name} {kind}\n")
    };
    let (members, mut text) = (jobs.cluster.members(), String::new());
    let overall = [
        ("active_jobs", "Jobs that have not ended", jobs.active_count()),
        ("members", "Workers and table servers", members.len()),
        ("processors", "Search threads", members.iter().map(|member| member.threads as usize).sum()),
    ];
    overall.iter().for_each(|(name, help, value)| text += &format!("{}plywood_{name} {value}\n", heading(name, help)));
    for (name, help, value) in PER_MEMBER {
        text += &heading(name, help);
        for (member, vitals) in members.iter().filter_map(|member| Some((member.name(), member.vitals?))) {
            text += &format!(
                "plywood_{name}{{member=\"{member}\"}} {}\n",
                value(&vitals, &vitals.work.unwrap_or_default())
            );
        }
    }
    text
}
