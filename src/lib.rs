//! Plywood: a distributed, parallel game-tree search cluster.
//!
//! This crate is the command line. To search with knowledge of your own, add it to a [`Registry`] and hand that to
//! [`run`] from your own `main`: the binary then has every command, `worker` included.
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use plywood::{Fault, Knowledge, Registry, State};
//!
//! struct Pessimist;
//!
//! impl Knowledge for Pessimist {
//!     fn evaluate(&self, _state: State<'_>) -> Result<i32, Fault> {
//!         Ok(-1)
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     let mut registry = Registry::default();
//!     registry.add("pessimist", |_game| Ok(Arc::new(Pessimist)));
//!     plywood::run(registry)
//! }
//! ```
#![forbid(unsafe_code)]

mod arguments;
mod commands;
mod compile_arguments;
mod connection;
mod databases;
mod display;
mod engine;
mod entrants;
mod failure;
mod input;
mod interrupt;
mod listener;
mod local_cluster;
mod output;
mod positions;
mod results;
mod review;
mod search_arguments;

use std::process::ExitCode;

use clap::Parser;
pub use plywood_game::{
    Bounds, Children, Endgame, Estimate, Fault, Knowledge, Outlook, Quiescence, Role, State, Worth,
};
pub use plywood_games::{LoadedGame, Registry};
pub use plywood_multigame::{Board, Field, Multigame, Piece, Selection};

/// Runs the command in the process's arguments, with this knowledge on offer.
pub fn run(registry: Registry) -> ExitCode {
    commands::Cli::parse().run(registry).map_or_else(failure::Failure::exit, |()| ExitCode::SUCCESS)
}
