//! One machine's part of the Young Brothers Wait tree of one analysis.
//!
//! Invariants:
//!
//! - Every job is in exactly one place. A job that a thief has stays its owner's: if the thief goes, the job returns to
//!   its node, and whatever arrives for an id that is gone is ignored.
//! - Nobody waits. A node with children out is simply left here, and is carried on by whichever result comes last.
//! - A principal node's later children are handed out only once its eldest is settled.
//! - A job's doubt is its node's, plus what each elder brother that is out casts. It only decides the order of the work.
//! - Only a finished node is stored in the table, and a cancelled job leaves no trace.

mod critical_path;
mod doubt;
mod free_nodes;
mod job;
mod priorities;
mod split;
mod survey;
mod tree;

pub use doubt::Doubt;
pub(crate) use job::{Assignment, Client, Event, Source};
pub(crate) use priorities::Demand;
pub(crate) use tree::Tree;
