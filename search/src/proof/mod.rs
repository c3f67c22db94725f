//! Proof-number search: what its kernel and the tree over its jobs have in common.
//!
//! A proof answers one question, its [`Goal`]. Each node has a [`Standing`]: about how much work it would take to
//! answer yes, and to answer no. The search always goes where an answer looks cheapest.
//!
//! # Transpositions and repetitions
//!
//! Only the answers are trusted, and the numbers merely guide. In a game with a move clock, the clock is part of the
//! key and repetitions are ignored, so every answer holds on any path (see [`crate::context`]). In a game with
//! repetitions alone, an answer that rests on the path above its node is not stored.

mod branches;
mod frontier;
mod standing;

use plywood_game::{Signature, State};

use crate::node::Task;
use crate::{Context, Depth, Score, Window};
pub(crate) use branches::{Branch, Examiner, keys_around, most_promising, total};
pub(crate) use frontier::{Frontier, VertexId};
pub(crate) use standing::{Effort, Standing};

/// What the side to move is to achieve. One side's win is the other's failure to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    Win,
    AtLeastDraw,
}

impl Goal {
    /// A task's window is the null window that asks the same.
    pub fn of(task: &Task) -> Self {
        if task.window.beta > Score::default() { Self::Win } else { Self::AtLeastDraw }
    }

    #[inline]
    pub fn window(self) -> Window {
        Window::test(Score::points((self == Self::Win).into()))
    }

    #[inline]
    pub fn for_child(self, flips: bool) -> Self {
        if flips == (self == Self::Win) { Self::AtLeastDraw } else { Self::Win }
    }

    #[inline]
    pub fn key(self, context: &Context, state: State<'_>) -> Signature {
        let clock = if context.draws.clock.is_some() { state.clock() } else { 0 };
        context.position_key(state).signature ^ Signature(!(u64::from(clock) << 1 | self as u64)).scrambled()
    }
}

/// How many nodes a job may take before it reports back. A task carries its logarithm in place of a depth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget(pub u64);

impl Budget {
    pub fn of(task: &Task) -> Self {
        Self(1u64.checked_shl(task.depth.plies().into()).unwrap_or(u64::MAX))
    }

    pub fn as_depth(self) -> Depth {
        Depth::new(self.0.max(1).ilog2())
    }
}
