//! Principal variation search, for games of two.

use std::collections::VecDeque;
use std::ops::Range;

use plywood_game::{Arena, Fault, Fingerprint, Game, Move, Payoff, Role, Signature, State, Word};

use super::quiescence::{QUIESCENCE_PLIES, Quiescing};
use super::{Handover, Stack, Surroundings};
use crate::context::entry;
use crate::node::{Node, Solved, Task};
use crate::tally::{Attempt, Ruling, Tally};
use crate::{Bound, Depth, Score, Value, Window};

/// Nearer the horizon than this, playing every move to rank it costs more than the order saves.
const LEAST_RANKED_DEPTH: u8 = 2;

/// A move's rank and place in one number, which sorts the best move last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked(u64);

impl Ranked {
    #[inline]
    fn new(rank: i32, credit: u32, place: usize) -> Self {
        let rank = (rank.clamp(-(1 << 17), (1 << 17) - 1) + (1 << 17)) as u64;
        Self(rank << 46 | u64::from(credit) << 14 | (0x3fff - place as u64))
    }

    #[inline]
    fn place(self) -> u16 {
        0x3fff - (self.0 & 0x3fff) as u16
    }
}

struct Frame {
    tally: Tally,
    depth: Depth,
    key: Signature,
    /// Its moves, in [`AlphaBeta::moves`].
    moves: Range<usize>,
    /// The table's move, which is searched before the others are ranked.
    hint: Option<u16>,

    /// Its untried moves in [`AlphaBeta::order`], once they are ranked.
    untried: Option<Range<usize>>,
    /// Where its part of [`AlphaBeta::order`] starts.
    order_start: usize,
    current: Attempt,
    nodes_at_entry: u64,
}

/// Frame `n`'s state is in slot `n`. Between runs, the slot above the last frame holds the node to enter next.
pub(super) struct AlphaBeta {
    states: Arena,
    frames: Vec<Frame>,
    /// The frames below this one have been handed over.
    base: usize,
    /// The depth and window of the task, until it is entered.
    task: (Depth, Window),
    /// The node count when the task was entered.
    nodes_at_start: Option<u64>,
    moves: Vec<Move>,
    order: Vec<Ranked>,
    trail: Vec<Signature>,
    /// The best line from each slot.
    lines: Vec<Vec<Fingerprint>>,
    /// Room for the states of quiescence and ranking.
    scratch: Vec<Word>,
}

/// The value of a state where the game is over.
#[inline]
pub(super) fn final_score(game: &dyn Game, state: State<'_>) -> Result<Score, Fault> {
    game.payoff(state, state.mover().unwrap_or(Role(0))).map(Score::of)
}

impl AlphaBeta {
    pub fn new(state_words: usize) -> Self {
        let slots = usize::from(Depth::MAX.plies()) + 2;
        Self {
            states: Arena::new(state_words, slots),
            frames: Vec::with_capacity(slots),
            base: 0,
            task: (Depth::default(), Window::FULL),
            nodes_at_start: None,
            moves: Vec::new(),
            order: Vec::new(),
            trail: Vec::new(),
            lines: vec![Vec::new(); slots],
            scratch: vec![0; state_words * (QUIESCENCE_PLIES + 1)],
        }
    }

    /// Gives the value of the next node if it needs no children, and otherwise pushes its frame.
    #[inline]
    fn enter(&mut self, around: &mut Surroundings, depth: Depth, window: Window) -> Result<Option<Value>, Fault> {
        let slot = self.frames.len();
        let (state, context) = (self.states.get(slot), &*around.context);
        let game = &*context.game;
        around.work.nodes += 1;
        self.lines[slot].clear();

        // 1. Where the game ends, is drawn, cannot end soon enough to matter, or is at the horizon, nothing is expanded.
        let draw = if state.has_ended() { None } else { context.draw(state, &self.trail, depth)? };
        let (best_possible, worst_possible) = (Score::win_in(1), -Score::win_in(1));
        let too_late = window.alpha >= best_possible || window.beta <= worst_possible;
        if state.has_ended() || draw.is_some() || too_late || depth.plies() == 0 {
            let value = if game.is_over(state, &mut self.moves)? {
                Value::exactly(Bound::certain(final_score(game, state)?))
            } else if let Some(draw) = draw {
                Value::exactly(draw)
            } else if too_late {
                return Ok(Some(Value {
                    floor: Bound::certain(worst_possible),
                    ceiling: Bound::certain(best_possible),
                }));
            } else {
                let mut quiescing = Quiescing { context, work: &mut around.work, moves: &mut self.moves };
                return quiescing.value(state, window, &mut self.scratch).map(Some);
            };
            around.work.evaluations += 1;
            return Ok(Some(value));
        }

        // 2. The table may settle it. A wide window is always searched, to get its line.
        let key = context.key(state, &self.trail, depth);
        let shallower_key = context.options.reproducible.then(|| context.key(state, &self.trail, depth.less_one()));
        let stored = around.probe(key);
        if let Some(stored) = stored.filter(|_| !window.is_wide()) {
            let guesses_will_do = stored.depth >= depth.plies() && !window.wants_proof();
            let unkeyed_clock = if around.context.clock_decides(state, depth) { 0 } else { state.clock() };
            let usable = |bound, sense| around.context.usable(bound, sense, guesses_will_do, unkeyed_clock);
            if let Some(floor) = usable(stored.floor, 1).filter(|floor| floor.score >= window.beta) {
                return Ok(Some(Value::at_least(floor)));
            }
            if let Some(ceiling) = usable(stored.ceiling, -1).filter(|ceiling| ceiling.score <= window.alpha) {
                return Ok(Some(Value::at_most(ceiling)));
            }
        }
        let hint = stored.and_then(|stored| stored.best).or_else(|| around.probe(shallower_key?)?.best);

        // 3. Expand it.
        let start = self.moves.len();
        around.context.game.moves(state, &mut self.moves)?;
        let moves = start..self.moves.len();
        if moves.is_empty() {
            around.work.evaluations += 1;
            return Ok(Some(Value::exactly(Bound::certain(final_score(&*around.context.game, state)?))));
        }
        self.trail.push(state.signature());
        self.frames.push(Frame {
            tally: Tally::new(window),
            hint: if moves.len() == 1 { Some(0) } else { hint.filter(|&place| usize::from(place) < moves.len()) },
            untried: None,
            order_start: self.order.len(),
            current: Attempt::test(Move(0), 0),
            nodes_at_entry: around.work.nodes - 1,
            depth,
            key,
            moves,
        });
        Ok(None)
    }

    /// Appends the moves of a frame, except the table's, to `order`, sorted with the best last.
    fn rank(&mut self, around: &Surroundings, slot: usize) -> Result<Range<usize>, Fault> {
        let (frame, parent, context) = (&self.frames[slot], self.states.get(slot), &*around.context);
        let start = self.order.len();
        for (place, &step) in self.moves[frame.moves.clone()].iter().enumerate() {
            if frame.hint == Some(place as u16) {
                continue;
            }
            let mut rank = 0;
            if frame.depth.plies() >= LEAST_RANKED_DEPTH {
                context.game.play(parent, step, &mut self.scratch)?;
                let child = State::new(&self.scratch);
                let wins =
                    child.has_ended() && context.game.payoff(child, parent.mover().unwrap_or(Role(0)))? == Payoff::Win;
                rank = if wins { i32::MAX } else { context.knowledge.rank(parent, child) };
            }
            self.order.push(Ranked::new(rank, around.history.credit(step), place));
        }
        self.order[start..].sort_unstable();
        Ok(start..self.order.len())
    }

    /// Plays the top frame's next move into the next slot. False if it has none left.
    #[inline]
    fn advance(&mut self, around: &Surroundings) -> Result<bool, Fault> {
        let slot = self.frames.len() - 1;
        let frame = &self.frames[slot];
        let place = match frame.hint {
            Some(hint) if frame.tally.settled == 0 => hint,
            _ => {
                if frame.untried.is_none() {
                    self.frames[slot].untried = Some(self.rank(around, slot)?);
                }
                let Some(next) = self.frames[slot].untried.as_mut().and_then(Range::next_back) else {
                    return Ok(false);
                };
                self.order[next].place()
            }
        };
        let frame = &mut self.frames[slot];
        let step = self.moves[frame.moves.start + usize::from(place)];
        let (parent, room) = self.states.parent_and_child(slot);
        around.context.game.play(parent, step, room)?;
        let child = State::new(room);
        if let Some(table) = around.table.as_ref().filter(|_| frame.depth.plies() > 1) {
            table.prefetch(around.context.key(child, &self.trail, frame.depth.less_one()));
        }
        frame.current = Attempt {
            wide: frame.tally.settled == 0,
            flips: child.mover() != parent.mover(),
            ..Attempt::test(step, place)
        };
        Ok(true)
    }

    /// Pops the top frame, and records what it found.
    #[inline]
    fn conclude(&mut self, around: &mut Surroundings) -> Value {
        let frame = self.frames.pop().expect("a frame is being searched");
        let (value, nodes) = (frame.tally.value(), around.work.nodes - frame.nodes_at_entry);
        around.store(frame.key, entry(value, frame.depth, frame.tally.best.map(|best| best.1), nodes), nodes);
        if let Some((step, _)) = frame.tally.best.filter(|_| around.context.options.history) {
            around.history.reward(step, frame.depth);
        }
        self.moves.truncate(frame.moves.start);
        self.order.truncate(frame.order_start);
        self.trail.pop();
        value
    }

    /// Makes the line from the top frame's child, with the move to it, the frame's own.
    fn adopt_line(&mut self) {
        let slot = self.frames.len();
        let (above, below) = self.lines.split_at_mut(slot);
        above[slot - 1].clear();
        above[slot - 1].push(self.states.get(slot).fingerprint());
        above[slot - 1].extend_from_slice(&below[0]);
    }
}

impl Stack for AlphaBeta {
    fn start(&mut self, task: &Task) {
        self.frames.clear();
        self.moves.clear();
        self.order.clear();
        self.states.set(0, task.state.as_state());
        self.trail.clone_from(&task.trail);
        (self.base, self.task, self.nodes_at_start) = (0, (task.depth, task.window), None);
    }

    fn run(&mut self, around: &mut Surroundings, pause_at: u64) -> Result<Option<Solved>, Fault> {
        let nodes_at_start = *self.nodes_at_start.get_or_insert(around.work.nodes);
        while around.work.nodes < pause_at {
            let (depth, window) = match self.frames[self.base..].last() {
                Some(frame) => (frame.depth.less_one(), frame.tally.child_window(frame.current)),
                None => self.task,
            };
            let mut returned = self.enter(around, depth, window)?;
            // Pass values down the stack until some frame has a child to search.
            loop {
                if let Some(value) = returned {
                    let Some(frame) = self.frames[self.base..].last_mut() else {
                        let line = std::mem::take(&mut self.lines[self.base]);
                        return Ok(Some(Solved { value, line, nodes: around.work.nodes - nodes_at_start }));
                    };
                    let ruling = frame.tally.absorb(frame.current, value);
                    if let Ruling::Again { wide } = ruling {
                        frame.current.wide = wide;
                        break;
                    }
                    if ruling != Ruling::Refuted && frame.tally.window.is_wide() {
                        self.adopt_line();
                    }
                    if ruling == Ruling::Cutoff {
                        returned = Some(self.conclude(around));
                        continue;
                    }
                }
                if self.advance(around)? {
                    break;
                }
                returned = Some(self.conclude(around));
            }
        }
        Ok(None)
    }

    fn hand_over(&mut self, around: &mut Surroundings, least_nodes: u64) -> Result<Option<Handover>, Fault> {
        let slot = self.base;
        let Some(frame) = self.frames.get(slot).filter(|frame| around.work.nodes - frame.nodes_at_entry >= least_nodes)
        else {
            return Ok(None);
        };
        let in_use = self.order.len();
        let untried = frame.untried.clone().map_or_else(|| self.rank(around, slot), Ok)?;
        let (frame, state) = (&self.frames[slot], self.states.get(slot));
        let attempt = |ranked: &Ranked| {
            Attempt::test(self.moves[frame.moves.start + usize::from(ranked.place())], ranked.place())
        };
        let mut waiting: VecDeque<_> = self.order[untried].iter().rev().map(attempt).collect();
        self.order.truncate(in_use);
        let child_entered_at = self.frames.get(slot + 1).map(|child| child.nodes_at_entry);
        if child_entered_at.is_none() {
            waiting.push_front(frame.current);
        }
        let node = Node {
            state: state.to_buf(),
            trail: around
                .context
                .repeatable(state, &self.trail[..self.trail.len() - (self.frames.len() - slot)])
                .to_vec(),
            depth: frame.depth,
            tally: frame.tally,
            line: std::mem::take(&mut self.lines[slot]),
            nodes: child_entered_at.unwrap_or(around.work.nodes) - frame.nodes_at_entry,
            waiting,
        };
        (self.base, self.nodes_at_start) = (slot + 1, child_entered_at);
        Ok(Some((node, child_entered_at.map(|_| (frame.current, self.states.get(slot + 1).fingerprint())))))
    }
}
