//! A connection to a coordinator, for callers that wait for their results.

use std::time::{Duration, Instant};

use plywood_mesh::{ClusterError, Security};
use plywood_proto::wire::Member;
use plywood_proto::{JobId, Request};
use plywood_search::Report;
use tokio::runtime::Runtime;
use tokio::time::{sleep, timeout};

use crate::local::LocalCluster;
use crate::{Client, Cluster, Error, Event, Events, LocalPlan, Update, Watch};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const RECONNECT_INTERVAL: Duration = Duration::from_secs(1);
const LOCAL_START_PATIENCE: Duration = Duration::from_secs(60);

/// A connection to a coordinator. A local cluster ends with it.
pub struct Connection {
    /// Whom it is to.
    pub cluster: Cluster,
    stop_patience: Duration,
    runtime: Runtime,
    local: Option<LocalCluster>,
}

fn failed(reason: &str) -> ClusterError {
    ClusterError::Failed(reason.to_owned())
}

impl Connection {
    /// It connects when it is first used. A cancelled analysis waits for its result for `stop_patience`.
    pub fn new(cluster: &Cluster, stop_patience: Duration) -> Result<Self, Error> {
        // Its own thread answers the coordinator's heartbeats while the caller is busy.
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        Ok(Self { cluster: cluster.afresh(), stop_patience, runtime, local: None })
    }

    /// Connects, and checks that a coordinator answers.
    pub fn open(address: &str, security: Security) -> Result<Self, Error> {
        let connection = Self::new(&Cluster::new(address, security), Duration::from_secs(2))?;
        connection.ask(async |_| Ok(()))?;
        Ok(connection)
    }

    /// Starts a cluster on loopback, and waits for its members unless `watch` breaks.
    pub fn start_local(plan: LocalPlan, watch: &mut Watch<'_>) -> Result<Self, Error> {
        let mut local = LocalCluster::start(plan)?;
        let (mut connection, started) = (Self::open(&local.address, Security::LoopbackOnly)?, Instant::now());
        while connection.members()?.len() < local.members() && watch(Update::Waiting).is_continue() {
            if !local.is_whole() || started.elapsed() > LOCAL_START_PATIENCE {
                return Err(failed("the local cluster did not start").into());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        connection.local = Some(local);
        Ok(connection)
    }

    /// Makes one or more calls.
    pub fn ask<T>(&self, call: impl AsyncFnOnce(Client) -> Result<T, ClusterError>) -> Result<T, ClusterError> {
        self.runtime.block_on(self.cluster.ask(call))
    }

    /// The workers and table servers that have joined.
    pub fn members(&self) -> Result<Vec<Member>, ClusterError> {
        self.ask(async |client| client.members().await)
    }

    /// Analyses a position. If `watch` breaks, it gives the last finished iteration.
    pub fn analyze(&mut self, request: &Request, watch: &mut Watch<'_>) -> Result<Report, ClusterError> {
        let unanswered = || failed("interrupted, and the coordinator does not answer");
        let call = self.cluster.ask(async |client| client.analyze(request).await);
        let mut events = self.wait(call, self.stop_patience, watch).ok_or_else(unanswered)??;
        let (mut job, mut last, mut stopped_at, mut is_told) = (None, None, None::<Instant>, false);
        let failure = loop {
            let flow = match self.poll(&mut events) {
                Some(Ok(Some(Event::Finished { result, .. }))) => return result,
                Some(Ok(Some(Event::Iteration(report)))) => watch(Update::Iteration(last.insert(report))),
                Some(Ok(Some(Event::Accepted(accepted)))) => {
                    job = Some(accepted);
                    watch(Update::Queued { others: accepted.ahead, workers: accepted.workers })
                }
                Some(Ok(None)) => break failed("the job was cancelled before it had a result"),
                Some(Err(error)) => {
                    let durable = job.filter(|job| job.durable).map(|job| (JobId(job.id), job.stamp));
                    match self.watch_again(error, durable, watch) {
                        Ok(more) => events = more,
                        Err(failure) => break failure,
                    }
                    continue;
                }
                None if self.local.as_mut().is_some_and(|local| !local.has_workers()) => {
                    break failed("every worker of the local cluster has ended");
                }
                None => watch(Update::Waiting),
            };
            stopped_at = stopped_at.or(flow.is_break().then(Instant::now));
            if stopped_at.is_some_and(|since| since.elapsed() >= self.stop_patience) {
                return last.ok_or_else(unanswered);
            }
            if let Some(job) = job.filter(|_| stopped_at.is_some() && !is_told) {
                is_told = true;
                // If this fails, so does the stream of events.
                let _ = self.ask(async |client| Ok(timeout(self.stop_patience, client.stop(JobId(job.id))).await));
            }
        };
        last.iter().for_each(|report| _ = watch(Update::CutShort(report)));
        Err(failure)
    }

    /// The next event, unless none comes for some milliseconds.
    pub fn poll(&self, events: &mut Events) -> Option<Result<Option<Event>, ClusterError>> {
        self.runtime.block_on(async { timeout(POLL_INTERVAL, events.next()).await.ok() })
    }

    /// Waits for a lost coordinator to come back, and follows a job with this stamp from its first position. Other
    /// errors are passed on.
    pub fn watch_again(
        &self,
        error: ClusterError,
        job: Option<(JobId, u64)>,
        watch: &mut Watch<'_>,
    ) -> Result<Events, ClusterError> {
        let (ClusterError::Lost { .. }, Some((job, stamp))) = (&error, job) else { return Err(error) };
        if watch(Update::Reconnecting(&format!("{error}; waiting for it to resume job {job}"))).is_break() {
            return Err(error);
        }
        let again = async |client: Client| {
            if client.job(job).await?.0.stamp != stamp {
                return Err(ClusterError::Rejected(format!(
                    "the coordinator has another journal, without this job {job}"
                )));
            }
            client.watch(job, true).await
        };
        let until_answered = async {
            loop {
                sleep(RECONNECT_INTERVAL).await;
                if let answer @ (Ok(_) | Err(ClusterError::Rejected(_))) = self.cluster.ask(again).await {
                    return answer;
                }
            }
        };
        let interrupted = || failed(&format!("interrupted: job {job} goes on when the coordinator is back"));
        self.wait(until_answered, Duration::ZERO, watch).ok_or_else(interrupted)?
    }

    /// Waits for a call, but only for `patience` once `watch` has broken.
    fn wait<T>(&self, call: impl Future<Output = T>, patience: Duration, watch: &mut Watch<'_>) -> Option<T> {
        let (mut call, mut broken_at) = (std::pin::pin!(call), None::<Instant>);
        while broken_at.is_none_or(|since| since.elapsed() < patience) {
            if let Ok(answer) = self.runtime.block_on(async { timeout(POLL_INTERVAL, &mut call).await }) {
                return Some(answer);
            }
            broken_at = broken_at.or(watch(Update::Waiting).is_break().then(Instant::now));
        }
        None
    }
}
