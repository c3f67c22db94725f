//! The deadline of a built-in player's search, and the way back for the moves that it finds.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crossbeam::channel::Sender;

/// One stretch of thinking. It ends when this is dropped.
pub(super) struct SearchControl {
    pub deadline: Instant,
    pub is_cancelled: Arc<AtomicBool>,
    pub suggestions: Sender<String>,
}

impl SearchControl {
    pub fn suggest(&self, choice: String) {
        // Once the answer has gone, nobody listens.
        let _ = self.suggestions.send(choice);
    }

    pub fn is_over(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed) || Instant::now() >= self.deadline
    }

    /// When so much of the time that is left will be gone.
    pub fn after(&self, share: f64) -> Instant {
        Instant::now() + self.deadline.saturating_duration_since(Instant::now()).mul_f64(share)
    }
}
