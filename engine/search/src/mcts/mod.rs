//! Monte Carlo tree search for any number of roles: UCT (Kocsis and Szepesvári), with proofs backed up as in MCTS-Solver
//! (Winands and others).
//!
//! Each processor grows a [tree](tree::Tree) of its own, which outlives the analysis and so serves the next move too.
//! Processors tell each other what they have counted near the root, and tell the root's machine how things stand.
//! Counts are advice, so one that is lost or late does no harm, and a proof is true wherever it was found.

mod algorithm;
mod arms;
mod counts;
mod descent;
mod forest;
mod proofs;
mod root;
mod tree;

pub(crate) use algorithm::DEFINITION;
