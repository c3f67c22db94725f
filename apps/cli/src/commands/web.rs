//! `plywood web`

use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use plywood_client::{Connection, MOST_LOCAL_PROCESSES};
use plywood_games::Library;
use plywood_web::{Config, Guard};

use super::service::ServiceArgs;
use crate::arguments::{SecurityArgs, TableArgs, all_cores};
use crate::compile_arguments::CompileArgs;
use crate::engine::local_plan;
use crate::failure::{Failure, Result, note};
use crate::listener;
use crate::output::print;

/// Each worker has a table, so beyond this many cores they get more threads.
const MOST_WORKERS: usize = 4;
const SHORTEST_TOKEN: usize = 8;

#[derive(clap::Args)]
pub struct Web {
    /// Where to listen. Any address but loopback needs a token. Port 0 picks a free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7380")]
    listen: String,
    /// Show the running cluster with this coordinator, in place of a local one
    #[arg(long, value_name = "HOST:PORT", conflicts_with_all = ["local", "table_size"])]
    cluster: Option<String>,
    /// The workers of the local cluster [default: enough for every core]
    #[arg(long, value_name = "WORKERS", value_parser = clap::value_parser!(u8).range(1..=MOST_LOCAL_PROCESSES))]
    local: Option<u8>,
    /// Keep analyses, matches and scaling runs in this folder [default: until the server ends]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The folder of match records, such as the --out of a tournament [default: `matches` in --data]
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
    /// A name that browsers may call this machine by, besides its addresses. It needs a token
    #[arg(long, value_name = "NAME")]
    host: Vec<String>,
    /// What visitors must bring [default: none on loopback, and elsewhere a random one]
    #[arg(long, env = "PLYWOOD_WEB_TOKEN", hide_env_values = true, value_parser = parse_token)]
    token: Option<String>,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    security: SecurityArgs,
    #[command(flatten)]
    service: ServiceArgs,
    #[command(flatten)]
    pub compile: CompileArgs,
}

fn parse_token(text: &str) -> std::result::Result<String, String> {
    let is_plain = text.chars().all(|symbol| symbol.is_ascii_alphanumeric() || "-_".contains(symbol));
    let token = (is_plain && text.len() >= SHORTEST_TOKEN).then(|| text.to_owned());
    token.ok_or_else(|| format!("give {SHORTEST_TOKEN} or more letters, digits, hyphens and underscores"))
}

impl Web {
    pub fn run(&self, library: Library) -> Result {
        let (listener, interrupt, scratch) =
            (listener::bind(&self.listen)?, self.service.start()?, tempfile::tempdir()?);
        let (bound, data) = (listener.local_addr()?, self.data.as_deref().unwrap_or(scratch.path()));
        std::fs::create_dir_all(data)
            .map_err(|error| Failure::input(format!("cannot use {}: {error}", data.display())))?;
        let connection = match &self.cluster {
            Some(address) => Connection::open(address, self.security.security()?)?,
            None => {
                let workers = self.local.map_or(all_cores().get().min(MOST_WORKERS), usize::from);
                let mut plan = local_plan(workers, self.table.bytes_of_each(workers), library.budget())?;
                plan.threads = NonZero::new(all_cores().get() / workers).unwrap_or(plan.threads);
                plan.journal = self.data.as_ref().map(|data| data.join("journal"));
                Connection::start_local(plan, &mut |_| interrupt.flow())?
            }
        };
        let guard = Guard::new(bound, self.host.clone(), self.token.clone())?;
        let shown =
            if bound.ip().is_unspecified() { SocketAddr::new(Ipv4Addr::LOCALHOST.into(), bound.port()) } else { bound };
        let query = guard.token().map(|token| format!("?token={token}")).unwrap_or_default();
        note(format_args!("the coordinator is on {}", connection.cluster.address));
        if self.data.is_none() {
            note("what you do here lasts until the server ends: --data DIR keeps it");
        }
        if !bound.ip().is_loopback() {
            note("warning: pages and the token travel unencrypted; an ssh tunnel to loopback is safer");
        }
        // The server is of use even if nobody reads its address.
        let _ = print(format_args!("listening on http://{shown}/{query}"));
        let config = Config {
            guard,
            cluster: connection.cluster.afresh(),
            library: Arc::new(library),
            records: self.records.clone().unwrap_or_else(|| data.join("matches")),
            runs: data.join("scaling"),
        };
        listener::serve(listener, &interrupt, |listener| plywood_web::serve(listener, config))
    }
}
