//! Searches against a clock: on a cluster for as long as that answers, and otherwise on the player's own threads.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use plywood_games::{Backend, Library};
use plywood_proto::{Client, Event, Request, Security};
use plywood_search::Report;
use plywood_table::Table;
use plywood_worker::{InProcess, Update};
use tokio::runtime::Runtime;
use tokio::time::timeout_at;

use super::local::{Settings, Thought};
use crate::ArenaError;

/// A cluster that has found nothing in a third of the time, and in at least this long, is given up on.
const LEAST_PATIENCE: Duration = Duration::from_millis(150);
/// Its search ends this much sooner, for the way there and back.
const ROUND_TRIPS: Duration = Duration::from_millis(5);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A cluster that a player searches on.
#[derive(Clone)]
pub struct Cluster {
    /// The coordinator's address.
    pub address: String,
    /// How to reach it.
    pub security: Security,
    /// Whom the cluster charges.
    pub user: String,
    /// Nobody else uses it, so each match may start with empty tables.
    pub is_private: bool,
}

pub(super) struct Engine {
    library: Arc<Library>,
    threads: NonZero<usize>,
    table_bytes: u64,
    own: Option<InProcess>,
    cluster: Option<Cluster>,
    link: Option<(Runtime, Option<Client>)>,
    /// No search has run in this match yet. Matches do not learn from each other.
    is_fresh: bool,
    /// The deadline of the thought in which the cluster last failed, for the rest of which it is left alone.
    failed_in: Option<Instant>,
}

fn failed(error: impl std::fmt::Display) -> ArenaError {
    ArenaError::Input(error.to_string())
}

impl Engine {
    pub fn new(settings: &Settings, library: Arc<Library>) -> Self {
        let Settings { threads, table_bytes, cluster, .. } = settings.clone();
        Self { library, threads, table_bytes, own: None, cluster, link: None, is_fresh: true, failed_in: None }
    }

    pub fn begin_match(&mut self) {
        self.is_fresh = true;
    }

    /// Gives the last report by `deadline`, and shows `watch` each one.
    pub fn analyze(
        &mut self,
        mut request: Request,
        deadline: Instant,
        thought: &Thought,
        mut watch: impl FnMut(&Report),
    ) -> Result<Report, ArenaError> {
        request.options.clear_tables = std::mem::take(&mut self.is_fresh);
        if self.cluster.is_some() && self.failed_in != Some(thought.deadline) {
            match self.on_cluster(request.clone(), deadline, thought, &mut watch) {
                Ok(report) => return Ok(report),
                Err(error) => tracing::warn!("searching without the cluster: {error}"),
            }
            self.failed_in = Some(thought.deadline);
            self.link.iter_mut().for_each(|link| link.1 = None);
        }
        let own = match &mut self.own {
            Some(own) => own,
            none => none
                .insert(InProcess::new(self.threads, Table::new(self.table_bytes).map_err(failed)?).map_err(failed)?),
        };
        request.options.limits.time = Some(deadline.saturating_duration_since(Instant::now()));
        let report = own.analyze(&request.prepare(&self.library).map_err(failed)?, |update| {
            if let Update::Iteration(report) = update {
                watch(report);
            }
            if thought.is_over() || Instant::now() >= deadline {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        report.inspect(|report| watch(report)).map_err(failed)
    }

    fn on_cluster(
        &mut self,
        mut request: Request,
        deadline: Instant,
        thought: &Thought,
        watch: &mut impl FnMut(&Report),
    ) -> Result<Report, ArenaError> {
        let cluster = self.cluster.as_ref().ok_or_else(|| failed("there is none"))?;
        let (runtime, client) = match &mut self.link {
            Some(link) => link,
            none => {
                // Its own thread answers the coordinator's heartbeats between moves.
                let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
                none.insert((runtime.map_err(failed)?, None))
            }
        };
        let time = deadline.saturating_duration_since(Instant::now());
        let patience = Instant::now() + (time / 3).max(LEAST_PATIENCE);
        (request.backend, request.user) = (Backend::Compiler, cluster.user.clone());
        (request.options.metagame, request.options.limits.time) = (true, Some(time.saturating_sub(ROUND_TRIPS)));
        request.options.clear_tables &= cluster.is_private;
        request.identify_knowledge(&self.library).map_err(failed)?;
        let silent = || failed("it has not answered in time");
        runtime.block_on(async {
            let submit = async {
                let client = match client {
                    Some(client) => client,
                    none => none.insert(Client::connect(&cluster.address, &cluster.security).await?),
                };
                client.analyze(&request).await
            };
            let mut events = timeout_at(patience.into(), submit).await.map_err(|_| silent())?.map_err(failed)?;
            let mut last = None;
            while Instant::now() < if last.is_some() { deadline + 4 * ROUND_TRIPS } else { patience } {
                match tokio::time::timeout(POLL_INTERVAL, events.next()).await {
                    Ok(Ok(Some(Event::Finished { result, .. }))) => {
                        return result.inspect(|it| watch(it)).map_err(failed);
                    }
                    Ok(Ok(Some(Event::Iteration(report)))) => watch(last.insert(report)),
                    Ok(Ok(None)) => return Err(failed("the job was cancelled")),
                    Ok(Err(error)) => return Err(failed(error)),
                    Err(_) if thought.is_over() => break,
                    _ => {}
                }
            }
            last.ok_or_else(silent)
        })
    }
}
