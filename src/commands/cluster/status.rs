//! `plywood cluster status`

use plywood_proto::Security;
use plywood_proto::wire::vitals::Idleness;
use plywood_proto::wire::{Member, Vitals};
use serde_json::{Value, json};

use super::FileArgs;
use crate::arguments::SecurityArgs;
use crate::commands::jobs::{job_object, job_table};
use crate::connection::Connection;
use crate::failure::Result;
use crate::output::{columns, print};

#[derive(clap::Args)]
pub struct Status {
    #[command(flatten)]
    file: FileArgs,
    /// The coordinator [default: the cluster file's]
    #[arg(long, value_name = "HOST:PORT")]
    cluster: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    security: SecurityArgs,
}

fn why_idle(vitals: &Vitals) -> Option<&'static str> {
    match vitals.idleness() {
        Idleness::None => None,
        Idleness::NoAnalysis => Some("no analysis"),
        Idleness::Waiting => Some("waiting for other jobs' results"),
        Idleness::NoJob => Some("nothing to steal"),
    }
}

fn hit_rate(vitals: &Vitals) -> Option<f64> {
    vitals.work.filter(|work| work.table_probes > 0).map(|work| work.table_hits as f64 / work.table_probes as f64)
}

fn object(member: &Member) -> Value {
    let searching = member.vitals.filter(|_| member.threads > 0);
    let work = searching.and_then(|vitals| vitals.work);
    json!({
        "name": member.name(), "address": member.address, "threads": member.threads,
        "nodes": work.map(|work| work.nodes), "nodes_per_second": searching.map(|vitals| vitals.nodes_per_second),
        "steals": work.map(|work| work.steals), "idle": searching.map(|vitals| vitals.idle_share),
        "why_idle": searching.as_ref().and_then(why_idle), "table_fill": member.vitals.map(|vitals| vitals.table_fill),
        "table_hit_rate": member.vitals.as_ref().and_then(hit_rate), "tunnels": member.vitals.map(|vitals| vitals.tunnels),
    })
}

fn row(member: &Member) -> [String; 10] {
    let object = object(member);
    let cell = |field: &str, show: fn(f64) -> String| object[field].as_f64().map(show).unwrap_or_default();
    let (whole, percent) = (|count| format!("{count}"), |share| format!("{:.0}%", 100.0 * share));
    [
        member.name(),
        member.address.clone(),
        cell("threads", whole),
        cell("nodes_per_second", |rate| format!("{:.2} M", rate / 1e6)),
        cell("steals", whole),
        cell("table_fill", percent),
        cell("table_hit_rate", percent),
        cell("tunnels", whole),
        cell("idle", percent),
        object["why_idle"].as_str().unwrap_or_default().to_owned(),
    ]
}

impl Status {
    pub fn run(self) -> Result {
        let connection = match (&self.cluster, self.security.security()?) {
            (Some(address), security) => Connection::open(address, security)?,
            (None, given) => {
                let plan = self.file.plan()?;
                let security = if matches!(given, Security::LoopbackOnly) { super::security(&plan)? } else { given };
                Connection::open(&plan.address(), security)?
            }
        };
        let (members, jobs) = (connection.members()?, connection.runtime.block_on(connection.client.jobs(true))?);
        if self.json {
            let of_kind = |searches| {
                members.iter().filter(|member| (member.threads > 0) == searches).map(object).collect::<Vec<_>>()
            };
            let queue: Vec<_> = jobs.iter().map(job_object).collect();
            return print(
                json!({ "coordinator": connection.address, "workers": of_kind(true), "table_servers": of_kind(false), "queue": queue }),
            );
        }
        let headings =
            ["member", "address", "threads", "nodes/s", "steals", "table full", "table hits", "tunnels", "idle", "why"];
        let members =
            if members.is_empty() { "no members".to_owned() } else { columns(headings, members.iter().map(row)) };
        let queue = if jobs.is_empty() { "no active jobs".to_owned() } else { job_table(&jobs) };
        print(format_args!("coordinator {}\n\n{members}\n\n{queue}", connection.address))
    }
}
