//! `plywood cluster status`

use plywood_client::Connection;
use plywood_mesh::Security;
use plywood_present::{member_object, members_object};
use plywood_proto::wire::Member;

use super::FileArgs;
use crate::arguments::SecurityArgs;
use crate::failure::Result;
use crate::output::{columns, job_table, print};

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

fn row(member: &Member) -> [String; 10] {
    let object = member_object(member);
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
        let (members, jobs) = (connection.members()?, connection.ask(async |client| client.jobs(true).await)?);
        if self.json {
            return print(members_object(&connection.cluster.address, &members, &jobs));
        }
        let headings =
            ["member", "address", "threads", "nodes/s", "steals", "table full", "table hits", "tunnels", "idle", "why"];
        let members =
            if members.is_empty() { "no members".to_owned() } else { columns(headings, members.iter().map(row)) };
        let queue = if jobs.is_empty() { "no active jobs".to_owned() } else { job_table(&jobs) };
        print(format_args!("coordinator {}\n\n{members}\n\n{queue}", connection.cluster.address))
    }
}
