//! The nodes that have a child to hand out, the most urgent first.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::num::NonZero;

use crate::{Depth, Doubt, JobId};

/// How sure it is that a node's next child is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// Its brothers may well fail, but none has shown that yet.
    Expected,
    /// The eldest is settled, or does not matter.
    Likely,
    /// No brother is out, so everything above waits for it.
    Certain,
}

/// Of a node's next child. Each field breaks the ties of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Urgency {
    pub doubt: Reverse<Doubt>,
    pub need: Need,
    /// Where a kernel can tell.
    pub nodes: Option<NonZero<u32>>,
    pub depth: Depth,
}

#[derive(Default)]
pub(super) struct FreeNodes(BTreeSet<(Reverse<Urgency>, JobId)>);

impl FreeNodes {
    /// Moves a node from where it was listed to where it belongs.
    pub fn update(&mut self, id: JobId, listed: &mut Option<Urgency>, urgency: Option<Urgency>) {
        if *listed != urgency {
            listed.iter().for_each(|&listed| _ = self.0.remove(&(Reverse(listed), id)));
            self.0.extend(urgency.map(|urgency| (Reverse(urgency), id)));
            *listed = urgency;
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Doubt, Need, JobId)> {
        self.0.iter().map(|&(Reverse(urgency), id)| (urgency.doubt.0, urgency.need, id))
    }
}
