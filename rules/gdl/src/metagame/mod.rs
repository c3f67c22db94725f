//! What the rules show about a game before it is played. It is read off the ground circuit, so names play no part.
//!
//! Every finding holds for any mix of the facts that grounding finds, and so in any position made of them. The work is
//! bounded by counts and not by time, so every machine finds the same, whatever its back end.

mod analysis;
mod reduced;
mod relevance;
mod simplifier;
mod stages;
mod structure;
mod sum;
mod symmetry;

pub(crate) use analysis::Analysis;
pub use analysis::Metagame;
pub(crate) use reduced::Reduced;
