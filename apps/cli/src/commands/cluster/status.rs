//! `plywood cluster status`

use plywood_present::{member_object, members_object};
use plywood_proto::wire::Member;

use super::FileArgs;
use crate::arguments::SecurityArgs;
use crate::destination;
use crate::failure::Result;
use crate::output::{columns, footnotes, job_table, print};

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
        let connection = match &self.cluster {
            Some(cluster) => destination::connect(Some(cluster), &self.security)?,
            None => destination::connect_by_file(&self.file.file, &self.security)?,
        };
        let (members, jobs) = (connection.members()?, connection.ask(async |client| client.jobs(true).await)?);
        if self.json {
            return print(members_object(&connection.cluster.address, &members, &jobs));
        }
        let headings =
            ["member", "address", "threads", "nodes/s", "steals", "table full", "table hits", "tunnels", "idle", "why"];
        let absences = members.iter().filter_map(|it| Some(format!("{} sat out {}", it.name(), it.sat_out.as_ref()?)));
        let table = columns(headings, members.iter().map(row)) + &footnotes(absences);
        let members = if members.is_empty() { "no members" } else { &table };
        let queue = if jobs.is_empty() { "no active jobs".to_owned() } else { job_table(&jobs) };
        print(format_args!("coordinator {}\n\n{members}\n\n{queue}", connection.cluster.address))
    }
}
