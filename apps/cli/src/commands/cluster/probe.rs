//! What `plywood cluster doctor` runs on each machine.

use std::time::Duration;

use plywood_limits::Room;
use plywood_mesh::{Callee, Path, Security, answer_probes, probe};
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::arguments::{SecurityArgs, all_cores};
use crate::commands::service::runtime;
use crate::failure::{Failure, Result};
use crate::output::print;

/// In case the doctor is interrupted.
const STAND_IN_LIFE: Duration = Duration::from_secs(600);
/// Of the members, each machine tries so many.
const MOST_MEMBERS: usize = 4;

#[derive(clap::Args)]
pub struct Probe {
    coordinator: String,
    members: Vec<String>,
    #[command(flatten)]
    security: SecurityArgs,
}

#[derive(clap::Args)]
pub struct StandIn {
    #[arg(long)]
    listen: String,
    #[command(flatten)]
    security: SecurityArgs,
}

/// What one machine has found.
#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub cores: usize,
    pub total_bytes: u64,
    pub free_bytes: u64,
    /// To itself, where all the time is the processor's.
    pub loopback: Way,
    pub coordinator: Way,
    pub members: Vec<Way>,
}

pub type Way = std::result::Result<Timing, String>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Timing {
    pub version: u32,
    pub release: String,
    pub round_trip: Duration,
    pub slow_round_trip: Duration,
    pub bits_per_second: f64,
}

pub async fn time(what: &'static str, address: &str, security: &Security) -> Way {
    let path = probe(Callee { what, address, security }).await.map_err(|error| error.to_string())?;
    let Path { reply, round_trip, slow_round_trip, bits_per_second } = path;
    Ok(Timing { version: reply.version, release: reply.release, round_trip, slow_round_trip, bits_per_second })
}

impl Probe {
    pub fn run(self) -> Result {
        let (security, room, (listening, bound)) = (self.security.security()?, Room::now(), oneshot::channel());
        let findings = runtime()?.block_on(async {
            let loopback = tokio::select! {
                error = answer_probes("127.0.0.1:0", &security, |address| _ = listening.send(address.to_string())) => Err(error.to_string()),
                way = async { time("this machine", &bound.await.unwrap_or_default(), &security).await } => way,
            };
            let (coordinator, mut members) = (time("the coordinator", &self.coordinator, &security).await, Vec::new());
            // Machines begin at different members.
            let first = std::process::id() as usize;
            for address in self.members.iter().cycle().skip(first % self.members.len().max(1)).take(MOST_MEMBERS.min(self.members.len())) {
                members.push(time("a member", address, &security).await);
            }
            Findings { cores: all_cores().get(), total_bytes: room.total, free_bytes: room.free, loopback, coordinator, members }
        });
        print(serde_json::to_string(&findings).map_err(Failure::other)?)
    }
}

impl StandIn {
    pub fn run(self) -> Result {
        let security = self.security.security()?;
        let answer = async { tokio::time::timeout(STAND_IN_LIFE, answer_probes(&self.listen, &security, drop)).await };
        runtime()?.block_on(answer).map_or(Ok(()), |error| Err(error.into()))
    }
}
