//! Rule text to a game that is ready to search.

use std::sync::Arc;

use plywood_game::Game;
use plywood_gdl::{Budget, Gdl, NotCompiled};
use plywood_multigame::{Backend, Multigame, RuleErrors};

use crate::knowledge::Abstraction;
use crate::{Language, Source, notation};

/// Why rule text is not a game.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// Mistakes in the rules.
    #[error(transparent)]
    Rules(#[from] RuleErrors),
}

/// A game with what its front end knows about it.
#[derive(Clone)]
pub struct LoadedGame(FrontEnd);

#[derive(Clone)]
enum FrontEnd {
    Multigame(Multigame, Arc<Abstraction>),
    Gdl(Gdl, Option<NotCompiled>),
}

impl LoadedGame {
    /// The game.
    pub fn game(&self) -> &Arc<dyn Game> {
        match &self.0 {
            FrontEnd::Multigame(multigame, _) => multigame.game(),
            FrontEnd::Gdl(gdl, _) => gdl.game(),
        }
    }

    /// The board and the rules, if the game is written in Multigame.
    pub fn multigame(&self) -> Option<&Multigame> {
        if let FrontEnd::Multigame(multigame, _) = &self.0 { Some(multigame) } else { None }
    }

    /// The rules and what the compiler made of them, if the game is written in GDL.
    pub fn gdl(&self) -> Option<&Gdl> {
        if let FrontEnd::Gdl(gdl, _) = &self.0 { Some(gdl) } else { None }
    }

    /// Why a GDL game that was to be compiled is on the prover.
    pub fn not_compiled(&self) -> Option<&NotCompiled> {
        if let FrontEnd::Gdl(_, reason) = &self.0 { reason.as_ref() } else { None }
    }

    pub(crate) fn abstraction(&self) -> Option<&Abstraction> {
        if let FrontEnd::Multigame(_, abstraction) = &self.0 { Some(abstraction) } else { None }
    }

    /// A GDL game on the prover, compiled if the budget allows.
    pub(crate) fn compiled(self, budget: &Budget) -> Self {
        let FrontEnd::Gdl(prover, _) = self.0 else { return self };
        Self(match prover.compile(budget) {
            Ok(compiled) => FrontEnd::Gdl(compiled, None),
            Err(reason) => FrontEnd::Gdl(prover, Some(reason)),
        })
    }
}

/// Picks the front end for the text, checks the rules and compiles them.
///
/// For GDL, [`Backend::Interpreter`] is the prover, which also stays if the default [`Budget`] runs out.
pub fn load(source: &Source, backend: Backend) -> Result<LoadedGame, LoadError> {
    match source.language() {
        Language::Multigame => {
            let rules = plywood_multigame::Rules::parse(&source.name, &source.text)?;
            let notation = notation::declared_in(&rules)?;
            let multigame = Multigame::new(rules, notation, backend)?;
            Ok(LoadedGame(FrontEnd::Multigame(multigame.clone(), Arc::new(Abstraction::new(multigame)))))
        }
        Language::Gdl => {
            let rules = plywood_gdl::Rules::parse(&source.name, &source.text)?;
            let prover = LoadedGame(FrontEnd::Gdl(Gdl::new(rules)?, None));
            Ok(if backend == Backend::Compiler { prover.compiled(&Budget::default()) } else { prover })
        }
    }
}
