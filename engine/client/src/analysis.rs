//! One request, ready to run on any engine.

use std::sync::Arc;

use plywood_games::Library;
use plywood_proto::Request;
use plywood_search::{Report, Search};

use crate::{Batch, Engine, Error, Watch};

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
        let search = self.search.clone();
        Batch::with(engine, &self.request, Arc::new(move |_| Ok(search.clone()))).run_alone(&self.request, watch)
    }
}
