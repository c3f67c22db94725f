//! What a node is expected to turn out as (Knuth and Moore), which decides when its children are free (Feldmann's YBWC*).

use serde::{Deserialize, Serialize};

/// How a node's children depend on each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum NodeType {
    /// Every child is searched, and the eldest sets the bound for the others.
    Principal,
    /// The eldest child is expected to cut it off.
    #[default]
    Cut,
    /// Every child is expected to fail.
    All,
    /// No child's result matters to another, as in a puzzle.
    Independent,
}

impl NodeType {
    /// Only the eldest child of a node that is not expected to fail is expected to be a good move.
    pub(crate) fn of_child(self, is_eldest: bool, flips: bool) -> Self {
        let is_good = is_eldest && self != Self::All;
        if is_good == flips { Self::All } else { Self::Cut }
    }

    /// About how many later children take as long as the eldest, which has the best move and no brother's entries.
    pub(crate) fn weight_of_eldest(self) -> u64 {
        if self == Self::Independent { 1 } else { 3 }
    }
}
