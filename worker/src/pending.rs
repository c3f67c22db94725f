//! Analyses that a worker joins once it has compiled their GDL or has their pattern databases.
//!
//! Invariants: both are built on a thread of their own, one at a time, so the worker goes on answering and
//! searching. An analysis leaves this list and joins the machine under the list's lock, so no end is lost
//! between the two. A build that has begun is finished even if its analysis ends: the next one will want it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use plywood_games::{Language, Library, Progress};
use plywood_mesh::Part;
use plywood_proto::Request;
use plywood_search::AnalysisId;

/// Tells an analysis from one with the same id under an earlier coordinator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct BuildId {
    pub analysis: AnalysisId,
    serial: u64,
}

struct Build {
    id: BuildId,
    /// Until its build begins.
    order: Option<(Request, Part)>,
}

#[derive(Default)]
struct Waiting {
    analyses: BTreeMap<AnalysisId, Build>,
    serials: u64,
}

#[derive(Default)]
pub(crate) struct Pending(Mutex<Waiting>);

impl Pending {
    pub fn enter(&self, analysis: AnalysisId, request: Request, part: Part) {
        let mut waiting = self.lock();
        waiting.serials += 1;
        let id = BuildId { analysis, serial: waiting.serials };
        waiting.analyses.insert(analysis, Build { id, order: Some((request, part)) });
    }

    /// Takes note that an analysis has ended, before the machine is told.
    pub fn close(&self, analysis: AnalysisId) {
        self.lock().analyses.remove(&analysis);
    }

    pub fn clear(&self) {
        self.lock().analyses.clear();
    }

    /// The oldest analysis whose build has not begun.
    pub fn next_build(&self) -> Option<(BuildId, (Request, Part))> {
        self.lock().analyses.values_mut().find_map(|build| Some((build.id, build.order.take()?)))
    }

    /// Calls `join`, unless the analysis has ended.
    pub fn leave(&self, id: BuildId, join: impl FnOnce()) {
        let mut waiting = self.lock();
        if waiting.analyses.get(&id.analysis).is_some_and(|build| build.id == id) {
            waiting.analyses.remove(&id.analysis);
            join();
        }
    }

    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Rules that do not load lack nothing: they are refused when the request is prepared.
pub(crate) fn must_build(request: &Request, library: &Library) -> bool {
    // Compiling GDL, and metagaming, can each take seconds.
    if request.source.language() == Language::Gdl {
        return true;
    }
    let game = library.load(&request.source, request.backend);
    game.is_ok_and(|game| library.lacks_databases(&game, request.knowledge.as_deref()))
}

pub(crate) fn build_game(request: &Request, library: &Library) -> Result<(), String> {
    let game = library.load(&request.source, request.backend).map_err(|error| error.to_string())?;
    if let Some(reason) = game.not_compiled() {
        tracing::warn!("{} stays on the prover: {reason}", request.source.name.escape_debug());
    }
    let mut has_begun = false;
    let mut log = |progress: Progress<'_>| {
        if let Progress::Warning(warning) = progress {
            tracing::warn!("{warning}");
        } else if !std::mem::replace(&mut has_begun, true) {
            tracing::info!("building pattern databases for {}", request.source.name.escape_debug());
        }
        ControlFlow::Continue(())
    };
    library.build_databases(&game, request.knowledge.as_deref(), &mut log).map_err(|error| error.to_string())
}
