//! The bookkeeping of one node: the alpha-beta rule itself, shared by the kernel and the tree of jobs.

use std::num::NonZero;

use plywood_game::Move;

use crate::{Bound, Score, Value, Window};

/// One search of one child.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attempt {
    pub step: Move,
    /// The move's place in the list of moves.
    pub place: u16,
    /// It gets the node's whole window, and is not just tested against alpha.
    pub wide: bool,
    /// The child's mover is not the node's.
    pub flips: bool,
    /// The nodes that it is likely to take, where a kernel can tell.
    pub expected_nodes: Option<NonZero<u32>>,
}

impl Attempt {
    #[inline]
    pub fn test(step: Move, place: u16) -> Self {
        Self { step, place, wide: false, flips: false, expected_nodes: None }
    }
}

/// What a child's result means for its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ruling {
    /// The child is no better than what the node has.
    Refuted,
    /// The child is the best so far, and alpha has risen.
    Best,
    /// The other children do not matter.
    Cutoff,
    /// The result does not settle it, so the child must be searched again.
    Again { wide: bool },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tally {
    pub window: Window,
    floor: Bound,
    ceiling: Bound,
    pub best: Option<(Move, u16)>,
    /// How many children are settled.
    pub settled: u16,
}

impl Tally {
    #[inline]
    pub fn new(window: Window) -> Self {
        let nothing = Bound::certain(-Score::INFINITY);
        Self { window, floor: nothing, ceiling: nothing, best: None, settled: 0 }
    }

    /// A tally after some children, of which none is better than `ceiling`.
    pub fn after(window: Window, settled: u16, ceiling: Score) -> Self {
        Self { settled, ceiling: Bound::certain(ceiling), ..Self::new(window) }
    }

    #[inline]
    pub fn child_window(&self, attempt: Attempt) -> Window {
        let alpha = self.alpha();
        Window { alpha, beta: if attempt.wide { self.window.beta } else { alpha.plus(1) } }.for_child(attempt.flips)
    }

    /// Takes in a child's value, as the child gave it.
    #[inline]
    pub fn absorb(&mut self, attempt: Attempt, child: Value) -> Ruling {
        let (value, alpha) = (child.for_parent(attempt.flips), self.alpha());
        let cuts = value.floor.score >= self.window.beta.min(Score::win_in(1));
        if !cuts && value.ceiling.score > alpha && !(attempt.wide && value.is_exact()) {
            return Ruling::Again { wide: attempt.wide || value.floor.score > alpha };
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
            return Ruling::Refuted;
        }
        self.best = Some((attempt.step, attempt.place));
        if cuts { Ruling::Cutoff } else { Ruling::Best }
    }

    /// Takes in what is known of a child without a search. Such a child does not count as the eldest brother.
    #[inline]
    pub fn foresee(&mut self, attempt: Attempt, child: Value) -> Ruling {
        let settled = self.settled;
        let ruling = self.absorb(attempt, child);
        self.settled = settled;
        ruling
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
    fn alpha(&self) -> Score {
        self.window.alpha.max(self.floor.score)
    }
}
