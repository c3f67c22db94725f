//! `plywood ttserver`

use super::service::ServiceArgs;
use crate::arguments::{MemberArgs, TableArgs};
use crate::failure::Result;

#[derive(clap::Args)]
pub struct Ttserver {
    #[command(flatten)]
    member: MemberArgs,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    service: ServiceArgs,
}

impl Ttserver {
    pub fn run(self) -> Result {
        Err(self.service.run(plywood_ttserver::serve(self.member.config(), self.table.table()?))?.into())
    }
}
