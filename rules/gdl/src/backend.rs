//! What the prover and compiled code each provide.

use plywood_game::{Batch, Fault, Goal, Move, Role, RoleMoves, Signing, State, StateBuf, Word};

use crate::program::Agent;
use crate::term::{Term, Terms};

/// What one lane did in one step.
pub(crate) struct LaneStep {
    /// For each agent, the rank of its move and the number of its moves.
    pub choices: Vec<(usize, usize)>,
    /// The facts afterwards, by their places in the universe.
    pub facts: Vec<usize>,
}

/// One lane's game.
pub(crate) struct Lane {
    pub steps: Vec<LaneStep>,
    /// If it has ended.
    pub points: Option<Vec<u64>>,
}

/// Why some facts do not make a state.
pub(crate) enum NoState {
    /// The grounding does not have this fact.
    Unreachable(Term),
    Fault(Fault),
}

/// Runs the rules. Two back ends of one game agree on facts, signatures and the order of moves, but not on encodings.
pub(crate) trait Backend: Send + Sync + 'static {
    fn state_words(&self) -> usize;

    fn state(&self, facts: &[Term]) -> Result<StateBuf, NoState>;

    fn facts(&self, state: State<'_>) -> Vec<Term>;

    /// Adds each agent's moves to `out` as one role's, unless the state is terminal, and says whether it is.
    fn list(&self, state: State<'_>, out: &mut RoleMoves) -> Result<bool, Fault>;

    /// What an agent does in a step, or in its own part of one.
    fn move_of(&self, state: State<'_>, agent: Agent, step: Move) -> Result<Term, Fault>;

    fn play(&self, state: State<'_>, step: Move, signing: Signing, next: &mut [Word]) -> Result<(), Fault>;

    fn goal(&self, state: State<'_>, role: Role) -> Result<Option<Goal>, Fault>;

    fn batch(&self, _seed: u64) -> Option<Box<dyn Batch>> {
        None
    }

    /// Some games of a batch in full, and the facts that they number.
    fn trace(&self, _starts: &[State<'_>], _steps: usize, _seed: u64) -> Result<(Vec<Lane>, Vec<Term>), Fault> {
        Ok(Default::default())
    }
}

/// Makes sure that terms from a back end are known.
pub(crate) fn known(terms: &mut Terms, mut list: Vec<Term>) -> Vec<Term> {
    list.iter().for_each(|&term| terms.know(term));
    terms.sort(&mut list);
    list
}
