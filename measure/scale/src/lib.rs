//! Speedup experiments: the suites, the arithmetic and the reports. The command line does the runs.
#![forbid(unsafe_code)]

mod experiment;
mod files;
mod plots;
mod records;
mod row;
mod suite;
mod text;

pub use experiment::{Experiment, Hardware, ParallelRun, Round, Setup, Variant};
pub use row::{Row, Summary};
pub use suite::{Phase, generate_suite};
