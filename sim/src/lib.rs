//! The production search on a simulated cluster.
//!
//! Nodes are really searched, by the same machines and table servers that a real cluster runs. Only the clock and the
//! network are modelled, so a run depends on nothing but its [`Model`] and its [`Schedule`].
#![forbid(unsafe_code)]

mod host;
mod model;
mod network;
mod run;
mod simulator;

pub use model::{Bandwidth, Mishap, Model, Schedule, Speed};
pub use simulator::{Observer, SimulationError, Simulator};
