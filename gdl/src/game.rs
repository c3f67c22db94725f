//! A GDL game, ready to play.

use std::sync::Arc;

use plywood_diagnostic::{Problem, RuleErrors, Severity, Span};
use plywood_game::{Fault, Game, Role, State};

use crate::backend::Backend;
use crate::compile::{Budget, Compilation, NotCompiled, compile};
use crate::playing::Playing;
use crate::proving::Proving;
use crate::theory::Theory;
use crate::{Metagame, Rules};

/// A GDL game, on the prover or compiled. It is cheap to clone.
///
/// The two have the same signatures and list moves in the same order. A state passes from one to the other through
/// [`Game::encode`] and [`Game::decode`].
#[derive(Clone)]
pub struct Gdl {
    game: Arc<dyn Game>,
    pub(crate) playing: Arc<Playing<dyn Backend>>,
    compilation: Option<Compilation>,
}

impl Gdl {
    /// The game on the prover, which is ready at once.
    pub fn new(rules: Rules) -> Result<Self, RuleErrors> {
        let refuse = |problem| RuleErrors(vec![rules.locate(problem, Severity::Error)]);
        let theory = Arc::new(Theory::new(rules.clone()).map_err(refuse)?);
        Self::on(theory.clone(), Proving::new(theory), None).map_err(|fault| {
            refuse(Problem::new(Span::default(), fault.to_string(), "look at the rules for `control`"))
        })
    }

    /// The same game as native code, if that can be made within the budget.
    pub fn compile(&self, budget: &Budget) -> Result<Self, NotCompiled> {
        let (backend, compilation) = compile(&self.playing.theory, budget)?;
        Ok(Self::on(self.playing.theory.clone(), backend, Some(compilation))?)
    }

    fn on(theory: Arc<Theory>, backend: impl Backend, compilation: Option<Compilation>) -> Result<Self, Fault> {
        let playing = Playing::new(theory, backend)?;
        Ok(Self { playing: Arc::new(playing.erased()), game: Arc::new(playing), compilation })
    }

    /// The game.
    pub fn game(&self) -> &Arc<dyn Game> {
        &self.game
    }

    /// Its rules.
    pub fn rules(&self) -> &Rules {
        &self.playing.theory.rules
    }

    /// What the compiler made, or `None` on the prover.
    pub fn compilation(&self) -> Option<&Compilation> {
        self.compilation.as_ref()
    }

    /// What the rules show about the game, unless they are too large to ground in about a second.
    pub fn metagame(&self) -> Option<&Metagame> {
        self.playing.theory.survey().map(|survey| &survey.report)
    }

    /// Whether the rules say that the game has ended. It is also over when a role has no move.
    pub fn is_terminal(&self, state: State<'_>) -> Result<bool, Fault> {
        Ok(self.playing.stuck_roles(state)?.is_none())
    }

    /// The roles that must move and cannot, in a state that is not terminal. If none is in control, that is all of them.
    pub(crate) fn roles_without_moves(&self, state: State<'_>) -> Result<Vec<Role>, Fault> {
        Ok(self.playing.stuck_roles(state)?.unwrap_or_default())
    }
}
