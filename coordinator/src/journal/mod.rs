//! The journal: jobs, their results, and checkpoints of the positions under way, in one SQLite file.
//!
//! Invariants: each change is one transaction, which is on the disk before it returns. A job's `finished` is the place
//! of its first position with no result. A file that is not a whole journal of a known version is never written to.

mod file;
mod queries;

pub use file::{Journal, JournalError};
pub use queries::Unfinished;
