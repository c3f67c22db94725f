//! Speedup experiments: the suites, the arithmetic and the reports. The command line does the runs.
#![forbid(unsafe_code)]

mod experiment;
mod files;
mod hardware;
mod plots;
mod records;
mod row;
mod suite;
mod text;

pub use experiment::{Experiment, Round, Setup, Trial, Variant};
pub use hardware::Hardware;
pub use row::{Row, Summary};
pub use suite::{Phase, generate_suite};
