//! One machine's part of the Young Brothers Wait tree of one analysis.
//!
//! Invariants:
//!
//! - Every job is in exactly one place. A job that a thief has stays its owner's: if the thief goes, the job returns to
//!   its node, and whatever arrives for an id that is gone is ignored.
//! - Nobody waits. A node with children out is simply left here, and is carried on by whichever result comes last.
//! - A node's later children are handed out only once its eldest is settled, unless all are expected to be needed.
//! - Only a finished node is stored in the table, and a cancelled job leaves no trace.

mod critical_path;
mod free_nodes;
mod job;
mod split;
mod survey;
mod tree;

pub(crate) use job::{Assignment, Client, Event, Source};
pub(crate) use tree::Tree;
