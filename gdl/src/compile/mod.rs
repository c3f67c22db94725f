//! The compiler: rules to a ground circuit, and that to native code for one state and for 512 at once.

mod backend;
mod budget;
pub(crate) mod circuit;
mod ground;
mod lanes;
mod layout;
mod reach;
mod tape;
mod words;

use std::fmt;
use std::sync::Arc;

use backend::{Field, Native, Parts};
pub use budget::{Budget, NotCompiled};
use budget::{Compiled, Meter};
use circuit::Sums;
pub(crate) use ground::Network;
pub(crate) use lanes::Lane;
use lanes::Sliced;
pub use lanes::Vectors;
use layout::{Inner, Layout};
pub(crate) use reach::Universe;
use words::Draft;

use crate::prover::Prover;
use crate::split::{Splitting, split};
use crate::term::Term;
use crate::theory::Theory;

/// Only one layout is tried for a circuit with more gates than this.
const MOST_GATES_TO_RETRY: usize = 300_000;

/// What the compiler made of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compilation {
    /// The facts that could ever be true.
    pub facts: usize,
    /// The moves that could ever be legal, for all roles together.
    pub moves: usize,
    /// The gates of the circuit.
    pub gates: usize,
    /// The word operations that list one state's moves and play one.
    pub word_operations: usize,
    /// The vector operations of one step of batched playouts.
    pub vector_operations: usize,
    /// What those run on.
    pub vectors: Vectors,
}

impl fmt::Display for Compilation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { facts, moves, gates, word_operations, vector_operations, vectors } = self;
        write!(f, "{facts} facts, {moves} moves, {gates} gates; a step takes {word_operations} word operations, ")?;
        write!(f, "or {vector_operations} {vectors} operations for {} games", lanes::LANES)
    }
}

pub(crate) fn compile(theory: &Arc<Theory>, budget: &Budget) -> Compiled<(Native, Compilation)> {
    let meter = Meter::start(budget).during("grounding");
    meter.check(0)?;
    let mut prover = Prover::relaxed(Arc::new(split(&theory.program, Splitting::EachVariable)), theory.terms.clone());
    prover.allowance = meter.allowance();
    let universe = reach::explore(theory, &mut prover, meter)?;
    let fields = Field::for_each_seat(&universe)?;
    let network = ground::ground(theory, &mut prover, &universe, Sums::Factored, meter.during("building the circuit"))?;
    let Prover { terms, .. } = { prover };

    let meter = meter.during("generating code");
    let gates = network.circuit.cone(network.outputs()).len();
    let draft = best_draft(theory, &terms, &universe.facts, &network, gates, meter)?;
    let (layout, word_operations) = (draft.layout.clone(), draft.operations());
    let words = draft.assemble(&network, meter)?;
    let sliced = Sliced::new(&network, &layout, theory.takes_turns(), budget.vectors, meter)?;
    let compilation = Compilation {
        facts: universe.facts.len(),
        moves: universe.moves.iter().map(Vec::len).sum(),
        gates,
        word_operations,
        vector_operations: sliced.operations(),
        vectors: budget.vectors,
    };
    let parts = Parts { terms: &terms, universe: &universe, network: &network, layout: &layout, fields, words, sliced };
    Ok((Native::new(theory.clone(), parts), compilation))
}

/// The circuit in the shape of the rules, if so many of the prover's steps are enough to make it.
pub(crate) fn plain_network(theory: &Theory, steps: u64) -> Compiled<(crate::term::Terms, Universe, Network)> {
    let (meter, mut prover) = (Meter::counting(steps), Prover::relaxed(theory.program.clone(), theory.terms.clone()));
    prover.allowance = meter.allowance();
    let universe = reach::explore(theory, &mut prover, meter)?;
    let network = ground::ground(theory, &mut prover, &universe, Sums::Plain, meter)?;
    Ok((prover.terms, universe, network))
}

/// Tries each layout, and keeps the one with the least code.
fn best_draft(
    theory: &Theory,
    terms: &crate::term::Terms,
    facts: &[Term],
    network: &Network,
    gates: usize,
    meter: Meter,
) -> Compiled<Draft> {
    let successions = layout::successions(&theory.program);
    let mut layouts = Vec::new();
    for inner in
        [Inner::Longest, Inner::First, Inner::Last].into_iter().take(if gates > MOST_GATES_TO_RETRY { 1 } else { 3 })
    {
        let layout = Layout::new(terms, facts, &successions, inner);
        layouts.extend((!layouts.contains(&layout)).then_some(layout));
    }
    let drafts = layouts.into_iter().map(|layout| Draft::new(network, layout, meter));
    drafts.reduce(|best, other| Ok(std::cmp::min_by_key(best?, other?, Draft::operations))).expect("there is a first")
}
