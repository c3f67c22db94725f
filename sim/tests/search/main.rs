//! The search, alone and on simulated clusters.

mod exactness;
mod general;
mod mishaps;
mod proofs;
mod shortcuts;
mod support;
mod sweeps;
