//! Where an analysis runs: on this process's threads, on a local cluster, or on a running one.

use std::num::NonZero;
use std::sync::Arc;

use plywood_games::Budget;
use plywood_proto::Request;
use plywood_search::{Context, Report};
use plywood_worker::{InProcess, Update};

use crate::arguments::{SecurityArgs, TableArgs, all_cores, parse_count};
use crate::connection::{Connection, Watcher};
use crate::failure::Result;
use crate::interrupt::Interrupt;
use crate::local_cluster::{LocalPlan, MOST_LOCAL_PROCESSES};

#[derive(Clone, clap::Args)]
pub struct EngineArgs {
    /// The number of search threads [default: one a core; with --local, one a worker]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    pub threads: Option<NonZero<usize>>,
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
    pub table: TableArgs,
    #[command(flatten)]
    security: SecurityArgs,
}

pub enum Engine {
    InProcess(InProcess),
    Cluster(Box<Connection>),
}

impl EngineArgs {
    /// Whether the search runs on this machine.
    pub fn is_here(&self) -> bool {
        self.cluster.is_none()
    }

    pub fn is_in_process(&self) -> bool {
        self.is_here() && self.local.is_none()
    }

    /// Searches on a running cluster from now on, or with `None` in this process.
    pub fn move_to(&mut self, cluster: Option<String>) {
        (self.cluster, self.local) = (cluster, None);
    }

    pub fn connect(&self) -> Result<Box<Connection>> {
        Connection::open(self.cluster.as_deref().unwrap_or_default(), self.security.security()?)
    }

    /// The engine in `slot`, which is started if there is none.
    pub fn ensure<'s>(
        &self,
        slot: &'s mut Option<Engine>,
        budget: Budget,
        watcher: &dyn Watcher,
        interrupt: &Interrupt,
    ) -> Result<&'s mut Engine> {
        match slot {
            Some(engine) => Ok(engine),
            None => Ok(slot.insert(self.start(budget, watcher, interrupt)?)),
        }
    }

    fn start(&self, budget: Budget, watcher: &dyn Watcher, interrupt: &Interrupt) -> Result<Engine> {
        if self.cluster.is_some() {
            return Ok(Engine::Cluster(self.connect()?));
        }
        let Some(workers) = self.local else {
            return Ok(Engine::InProcess(InProcess::new(self.threads.unwrap_or_else(all_cores), self.table.table()?)?));
        };
        let mut plan = LocalPlan::new(workers.into(), self.table.bytes(), budget);
        (plan.threads, plan.table_servers) =
            (self.threads.unwrap_or(plan.threads), self.table_servers.unwrap_or(0).into());
        let connection = Connection::start_local(plan, interrupt)?;
        let names: Vec<_> = connection.members()?.iter().map(|member| member.name()).collect();
        watcher.say(&format!("local cluster: a coordinator on {}, {}", connection.address, names.join(", ")));
        Ok(Engine::Cluster(connection))
    }
}

impl Engine {
    pub fn analyze(
        &mut self,
        request: &Request,
        context: &Arc<Context>,
        watcher: &dyn Watcher,
        interrupt: &Interrupt,
    ) -> Result<Report> {
        match self {
            Self::Cluster(connection) => connection.analyze(request, watcher, interrupt),
            Self::InProcess(threads) => Ok(threads.analyze(context, |update| {
                if let Update::Iteration(report) = update {
                    watcher.iteration(report);
                }
                interrupt.flow()
            })?),
        }
    }
}
