//! The search, alone and on simulated clusters.

mod exactness;
mod general;
mod metagame;
mod mishaps;
mod proofs;
mod puzzles;
mod sampling;
mod shortcuts;
mod sums;
mod support;
mod sweeps;
