//! Checkpoints.

use std::time::Duration;

use plywood_game::{Fingerprint, Signature};
use plywood_search::{Bound, Checkpoint, Score, Value};

use super::analysis::{microseconds, prospect_from_wire, prospect_to_wire};
use crate::wire;

impl From<Checkpoint> for wire::Checkpoint {
    fn from(checkpoint: Checkpoint) -> Self {
        let Value { floor, ceiling } = checkpoint.value;
        Self {
            pass: checkpoint.pass.0,
            child: checkpoint.child.map(|child| child.0),
            floor: floor.score.get().into(),
            floor_proven: floor.proven,
            floor_reach: floor.reach.into(),
            ceiling: ceiling.score.get().into(),
            ceiling_proven: ceiling.proven,
            ceiling_reach: ceiling.reach.into(),
            line: checkpoint.line.into_iter().map(|step| step.0).collect(),
            nodes: checkpoint.nodes,
            prospect: checkpoint.prospect.map(prospect_to_wire),
            microseconds: microseconds(checkpoint.elapsed),
            total_nodes: checkpoint.total_nodes,
            build: None,
        }
    }
}

impl From<wire::Checkpoint> for Checkpoint {
    fn from(given: wire::Checkpoint) -> Self {
        let bound = |score, proven, reach: u32| Bound {
            score: Score::new(score),
            proven,
            reach: reach.try_into().unwrap_or(u8::MAX),
        };
        Self {
            pass: Signature(given.pass),
            child: given.child.map(Fingerprint),
            value: Value {
                floor: bound(given.floor, given.floor_proven, given.floor_reach),
                ceiling: bound(given.ceiling, given.ceiling_proven, given.ceiling_reach),
            },
            line: given.line.into_iter().map(Fingerprint).collect(),
            nodes: given.nodes,
            prospect: given.prospect.and_then(prospect_from_wire),
            elapsed: Duration::from_micros(given.microseconds),
            total_nodes: given.total_nodes,
        }
    }
}
