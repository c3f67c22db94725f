//! The transposition table: a lock-free cache of search results, shared by a machine's threads.
//!
//! Plywood reports proofs, so the table trades room for certainty: an entry takes 16 bytes, to verify the whole 64-bit
//! signature. Losing an entry costs time, and never changes a proven answer.

mod entry;
mod memory;
mod table;

pub use entry::{Entry, Keyed, PackedEntry, StoredBound};
pub use table::{Generation, Table, TableError};
