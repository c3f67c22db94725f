//! The trait that a stealing policy implements.

use crate::PeerId;

/// Whom one thief asks for work, when it has no better idea.
pub(super) trait Policy: Send {
    /// One of the other workers, which are in order, or `None` for the machine that holds the root.
    fn victim(&mut self, workers: &[PeerId]) -> Option<PeerId>;
}
