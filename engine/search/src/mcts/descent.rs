//! Selection, expansion and backing up.
//!
//! Each role that chooses picks its own arm by UCB1, blind to the others. A leaf becomes a node on its second visit.
//! Proven arms are never descended into, so that samples go where there is doubt.

use std::ops::Range;

use plywood_game::{Fault, Game, Record, Signature};
use rand::Rng;
use rand::rngs::SmallRng;

use super::counts::{ArmCount, Proof, UNITS};
use super::tree::{Arm, NodeId, ProofId, Tree, key};

const BEST_UNITS: u64 = 100 * UNITS;

/// The arms that a descent took: one for each role that chose, from the root down.
pub(super) type Path = [(NodeId, usize)];

pub(super) enum Leaf {
    Open(Record),
    Proven(ProofId),
}

pub(super) struct Descent<'a> {
    pub game: &'a dyn Game,
    pub tree: &'a mut Tree,
    pub random: &'a mut SmallRng,
    /// UCB1's constant, for goals from 0 to 1.
    pub exploration: f32,
}

fn mean(arm: &Arm) -> f32 {
    arm.points as f32 / (arm.visits.max(1) as f32 * BEST_UNITS as f32)
}

impl Descent<'_> {
    /// Goes down from the root to a leaf, and appends the way to `path`. `descent` is new each time.
    pub fn descend(
        &mut self,
        (mut node, start): (NodeId, &Record),
        descent: u64,
        path: &mut Vec<(NodeId, usize)>,
    ) -> Result<Leaf, Fault> {
        let (mut earlier, mut chosen) = (start.earlier().to_vec(), Vec::new());
        loop {
            if let Some(proof) = self.tree[node].proof {
                return Ok(Leaf::Proven(proof));
            }
            if std::mem::replace(&mut self.tree[node].descent, descent) == descent {
                return Ok(Leaf::Open(self.record(node, earlier)));
            }
            self.choose(node, &mut chosen);
            path.extend(chosen.iter().map(|&arm| (node, arm)));
            chosen.iter().for_each(|&arm| self.tree.arms[arm].pending += 1);
            if let Some(child) = self.tree.arms[chosen[0]].child {
                earlier.push(self.tree.state(node).signature());
                earlier.truncate(if self.tree.state(child).clock() == 0 { 0 } else { usize::MAX });
                node = child;
                continue;
            }
            let step = chosen.iter().fold(self.tree[node].forced, |step, &arm| step.join(self.tree.arms[arm].part));
            let mut record = self.record(node, earlier);
            record.play(self.game, step)?;
            let known = self.tree.find(key(&record));
            if known.is_none() {
                if let Some(goals) = record.goals(self.game)? {
                    return Ok(Leaf::Proven(self.tree.intern(Proof { goals, steps: 0 })));
                }
                if chosen.iter().any(|&arm| self.tree.arms[arm].visits == 0) {
                    return Ok(Leaf::Open(record));
                }
            }
            let child = known.map_or_else(|| self.tree.expand(self.game, &record), Ok)?;
            self.tree.arms[chosen[0]].child = (!self.tree[node].is_simultaneous).then_some(child);
            if self.tree[node].is_simultaneous && known.is_none() {
                return Ok(Leaf::Open(record));
            }
            (node, earlier) = (child, record.earlier().to_vec());
        }
    }

    fn record(&self, node: NodeId, earlier: Vec<Signature>) -> Record {
        Record::with_past(self.tree.state(node).to_buf(), earlier)
    }

    fn choose(&mut self, node: NodeId, chosen: &mut Vec<usize>) {
        chosen.clear();
        let (Range { mut start, end }, is_simultaneous) =
            (self.tree[node].arms.clone(), self.tree[node].is_simultaneous);
        let spread = self.exploration * (self.tree[node].visits as f32 + 2.0).ln().sqrt();
        while start < end {
            let arms = &self.tree.arms[start..end];
            let count = if is_simultaneous { arms.partition_point(|arm| arm.role == arms[0].role) } else { arms.len() };
            // Ties go to the first arm from a random place on.
            let offset = self.random.random_range(0..count as u32) as usize;
            let mut best = (f32::MIN, offset);
            for at in (offset..count).chain(0..offset).filter(|&at| arms[at].proof.is_none()) {
                let tries = arms[at].visits as f32 + f32::from(arms[at].pending);
                let value = if arms[at].visits == 0 { 1.0 } else { mean(&arms[at]) };
                // With pure UCB1, roles that choose at once fall into step, and each misjudges its arms.
                let jitter = if is_simultaneous { self.random.random_range(0.0..2.0) } else { 1.0 };
                let score = if tries == 0.0 { f32::MAX } else { value + jitter * spread / tries.sqrt() };
                best = if score > best.0 { (score, at) } else { best };
            }
            chosen.push(start + best.1);
            start += count;
        }
    }

    /// `points` is what the leaf gave each role, in units, and is left as what the root gets.
    pub fn back_up(&mut self, path: &Path, mut proof: Option<ProofId>, points: &mut [u64]) {
        let adopt = |points: &mut [u64], proof: &Proof| {
            points.iter_mut().zip(&proof.goals).for_each(|(points, goal)| *points = u64::from(goal.points()) * UNITS);
        };
        proof.into_iter().for_each(|proof| adopt(points, self.tree.proof(proof)));
        for &(id, at) in path.iter().rev() {
            let arm = &mut self.tree.arms[at];
            let (role, gain) = (arm.role, points[arm.role.index()]);
            arm.count(1, gain);
            (arm.pending, arm.unsent) = (arm.pending - 1, (arm.unsent.0.saturating_add(1), arm.unsent.1 + gain));
            let (worth, node) = (mean(arm), &mut self.tree[id]);
            (node.visits, node.unsent) = (node.visits.saturating_add(1), node.unsent.saturating_add(1));
            proof.into_iter().for_each(|proof| self.tree.prove_arm(id, at, proof));
            proof = self.tree[id].proof;
            // Whoever has something better for certain would take that.
            if let Some(safest) = self.tree[id].safest.map(|safest| self.tree.proof(safest))
                && (proof.is_some() || f32::from(safest.goals[role.index()].points()) > 100.0 * worth)
            {
                adopt(points, safest);
            }
        }
    }

    /// Takes in another processor's count, unless it is for a position that this one has not come to.
    pub fn learn(&mut self, count: &ArmCount) -> Result<(), Fault> {
        let Some(node) = self.tree.find(count.node) else { return Ok(()) };
        let Some(at) = self.tree[node].arms.clone().nth(count.arm as usize) else { return Ok(()) };
        let visits = count.visits.try_into().unwrap_or(u32::MAX);
        self.tree.arms[at].count(visits, count.points.min(u64::from(visits) * BEST_UNITS));
        self.tree[node].visits = self.tree[node].visits.saturating_add(visits);
        if let Some(proof) = count.proof.clone().filter(|proof| proof.goals.len() == self.game.profile().roles.len()) {
            let proof = self.tree.intern(proof);
            self.tree.prove_arm(node, at, proof);
        }
        // The counts under it come next. Only a state with no past can be played on from here.
        let Arm { part, child, proof, .. } = self.tree.arms[at];
        let is_timeless = self.tree.state(node).clock() == 0;
        if visits > 1 && child.is_none() && proof.is_none() && is_timeless && !self.tree[node].is_simultaneous {
            let mut record = self.record(node, Vec::new());
            record.play(self.game, self.tree[node].forced.join(part))?;
            if self.tree.find(key(&record)).is_none() && record.end(self.game)?.is_none() {
                self.tree.arms[at].child = Some(self.tree.expand(self.game, &record)?);
            }
        }
        Ok(())
    }
}
