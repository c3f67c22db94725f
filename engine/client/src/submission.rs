//! Gives a coordinator a job's positions, in as many calls as they need.

use plywood_mesh::{ClusterError, MESSAGE_BYTES};
use plywood_proto::{JobId, Request, wire};

use crate::connection::{Stamped, failed};
use crate::{Client, Connection, Update, Watch};

/// This leaves room for the rules, and keeps the journal from being held for long.
const BYTES_IN_A_CALL: usize = MESSAGE_BYTES / 16;
const POSITIONS_IN_A_CALL: usize = 10_000;

/// A job that is being submitted. It goes on without its client.
pub struct Submission {
    request: Request,
    /// Once it has a position.
    pub job: Option<wire::Accepted>,
    /// The positions that the coordinator has.
    pub added: u32,
}

pub(crate) fn unanswered() -> ClusterError {
    failed("interrupted, and the coordinator does not answer")
}

impl Submission {
    /// The positions take the place of the request's.
    pub fn new(request: Request) -> Self {
        Self { request, job: None, added: 0 }
    }

    /// Adds positions. The very first must be in order.
    pub fn add(
        &mut self,
        mut positions: &[wire::Position],
        connection: &Connection,
        watch: &mut Watch<'_>,
    ) -> Result<(), ClusterError> {
        while !positions.is_empty() {
            let mut bytes = 0;
            let fits = |position: &&wire::Position| {
                bytes += position.payload().0.len();
                bytes <= BYTES_IN_A_CALL
            };
            let count = positions.iter().take(POSITIONS_IN_A_CALL).take_while(fits).count();
            let Some(some) = positions.split_off(..count).filter(|some| !some.is_empty()) else {
                let limit = BYTES_IN_A_CALL >> 20;
                return Err(ClusterError::Rejected(format!(
                    "a position takes more than {limit} MiB, which is the limit on a cluster"
                )));
            };
            if let Some(wire::Accepted { id, stamp, .. }) = self.job {
                let more = wire::ExtendRequest { id, stamp, first_place: self.added, positions: some.to_vec() };
                self.call(async |client| client.extend(more.clone()).await, connection, watch)?;
            } else {
                let submit = async |client: Client| client.submit(&self.request, some.to_vec()).await;
                let job = self.call(submit, connection, watch)?;
                // If this breaks, so does the next update.
                let _ = watch(Update::Queued { others: job.ahead, workers: job.workers });
                self.job = Some(job);
            }
            self.added += count as u32;
        }
        Ok(())
    }

    /// Makes a call, and again if the coordinator is lost and comes back with the job.
    pub(crate) fn call<T>(
        &self,
        call: impl AsyncFn(Client) -> Result<T, ClusterError>,
        connection: &Connection,
        watch: &mut Watch<'_>,
    ) -> Result<T, ClusterError> {
        loop {
            match connection
                .wait(connection.cluster.ask(&call), connection.stop_patience, watch)
                .ok_or_else(unanswered)?
            {
                Err(error) => connection.reconnect(error, self.stamped(), watch)?,
                answer => return answer,
            }
        }
    }

    pub(crate) fn stamped(&self) -> Option<Stamped> {
        self.job.map(|job| Stamped { id: JobId(job.id), stamp: job.stamp, is_durable: job.durable })
    }
}
