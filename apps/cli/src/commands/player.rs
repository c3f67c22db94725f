//! `plywood player`

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use plywood_arena::{Host, Local};
use plywood_games::Library;

use super::service::ServiceArgs;
use crate::arguments::{SecurityArgs, TableArgs, all_cores};
use crate::compile_arguments::CompileArgs;
use crate::entrants::Roster;
use crate::failure::{Result, note};
use crate::listener;
use crate::output::print;
use crate::quantities::{parse_count, parse_time};

#[derive(clap::Args)]
pub struct Player {
    /// Where to listen for managers. Port 0 picks a free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:9147")]
    listen: String,
    /// How to play: plywood, legal, random, onestep, minimax, minimaxdepth, minimaxid, mcs or mcts
    #[arg(long, value_name = "PLAYER", default_value = "plywood")]
    strategy: String,
    /// The name that managers are told, and that Gamemaster sends to
    #[arg(long, default_value = "plywood", value_parser = parse_name)]
    name: String,
    /// Answer this long before a clock runs out, but after at least half of it
    #[arg(long, value_name = "TIME", default_value = "500ms", value_parser = parse_time)]
    margin: Duration,
    /// The number of search threads in this process [default: one a core]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    threads: Option<NonZero<usize>>,
    /// Search on a local cluster of this many workers
    #[arg(long, value_name = "WORKERS", value_parser = parse_count)]
    local: Option<NonZero<usize>>,
    /// Search on the cluster with this coordinator, whenever it answers
    #[arg(long, value_name = "HOST:PORT", conflicts_with = "local")]
    cluster: Option<String>,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    security: SecurityArgs,
    #[command(flatten)]
    service: ServiceArgs,
    #[command(flatten)]
    pub compile: CompileArgs,
}

fn parse_name(text: &str) -> std::result::Result<String, &'static str> {
    let is_plain = !text.is_empty() && text.chars().all(|symbol| symbol.is_ascii_alphanumeric() || symbol == '_');
    is_plain.then(|| text.to_owned()).ok_or("give letters, digits and underscores")
}

impl Player {
    pub fn run(&self, library: Library) -> Result {
        let listener = listener::bind(&self.listen)?;
        let interrupt = self.service.start()?;
        let mut roster = Roster::new(library, self.security.security()?, &interrupt);
        let local = self
            .local
            .map(|workers| roster.local_cluster(workers, self.table.bytes_of_each(workers.get())))
            .transpose()?;
        let cluster = local.or(self.cluster.as_deref().map(|address| roster.cluster(address)));
        let settings = roster.settings(&self.strategy, |settings| {
            (settings.threads, settings.table_bytes) = (self.threads.unwrap_or_else(all_cores), self.table.bytes());
            (settings.cluster, settings.margin) = (cluster, self.margin);
        })?;
        let player = Arc::new(Local::new(settings, roster.library.clone())?);
        let (host, address) = (Host::new(self.name.clone(), player, roster.library.clone()), listener.local_addr()?);
        if !address.ip().is_loopback() {
            note("warning: the protocol has no passwords, so whoever reaches this address can start a match");
        }
        // The player is of use even if nobody reads its address.
        let _ = print(format_args!("listening on {address}"));
        listener::serve(listener, &interrupt, |listener| plywood_arena::serve(listener, host))
    }
}
