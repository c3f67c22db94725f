//! What the prover and compiled code each provide.

use plywood_game::{Batch, Fault, Goal, Move, Role, RoleMoves, Signing, State, StateBuf, Word};

use crate::compile::Lane;
use crate::term::{Term, Terms};
use crate::theory::Seat;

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

    /// Adds each seat's moves to `out` as one role's, unless the state is terminal, and says whether it is.
    fn list(&self, state: State<'_>, out: &mut RoleMoves) -> Result<bool, Fault>;

    /// What a seat does in a step, or in its own part of one.
    fn move_of(&self, state: State<'_>, seat: Seat, step: Move) -> Result<Term, Fault>;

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
