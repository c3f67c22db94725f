//! `plywood coordinator`

use plywood_games::Library;

use super::service::ServiceArgs;
use crate::arguments::SecurityArgs;
use crate::failure::Result;
use crate::output::print;

#[derive(clap::Args)]
pub struct Coordinator {
    /// Where to listen for workers, table servers and clients. Port 0 picks a free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7300")]
    listen: String,
    #[command(flatten)]
    security: SecurityArgs,
    #[command(flatten)]
    service: ServiceArgs,
}

impl Coordinator {
    pub fn run(self, library: Library) -> Result {
        // The coordinator is of use even if nobody reads its address.
        let announce = |address| drop(print(format_args!("listening on {address}")));
        Ok(self.service.run(plywood_coordinator::serve(
            &self.listen,
            self.security.security(),
            library,
            announce,
        ))??)
    }
}
