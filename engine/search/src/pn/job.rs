//! What a job of a proof asks. Its answer is the node's proof numbers.

use plywood_game::{Signature, State};
use serde::{Deserialize, Serialize};

use crate::Score;
use crate::context::Context;
use crate::score::Window;

/// What the side to move is to achieve. One side's win is the other's failure to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Target {
    Win,
    AtLeastDraw,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Query {
    pub target: Target,
    /// How many nodes the job may take before it reports back.
    pub budget: u64,
}

impl Target {
    /// The null window that asks the same.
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
