//! Starts and removes a cluster's processes, through ssh or Slurm, and writes units for systemd.
//!
//! Whatever comes from the cluster file reaches other programs as an argument, never as shell code.
#![forbid(unsafe_code)]

pub mod daemon;
mod outcome;
mod plan;
pub mod slurm;
pub mod ssh;
pub mod systemd;
mod tool;

pub use outcome::{DeployError, Outcome, Visit};
pub use plan::{Launcher, Needs, Plan};
