//! Where an analysis runs: on this process's threads, on a local cluster, or on a running one.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use plywood_proto::{Client, Event, Request, Security};
use plywood_search::{Context, Report};
use plywood_table::Table;
use plywood_worker::{InProcess, Update};
use tokio::runtime::Runtime;

use super::display::Showing;
use crate::arguments::{SecurityArgs, TableArgs, all_cores, parse_count};
use crate::commands::service::runtime;
use crate::failure::{Failure, Result};
use crate::interrupt::Interrupt;
use crate::local_cluster::LocalCluster;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const LOCAL_START_PATIENCE: Duration = Duration::from_secs(60);
/// After Ctrl-C, a coordinator has this long to give its result.
const STOP_PATIENCE: Duration = Duration::from_secs(2);
const MOST_LOCAL_PROCESSES: i64 = 128;

#[derive(clap::Args)]
pub struct EngineArgs {
    /// The number of search threads [default: one a core; with --local, one a worker]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    threads: Option<NonZero<usize>>,
    /// Start a coordinator and this many worker processes on loopback, and remove them afterwards
    #[arg(long, value_name = "WORKERS", value_parser = clap::value_parser!(u8).range(1..=MOST_LOCAL_PROCESSES))]
    local: Option<u8>,
    /// With --local, start this many table servers too
    #[arg(long, value_name = "N", requires = "local", value_parser = clap::value_parser!(u8).range(0..=MOST_LOCAL_PROCESSES))]
    table_servers: Option<u8>,
    /// Search on the running cluster with this coordinator. Its workers have their own threads and tables
    #[arg(long, value_name = "HOST:PORT", conflicts_with_all = ["local", "threads", "table_size", "table_servers"])]
    cluster: Option<String>,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    security: SecurityArgs,
}

pub enum Engine {
    InProcess(InProcess),
    Cluster(Box<Connection>),
}

pub struct Connection {
    client: Client,
    runtime: Runtime,
    local: Option<LocalCluster>,
}

impl EngineArgs {
    pub fn start(&self, showing: &Showing<'_>, interrupt: &Interrupt) -> Result<Engine> {
        if let Some(address) = &self.cluster {
            return Ok(Engine::Cluster(Connection::open(address, self.security.security())?));
        }
        let Some(workers) = self.local else {
            return Ok(Engine::InProcess(InProcess::new(self.threads.unwrap_or_else(all_cores), self.table.table()?)?));
        };
        let (threads, table_servers) = (self.threads.unwrap_or(NonZero::<usize>::MIN), self.table_servers.unwrap_or(0));
        Table::require_room(self.table.bytes().saturating_mul(u64::from(workers) + u64::from(table_servers)))?;
        let mut local = LocalCluster::start(workers.into(), threads, table_servers.into(), self.table.bytes())?;
        let mut connection = Connection::open(&local.address, Security::LoopbackOnly)?;
        let started = Instant::now();
        let members = loop {
            let members = connection.runtime.block_on(connection.client.members())?;
            if members.len() >= local.members() || interrupt.is_raised() {
                break members;
            }
            if !local.is_whole() || started.elapsed() > LOCAL_START_PATIENCE {
                return Err(Failure::other("the local cluster did not start"));
            }
            std::thread::sleep(Duration::from_millis(2));
        };
        let names: Vec<_> = members.iter().map(|member| member.name()).collect();
        showing.say(format_args!("local cluster: a coordinator on {}, {}", local.address, names.join(", ")));
        connection.local = Some(local);
        Ok(Engine::Cluster(connection))
    }
}

impl Engine {
    pub fn analyze(
        &mut self,
        request: &Request,
        context: &Arc<Context>,
        showing: &Showing<'_>,
        interrupt: &Interrupt,
    ) -> Result<Report> {
        match self {
            Self::Cluster(connection) => connection.analyze(request, showing, interrupt),
            Self::InProcess(threads) => Ok(threads.analyze(context, |update| {
                if let Update::Iteration(report) = update {
                    showing.iteration(report);
                }
                if interrupt.is_raised() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?),
        }
    }
}

impl Connection {
    fn open(address: &str, security: Security) -> Result<Box<Self>> {
        let runtime = runtime()?;
        Ok(Box::new(Self { client: runtime.block_on(Client::connect(address, security))?, runtime, local: None }))
    }

    fn analyze(&mut self, request: &Request, showing: &Showing<'_>, interrupt: &Interrupt) -> Result<Report> {
        self.runtime.block_on(async {
            let mut events = self.client.analyze(request).await?;
            let (mut unstopped, mut last, mut interrupted_at) = (None, None, None);
            loop {
                match tokio::time::timeout(POLL_INTERVAL, events.next()).await.ok() {
                    Some(Ok(Event::Finished(report))) => return Ok(report),
                    Some(Ok(Event::Iteration(report))) => showing.iteration(last.insert(report)),
                    Some(Ok(Event::Accepted { id, ahead, workers })) => {
                        unstopped = Some(id);
                        showing.accepted(ahead, workers);
                    }
                    Some(Err(error)) => {
                        last.iter().for_each(|report| showing.cut_short(report));
                        return Err(error.into());
                    }
                    _ if self.local.as_mut().is_some_and(|local| !local.has_workers()) => {
                        last.iter().for_each(|report| showing.cut_short(report));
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
