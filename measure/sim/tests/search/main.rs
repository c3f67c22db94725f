//! The search, alone and on simulated clusters.

mod exactness;
mod failures;
mod general;
mod metagame;
mod proofs;
mod puzzles;
mod sampling;
mod shortcuts;
mod sums;
mod support;
mod sweeps;
