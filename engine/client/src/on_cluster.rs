//! A batch on a cluster: one job, which grows as positions are added and is cancelled if its client goes.

use std::collections::VecDeque;
use std::time::Instant;

use plywood_mesh::ClusterError;
use plywood_proto::{JobId, Request, wire};
use plywood_search::Report;
use tokio::time::timeout;

use crate::batch::Finished;
use crate::connection::failed;
use crate::{Client, Connection, Event, Events, Update, Watch};

pub(crate) struct OnCluster<'e> {
    connection: &'e mut Connection,
    request: Request,
    job: Option<wire::Accepted>,
    /// The job's news, and the positions that it had when that was asked for.
    events: Option<(Events, u32)>,
    added: u32,
    received: u32,
    unanswered: VecDeque<wire::Position>,
    /// The last iteration of the next position.
    last: Option<Report>,
    stopped_at: Option<Instant>,
}

fn cancelled() -> ClusterError {
    failed("the job was cancelled before it had a result")
}

fn unanswered() -> ClusterError {
    failed("interrupted, and the coordinator does not answer")
}

impl<'e> OnCluster<'e> {
    pub fn new(connection: &'e mut Connection, request: Request) -> Self {
        Self {
            connection,
            request,
            job: None,
            events: None,
            added: 0,
            received: 0,
            unanswered: VecDeque::new(),
            last: None,
            stopped_at: None,
        }
    }

    pub fn add(&mut self, positions: Vec<wire::Position>, watch: &mut Watch<'_>) -> Result<(), ClusterError> {
        let (first_place, count) = (self.added, positions.len() as u32);
        self.unanswered.extend(positions.iter().cloned());
        if let Some(wire::Accepted { id, stamp, .. }) = self.job {
            let more = wire::ExtendRequest { id, stamp, first_place, positions };
            self.call(async |client| client.extend(more.clone()).await, watch)?;
        } else {
            let job = self.call(async |client| client.submit(&self.request, positions.clone()).await, watch)?;
            // If this breaks, so does the next update.
            let _ = watch(Update::Queued { others: job.ahead, workers: job.workers });
            self.job = Some(job);
        }
        self.added += count;
        self.follow(watch)
    }

    pub fn poll(&mut self, watch: &mut Watch<'_>) -> Result<Option<Finished>, ClusterError> {
        let polled = self.take_event(watch);
        if let (Err(_), Some(report)) = (&polled, &self.last) {
            let _ = watch(Update::CutShort(report));
        }
        polled
    }

    fn take_event(&mut self, watch: &mut Watch<'_>) -> Result<Option<Finished>, ClusterError> {
        self.follow(watch)?;
        let Some((events, expected)) = &mut self.events else { return Ok(None) };
        let flow = match self.connection.poll(events) {
            // Results that follow a cancelled position need not be of the next ones.
            Some(Ok(Some(Event::Finished { position, .. }))) if self.unanswered.front() != Some(&position) => {
                return Err(cancelled());
            }
            Some(Ok(Some(Event::Finished { result, interrupted, .. }))) => {
                self.unanswered.pop_front();
                let last = self.last.take().filter(|_| result.is_err());
                last.iter().for_each(|report| _ = watch(Update::CutShort(report)));
                self.received += 1;
                return Ok(Some(Finished { result: result.map_err(Into::into), interrupted }));
            }
            Some(Ok(Some(Event::Iteration(report)))) => watch(Update::Iteration(self.last.insert(report))),
            Some(Ok(Some(Event::Progress(report)))) => watch(Update::Progress(&report)),
            Some(Ok(None)) if self.received < *expected => {
                return Err(cancelled());
            }
            Some(ended @ (Ok(None) | Err(_))) => {
                self.events = None;
                return ended.map(drop).or_else(|error| self.reconnect(error, watch)).map(|()| None);
            }
            None if self.connection.has_lost_its_workers() => {
                return Err(failed("every worker of the local cluster has ended"));
            }
            None => watch(Update::Waiting),
        };
        let patience = self.connection.stop_patience;
        if let Some(job) = self.job.filter(|_| flow.is_break() && self.stopped_at.is_none()) {
            self.stopped_at = Some(Instant::now());
            // If this fails, so does the stream of events.
            let _ = self.connection.ask(async |client| Ok(timeout(patience, client.stop(JobId(job.id))).await));
        }
        if self.stopped_at.is_some_and(|since| since.elapsed() >= patience) {
            return Ok(Some(Finished { result: Ok(self.last.take().ok_or_else(unanswered)?), interrupted: true }));
        }
        Ok(None)
    }

    /// Asks for the job's news, if some is to come.
    fn follow(&mut self, watch: &mut Watch<'_>) -> Result<(), ClusterError> {
        if let Some(job) = self.job.filter(|_| self.events.is_none() && self.received < self.added) {
            let wanted = wire::WatchRequest { id: job.id, follow: true, first_place: self.received, attached: true };
            self.events = Some((self.call(async |client| client.watch(wanted).await, watch)?, self.added));
        }
        Ok(())
    }

    /// Makes a call, and again if the coordinator is lost and comes back with the job.
    fn call<T>(
        &self,
        call: impl AsyncFn(Client) -> Result<T, ClusterError>,
        watch: &mut Watch<'_>,
    ) -> Result<T, ClusterError> {
        loop {
            let connection = &*self.connection;
            match connection
                .wait(connection.cluster.ask(&call), connection.stop_patience, watch)
                .ok_or_else(unanswered)?
            {
                Err(error) => self.reconnect(error, watch)?,
                answer => return answer,
            }
        }
    }

    fn reconnect(&self, error: ClusterError, watch: &mut Watch<'_>) -> Result<(), ClusterError> {
        self.connection.reconnect(
            error,
            self.job.filter(|job| job.durable).map(|job| (JobId(job.id), job.stamp)),
            watch,
        )
    }
}
