//! What processors tell each other. Nothing here depends on a back end's layout.

use plywood_game::{Goal, Role, Signature};
use serde::{Deserialize, Serialize};

use crate::general::preference;

/// A goal's point is this many units, so that the mean of a few games is a whole number.
pub(super) const UNITS: u64 = 256;

/// A summary keeps the best lines of this many processors.
const MOST_LINES: usize = 8;

/// What a position is worth under best play, by the rule of max-n.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Proof {
    /// Each role's goal.
    pub goals: Vec<Goal>,
    /// The steps to the end, along the line that was found.
    pub steps: u16,
}

/// What has been counted for an arm: one role's move in one position.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ArmCount {
    /// The position.
    pub node: Signature,
    /// Its place among the moves of the roles that choose.
    pub arm: u32,
    /// The leaves under it.
    pub visits: u64,
    /// The sum of what they gave its role, in 256ths of a point.
    pub points: u64,
    /// What it leads to, if that is known.
    pub proof: Option<Proof>,
}

/// How things stand at the root, as some processors see it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Summary {
    /// Every arm of the root, in order.
    pub arms: Vec<ArmCount>,
    /// Best lines, each with an arm for every role that chooses in every step.
    pub lines: Vec<Vec<u32>>,
    /// For each role, the mean of all leaves, in 256ths of a point.
    pub means: Vec<u64>,
    /// The root's own.
    pub proof: Option<Proof>,
}

impl ArmCount {
    /// In points. A proof overrules the samples.
    pub(super) fn worth(&self, role: Role) -> f64 {
        self.proof.as_ref().map_or(self.mean(), |proof| proof.goals[role.index()].points().into())
    }

    fn mean(&self) -> f64 {
        self.points as f64 / (UNITS as f64 * self.visits.max(1) as f64)
    }
}

/// The arm to play: the one visited most, unless a proven one is as good. Of equal proofs it is the quickest win, or
/// else the one where the others are likeliest to go wrong.
pub(super) fn best_arm(arms: &[ArmCount], role: Role) -> Option<&ArmCount> {
    let open = arms.iter().rev().filter(|arm| arm.proof.is_none()).max_by_key(|arm| (arm.visits, arm.points));
    let proven = arms.iter().rev().filter_map(|arm| Some((arm, arm.proof.as_ref()?))).max_by_key(|(arm, proof)| {
        let haste = (proof.goals[role.index()] > Goal::EVEN).then_some(std::cmp::Reverse(proof.steps));
        (preference(&proof.goals, role), haste, arm.mean().to_bits())
    });
    let is_as_good = |arm: &&ArmCount| {
        open.is_none_or(|open| arm.worth(role) >= open.worth(role) && arm.worth(role) > Goal::WORST.points().into())
    };
    proven.map(|(arm, _)| arm).filter(is_as_good).or(open)
}

impl Summary {
    /// Whether its proofs are for a game of so many roles.
    pub fn fits(&self, roles: usize) -> bool {
        let mut proofs = self.arms.iter().flat_map(|arm| &arm.proof).chain(&self.proof);
        proofs.all(|proof| proof.goals.len() == roles)
    }

    /// A processor's counts include those that it was told of, so the sums are votes, and not numbers of games.
    pub fn merged<'a>(each: impl Iterator<Item = &'a Self>) -> Self {
        let mut each = each.filter(|summary| !summary.arms.is_empty());
        let mut merged = each.next().cloned().unwrap_or_default();
        for summary in each {
            for (sum, arm) in merged.arms.iter_mut().zip(&summary.arms) {
                (sum.visits, sum.points) =
                    (sum.visits.saturating_add(arm.visits), sum.points.saturating_add(arm.points));
                sum.proof = sum.proof.take().or_else(|| arm.proof.clone());
            }
            merged.lines.extend(summary.lines.iter().take(MOST_LINES.saturating_sub(merged.lines.len())).cloned());
            merged.proof = merged.proof.take().or_else(|| summary.proof.clone());
        }
        merged
    }
}
