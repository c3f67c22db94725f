//! One request, ready to run on any engine.

use plywood_games::Library;
use plywood_proto::Request;
use plywood_search::{Report, Search};

use crate::engine::Processors;
use crate::{Engine, Error, Update, Watch};

/// A request whose rules, position and options have been checked.
#[derive(Clone)]
pub struct Analysis {
    /// What a cluster is sent.
    pub request: Request,
    /// What threads are given.
    pub search: Search,
}

impl Analysis {
    /// Checks a request.
    pub fn new(request: &Request, library: &Library) -> Result<Self, Error> {
        Ok(Self { search: request.prepare(library)?, request: request.clone() })
    }

    /// Runs it. If `watch` breaks, it stops and gives its last finished iteration.
    pub fn run(&self, engine: &mut Engine, watch: &mut Watch<'_>) -> Result<Report, Error> {
        Ok(match &mut engine.0 {
            Processors::Cluster(connection) => connection.analyze(&self.request, watch)?,
            Processors::Threads(threads) => {
                threads.analyze(&self.search, |report| watch(report.map_or(Update::Waiting, Update::Iteration)))?
            }
        })
    }
}
