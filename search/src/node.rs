//! The two forms that work takes outside a kernel: a task that is not started, and a node that is partly searched.

use std::collections::VecDeque;

use plywood_game::{Fault, Fingerprint, Signature, StateBuf};
use plywood_table::Entry;

use crate::context::entry;
use crate::general::{Choice, Prospect};
use crate::tally::{Attempt, Ruling, Tally};
use crate::{Bound, Context, Depth, Score, Value, Window};

/// Which estimate a search of a puzzle prunes with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Heuristic {
    /// One that is never too high.
    #[default]
    Admissible,
    /// One that may be. The solutions that it finds are real, and its bounds mean nothing to other searches.
    Guide,
}

impl Heuristic {
    /// Keeps what a guide has found apart from what is certain.
    #[inline]
    pub(crate) fn salted(self, key: Signature) -> Signature {
        if self == Self::Guide { key.scrambled() } else { key }
    }
}

/// A subtree to search.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub state: StateBuf,
    /// The positions above it that it could repeat, ending with its parent.
    pub trail: Vec<Signature>,
    pub depth: Depth,
    pub window: Window,
    pub heuristic: Heuristic,
}

impl Task {
    /// A search of a root.
    pub fn new(state: StateBuf, depth: Depth, window: Window) -> Self {
        Self { state, trail: Vec::new(), depth, window, heuristic: Heuristic::Admissible }
    }
}

/// A searched subtree.
#[derive(Clone, Debug)]
pub(crate) struct Solved {
    pub value: Value,
    /// The best line, if the window was wide or a puzzle was solved.
    pub line: Vec<Fingerprint>,
    pub nodes: u64,
    /// From max-n, in place of the value.
    pub prospect: Option<Prospect>,
}

impl Solved {
    pub fn new(value: Value, line: Vec<Fingerprint>, nodes: u64) -> Self {
        Self { value, line, nodes, prospect: None }
    }
}

/// A node that a kernel has handed over, so that several processors can search its children.
#[derive(Debug)]
pub(crate) struct Node {
    pub state: StateBuf,
    pub trail: Vec<Signature>,
    pub depth: Depth,
    pub heuristic: Heuristic,
    pub tally: Tally,
    pub line: Vec<Fingerprint>,
    /// The children that nobody is searching, the most promising first.
    pub waiting: VecDeque<Attempt>,
    /// The nodes of the searches that have come back.
    pub nodes: u64,
    /// In max-n this rules on the children, and the tally only counts them.
    pub choice: Option<Choice>,
}

impl Node {
    /// Takes in a child's result.
    pub fn absorb(&mut self, attempt: Attempt, solved: &Solved) -> Ruling {
        self.nodes = self.nodes.saturating_add(solved.nodes);
        let Some(choice) = &mut self.choice else { return self.tally.absorb(attempt, solved.value) };
        let Some(prospect) = solved.prospect else { return Ruling::Again { wide: false } };
        self.tally.settled += 1;
        choice.absorb(prospect)
    }

    /// The node's result, once it is finished.
    pub fn take_result(&mut self) -> Solved {
        let (line, prospect) = (std::mem::take(&mut self.line), self.choice.as_ref().map(Choice::prospect));
        Solved { value: self.tally.value(), line, nodes: self.nodes, prospect }
    }

    /// The task for a child. It fills in whether the attempt flips.
    pub fn child(&self, context: &Context, attempt: &mut Attempt) -> Result<Task, Fault> {
        let parent = self.state.as_state();
        let state = context.game.successor(parent, attempt.step)?;
        attempt.flips = state.as_state().mover() != parent.mover();
        let trail = [&self.trail[..], &[parent.signature()]].concat();
        let trail = context.repeatable(state.as_state(), &trail).to_vec();
        Ok(Task {
            state,
            trail,
            depth: self.depth.less_one(),
            window: self.tally.child_window(*attempt),
            heuristic: self.heuristic,
        })
    }

    /// What to store for the node once it is finished.
    pub fn entries(&self, context: &Context) -> Vec<(Signature, Entry)> {
        let Some(choice) = &self.choice else { return self.entry(context).into_iter().collect() };
        let key = context.key(self.state.as_state(), &[], self.depth);
        choice.prospect().entries(context, (key, self.depth), self.nodes).collect()
    }

    fn entry(&self, context: &Context) -> Option<(Signature, Entry)> {
        let mut value = self.tally.value();
        if context.is_puzzle {
            // See `Ida::store`. Without deepening nothing is known of the way back through the parent.
            if self.tally.is_cut() || !context.options.deepening {
                return None;
            }
            let through_parent = Score::win_in(u16::from(self.depth.plies()) + 2);
            value = Value::at_most(Bound::certain(value.ceiling.score.max(through_parent)));
        }
        let key = context.locate(self.state.as_state(), &self.trail, self.depth);
        let best = self.tally.best.and_then(|best| key.stored_best(best.1));
        Some((self.heuristic.salted(key.signature), entry(value, self.depth, best, self.nodes)))
    }
}
