//! A GDL game, ready to play.

use std::sync::{Arc, OnceLock};

use plywood_diagnostic::{Problem, RuleErrors, Severity, Span};
use plywood_game::{Fault, Ruleset, State};

use crate::backend::Backend;
use crate::boards::Board;
use crate::compile::{Budget, Compilation, NotCompiled, compile};
use crate::prover_backend::ProverBackend;
use crate::state_machine::StateMachine;
use crate::theory::Theory;
use crate::{Metagame, Rules};

/// A GDL game, on the prover or compiled. It is cheap to clone.
///
/// The two have the same signatures and list moves in the same order. A state passes from one to the other through
/// [`Game::encode`] and [`Game::decode`].
#[derive(Clone)]
pub struct Gdl {
    game: Arc<dyn Ruleset>,
    pub(crate) machine: Arc<StateMachine<dyn Backend>>,
    compilation: Option<Compilation>,
    pub(crate) boards: Arc<OnceLock<Vec<Board>>>,
}

impl Gdl {
    /// The game on the prover, which is ready at once.
    pub fn new(rules: Rules) -> Result<Self, RuleErrors> {
        let refuse = |problem| RuleErrors(vec![rules.locate(problem, Severity::Error)]);
        let theory = Arc::new(Theory::new(rules.clone()).map_err(refuse)?);
        StateMachine::new(theory.clone(), Arc::default(), ProverBackend::new(theory)).map(Self::on).map_err(|fault| {
            refuse(Problem::new(Span::default(), fault.to_string(), "look at the rules for `control`"))
        })
    }

    /// The same game as native code, if that can be made within the budget.
    pub fn compile(&self, budget: &Budget) -> Result<Self, NotCompiled> {
        let (backend, compilation) = compile(&self.machine.theory, budget)?;
        let machine = StateMachine::new(self.machine.theory.clone(), self.machine.analysis.clone(), backend)?;
        Ok(Self { compilation: Some(compilation), boards: self.boards.clone(), ..Self::on(machine) })
    }

    fn on(machine: StateMachine<impl Backend>) -> Self {
        let erased = machine.copy_on::<dyn Backend>(machine.backend.clone());
        Self { machine: Arc::new(erased), game: Arc::new(machine), compilation: None, boards: Arc::default() }
    }

    /// The game.
    pub fn game(&self) -> &Arc<dyn Ruleset> {
        &self.game
    }

    /// Its rules.
    pub fn rules(&self) -> &Rules {
        &self.machine.theory.rules
    }

    /// What the compiler made, or `None` on the prover.
    pub fn compilation(&self) -> Option<&Compilation> {
        self.compilation.as_ref()
    }

    /// What the rules show about the game, unless they are too large to ground in about a second.
    pub fn metagame(&self) -> Option<&Metagame> {
        self.machine.analysis().map(|analysis| &analysis.report)
    }

    /// Whether the rules say that the game has ended. It is also over when a role has no move.
    pub fn is_terminal(&self, state: State<'_>) -> Result<bool, Fault> {
        Ok(self.machine.stuck_roles(state)?.is_none())
    }
}
