//! The positions that one processor has expanded. One that is reached in two ways is one node.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use indexmap::IndexSet;
use plywood_game::{Fault, Game, MAX_MOVES, Move, Record, Role, RoleMoves, Signature, State, Word};
use rustc_hash::FxHashMap;

use super::arms::{choosers, forced_part};
use super::counts::{ArmCount, Proof, best_arm};

/// A node's counts are passed on once it has had this many visits.
const WORTH_SENDING: u32 = 24;
const MOST_SENT: usize = 1024;
const LONGEST_LINE: usize = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct NodeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ProofId(pub u32);

#[derive(Clone)]
pub(super) struct Arm {
    pub part: Move,
    pub role: Role,
    pub visits: u32,
    pub points: u64,
    /// The leaves under it that wait for their games.
    pub pending: u16,
    /// These two are only for a node where one role chooses.
    pub child: Option<NodeId>,
    pub proof: Option<ProofId>,
    /// The visits and points that the others have not been told of.
    pub unsent: (u32, u64),
}

#[derive(Clone)]
pub(super) struct Node {
    key: Signature,
    state: usize,
    pub arms: Range<usize>,
    pub forced: Move,
    pub is_simultaneous: bool,
    pub visits: u32,
    pub unsent: u32,
    pub proof: Option<ProofId>,
    /// The proof of the best arm that has one.
    pub safest: Option<ProofId>,
    /// The last descent that came through, which tells a cycle.
    pub descent: u64,
}

#[derive(Default)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    pub arms: Vec<Arm>,
    pub proofs: IndexSet<Proof>,
    states: Vec<Word>,
    by_key: FxHashMap<Signature, NodeId>,
    lists: RoleMoves,
}

/// Where draws depend on the past, so does the key.
pub(super) fn key(record: &Record) -> Signature {
    let past = record.earlier().iter().fold(Signature(0), |past, &earlier| (past ^ earlier).scrambled());
    Signature(record.state().fingerprint().0) ^ past
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl std::ops::IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }
}

impl Arm {
    pub fn count(&mut self, visits: u32, points: u64) {
        if self.visits > u32::MAX / 2 {
            (self.visits, self.points) = (self.visits / 2, self.points / 2);
        }
        (self.visits, self.points) = (self.visits.saturating_add(visits), self.points.saturating_add(points));
    }
}

impl Tree {
    pub fn bytes(&self) -> usize {
        let nodes = self.nodes.len() * (size_of::<Node>() + 2 * size_of::<(Signature, NodeId)>());
        nodes + size_of_val(&self.arms[..]) + size_of_val(&self.states[..])
    }

    pub fn find(&self, key: Signature) -> Option<NodeId> {
        self.by_key.get(&key).copied()
    }

    pub fn state(&self, node: NodeId) -> State<'_> {
        State::new(&self.states[self[node].state..])
    }

    pub fn proof(&self, id: ProofId) -> &Proof {
        &self.proofs[id.0 as usize]
    }

    /// The game must not be over.
    pub fn expand(&mut self, game: &dyn Game, record: &Record) -> Result<NodeId, Fault> {
        game.role_moves(record.state(), &mut self.lists)?;
        if self.lists.iter().any(|(_, moves)| moves.len() > MAX_MOVES) {
            return Err(Fault::TooManyMoves);
        }
        let first = self.arms.len();
        for (role, moves) in choosers(&self.lists) {
            let arm =
                |&part| Arm { part, role, visits: 0, points: 0, pending: 0, child: None, proof: None, unsent: (0, 0) };
            self.arms.extend(moves.iter().map(arm));
        }
        let node = Node {
            key: key(record),
            state: 0,
            arms: first..self.arms.len(),
            forced: forced_part(&self.lists),
            is_simultaneous: choosers(&self.lists).count() > 1,
            visits: 0,
            unsent: 0,
            proof: None,
            safest: None,
            descent: 0,
        };
        Ok(self.add(node, record.state()))
    }

    fn add(&mut self, node: Node, state: State<'_>) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        self.by_key.insert(node.key, id);
        self.nodes.push(Node { state: self.states.len(), ..node });
        self.states.extend(state.words());
        id
    }

    /// The most visited part of what lies under the root, in so many bytes. Arms keep the counts of what is cut off.
    pub fn pruned(&mut self, root: Option<NodeId>, bytes: usize) -> Self {
        let mut kept = Self { proofs: std::mem::take(&mut self.proofs), ..Self::default() };
        let mut due: BinaryHeap<_> = root.into_iter().map(|root| (u32::MAX, Reverse(root.0))).collect();
        while let Some((_, Reverse(id))) = due.pop().filter(|_| kept.nodes.is_empty() || kept.bytes() < bytes) {
            let node = &self[NodeId(id)];
            if kept.find(node.key).is_none() {
                let (first, arms) = (kept.arms.len(), &self.arms[node.arms.clone()]);
                due.extend(arms.iter().filter_map(|arm| Some((arm.visits, Reverse(arm.child?.0)))));
                // A child that is kept is found again by its key.
                kept.arms.extend(arms.iter().map(|arm| Arm { child: None, ..arm.clone() }));
                kept.add(Node { arms: first..kept.arms.len(), ..node.clone() }, self.state(NodeId(id)));
            }
        }
        kept
    }

    fn arm_count(&self, node: NodeId, at: usize, (visits, points): (u32, u64)) -> ArmCount {
        let proof = self.arms[at].proof.map(|proof| self.proof(proof).clone());
        let arm = (at - self[node].arms.start) as u32;
        ArmCount { node: self[node].key, arm, visits: visits.into(), points, proof }
    }

    pub fn counts(&self, node: NodeId) -> Vec<ArmCount> {
        self[node]
            .arms
            .clone()
            .map(|at| self.arm_count(node, at, (self.arms[at].visits, self.arms[at].points)))
            .collect()
    }

    /// What has been counted near the root since this was last called, parents first.
    pub fn take_unsent(&mut self, root: NodeId) -> Vec<ArmCount> {
        let (mut counts, mut due) = (Vec::new(), VecDeque::from([root]));
        while let Some(node) = due.pop_front().filter(|_| counts.len() < MOST_SENT) {
            if self[node].unsent < WORTH_SENDING && node != root {
                continue;
            }
            self[node].unsent = 0;
            for at in self[node].arms.clone() {
                let unsent = std::mem::take(&mut self.arms[at].unsent);
                if unsent.0 > 0 {
                    counts.push(self.arm_count(node, at, unsent));
                    due.extend(self.arms[at].child.filter(|&child| child != root));
                }
            }
        }
        counts
    }

    pub fn best_line(&self, root: NodeId) -> Vec<u32> {
        let (mut line, mut next) = (Vec::new(), Some(root));
        while let Some(node) = next.take().filter(|_| line.len() < LONGEST_LINE) {
            let (counts, arms) = (self.counts(node), &self.arms[self[node].arms.clone()]);
            for group in counts.chunk_by(|one, other| arms[one.arm as usize].role == arms[other.arm as usize].role) {
                let best = best_arm(group, arms[group[0].arm as usize].role).map_or(0, |best| best.arm);
                line.push(best);
                next = arms[best as usize].child.filter(|&child| child != root && self[child].visits > 0);
            }
        }
        line
    }
}
