//! The games that a long-running process has compiled.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use plywood_patterns::{BuildError, Size, Watch};

use crate::knowledge::SIZES;
use crate::{Backend, LoadError, LoadedGame, Registry, Source, load};

const GAMES_KEPT: usize = 16;

/// Compiles each game once, and keeps the ones used last.
pub struct Library {
    registry: Registry,
    games: Mutex<VecDeque<(String, Backend, LoadedGame)>>,
}

impl Library {
    /// An empty library whose games take their knowledge from `registry`.
    pub fn new(registry: Registry) -> Self {
        Self { registry, games: Mutex::default() }
    }

    /// The knowledge on offer.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Like [`load`], but without compiling the same text twice.
    pub fn load(&self, source: &Source, backend: Backend) -> Result<LoadedGame, LoadError> {
        let mut games = self.games.lock().unwrap_or_else(PoisonError::into_inner);
        let known = games.iter().position(|(text, known_backend, _)| *text == source.text && *known_backend == backend);
        let game =
            known.and_then(|index| games.remove(index)).map_or_else(|| load(source, backend), |known| Ok(known.2))?;
        games.push_front((source.text.clone(), backend, game.clone()));
        games.truncate(GAMES_KEPT);
        Ok(game)
    }

    /// Whether this knowledge, or else the game's strongest, has pattern databases that this process lacks. Until they
    /// are built, the registry gives a weak stand-in for it.
    pub fn lacks_databases(&self, game: &LoadedGame, knowledge: Option<&str>) -> bool {
        lacking_size(game, knowledge).is_some()
    }

    /// Maps those databases from the user's cache, after building any that it lacks.
    pub fn build_databases(
        &self,
        game: &LoadedGame,
        knowledge: Option<&str>,
        watch: &mut Watch<'_>,
    ) -> Result<(), BuildError> {
        lacking_size(game, knowledge).map_or(Ok(()), |size| game.abstraction().build(size, watch))
    }
}

fn lacking_size(game: &LoadedGame, knowledge: Option<&str>) -> Option<Size> {
    let wanted = Registry::name_or_strongest(game, knowledge);
    SIZES.into_iter().find(|&(name, size)| name == wanted && game.abstraction().lacks(size)).map(|(_, size)| size)
}
