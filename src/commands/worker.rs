//! `plywood worker`

use std::num::NonZero;

use plywood_games::Library;
use plywood_worker::CoreShare;

use super::service::ServiceArgs;
use crate::arguments::{MemberArgs, TableArgs, all_cores, parse_count};
use crate::failure::Result;

#[derive(clap::Args)]
pub struct Worker {
    #[command(flatten)]
    member: MemberArgs,
    /// The number of search threads [default: one a core]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    threads: Option<NonZero<usize>>,
    /// Hold each search thread to this share of a core
    #[arg(long, value_name = "SHARE", default_value = "1")]
    throttle: CoreShare,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    service: ServiceArgs,
}

impl Worker {
    pub fn run(self, library: Library) -> Result {
        let threads = self.threads.unwrap_or_else(all_cores);
        Err(self
            .service
            .run(plywood_worker::serve(self.member.config(), threads, self.throttle, self.table.table()?, library))?
            .into())
    }
}
