//! Max-n: every role picks the child that is best for itself. There are no windows, and only a child that gives the
//! mover everything cuts a node off.

use std::ops::Range;
use std::sync::Arc;

use plywood_game::{Arena, Fault, Fingerprint, Game, Move, Signature};

use super::alphabeta::AlphaBeta;
use super::{Handover, Stack, Surroundings};
use crate::general::{Choice, Prospect, Question, View};
use crate::node::{Heuristic, Node, Solved, Task};
use crate::tally::{Attempt, Ruling, Tally};
use crate::{Depth, Window};

struct Frame {
    choice: Choice,
    depth: Depth,
    key: Signature,
    first_move: usize,
    /// In [`MaxN::moves`]: the move that is being searched, and those after it.
    unsettled: Range<usize>,
    nodes_at_entry: u64,
}

/// Frame `n`'s state is in slot `n`. Between runs, the slot above the last frame holds the node to enter next.
struct MaxN {
    view: Arc<View>,
    states: Arena,
    frames: Vec<Frame>,
    /// The frames below this one have been handed over.
    base: usize,
    depth: Depth,
    /// The task is a root, which is searched for its line whatever the table knows.
    wants_line: bool,
    /// The node count when the task was entered.
    nodes_at_start: Option<u64>,
    moves: Vec<Move>,
    /// The best line from each slot.
    lines: Vec<Vec<Fingerprint>>,
}

/// The kernel of a general game: max-n or alpha-beta, as each task asks.
pub(super) struct General {
    max_n: MaxN,
    alpha_beta: AlphaBeta,
    is_max_n: bool,
}

impl MaxN {
    fn new(view: Arc<View>) -> Self {
        let slots = usize::from(Depth::MAX.plies()) + 2;
        Self {
            states: Arena::new(view.profile().state_words, slots),
            frames: Vec::with_capacity(slots),
            base: 0,
            depth: Depth::default(),
            wants_line: false,
            nodes_at_start: None,
            moves: Vec::new(),
            lines: vec![Vec::new(); slots],
            view,
        }
    }

    /// Gives the prospect of the next node if it needs no children, and otherwise pushes its frame.
    fn enter(&mut self, around: &mut Surroundings) -> Result<Option<Prospect>, Fault> {
        let (slot, first_move) = (self.frames.len(), self.moves.len());
        let (state, depth) = (self.states.get(slot), self.frames.last().map_or(self.depth, |top| top.depth.less_one()));
        around.work.nodes += 1;
        self.lines[slot].clear();
        if state.has_ended() || depth.plies() == 0 {
            around.work.evaluations += 1;
            return Prospect::of_leaf(&self.view, state).map(Some);
        }
        let key = around.context.key(state, &[], depth);
        if !(slot == 0 && self.wants_line)
            && let Some(known) = Prospect::look_up(self.view.roles(), (key, depth), |key| around.probe(key))
        {
            return Ok(Some(known));
        }
        self.view.moves(state, &mut self.moves)?;
        let (unsettled, nodes_at_entry) = (first_move..self.moves.len(), around.work.nodes - 1);
        self.frames.push(Frame { choice: Choice::new(state), depth, key, first_move, unsettled, nodes_at_entry });
        Ok(None)
    }

    /// Gives the top frame its child's prospect. Gives the frame's own if that finishes it.
    fn absorb(&mut self, around: &mut Surroundings, child: Prospect) -> Option<Prospect> {
        let slot = self.frames.len();
        let frame = self.frames.last_mut()?;
        let ruling = frame.choice.absorb(child);
        frame.unsettled.start += 1;
        if ruling != Ruling::Refuted {
            super::adopt_line(&mut self.lines, slot, self.states.get(slot).fingerprint());
        }
        let frame = self.frames.pop_if(|frame| ruling == Ruling::Cutoff || frame.unsettled.is_empty())?;
        let (prospect, nodes) = (frame.choice.prospect(), around.work.nodes - frame.nodes_at_entry);
        for (key, entry) in prospect.entries(&around.context, (frame.key, frame.depth), nodes) {
            around.store(key, entry, nodes);
        }
        self.moves.truncate(frame.first_move);
        Some(prospect)
    }
}

impl Stack for MaxN {
    fn start(&mut self, task: &Task) {
        self.frames.clear();
        self.moves.clear();
        self.states.set(0, task.state.as_state());
        (self.base, self.depth, self.wants_line, self.nodes_at_start) = (0, task.depth, task.window.is_wide(), None);
    }

    fn run(&mut self, around: &mut Surroundings, pause_at: u64) -> Result<Option<Solved>, Fault> {
        let nodes_at_start = *self.nodes_at_start.get_or_insert(around.work.nodes);
        while around.work.nodes < pause_at {
            let mut returned = self.enter(around)?;
            while let Some(prospect) = returned {
                if self.frames.len() == self.base {
                    return Ok(Some(Solved {
                        value: Tally::new(Window::FULL).value(),
                        line: std::mem::take(&mut self.lines[self.base]),
                        nodes: around.work.nodes - nodes_at_start,
                        prospect: Some(prospect),
                    }));
                }
                returned = self.absorb(around, prospect);
            }
            let slot = self.frames.len() - 1;
            let (parent, room) = self.states.parent_and_child(slot);
            self.view.play(parent, self.moves[self.frames[slot].unsettled.start], room)?;
        }
        Ok(None)
    }

    fn hand_over(&mut self, around: &mut Surroundings, least_nodes: u64) -> Result<Option<Handover>, Fault> {
        let slot = self.base;
        let Some(frame) = self.frames.get(slot).filter(|frame| around.work.nodes - frame.nodes_at_entry >= least_nodes)
        else {
            return Ok(None);
        };
        let attempt = |index: usize| Attempt::test(self.moves[index], (index - frame.first_move) as u16);
        let (mut waiting, mut tally) = (frame.unsettled.clone().map(attempt), Tally::new(Window::FULL));
        tally.settled = (frame.unsettled.start - frame.first_move) as u16;
        let child_entered_at = self.frames.get(slot + 1).map(|child| child.nodes_at_entry);
        let current = child_entered_at.and_then(|_| Some((waiting.next()?, self.states.get(slot + 1).fingerprint())));
        let node = Node {
            state: self.states.get(slot).to_buf(),
            trail: Vec::new(),
            depth: frame.depth,
            heuristic: Heuristic::Admissible,
            tally,
            line: std::mem::take(&mut self.lines[slot]),
            nodes: child_entered_at.unwrap_or(around.work.nodes) - frame.nodes_at_entry,
            waiting: waiting.collect(),
            choice: Some(frame.choice),
        };
        (self.base, self.nodes_at_start) = (slot + 1, child_entered_at);
        Ok(Some((node, current)))
    }
}

impl General {
    pub fn new(view: Arc<View>) -> Self {
        Self { alpha_beta: AlphaBeta::new(view.profile().state_words), max_n: MaxN::new(view), is_max_n: false }
    }

    fn stack(&mut self) -> &mut dyn Stack {
        if self.is_max_n { &mut self.max_n } else { &mut self.alpha_beta }
    }
}

impl Stack for General {
    fn start(&mut self, task: &Task) {
        self.is_max_n = self.max_n.view.question(task.state.as_state()) == Question::MaxN;
        self.stack().start(task);
    }

    fn run(&mut self, around: &mut Surroundings, pause_at: u64) -> Result<Option<Solved>, Fault> {
        self.stack().run(around, pause_at)
    }

    fn hand_over(&mut self, around: &mut Surroundings, least_nodes: u64) -> Result<Option<Handover>, Fault> {
        self.stack().hand_over(around, least_nodes)
    }
}
