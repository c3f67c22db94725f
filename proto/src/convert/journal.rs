//! Checkpoints.

use std::time::Duration;

use plywood_game::{Fingerprint, Signature};
use plywood_search::{Bound, Checkpoint, Payload, Score, Solved, Value};

use super::analysis::microseconds;
use crate::wire;

impl From<Checkpoint> for wire::Checkpoint {
    fn from(Checkpoint { pass, child, solved, elapsed, total_nodes }: Checkpoint) -> Self {
        Self {
            pass: pass.0,
            child: child.map(|child| child.0),
            value: Some(solved.value.0),
            line: solved.line.into_iter().map(|step| step.0).collect(),
            nodes: solved.nodes,
            microseconds: microseconds(elapsed),
            total_nodes,
            ..Self::default()
        }
    }
}

impl From<wire::Checkpoint> for Checkpoint {
    fn from(given: wire::Checkpoint) -> Self {
        let bound = |score, proven, reach: u32| Bound { score: Score::new(score), proven, reach: reach.min(255) as u8 };
        // Only alpha-beta names its passes as release 0.1 did, so no other algorithm is given such a value.
        let migrated = Value {
            floor: bound(given.floor, given.floor_proven, given.floor_reach),
            ceiling: bound(given.ceiling, given.ceiling_proven, given.ceiling_reach),
        };
        let value = given.value.map_or_else(|| Payload::of(&migrated), Payload);
        Self {
            pass: Signature(given.pass),
            child: given.child.map(Fingerprint),
            solved: Solved {
                value,
                line: given.line.into_iter().map(Fingerprint).collect(),
                nodes: given.nodes,
                critical_path: 0,
            },
            elapsed: Duration::from_micros(given.microseconds),
            total_nodes: given.total_nodes,
        }
    }
}
