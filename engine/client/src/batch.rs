//! Positions that are analysed side by side, with their results in order.

use std::time::Duration;

use plywood_games::Library;
use plywood_proto::{Request, SetUp, wire};
use plywood_search::Report;

use crate::engine::Processors;
use crate::on_cluster::OnCluster;
use crate::on_threads::OnThreads;
use crate::{Connection, Engine, Error, Watch};

/// How long a caller waits for news before its watcher is asked again.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// On a cluster it is one job. Dropping it ends whatever is unfinished.
pub struct Batch<'e>(Where<'e>);

enum Where<'e> {
    Threads(Box<OnThreads<'e>>),
    Cluster(Box<OnCluster<'e>>),
}

/// What has come of a position.
pub struct Finished {
    /// Its report, or why it has none.
    pub result: Result<Report, Error>,
    /// The batch was stopped while it was under way, so no later position has a result.
    pub interrupted: bool,
}

impl<'e> Batch<'e> {
    /// About the most unfinished positions that are of any use.
    pub const WINDOW: usize = 1 << 13;

    /// A batch with no positions yet. They take the place of the request's.
    pub fn new(engine: &'e mut Engine, request: &Request, library: &Library) -> Result<Self, Error> {
        let mut request = request.clone();
        // On a cluster, the coordinator decides.
        if matches!(engine.0, Processors::Threads(..)) {
            request.fit_to_time(library)?;
        }
        Ok(Self::with(engine, &request, request.set_up(library)?))
    }

    pub(crate) fn with(engine: &'e mut Engine, request: &Request, set_up: SetUp) -> Self {
        Self(match &mut engine.0 {
            Processors::Threads(threads, solves) => {
                Where::Threads(Box::new(OnThreads::new(threads, (request.clone(), set_up), solves.as_deref())))
            }
            Processors::Cluster(connection) => Where::Cluster(Box::new(OnCluster::new(connection, request.clone()))),
        })
    }

    /// Adds positions. On a cluster, the very first must be in order.
    pub fn add(&mut self, positions: Vec<wire::Position>, watch: &mut Watch<'_>) -> Result<(), Error> {
        match &mut self.0 {
            Where::Threads(batch) => batch.add(positions),
            Where::Cluster(batch) => batch.add(positions, watch)?,
        }
        Ok(())
    }

    /// Analyses the request's own position, as a batch of one.
    pub(crate) fn run_alone(mut self, request: &Request, watch: &mut Watch<'_>) -> Result<Report, Error> {
        self.add(vec![wire::Position { text: request.position.clone(), ..Default::default() }], watch)?;
        loop {
            if let Some(finished) = self.poll(watch)? {
                return finished.result;
            }
        }
    }

    /// The next result, unless none comes for some milliseconds. `watch` hears of that position, and breaks to stop the
    /// batch.
    pub fn poll(&mut self, watch: &mut Watch<'_>) -> Result<Option<Finished>, Error> {
        match &mut self.0 {
            Where::Threads(batch) => Ok(batch.poll(watch)),
            Where::Cluster(batch) => Ok(batch.poll(watch)?),
        }
    }
}

impl Connection {
    /// Analyses one position, which need not be prepared here. If `watch` breaks, it gives the last finished iteration.
    pub fn analyze(&mut self, request: &Request, watch: &mut Watch<'_>) -> Result<Report, Error> {
        Batch(Where::Cluster(Box::new(OnCluster::new(self, request.clone())))).run_alone(request, watch)
    }
}
