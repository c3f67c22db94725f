//! A node whose children are jobs.

use plywood_game::Fault;

use super::critical_path::CriticalPath;
use crate::JobId;
use crate::algorithm::{Attempt, Node, Task};
use crate::context::Context;

pub(super) struct Split {
    pub node: Node,
    pub children: Vec<JobId>,
    /// The processor that handed it over.
    pub origin: usize,
    /// The nodes that the machine had searched by then.
    pub searched_before: u64,
    pub prefetched: bool,
    pub critical_path: CriticalPath,
}

impl Split {
    /// The likely size of the next child, where a kernel can tell. The longer its brothers take, the less the kernel's guess counts.
    pub fn expected_nodes(&self, searched: u64) -> Option<u64> {
        let guess = self.node.waiting.front()?.expected_nodes?;
        Some(u64::from(guess.get()).max((searched - self.searched_before) / 4))
    }

    /// That, or else the size of a typical child so far. A node was handed over for being large, so with no child back
    /// it counts as that.
    pub fn typical_child(&self, searched: u64) -> u64 {
        self.expected_nodes(searched).or(self.node.nodes.checked_div(self.node.settled.into())).unwrap_or(u64::MAX)
    }

    pub fn has_free_child(&self) -> bool {
        !self.node.waiting.is_empty()
            && (!self.node.backup.waits_for_eldest() || self.node.settled > 0 || self.children.is_empty())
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
