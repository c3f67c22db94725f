//! The search, alone and on simulated clusters.

mod exactness;
mod general;
mod metagame;
mod mishaps;
mod proofs;
mod sampling;
mod shortcuts;
mod support;
mod sweeps;
