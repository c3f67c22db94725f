//! IDA* for puzzles (Korf): depth-first searches with a threshold on the length, which rises until one finds a solution.
//!
//! The children of a node do not depend on each other, so in parallel they are all free at once. Only passes with an
//! admissible estimate prove anything. An estimate that may be too high only guides passes of its own.

mod algorithm;
mod breadth_first;
mod kernel;
mod node;
mod root;
mod sizes;
mod thresholds;

pub(crate) use algorithm::Ida;
