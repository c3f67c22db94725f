//! Runs Plywood and a peer in turn on the same work, checks that their answers agree, and prints the ratio.
//!
//! It drives a `plywood` binary and links none of its crates, so one harness can measure any two builds.
#![forbid(unsafe_code)]

mod comparisons;
mod error;
mod harness;
mod plywood;
mod program;
mod run;
mod sheet;
mod table;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::comparisons::Comparison;
use crate::error::Error;

fn main() -> ExitCode {
    let table = Comparison::parse().run();
    let Err(error) = table.and_then(|table| write!(std::io::stdout(), "{table}").map_err(Error::Print)) else {
        return ExitCode::SUCCESS;
    };
    let _ = writeln!(std::io::stderr(), "error: {error}");
    error.exit_code()
}
