//! A connection to a coordinator, for commands that wait for their results.

use std::time::{Duration, Instant};

use plywood_proto::wire::{Accepted, Member};
use plywood_proto::{Client, ClusterError, Event, Events, JobId, Request, Security};
use plywood_search::Report;
use tokio::runtime::Runtime;

use crate::failure::{Failure, Result, note};
use crate::interrupt::Interrupt;
use crate::local_cluster::{LocalCluster, LocalPlan};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const RECONNECT_INTERVAL: Duration = Duration::from_secs(1);
const LOCAL_START_PATIENCE: Duration = Duration::from_secs(60);
/// After Ctrl-C, a coordinator has this long to give its result.
const STOP_PATIENCE: Duration = Duration::from_secs(2);

/// Hears how an analysis is going.
pub trait Watcher {
    fn accepted(&self, accepted: Accepted);
    /// Something that is not a result.
    fn say(&self, _message: &str) {}
    fn iteration(&self, _report: &Report) {}
    /// It has failed, and this was its last finished iteration.
    fn cut_short(&self, _report: &Report) {}
}

pub struct Connection {
    pub address: String,
    pub client: Client,
    pub runtime: Runtime,
    security: Security,
    local: Option<LocalCluster>,
}

impl Connection {
    pub fn open(address: &str, security: Security) -> Result<Box<Self>> {
        // Its own thread answers the coordinator's heartbeats while this one is busy, or waits to print.
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let client = runtime.block_on(Client::connect(address, &security))?;
        Ok(Box::new(Self { address: address.to_owned(), client, runtime, security, local: None }))
    }

    /// Starts a cluster on loopback, which ends with the connection, and waits for its members.
    pub fn start_local(plan: LocalPlan, interrupt: &Interrupt) -> Result<Box<Self>> {
        let mut local = LocalCluster::start(plan)?;
        let (mut connection, started) = (Self::open(&local.address, Security::LoopbackOnly)?, Instant::now());
        while connection.members()?.len() < local.members() && !interrupt.is_raised() {
            if !local.is_whole() || started.elapsed() > LOCAL_START_PATIENCE {
                return Err(Failure::other("the local cluster did not start"));
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        connection.local = Some(local);
        Ok(connection)
    }

    pub fn members(&self) -> Result<Vec<Member>> {
        Ok(self.runtime.block_on(self.client.members())?)
    }

    /// If interrupted, it gives the last finished iteration. It waits for a coordinator with a journal to come back.
    pub fn analyze(&mut self, request: &Request, watcher: &dyn Watcher, interrupt: &Interrupt) -> Result<Report> {
        let mut events = self.runtime.block_on(self.client.analyze(request))?;
        let (mut job, mut last, mut stopped_at, mut is_told) = (None::<Accepted>, None, None, false);
        let failure = loop {
            match self.poll(&mut events) {
                Some(Ok(Some(Event::Finished { result, .. }))) => return Ok(result?),
                Some(Ok(Some(Event::Iteration(report)))) => watcher.iteration(last.insert(report)),
                Some(Ok(Some(Event::Accepted(accepted)))) => watcher.accepted(*job.insert(accepted)),
                Some(Ok(None)) => break Failure::other("the job was cancelled before it had a result"),
                Some(Err(error)) => {
                    match self.watch_again(
                        error,
                        job.filter(|job| job.durable).map(|job| (JobId(job.id), job.stamp)),
                        interrupt,
                    ) {
                        Ok(more) => events = more,
                        Err(failure) => break failure,
                    }
                }
                _ if self.local.as_mut().is_some_and(|local| !local.has_workers()) => {
                    break Failure::other("every worker of the local cluster has ended");
                }
                _ => {}
            }
            if !interrupt.is_raised() {
                continue;
            }
            if let Some(job) = job.filter(|_| !is_told) {
                is_told = true;
                // If this fails, so does the stream of events.
                let stop = async { tokio::time::timeout(STOP_PATIENCE, self.client.stop(JobId(job.id))).await };
                let _ = self.runtime.block_on(stop);
            }
            if stopped_at.get_or_insert_with(Instant::now).elapsed() > STOP_PATIENCE {
                return last.ok_or_else(|| Failure::other("interrupted, and the coordinator does not answer"));
            }
        };
        last.iter().for_each(|report| watcher.cut_short(report));
        Err(failure)
    }

    /// The next event, unless none comes for some milliseconds.
    pub fn poll(&self, events: &mut Events) -> Option<std::result::Result<Option<Event>, ClusterError>> {
        self.runtime.block_on(async { tokio::time::timeout(POLL_INTERVAL, events.next()).await.ok() })
    }

    /// Waits for a lost coordinator to come back, and follows a job from its first position. Other errors are passed on.
    pub fn watch_again(
        &mut self,
        error: ClusterError,
        job: Option<(JobId, u64)>,
        interrupt: &Interrupt,
    ) -> Result<Events> {
        let (ClusterError::Lost { .. }, Some((job, stamp))) = (&error, job) else { return Err(error.into()) };
        note(format_args!("{error}; waiting for it to resume job {job}"));
        while !interrupt.is_raised() {
            std::thread::sleep(RECONNECT_INTERVAL);
            let again = self.runtime.block_on(async {
                self.client = Client::connect(&self.address, &self.security).await?;
                if self.client.job(job).await?.0.stamp != stamp {
                    return Err(ClusterError::Rejected(format!(
                        "the coordinator has another journal, without this job {job}"
                    )));
                }
                self.client.watch(job, true).await
            });
            if matches!(again, Ok(_) | Err(ClusterError::Rejected(_))) {
                return Ok(again?);
            }
        }
        Err(Failure::other(format!("interrupted: job {job} goes on when the coordinator is back")))
    }
}
