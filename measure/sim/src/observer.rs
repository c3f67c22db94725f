//! Watches a run.

use std::ops::ControlFlow;
use std::time::Duration;

use plywood_search::{Checkpoint, Message, PeerId, Progress};

/// Watches a run.
pub trait Observer {
    /// Called every few milliseconds of real time, with the virtual time.
    fn poll(&mut self, now: Duration) -> ControlFlow<()>;

    /// A message has been sent.
    fn sent(&mut self, _from: PeerId, _to: PeerId, _message: &Message) {}

    /// The coordinator has recorded something.
    fn recorded(&mut self, _checkpoint: &Checkpoint) {}

    /// The coordinator has said how a position stands.
    fn progressed(&mut self, _progress: Progress) {}
}

impl<F: FnMut(Duration) -> ControlFlow<()>> Observer for F {
    fn poll(&mut self, now: Duration) -> ControlFlow<()> {
        self(now)
    }
}
