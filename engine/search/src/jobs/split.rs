//! A node whose children are jobs.

use std::cmp::Reverse;

use plywood_game::Fault;

use super::critical_path::CriticalPath;
use super::free_nodes::{Need, Urgency};
use crate::algorithm::{Attempt, Node, Task};
use crate::context::Context;
use crate::{Doubt, JobId, NodeType};

/// Where an eldest child cuts its node off less than four times in five, its brothers may race it. One of them often has
/// a much smaller refutation.
const WORTH_A_RACE: Doubt = Doubt(160);

pub(super) struct Split {
    pub node: Node,
    pub children: Vec<JobId>,
    /// The seat that handed it over.
    pub origin: usize,
    /// The nodes that a processor here had searched by then.
    pub searched_before: u64,
    pub expects: NodeType,
    /// Where it is among the free nodes.
    pub listed: Option<Urgency>,
    pub prefetched: bool,
    pub critical_path: CriticalPath,
}

impl Split {
    /// The likely size of the next child, when a processor here has searched so many nodes.
    pub fn typical_child(&self, searched: u64) -> u64 {
        let (Node { nodes, settled, waiting, .. }, age) = (&self.node, searched - self.searched_before);
        let weight = self.expects.weight_of_eldest();
        match waiting.front().and_then(|attempt| attempt.expected_nodes) {
            // The longer its brothers take, the less the kernel's guess counts.
            Some(guess) => u64::from(guess.get()).max(age / 4),
            None if *settled == 0 => nodes.saturating_add(age) / weight,
            None => nodes / (u64::from(*settled) + weight - 1),
        }
    }

    /// If it has a child that may be handed out, given the node's doubt and that which the children that are out cast.
    pub fn urgency(&self, doubt: Doubt, cast: Doubt) -> Option<Urgency> {
        let need = match self.expects {
            _ if self.children.is_empty() => Need::Certain,
            _ if self.node.settled > 0 => Need::Likely,
            NodeType::Independent => Need::Likely,
            NodeType::All => Need::Expected,
            NodeType::Cut if cast < WORTH_A_RACE => Need::Expected,
            NodeType::Principal | NodeType::Cut => return None,
        };
        let nodes = self.node.waiting.front()?.expected_nodes;
        Some(Urgency { doubt: Reverse(doubt + cast), need, nodes, depth: self.node.depth })
    }

    /// The task for a child. It fills in whether the attempt flips.
    pub fn child(&self, context: &Context, attempt: &mut Attempt) -> Result<Task, Fault> {
        let parent = self.node.state.as_state();
        let state = context.game.successor(parent, attempt.step)?;
        attempt.flips = state.as_state().mover() != parent.mover();
        let earlier = context.repeatable(parent, &self.node.trail);
        let earlier = if state.as_state().clock() > 0 { earlier } else { &[] };
        Ok(Task {
            trail: [earlier, &[parent.signature()]].concat(),
            query: self.node.backup.child_query(*attempt),
            state,
        })
    }
}
