//! The alpha-beta rule at one node, which the kernel and the tree of jobs share.

use plywood_game::{Fault, Move, Signature};
use plywood_table::Entry;
use serde::{Deserialize, Serialize};

use super::entries::{entry, hint};
use crate::algorithm::{Attempt, Backup, Effect};
use crate::context::Key;
use crate::score::Window;
use crate::{Bound, Depth, Payload, Score, Value};

/// What a job asks. Its answer is a [`Value`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Query {
    pub depth: Depth,
    pub window: Window,
}

/// The best of a node's children so far.
#[derive(Clone, Copy, Debug)]
pub(super) struct Minimax {
    pub window: Window,
    floor: Bound,
    ceiling: Bound,
    pub best: Option<(Move, u16)>,
    /// How many children are settled.
    pub settled: u16,
}

impl Minimax {
    #[inline]
    pub fn new(window: Window) -> Self {
        let nothing = Bound::certain(-Score::INFINITY);
        Self { window, floor: nothing, ceiling: nothing, best: None, settled: 0 }
    }

    #[inline]
    pub fn child_window(&self, attempt: Attempt) -> Window {
        let alpha = self.alpha();
        Window { alpha, beta: if attempt.wide { self.window.beta } else { alpha.plus(1) } }.for_child(attempt.flips)
    }

    /// Takes in a child's value, as the child gave it.
    #[inline]
    pub fn absorb(&mut self, attempt: Attempt, child: Value) -> Effect {
        let (value, alpha) = (child.for_parent(attempt.flips), self.alpha());
        let cuts = value.floor.score >= self.window.beta.min(Score::win_in(1));
        if !cuts && value.ceiling.score > alpha && !(attempt.wide && value.is_exact()) {
            return Effect::Again { wide: attempt.wide || value.floor.score > alpha };
        }
        self.settled += 1;
        self.ceiling = Bound {
            score: self.ceiling.score.max(value.ceiling.score),
            proven: self.ceiling.proven && value.ceiling.proven,
            reach: self.ceiling.reach.max(value.ceiling.reach),
        };
        if value.floor.score > self.floor.score {
            self.floor = value.floor;
        }
        if value.floor.score <= alpha && !cuts {
            return Effect::Refuted;
        }
        self.best = Some((attempt.step, attempt.place));
        if cuts { Effect::Cutoff } else { Effect::Best }
    }

    /// Takes in what is known of a child without a search. Such a child does not count as the eldest brother.
    #[inline]
    pub fn absorb_known(&mut self, attempt: Attempt, child: Value) -> Effect {
        let settled = self.settled;
        let effect = self.absorb(attempt, child);
        self.settled = settled;
        effect
    }

    /// Whether the children so far make the others pointless.
    #[inline]
    pub fn is_cut(&self) -> bool {
        self.floor.score >= self.window.beta.min(Score::win_in(1))
    }

    /// The node's value, once it is cut or every child is settled.
    #[inline]
    pub fn value(&self) -> Value {
        if self.floor.score >= Score::win_in(1) {
            Value { floor: self.floor, ceiling: Bound::certain(self.floor.score) }
        } else if self.is_cut() {
            Value::at_least(self.floor)
        } else {
            Value { floor: self.floor, ceiling: self.ceiling }
        }
    }

    #[inline]
    pub fn alpha(&self) -> Score {
        self.window.alpha.max(self.floor.score)
    }
}

/// A node that the kernel has handed over.
pub(super) struct SplitNode {
    pub minimax: Minimax,
    pub depth: Depth,
    pub key: Key,
}

impl Backup for SplitNode {
    fn child_query(&self, attempt: Attempt) -> Payload {
        Payload::of(&Query { depth: self.depth.less_one(), window: self.minimax.child_window(attempt) })
    }

    fn absorb(&mut self, attempt: Attempt, value: &Payload) -> Result<Effect, Fault> {
        Ok(self.minimax.absorb(attempt, value.read()?))
    }

    fn value(&self) -> Payload {
        Payload::of(&self.minimax.value())
    }

    fn entries(&self, nodes: u64) -> Vec<(Signature, Entry)> {
        let best = self.minimax.best.and_then(|best| self.key.stored_best(best.1));
        vec![(self.key.signature, entry(self.minimax.value(), self.depth, best, nodes))]
    }

    fn best_move(&self) -> Option<Move> {
        self.minimax.best.map(|best| best.0)
    }

    fn hint(&self, attempt: Attempt, nodes: u64) -> Option<(Signature, Entry)> {
        Some((self.key.signature, hint(self.key, self.depth, attempt.place, nodes)))
    }

    fn retarget(&mut self, query: &Payload) -> Result<bool, Fault> {
        self.minimax.window = query.read::<Query>()?.window;
        Ok(self.minimax.is_cut())
    }
}
