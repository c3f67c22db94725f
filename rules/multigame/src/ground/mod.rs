//! The rules of a small game of two, run on an unknown position.
//!
//! The finger and the hand stay concrete, and what is on the fields becomes a formula. Each way through `main` then is a
//! condition and an effect, whatever statements it was written with. [`crate::derive`] proves its facts from those.

mod algebra;
mod cube;
mod looking;
mod rewriting;
#[cfg(test)]
mod tests;
mod ways;

pub(crate) use algebra::{Algebra, Amount, Atom, Formula, Number, Term};
pub(crate) use cube::Cube;
pub use cube::MOST_PIECES;
pub(crate) use rewriting::{Rewriter, Substitution};
pub(crate) use ways::{Cell, Effect, End, GroundSide, Grounder};
