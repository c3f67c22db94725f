//! `plywood worker`

use std::num::NonZero;

use plywood_games::Library;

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
            .run(plywood_worker::serve(self.member.config(), threads, self.table.table()?, library))?
            .into())
    }
}
