//! Depth-first proof-number search (Nagai's df-pn, with the thresholds of Pawlewicz and Lew).
//!
//! It needs no memory but the table and its stack. Each frame keeps its children's numbers itself, so the search goes
//! forward even when the table forgets them.

use plywood_game::{Arena, Fault, Signature};

use super::{Handover, Stack, Surroundings};
use crate::context::work_bits;
use crate::node::{Solved, Task};
use crate::proof::{Branch, Budget, Effort, Examiner, Goal, Standing, most_promising, total};
use crate::{Bound, Depth, Score};

/// A node is left as soon as one of its numbers reaches its threshold.
#[derive(Clone, Copy)]
struct Thresholds {
    to_prove: Effort,
    to_refute: Effort,
}

struct Frame {
    goal: Goal,
    key: Signature,
    thresholds: Thresholds,
    /// Its branches start here in [`Prover::branches`].
    first: usize,
    /// The branch that is being searched.
    current: usize,
    nodes_at_entry: u64,
}

/// Frame `n`'s state is in slot `n`.
pub(super) struct Prover {
    states: Arena,
    frames: Vec<Frame>,
    branches: Vec<Branch>,
    trail: Vec<Signature>,
    examiner: Examiner,
    goal: Goal,
    budget: Budget,
}

const MOST_FRAMES: usize = Depth::MAX.plies() as usize;

impl Thresholds {
    const NONE: Self = Self { to_prove: Effort::ENDLESS, to_refute: Effort::ENDLESS };

    /// The most promising branch, and the thresholds under which it stays that. It may get a quarter dearer than the
    /// next best, or the search would do little but switch between the two.
    #[inline]
    fn choose(self, branches: &[Branch], standing: Standing) -> (usize, Self) {
        let (mut best, mut next_best) = ((Effort::ENDLESS, 0), Effort::ENDLESS);
        for (place, branch) in branches.iter().enumerate() {
            next_best = next_best.min(branch.standing.to_prove.max(best.0));
            best = best.min((branch.standing.to_prove, place));
        }
        let branch = branches[best.1];
        let to_prove = self.to_prove.min(Effort(next_best.0.saturating_add(next_best.0 / 4 + 1)));
        let to_refute = match self.to_refute {
            threshold if threshold > Effort::LARGEST => Effort::ENDLESS,
            threshold => Effort(threshold.0 - standing.to_refute.0 + branch.standing.to_refute.0),
        };
        (
            best.1,
            if branch.flips { Self { to_prove: to_refute, to_refute: to_prove } } else { Self { to_prove, to_refute } },
        )
    }
}

impl Prover {
    pub fn new(state_words: usize) -> Self {
        Self {
            states: Arena::new(state_words, MOST_FRAMES + 1),
            frames: Vec::new(),
            branches: Vec::new(),
            trail: Vec::new(),
            examiner: Examiner::default(),
            goal: Goal::Win,
            budget: Budget(0),
        }
    }

    /// Pushes the frame of the state in the next slot, where the game is not over.
    #[inline]
    fn enter(&mut self, around: &mut Surroundings, goal: Goal, thresholds: Thresholds) -> Result<(), Fault> {
        let (state, first) = (self.states.get(self.frames.len()), self.branches.len());
        let key = goal.key(&around.context, state);
        self.frames.push(Frame { goal, key, thresholds, first, current: first, nodes_at_entry: around.work.nodes });
        self.trail.push(state.signature());
        self.examiner.branches(around, (state, &self.trail), goal, &mut self.branches)
    }

    /// Goes into the most promising branch of the top frame.
    #[inline]
    fn descend(&mut self, around: &mut Surroundings, standing: Standing) -> Result<(), Fault> {
        let slot = self.frames.len() - 1;
        let frame = &mut self.frames[slot];
        let (place, thresholds) = frame.thresholds.choose(&self.branches[frame.first..], standing);
        frame.current = frame.first + place;
        let (branch, goal) = (&mut self.branches[frame.current], frame.goal);
        if slot + 1 == MOST_FRAMES {
            branch.standing = Standing::from_bound(Bound::guessed(Score::default()), goal.window().beta);
            return Ok(());
        }
        let (parent, room) = self.states.parent_and_child(slot);
        around.context.game.play(parent, branch.step, room)?;
        let goal = goal.for_child(branch.flips);
        self.enter(around, goal, thresholds)
    }

    /// Pops the top frame and stores how it stands. Gives the result if it was the last.
    #[inline]
    fn leave(&mut self, around: &mut Surroundings, standing: Standing) -> Result<Option<Solved>, Fault> {
        let frame = self.frames.pop().expect("a frame is being searched");
        let nodes = around.work.nodes - frame.nodes_at_entry;
        if let Some(entry) = standing.to_entry(nodes) {
            around.store(frame.key, entry, nodes);
        }
        let Some(parent) = self.frames.last() else {
            let state = self.states.get(0);
            let line = match most_promising(self.branches.iter().copied()).filter(|_| standing.answer().is_none()) {
                Some(step) => vec![around.context.game.successor(state, step)?.as_state().fingerprint()],
                None => self.examiner.line(around, (state, &self.trail), frame.goal, &self.branches)?,
            };
            return Ok(Some(Solved::new(standing.to_value(), line, nodes)));
        };
        self.branches.truncate(frame.first);
        self.trail.pop();
        let branch = &mut self.branches[parent.current];
        branch.standing = standing.flipped(branch.flips);
        branch.work = branch.work.max(work_bits(nodes));
        Ok(None)
    }
}

impl Stack for Prover {
    fn start(&mut self, task: &Task) {
        self.frames.clear();
        self.branches.clear();
        self.states.set(0, task.state.as_state());
        self.trail.clone_from(&task.trail);
        (self.goal, self.budget) = (Goal::of(task), Budget::of(task));
    }

    fn run(&mut self, around: &mut Surroundings, pause_at: u64) -> Result<Option<Solved>, Fault> {
        if self.frames.is_empty() {
            around.work.nodes += 1;
            if let Some(end) = self.examiner.ending(&around.context, self.states.get(0), &self.trail, self.goal)? {
                return Ok(Some(Solved::new(end.to_value(), Vec::new(), 1)));
            }
            self.enter(around, self.goal, Thresholds::NONE)?;
        }
        let stop_at = self.frames[0].nodes_at_entry.saturating_add(self.budget.0);
        while around.work.nodes < pause_at {
            let Frame { first, thresholds, .. } = self.frames[self.frames.len() - 1];
            let standing = total(self.branches[first..].iter().map(|branch| branch.standing));
            // An answer has one endless number, which no threshold is above.
            let is_promising = standing.to_prove < thresholds.to_prove && standing.to_refute < thresholds.to_refute;
            if is_promising && around.work.nodes < stop_at {
                self.descend(around, standing)?;
            } else if let Some(solved) = self.leave(around, standing)? {
                return Ok(Some(solved));
            }
        }
        Ok(None)
    }

    /// A proof's jobs are not split. Asked for everything, it ends the job early: its work is kept in the table.
    fn hand_over(&mut self, _around: &mut Surroundings, least_nodes: u64) -> Result<Option<Handover>, Fault> {
        if least_nodes == 0 {
            self.budget = Budget(0);
        }
        Ok(None)
    }
}
