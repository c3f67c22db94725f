//! The compiler's passes, in order.

use std::fmt;
use std::sync::Arc;

use super::backend::{Field, Native};
use super::budget::{Budget, Compiled, Meter};
use super::circuit::Sums;
use super::ground::{self, Propnet};
use super::lanes::{self, Sliced};
use super::layout::Layout;
use super::reach::{self, Universe};
use super::vectors::Vectors;
use super::words::Draft;
use crate::prover::Prover;
use crate::split::{Splitting, split};
use crate::term::Terms;
use crate::theory::Theory;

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
    let program = Arc::new(split(&theory.program, Splitting::EachVariable));
    let mut prover = Prover::relaxed(program, theory.terms.clone(), meter.allowance());
    let universe = reach::explore(theory, &mut prover, meter)?;
    let fields = Field::for_each_agent(&universe)?;
    let propnet = ground::ground(theory, &mut prover, &universe, Sums::Factored, meter.during("building the circuit"))?;
    let Prover { terms, .. } = { prover };

    let meter = meter.during("generating code");
    let gates = propnet.circuit.cone(propnet.outputs()).len();
    // Tries each layout, and keeps the one with the least code.
    let layouts = Layout::candidates(&theory.program, &terms, &universe.facts, gates);
    let drafts = layouts.into_iter().map(|layout| Draft::new(&propnet, layout, meter));
    let best = drafts.reduce(|best, other| Ok(std::cmp::min_by_key(best?, other?, Draft::operations)));
    let draft = best.expect("there is a first")?;
    let word_operations = draft.operations();
    let words = draft.assemble(&propnet, meter)?;
    let sliced = Sliced::new(&propnet, &words.layout, budget.vectors, meter)?;
    let compilation = Compilation {
        facts: universe.facts.len(),
        moves: universe.moves.iter().map(Vec::len).sum(),
        gates,
        word_operations,
        vector_operations: sliced.operations,
        vectors: budget.vectors,
    };
    Ok((Native::new(theory.clone(), &terms, universe.facts, &propnet, fields, words, sliced), compilation))
}

/// The circuit in the shape of the rules, if so many of the prover's steps are enough to make it.
pub(crate) fn plain_propnet(theory: &Theory, steps: u64) -> Compiled<(Terms, Universe, Propnet)> {
    let meter = Meter::counting(steps);
    let mut prover = Prover::relaxed(theory.program.clone(), theory.terms.clone(), meter.allowance());
    let universe = reach::explore(theory, &mut prover, meter)?;
    let propnet = ground::ground(theory, &mut prover, &universe, Sums::Plain, meter)?;
    Ok((prover.terms, universe, propnet))
}
