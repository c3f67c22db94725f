//! A request for an analysis, in the form that every machine can rebuild the same search from.

use std::num::NonZero;
use std::sync::Arc;

use plywood_game::{InputError, Record};
use plywood_games::{Backend, KnowledgeError, Library, LoadError, Source};
use plywood_search::{Context, Options, SearchError};

/// One position to analyse.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The rules.
    pub source: Source,
    /// What runs them.
    pub backend: Backend,
    /// The position in the game's notation, or `None` for the initial one.
    pub position: Option<String>,
    /// Moves to play from there.
    pub moves: Vec<String>,
    /// The knowledge, or `None` for the strongest that the game has.
    pub knowledge: Option<String>,
    /// How to search.
    pub options: Options,
    /// Who asks. A cluster's time is divided evenly among users.
    pub user: String,
    /// On a cluster, use only this many processors: those of the workers that joined first.
    pub processors: Option<NonZero<usize>>,
}

/// Why a request cannot be searched.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RequestError {
    /// The rules.
    #[error(transparent)]
    Rules(#[from] LoadError),
    /// The knowledge.
    #[error(transparent)]
    Knowledge(#[from] KnowledgeError),
    /// The position or the moves.
    #[error(transparent)]
    Position(#[from] InputError),
    /// The options, or a puzzle that has no solution.
    #[error(transparent)]
    Search(#[from] SearchError),
}

impl Request {
    /// A request to solve a game's initial position.
    pub fn new(source: Source) -> Self {
        Self {
            source,
            backend: Backend::default(),
            position: None,
            moves: Vec::new(),
            knowledge: None,
            options: Options::default(),
            user: String::new(),
            processors: None,
        }
    }

    /// Compiles the rules, unless the library has them, and reads the position.
    pub fn prepare(&self, library: &Library) -> Result<Arc<Context>, RequestError> {
        let loaded = library.load_at(&self.source, self.backend, self.position.as_deref())?;
        let knowledge = library.registry().knowledge(&loaded, self.knowledge.as_deref())?;
        let record = Record::read(&**loaded.game(), self.position.as_deref(), &self.moves)?;
        Ok(Arc::new(Context::new(loaded.game().clone(), knowledge.knowledge, &knowledge.name, record, self.options)?))
    }
}
