//! Everything that a front end makes of a rule file.

use crate::{Batches, Deductions, Notation, Pictures, StateBuf};

/// A [`Game`](crate::Game) with its start, its notation, its pictures, its batches and what its rules prove.
pub trait Ruleset: Notation + Pictures + Batches + Deductions {
    /// The initial state.
    fn initial(&self) -> StateBuf;
}
