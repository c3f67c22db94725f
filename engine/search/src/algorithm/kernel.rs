//! One processor's private depth-first search, which is also the sequential baseline.

use plywood_game::{Fault, Fingerprint};

use super::forecast::Stack;
use super::job::{Solved, Task};
use super::split::Handover;
use super::workspace::Workspace;

/// A kernel keeps its own stack of frames. It can therefore pause after any node, and hand over the frames at the bottom
/// of its stack without losing work. One that is never asked to pays nothing for either.
pub(crate) trait Kernel: Send {
    /// Drops the task that it had, and takes this one.
    fn start(&mut self, task: &Task) -> Result<(), Fault>;

    /// Searches until the task is solved, or `space.work.nodes` reaches `pause_at`.
    fn run(&mut self, space: &mut Workspace, pause_at: u64) -> Result<Option<Solved>, Fault>;

    /// Hands over the lowest frame, if its subtree has taken `least_nodes` so far. The kernel's task is then the
    /// child named in the handover or, if none is, gone. Without this, each task is searched by one processor.
    fn hand_over(&mut self, _space: &mut Workspace, _least_nodes: u64) -> Result<Option<Handover>, Fault> {
        Ok(None)
    }

    /// The frames that it has not handed over, to forecast from.
    fn stack(&self, _space: &Workspace) -> Stack {
        Stack::default()
    }
}

/// Makes the line from the state in `slot`, with the step to that state, the line of the frame above it.
#[inline]
pub(crate) fn adopt_line(lines: &mut [Vec<Fingerprint>], slot: usize, step: Fingerprint) {
    let (above, below) = lines.split_at_mut(slot);
    above[slot - 1].clear();
    above[slot - 1].push(step);
    above[slot - 1].extend_from_slice(&below[0]);
}
