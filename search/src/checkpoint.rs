//! What a coordinator writes down, so that a restart does not search it again.

use std::time::Duration;

use plywood_game::{Fingerprint, Signature};

use crate::node::{Solved, Task};
use crate::{Prospect, Value};

/// A finished search of the root, or of one of its children. Its value is true whatever has happened since.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    /// Identifies the search of the root: its position, depth and window.
    pub pass: Signature,
    /// The child, or `None` if the whole pass is finished.
    pub child: Option<Fingerprint>,
    /// What was found.
    pub value: Value,
    /// The best line.
    pub line: Vec<Fingerprint>,
    /// The size of the subtree.
    pub nodes: u64,
    /// What max-n found.
    pub prospect: Option<Prospect>,
    /// The analysis's search time so far.
    pub elapsed: Duration,
    /// Its nodes so far.
    pub total_nodes: u64,
}

impl Checkpoint {
    /// The pass of a checkpoint that only says that the analysis has changed to max-n.
    pub(crate) const CHANGE_TO_MAX_N: Signature = Signature(0);

    pub(crate) fn pass_of(task: &Task) -> Signature {
        let [alpha, beta] = [task.window.alpha, task.window.beta].map(|score| u64::from(score.get() as u16));
        task.heuristic.salted(Signature(task.state.as_state().fingerprint().0))
            ^ Signature(alpha << 24 | beta << 8 | u64::from(task.depth.plies())).scrambled()
    }

    pub(crate) fn into_solved(self) -> Solved {
        Solved { value: self.value, line: self.line, nodes: self.nodes, prospect: self.prospect }
    }
}
