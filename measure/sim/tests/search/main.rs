//! The search, alone and on simulated clusters.

mod exactness;
mod failures;
mod general;
mod metagame;
mod proofs;
mod puzzles;
mod restarts;
mod sampling;
mod scheduling;
mod shortcuts;
mod speedup;
mod sums;
mod support;
mod sweeps;
