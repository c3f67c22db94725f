//! What the processors of an experiment are: threads, worker processes, a running cluster's, or simulated ones.

use std::collections::BTreeMap;
use std::num::NonZero;

use bytesize::ByteSize;
use plywood_client::{Analysis, Connection, Engine, LocalPlan, MOST_LOCAL_PROCESSES, Update};
use plywood_games::Budget;
use plywood_proto::wire::Member;
use plywood_search::Report;
use plywood_sim::{Schedule, Simulator};
use plywood_table::Table;
use plywood_worker::CoreShare;
use serde_json::{Value, json};

use super::model::{self, ModelArgs};
use crate::arguments::{SecurityArgs, all_cores};
use crate::engine::local_plan;
use crate::failure::{Failure, Result, note};
use crate::interrupt::Interrupt;
use crate::quantities::{parse_count, parse_size};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("machines").args(["local", "simulate"])))]
pub struct PlatformArgs {
    /// Use worker processes on loopback [default number: as many as it takes]
    #[arg(long, value_name = "WORKERS", num_args = 0..=1, value_parser = clap::value_parser!(u8).range(1..=MOST_LOCAL_PROCESSES))]
    local: Option<Option<u8>>,
    /// Use the first processors of the running cluster with this coordinator. It empties their tables
    #[arg(long, value_name = "HOST:PORT", conflicts_with = "machines")]
    cluster: Option<String>,
    /// Use simulated machines: nodes are really searched, and time is modelled
    #[arg(long)]
    pub simulate: bool,
    /// With --local or --simulate, the processors in each worker [default: 1]
    #[arg(long, value_name = "N", requires = "machines", value_parser = parse_count)]
    threads: Option<NonZero<usize>>,
    /// With --local or --simulate, the table servers [default: 0]
    #[arg(long, value_name = "N", requires = "machines", value_parser = clap::value_parser!(u8).range(0..=MOST_LOCAL_PROCESSES))]
    table_servers: Option<u8>,
    /// With --local, hold each processor to this share of a core, so that more can run at once
    #[arg(long, value_name = "SHARE", requires = "local", conflicts_with_all = ["simulate", "cluster"])]
    throttle: Option<CoreShare>,
    /// The size of each processor's table, and of the sequential search's
    #[arg(long, value_name = "SIZE", value_parser = parse_size, default_value = "16MiB")]
    pub table_size: ByteSize,
    #[command(flatten)]
    security: SecurityArgs,
    #[command(flatten, next_help_heading = "Simulation")]
    pub model: ModelArgs,
}

pub enum Platform {
    /// With the bytes of table for each.
    Threads(u64),
    Cluster(Engine),
    Simulated(Box<Simulator>),
}

/// What a report says about a platform.
pub struct Description {
    pub words: String,
    pub table_servers: usize,
    pub settings: Value,
}

impl PlatformArgs {
    pub fn is_threads(&self) -> bool {
        self.local.is_none() && self.cluster.is_none() && !self.simulate
    }

    /// Refuses what cannot work, and warns of what cannot be fast.
    pub fn start(&self, most: NonZero<usize>, budget: Budget, interrupt: &Interrupt) -> Result<Platform> {
        let (threads, bytes) = (self.threads.unwrap_or(NonZero::<usize>::MIN), self.table_size.as_u64());
        let table_servers = self.table_servers.unwrap_or(0).into();
        if self.simulate {
            let mut model = self.model.model();
            (model.processors_per_machine, model.table_servers) = (threads, table_servers);
            let simulator = Simulator::new(model, bytes);
            simulator.require_room(most).map_err(|error| {
                Failure::input(format!("{error}; {most} simulated processors need a smaller --table-size"))
            })?;
            return Ok(Platform::Simulated(Box::new(simulator)));
        }
        if let Some(address) = &self.cluster {
            let connection = Connection::open(address, self.security.security()?)?;
            check_cluster(&connection.members()?, most)?;
            return Ok(Platform::Cluster(connection.into()));
        }
        let share = self.throttle.unwrap_or(CoreShare::WHOLE);
        let platform = if let Some(workers) = self.local {
            let needed = most.get().div_ceil(threads.get());
            let workers = workers.map_or(needed.min(MOST_LOCAL_PROCESSES as usize), usize::from);
            if workers < needed {
                return Err(Failure::input(format!(
                    "{most} processors take {needed} local workers, and there can be only {workers}: try --simulate"
                )));
            }
            let table_bytes = bytes.saturating_mul(threads.get() as u64);
            let plan = LocalPlan { threads, share, table_servers, ..local_plan(workers, table_bytes, budget)? };
            Platform::Cluster(Connection::start_local(plan, &mut |_| interrupt.flow())?.into())
        } else {
            Table::require_room(bytes.saturating_mul(most.get() as u64 + 1))?;
            Platform::Threads(bytes)
        };
        if most.get() as f64 * share.get() > all_cores().get() as f64 {
            warn_of_crowding(most.get(), all_cores().get(), "this machine");
        }
        Ok(platform)
    }

    pub fn describe(&self, platform: &mut Platform) -> Result<Description> {
        let mut settings = json!({ "table_size": format!("{}B", self.table_size.as_u64()), "threads": self.threads });
        let (kind, words, table_servers) = match platform {
            Platform::Threads(_) => ("threads", "threads of one process".to_owned(), 0),
            Platform::Simulated(simulator) => {
                super::merge(&mut settings, model::settings(&simulator.model));
                ("simulated", "simulated machines".to_owned(), simulator.model.table_servers)
            }
            Platform::Cluster(engine) => {
                let members = engine.connection().map(Connection::members).transpose()?.unwrap_or_default();
                let servers = members.len() - workers(&members).count();
                if let Some(address) = &self.cluster {
                    let each = workers(&members).map(
                        |worker| json!({ "address": worker.address, "threads": worker.threads, "cores": worker.cores }),
                    );
                    settings["workers"] = each.collect();
                    // The workers keep the sizes that they were started with.
                    settings["baseline_table_size"] = settings["table_size"].take();
                    ("cluster", format!("the cluster at {address}"), servers)
                } else {
                    settings["throttle"] = self.throttle.map(CoreShare::get).into();
                    ("local", "worker processes on loopback".to_owned(), servers)
                }
            }
        };
        settings["platform"] = kind.into();
        Ok(Description { words, table_servers, settings })
    }
}

fn workers(members: &[Member]) -> impl Iterator<Item = &Member> {
    members.iter().filter(|member| member.is_worker())
}

fn check_cluster(members: &[Member], most: NonZero<usize>) -> Result {
    let (mut hosts, mut wanted) = (BTreeMap::new(), most.get());
    for worker in workers(members) {
        let host = worker.address.rsplit_once(':').map_or(&*worker.address, |(host, _)| host);
        let (used, (processors, cores)) = (wanted.min(worker.threads as usize), hosts.entry(host).or_insert((0, 0)));
        (*processors, *cores, wanted) = (*processors + used, (worker.cores as usize).max(*cores), wanted - used);
    }
    if wanted > 0 {
        return Err(Failure::input(format!(
            "{most} processors were asked for, and the cluster has {}",
            most.get() - wanted
        )));
    }
    let crowded = hosts.into_iter().filter(|(_, (processors, cores))| processors > cores);
    crowded
        .for_each(|(host, (processors, cores))| warn_of_crowding(processors, cores, &host.escape_debug().to_string()));
    Ok(())
}

fn warn_of_crowding(processors: usize, cores: usize, host: &str) {
    note(format_args!(
        "warning: {processors} processors outnumber the {cores} cores of {host}, so their times do not show speedup: try --simulate"
    ));
}

pub fn warn_of_company(update: Update<'_>) {
    if let Update::Queued { others: 1.., .. } = update {
        note("warning: other jobs are sharing the cluster with this one, which disturbs its times");
    }
}

impl Platform {
    /// One parallel search. What it gives after an interrupt means nothing.
    pub fn run(&mut self, analysis: &Analysis, schedule: &Schedule, interrupt: &Interrupt) -> Result<Report> {
        let processors = schedule.processors;
        match self {
            Self::Threads(bytes) => {
                let mut threads = Engine::threads_with_table(processors.get(), *bytes * processors.get() as u64)?;
                Ok(analysis.run(&mut threads, &mut |_| interrupt.flow())?)
            }
            Self::Simulated(simulator) => Ok(simulator.analyze(&analysis.search, schedule, &mut |_| interrupt.flow())?),
            Self::Cluster(engine) => {
                let mut analysis = analysis.clone();
                analysis.request.processors = Some(processors);
                let report = analysis.run(engine, &mut interrupt.watch(warn_of_company))?;
                if report.timelines.len() != processors.get() && !interrupt.is_raised() {
                    return Err(Failure::other(format!(
                        "only {} of {processors} processors saw a run through",
                        report.timelines.len()
                    )));
                }
                Ok(report)
            }
        }
    }
}
