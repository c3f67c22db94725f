//! The counts of Monte Carlo search.

use plywood_game::{Goal, Signature};
use plywood_search::{ArmCount, Proof, Summary};

use crate::wire::{Samples, samples};

pub(super) fn to_wire(Summary { arms, lines, means, proof }: Summary) -> Samples {
    let wire_proof = |Proof { goals, steps }| samples::Proof {
        goals: goals.iter().map(|goal| goal.points()).collect(),
        steps: steps.into(),
    };
    let arm = |ArmCount { node, arm, visits, points, proof }| samples::Arm {
        node: node.0,
        proof: proof.map(wire_proof),
        arm,
        visits,
        points,
    };
    let lines = lines.into_iter().map(|arms| samples::Line { arms }).collect();
    Samples { arms: arms.into_iter().map(arm).collect(), lines, means, proof: proof.map(wire_proof) }
}

/// A proof that is not valid is left out.
pub(super) fn from_wire(Samples { arms, lines, means, proof }: Samples) -> Summary {
    let own_proof = |samples::Proof { goals, steps }| {
        Some(Proof { goals: goals.into_iter().map(Goal::new).collect::<Option<_>>()?, steps: steps.try_into().ok()? })
    };
    let arm = |samples::Arm { node, arm, visits, points, proof }| ArmCount {
        node: Signature(node),
        proof: proof.and_then(own_proof),
        arm,
        visits,
        points,
    };
    let lines = lines.into_iter().map(|line| line.arms).collect();
    Summary { arms: arms.into_iter().map(arm).collect(), lines, means, proof: proof.and_then(own_proof) }
}
