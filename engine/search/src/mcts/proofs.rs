//! Backs up what is certain. Nothing is proven through a position where several roles choose at once.

use plywood_game::Goal;

use super::counts::Proof;
use super::tree::{NodeId, ProofId, Tree};
use crate::general::{preference, takes_all};

impl Tree {
    pub fn intern(&mut self, proof: Proof) -> ProofId {
        ProofId(self.proofs.insert_full(proof).0 as u32)
    }

    /// Gives an arm its proof, and the node its own if that settles it.
    pub fn prove_arm(&mut self, node: NodeId, arm: usize, proof: ProofId) {
        if self[node].is_simultaneous || self.arms[arm].proof.is_some() {
            return;
        }
        self.arms[arm].proof = Some(proof);
        let (role, arms) = (self.arms[arm].role, &self.arms[self[node].arms.clone()]);
        let rank = |&id: &ProofId| {
            let Proof { goals, steps } = self.proof(id);
            (preference(goals, role), if goals[role.index()] > Goal::EVEN { !*steps } else { *steps })
        };
        let best = self[node].safest.into_iter().chain([proof]).max_by_key(rank).unwrap_or(proof);
        let Proof { goals, steps } = self.proof(best).clone();
        if takes_all(&goals, role) || arms.iter().all(|arm| arm.proof.is_some()) {
            self[node].proof = Some(self.intern(Proof { goals, steps: steps.saturating_add(1) }));
        }
        self[node].safest = Some(best);
    }
}
