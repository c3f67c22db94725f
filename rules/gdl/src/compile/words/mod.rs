//! Native code for one state at a time.

mod align;
mod moves;
mod native;

use super::budget::{Compiled, Meter};
use super::layout::Layout;
use super::tape::{Flow, Instruction, Scheduler, Slot, Slots, Stage, Value};
use super::{Propnet, Wire};
use crate::program::Agent;
use align::{Aligner, Op};
use moves::{MoveTable, MoveWords};
use native::{Assembler, Library, Routine};

/// Above this many operations, compiling quickly matters more than the last of the speed.
const MOST_POLISHED: usize = 30_000;

/// A wire may join one of this many words of a listing.
const CANDIDATES: usize = 32;

/// Reads off which of some wires are true. Each stays at the bit where it was computed.
struct Listing {
    /// Each word's slot, and the wire at each of its bits.
    words: Vec<(Slot, [u32; 64])>,
    wires: usize,
}

impl Listing {
    fn new(aligner: &mut Aligner<'_>, wires: &[Wire], outputs: &mut Vec<(Slot, Value)>) -> Self {
        let mut homes: Vec<_> = (0..wires.len()).map(|index| (aligner.home(wires[index]), index)).collect();
        homes.retain(|home| wires[home.1] != Wire::FALSE);
        homes.sort_unstable();
        let mut words = Vec::<[Option<u32>; 64]>::new();
        for run in homes.chunk_by(|one, other| one.0.map(|home| home.0) == other.0.map(|home| home.0)) {
            let mut left: Vec<_> =
                run.iter().map(|(home, index)| (home.and_then(|home| home.1), *index as u32)).collect();
            while !left.is_empty() {
                let is_free = |word: &[Option<u32>; 64], bit: Option<u8>| {
                    bit.map_or_else(|| word.contains(&None), |bit| word[usize::from(bit)].is_none())
                };
                let recent = words.len().saturating_sub(CANDIDATES);
                let found = words[recent..].iter().position(|word| left.iter().all(|wire| is_free(word, wire.0)));
                words.extend(found.is_none().then_some([None; 64]));
                let index = found.map_or(words.len() - 1, |found| recent + found);
                left.retain(|&(bit, wire)| {
                    let bit = bit.map(usize::from).or_else(|| words[index].iter().position(Option::is_none));
                    let cell = bit.map(|bit| &mut words[index][bit]).filter(|cell| cell.is_none());
                    cell.map(|cell| *cell = Some(wire)).is_none()
                });
            }
        }
        let mut listing = Self { words: Vec::new(), wires: wires.len() };
        for word in words {
            let present = word.iter().zip(0..).filter_map(|(wire, bit)| Some((bit, wires[(*wire)? as usize])));
            let (value, slot) = (aligner.gather(present), aligner.slots.take());
            outputs.push((slot, value));
            listing.words.push((slot, word.map(Option::unwrap_or_default)));
        }
        listing
    }

    #[inline]
    fn each_true(&self, cells: &[u64], mut visit: impl FnMut(usize)) {
        for (slot, wires) in &self.words {
            each_bit(cells[slot.index()], |bit| visit(wires[bit] as usize));
        }
    }

    /// For wires of which at most one is true.
    fn only_true(&self, cells: &[u64]) -> Option<usize> {
        let mut found = None;
        self.each_true(cells, |wire| found = Some(wire));
        found
    }
}

#[inline(always)]
pub(crate) fn each_bit(mut word: u64, mut visit: impl FnMut(usize)) {
    while word != 0 {
        visit(word.trailing_zeros() as usize % 64);
        word &= word - 1;
    }
}

/// Where results are found.
struct Results {
    terminal: Slot,
    legal: Vec<Listing>,
    /// The first word of the next state. The others follow.
    next: Slot,
    goals: Vec<Listing>,
    control: Listing,
}

/// The word operations for one layout, before they are compiled.
pub(super) struct Draft {
    layout: Layout,
    flow: Flow<Op>,
    slots: Slots,
    move_words: MoveWords,
    results: Results,
    /// For the moves, the next state, the goals and the role in control.
    routines: [Vec<Stage<Vec<Instruction>>>; 4],
}

impl Draft {
    pub fn new(propnet: &Propnet, layout: Layout, meter: Meter) -> Compiled<Self> {
        let mut aligner = Aligner::new(&propnet.circuit, &layout, &propnet.outputs().collect::<Vec<_>>(), meter)?;
        let [mut listed, mut next, mut scored, mut controlled] = [const { Vec::new() }; 4];
        let terminal = aligner.slots.take();
        listed.push((terminal, aligner.gather([(0, propnet.terminal)])));
        let legal = propnet.legal.iter().map(|wires| Listing::new(&mut aligner, wires, &mut listed)).collect();
        let mut words = vec![Vec::new(); layout.words];
        layout.bits.iter().zip(&propnet.next).for_each(|(bit, &wire)| words[bit / 64].push(((bit % 64) as u8, wire)));
        let first = Slot(aligner.slots.0 as u32);
        let slots: Vec<_> = words.iter().map(|_| aligner.slots.take()).collect();
        next.extend(slots.into_iter().zip(words).map(|(slot, word)| (slot, aligner.gather(word))));
        let goals = propnet.goals.iter().map(|goals| goals.iter().map(|goal| goal.1).collect::<Vec<_>>());
        let goals = goals.map(|wires| Listing::new(&mut aligner, &wires, &mut scored)).collect();
        let controls: Vec<_> = propnet.controls.iter().map(|control| control.1).collect();
        let control = Listing::new(&mut aligner, &controls, &mut controlled);
        let (flow, slots, move_words) = aligner.finish();
        meter.check(move_words.bytes(&propnet.circuit))?;
        let routines = [listed, next, scored, controlled].map(|outputs| Scheduler::new(&flow).stages(&outputs));
        let results = Results { terminal, legal, next: first, goals, control };
        Ok(Self { layout, flow, slots, move_words, results, routines })
    }

    fn length(routines: &[Vec<Stage<Vec<Instruction>>>]) -> usize {
        routines.iter().flatten().map(|stage| stage.code.len()).sum()
    }

    /// The operations in one step of a game.
    pub fn operations(&self) -> usize {
        Self::length(&self.routines[..2]) + 2 * self.move_words.len()
    }

    pub fn assemble(self, propnet: &Propnet, meter: Meter) -> Compiled<Words> {
        let mut assembler = Assembler::new(Self::length(&self.routines) > MOST_POLISHED)?;
        self.routines.iter().try_for_each(|stages| assembler.add(&self.flow, stages, self.slots, meter))?;
        Ok(Words {
            library: assembler.link()?,
            moves: self.move_words.tabulate(&propnet.circuit),
            results: self.results,
            layout: self.layout,
        })
    }
}

/// A game's rules over the words of one state.
pub(super) struct Words {
    library: Library,
    moves: MoveTable,
    results: Results,
    pub layout: Layout,
}

/// One thread's room to work in.
pub(super) struct Workspace {
    cells: Vec<u64>,
    /// A bit for each move. It is zero between uses.
    found: Vec<u64>,
    /// The state whose goals are in the cells.
    scored: Option<Vec<u64>>,
}

impl Words {
    pub fn workspace(&self) -> Workspace {
        let most_moves = self.results.legal.iter().map(|listing| listing.wires).max().unwrap_or(0);
        Workspace { cells: vec![0; self.library.slots()], found: vec![0; most_moves.div_ceil(64)], scored: None }
    }

    #[inline]
    fn run(&self, routine: Routine, space: &mut Workspace, state: &[u64]) {
        space.cells[..self.layout.words].copy_from_slice(&state[..self.layout.words]);
        self.library.run(routine, &mut space.cells);
    }

    /// Finds the legal moves too, for [`Words::each_legal`].
    #[inline]
    pub fn is_terminal(&self, space: &mut Workspace, state: &[u64]) -> bool {
        self.run(Routine::List, space, state);
        space.cells[self.results.terminal.index()] != 0
    }

    /// Visits an agent's moves in order.
    #[inline]
    pub fn each_legal(&self, space: &mut Workspace, agent: Agent, mut visit: impl FnMut(usize)) {
        let listing = &self.results.legal[agent.0];
        listing.each_true(&space.cells, |index| space.found[index / 64] |= 1 << (index % 64));
        for (at, word) in space.found[..listing.wires.div_ceil(64)].iter_mut().enumerate() {
            each_bit(std::mem::take(word), |bit| visit(64 * at + bit));
        }
    }

    #[inline]
    pub fn play(&self, space: &mut Workspace, state: &[u64], move_of: impl Fn(Agent) -> usize, next: &mut [u64]) {
        self.moves.look_up(move_of, &mut space.cells);
        self.run(Routine::Play, space, state);
        next[..self.layout.words].copy_from_slice(&space.cells[self.results.next.index()..][..self.layout.words]);
    }

    /// The place of a role's goal in [`Propnet::goals`].
    pub fn goal(&self, space: &mut Workspace, state: &[u64], role: usize) -> Option<usize> {
        let state = &state[..self.layout.words];
        if space.scored.as_deref() != Some(state) {
            self.run(Routine::Score, space, state);
            state.clone_into(space.scored.get_or_insert_default());
        }
        self.results.goals[role].only_true(&space.cells)
    }

    /// The place of the role in control in [`Propnet::controls`].
    #[inline]
    pub fn control(&self, space: &mut Workspace, state: &[u64]) -> Option<usize> {
        self.run(Routine::Control, space, state);
        self.results.control.only_true(&space.cells)
    }
}
