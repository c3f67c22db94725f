//! What the root's machine writes down, so that a restart does not search it again.

use std::time::Duration;

use plywood_game::{Fingerprint, Signature};
use plywood_table::Keyed;
use serde::{Deserialize, Serialize};

use crate::{Solved, Work};

/// Something that is true whatever has happened since. A pass is identified by its position and its query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Found {
    /// The result of a whole pass.
    Pass(Signature, Solved),
    /// The result of one of the root's children in a pass.
    Child(Signature, Fingerprint, Solved),
    /// A fault has made the root change its plan.
    ChangeOfPlan,
    /// Table entries from the top of the tree.
    Top(Vec<Keyed>),
    /// All of the history heuristic's credit, by slot. Without it a search would try other moves, which the entries
    /// know nothing about.
    History(Vec<(u16, u32)>),
}

/// A step forward, and what the analysis had taken by then.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    /// The step.
    pub found: Found,
    /// The search time.
    pub elapsed: Duration,
    /// The work of all processors.
    pub work: Work,
}
