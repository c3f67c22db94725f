//! Rule text to a game that is ready to search.

use std::sync::Arc;

use plywood_game::Game;
use plywood_multigame::{Backend, Multigame, RuleErrors, Rules};

use crate::knowledge::Abstraction;
use crate::{Source, notation};

/// Why rule text is not a game.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// Mistakes in a Multigame file.
    #[error(transparent)]
    Multigame(#[from] RuleErrors),
    /// The text is in a language that has no front end.
    #[error("{0} is written in GDL, and only Multigame rule files (.mg) can be read")]
    Gdl(String),
}

/// A game with what its front end knows about it.
#[derive(Clone)]
pub struct LoadedGame {
    multigame: Multigame,
    abstraction: Arc<Abstraction>,
}

impl LoadedGame {
    /// The game.
    pub fn game(&self) -> &Arc<dyn Game> {
        self.multigame.game()
    }

    /// The board and the rules, if the game is written in Multigame.
    pub fn multigame(&self) -> Option<&Multigame> {
        Some(&self.multigame)
    }

    pub(crate) fn abstraction(&self) -> &Abstraction {
        &self.abstraction
    }
}

/// Picks the front end for the text, checks the rules and compiles them.
pub fn load(source: &Source, backend: Backend) -> Result<LoadedGame, LoadError> {
    if [".kif", ".gdl", ".hrf"].iter().any(|extension| source.name.to_ascii_lowercase().ends_with(extension)) {
        return Err(LoadError::Gdl(source.name.clone()));
    }
    let rules = Rules::parse(&source.name, &source.text)?;
    let notation = notation::declared_in(&rules)?;
    let multigame = Multigame::new(rules, notation, backend)?;
    Ok(LoadedGame { abstraction: Arc::new(Abstraction::new(multigame.clone())), multigame })
}
