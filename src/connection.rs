//! A connection to a coordinator, for commands that wait for their results.

use std::time::{Duration, Instant};

use plywood_proto::wire::Member;
use plywood_proto::{Client, Event, Request, Security};
use plywood_search::Report;
use tokio::runtime::Runtime;

use crate::commands::runtime;
use crate::failure::{Failure, Result};
use crate::interrupt::Interrupt;
use crate::local_cluster::{LocalCluster, LocalPlan};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const LOCAL_START_PATIENCE: Duration = Duration::from_secs(60);
/// After Ctrl-C, a coordinator has this long to give its result.
const STOP_PATIENCE: Duration = Duration::from_secs(2);

/// Hears how an analysis is going.
pub trait Watcher {
    /// It is in the queue, behind so many.
    fn accepted(&self, ahead: u32, workers: u32);
    fn iteration(&self, _report: &Report) {}
    /// It has failed, and this was its last finished iteration.
    fn cut_short(&self, _report: &Report) {}
}

pub struct Connection {
    pub address: String,
    client: Client,
    runtime: Runtime,
    local: Option<LocalCluster>,
}

impl Connection {
    pub fn open(address: &str, security: Security) -> Result<Box<Self>> {
        let runtime = runtime()?;
        let client = runtime.block_on(Client::connect(address, security))?;
        Ok(Box::new(Self { address: address.to_owned(), client, runtime, local: None }))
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

    pub fn members(&mut self) -> Result<Vec<Member>> {
        Ok(self.runtime.block_on(self.client.members())?)
    }

    /// If interrupted, it gives the last finished iteration.
    pub fn analyze(&mut self, request: &Request, watcher: &dyn Watcher, interrupt: &Interrupt) -> Result<Report> {
        self.runtime.block_on(async {
            let mut events = self.client.analyze(request).await?;
            let (mut unstopped, mut last, mut interrupted_at) = (None, None, None);
            loop {
                match tokio::time::timeout(POLL_INTERVAL, events.next()).await.ok() {
                    Some(Ok(Event::Finished(report))) => return Ok(report),
                    Some(Ok(Event::Iteration(report))) => watcher.iteration(last.insert(report)),
                    Some(Ok(Event::Accepted { id, ahead, workers })) => {
                        unstopped = Some(id);
                        watcher.accepted(ahead, workers);
                    }
                    Some(Err(error)) => {
                        last.iter().for_each(|report| watcher.cut_short(report));
                        return Err(error.into());
                    }
                    _ if self.local.as_mut().is_some_and(|local| !local.has_workers()) => {
                        last.iter().for_each(|report| watcher.cut_short(report));
                        return Err(Failure::other("every worker of the local cluster has ended"));
                    }
                    _ => {}
                }
                if interrupt.is_raised() && interrupted_at.get_or_insert_with(Instant::now).elapsed() > STOP_PATIENCE {
                    return last.ok_or_else(|| Failure::other("interrupted, and the coordinator does not answer"));
                }
                if let Some(id) = unstopped.take_if(|_| interrupt.is_raised()) {
                    // If this fails, so does the stream of events.
                    let _ = tokio::time::timeout(STOP_PATIENCE, self.client.stop(id)).await;
                }
            }
        })
    }
}
