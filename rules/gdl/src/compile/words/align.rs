//! Lowers gates to operations on 64-bit words, so that gates of one shape share an operation.
//!
//! Each gate lives in one bit of some word. To make a gate, its inputs' words are rotated until the inputs line up, and
//! then combined whole. Another gate whose inputs lie in the same words, the same distances apart, asks for the very same
//! operations, and finds its value in another bit of the result. On a regular board this arrives at bitboards.

use std::hash::BuildHasher;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::moves::{Column, MoveWords};
use crate::compile::budget::{Compiled, Meter};
use crate::compile::circuit::{Circuit, Node, Wire};
use crate::compile::layout::Layout;
use crate::compile::tape::{Feedback, Flow, Slot, Slots, Source, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    Constant(u64),
    And,
    /// The first and not the second.
    AndNot,
    Or,
    Xor,
    RotateLeft(u8),
    /// All ones if this bit is set, and otherwise zero.
    Spread(u8),
    /// All ones if any bit is set.
    Any,
}

/// Where a wire's value is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Place {
    word: Value,
    /// `None` if every bit has it.
    bit: Option<u8>,
    is_inverted: bool,
}

/// A gate's inputs, with a choice of how to line them up.
#[derive(Clone)]
struct Shape {
    /// The first is the anchor: the others are rotated to its bit.
    aligned: SmallVec<[Place; 4]>,
    /// These fill whole words.
    spread: SmallVec<[Place; 2]>,
    /// These depend on the step alone, so a table can put them at any bit.
    moves: SmallVec<[Wire; 2]>,
}

impl Shape {
    fn anchor(&self) -> Option<u8> {
        self.aligned.first()?.bit
    }

    /// The same for gates that can share all their operations.
    fn likeness(&self) -> u64 {
        let distance = |place: &Place| place.bit.unwrap_or(0).wrapping_sub(self.anchor().unwrap_or(0)) % 64;
        let aligned: SmallVec<[_; 4]> = self.aligned.iter().map(|at| (at.word, distance(at), at.is_inverted)).collect();
        FxBuildHasher.hash_one((aligned, &self.spread, self.moves.len()))
    }
}

pub(super) struct Aligner<'a> {
    circuit: &'a Circuit,
    values: IndexSet<Source<Op>, FxBuildHasher>,
    places: Vec<Option<Place>>,
    pub slots: Slots,
    pub move_words: MoveWords,
    feedback: Vec<Feedback>,
}

impl<'a> Aligner<'a> {
    /// Makes every gate that the outputs need. The state's words are in the first slots.
    pub fn new(circuit: &'a Circuit, layout: &Layout, outputs: &[Wire], meter: Meter) -> Compiled<Self> {
        let mut aligner = Self {
            circuit,
            values: IndexSet::default(),
            places: vec![None; circuit.nodes.len()],
            slots: Slots(layout.words),
            move_words: MoveWords::default(),
            feedback: Vec::new(),
        };
        let (mut depths, mut readers) = (vec![0; circuit.nodes.len()], vec![0u32; circuit.nodes.len()]);
        let (mut gates, mut loops) = (Vec::new(), Vec::new());
        for node in circuit.cone(outputs.iter().copied()) {
            match &circuit.nodes[node] {
                Node::Fact(fact) => {
                    aligner.place_input(node, Slot((layout.bits[*fact] / 64) as u32), layout.bits[*fact] % 64)
                }
                Node::Loop(index) => loops.push(circuit.loops[*index]),
                Node::And(inputs) if !aligner.is_of_moves(Wire::of(node)) => {
                    inputs.iter().for_each(|input| readers[input.node()] += 1);
                    depths[node] = 1 + inputs.iter().map(|input| depths[input.node()]).max().unwrap_or(0);
                    gates.push(node);
                }
                _ => {}
            }
        }
        loops.sort_by_key(|each| each.level);
        let loop_words = loops.chunk_by(|one, other| one.level == other.level).flat_map(|level| level.chunks(64));
        let loop_words: Vec<_> = loop_words.map(|word| (aligner.slots.take(), word)).collect();
        for &(slot, word) in &loop_words {
            word.iter().enumerate().for_each(|(bit, each)| aligner.place_input(each.wire.node(), slot, bit));
        }
        gates.sort_by_key(|&node| depths[node]);
        for layer in gates.chunk_by(|&one, &other| depths[one] == depths[other]) {
            aligner.make_layer(layer, &readers, meter)?;
        }
        for (variable, word) in loop_words {
            let definition = aligner.gather(word.iter().zip(0..).map(|(each, bit)| (bit, each.definition)));
            aligner.feedback.push(Feedback { variable, definition, fresh: aligner.slots.take(), level: word[0].level });
        }
        Ok(aligner)
    }

    pub fn finish(self) -> (Flow<Op>, Slots, MoveWords) {
        (Flow { values: self.values.into_iter().collect(), feedback: self.feedback }, self.slots, self.move_words)
    }

    fn place_input(&mut self, node: usize, slot: Slot, bit: usize) {
        self.places[node] =
            Some(Place { word: self.add(Source::Input(slot)), bit: Some(bit as u8), is_inverted: false });
    }

    fn add(&mut self, source: Source<Op>) -> Value {
        Value(self.values.insert_full(source).0 as u32)
    }

    fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        match (op, operands) {
            (Op::RotateLeft(0), [same]) => *same,
            _ => self.add(Source::Computed(op, operands.into())),
        }
    }

    fn with_constant(&mut self, op: Op, word: Value, constant: u64) -> Value {
        if constant == if op == Op::And { !0 } else { 0 } {
            return word;
        }
        let constant = self.op(Op::Constant(constant), &[]);
        self.op(op, &[word, constant])
    }

    pub fn union(&mut self, words: impl IntoIterator<Item = Value>) -> Value {
        let union = words.into_iter().reduce(|one, other| self.op(Op::Or, &[one, other]));
        union.unwrap_or_else(|| self.op(Op::Constant(0), &[]))
    }

    /// A constant, a set of moves, or a set for each of some agents.
    fn is_of_moves(&self, wire: Wire) -> bool {
        match &self.circuit.nodes[wire.node()] {
            Node::False | Node::Moves(..) => true,
            Node::And(inputs) => inputs.iter().all(|&input| self.circuit.agent_of(input).is_some()),
            _ => false,
        }
    }

    fn place(&self, wire: Wire) -> Option<Place> {
        self.places[wire.node()].map(|place| Place { is_inverted: place.is_inverted != wire.is_inverted(), ..place })
    }

    /// The ways to line a gate up: as it is, or with the inputs that have the most readers spread.
    fn shapes(&self, node: usize, readers: &[u32]) -> SmallVec<[Shape; 3]> {
        let Node::And(inputs) = &self.circuit.nodes[node] else { unreachable!("only gates are lined up") };
        let moves = inputs.iter().copied().filter(|&input| self.place(input).is_none()).collect();
        let mut placed: SmallVec<[_; 4]> = inputs.iter().filter_map(|&wire| Some((self.place(wire)?, wire))).collect();
        placed.sort_unstable();
        let (aligned, spread) =
            placed.iter().map(|each| each.0).partition::<SmallVec<[_; 4]>, _>(|at| at.bit.is_some());
        let mut shapes = SmallVec::from_iter([Shape { aligned, spread: spread.into_iter().collect(), moves }]);
        placed.retain(|each| each.0.bit.is_some() && readers[each.1.node()] > 2);
        placed.sort_by_key(|each| std::cmp::Reverse(readers[each.1.node()]));
        for (busiest, _) in placed.into_iter().take(if inputs.len() <= 8 { 2 } else { 0 }) {
            let mut shape: Shape = shapes.last().cloned().expect("there is a first");
            shape.aligned.retain(|place| *place != busiest);
            shape.spread.push(busiest);
            shapes.extend((!shape.aligned.is_empty() || !shape.moves.is_empty()).then_some(shape));
        }
        shapes
    }

    /// Each gate takes the shape that most gates of its layer can share.
    fn make_layer(&mut self, layer: &[usize], readers: &[u32], meter: Meter) -> Compiled<()> {
        let mut counts = FxHashMap::<u64, usize>::default();
        for (done, &node) in layer.iter().enumerate() {
            self.shapes(node, readers).iter().for_each(|shape| *counts.entry(shape.likeness()).or_default() += 1);
            meter.tick(done, || 32 * counts.len())?;
        }
        let choose = |&node: &usize| {
            let shapes = self.shapes(node, readers).into_iter().rev().map(|shape| (shape.likeness(), shape, node));
            shapes.max_by_key(|each| counts[&each.0].min(64)).expect("there is a first")
        };
        let mut chosen: Vec<_> = layer.iter().map(choose).collect();
        chosen.sort_by_key(|each| each.0);
        for (done, alike) in chosen.chunk_by(|one, other| one.0 == other.0).enumerate() {
            self.make_alike(alike);
            meter.tick(done, || {
                64 * self.values.len() + size_of_val(&chosen[..]) + self.move_words.bytes(self.circuit)
            })?;
        }
        meter.check(self.move_words.bytes(self.circuit))
    }

    fn make_alike(&mut self, gates: &[(u64, Shape, usize)]) {
        // Gates that want different moves at one bit take turns.
        let (mut rounds, mut taken) = (Vec::<Vec<(u8, &Shape, usize)>>::new(), [0; 64]);
        for (index, (_, shape, node)) in gates.iter().enumerate() {
            let bit = shape.anchor().unwrap_or((index % 64) as u8);
            rounds.resize(rounds.len().max(taken[usize::from(bit)] + 1), Vec::new());
            rounds[taken[usize::from(bit)]].push((bit, shape, *node));
            taken[usize::from(bit)] += 1;
        }
        for round in &rounds {
            let inputs = round.iter().map(|gate| gate.1.moves.len()).max().unwrap_or(0);
            let column = |input| round.iter().filter_map(|gate| Some((gate.0, *gate.1.moves.get(input)?))).collect();
            let tables: Vec<_> = (0..inputs).map(|input| self.move_word(column(input))).collect();
            for &(bit, shape, node) in round {
                self.places[node] = Some(self.make(shape, bit, &tables[..shape.moves.len()], round.len()));
            }
        }
    }

    fn move_word(&mut self, column: Column) -> Value {
        let slot = self.move_words.slot_for(column, &mut self.slots);
        self.add(Source::Input(slot))
    }

    /// `sharers` gates ask for the same operations. Where that is few, many inputs in one word are tested by a mask.
    fn make(&mut self, shape: &Shape, bit: u8, tables: &[Value], sharers: usize) -> Place {
        let (mut parts, mut wrong_bits, mut is_aligned) = (Vec::new(), Vec::new(), !tables.is_empty());
        for run in shape.aligned.chunk_by(|one, other| one.word == other.word) {
            if run.len() > sharers {
                let bits = |inverted| {
                    run.iter().filter(|at| at.is_inverted == inverted).fold(0, |m, at| m | 1 << at.bit.unwrap_or(0))
                };
                if bits(true) & bits(false) == 0 {
                    let differences = self.with_constant(Op::Xor, run[0].word, bits(false));
                    wrong_bits.push(self.with_constant(Op::And, differences, bits(false) | bits(true)));
                    continue;
                }
            }
            is_aligned = true;
            for place in run {
                let distance = bit.wrapping_sub(place.bit.unwrap_or(bit)) % 64;
                parts.push((self.op(Op::RotateLeft(distance), &[place.word]), place.is_inverted));
            }
        }
        parts.extend(tables.iter().map(|&table| (table, false)));
        for place in &shape.spread {
            parts
                .push((place.bit.map_or(place.word, |bit| self.op(Op::Spread(bit), &[place.word])), place.is_inverted));
        }
        if !wrong_bits.is_empty() {
            let wrong = self.union(wrong_bits);
            parts.push((self.op(Op::Any, &[wrong]), true));
        }
        let combined = parts.into_iter().reduce(|one, other| match (one, other) {
            ((one, false), (other, false)) => (self.op(Op::And, &[one, other]), false),
            ((one, true), (other, true)) => (self.op(Op::Or, &[one, other]), true),
            ((plain, false), (inverted, true)) | ((inverted, true), (plain, false)) => {
                (self.op(Op::AndNot, &[plain, inverted]), false)
            }
        });
        let (word, is_inverted) = combined.expect("a gate has inputs");
        Place { word, bit: is_aligned.then_some(bit), is_inverted }
    }

    /// The bit at which a wire costs no rotation, if it has one.
    pub fn home(&self, wire: Wire) -> Option<(Value, Option<u8>)> {
        self.place(wire).map(|place| (place.word, place.bit))
    }

    /// A word that has these wires at these bits, and zeros elsewhere.
    pub fn gather(&mut self, wires: impl IntoIterator<Item = (u8, Wire)>) -> Value {
        let (mut placed, mut column, mut inverted) = (Vec::new(), Column::new(), 0);
        for (bit, wire) in wires {
            if let Some(place) = self.place(wire) {
                placed.push((place.word, bit.wrapping_sub(place.bit.unwrap_or(bit)) % 64, 1u64 << bit));
                inverted |= u64::from(place.is_inverted) << bit;
            } else if wire.node() == Wire::FALSE.node() {
                inverted |= u64::from(wire == Wire::TRUE) << bit;
            } else {
                column.push((bit, wire));
            }
        }
        if !column.is_empty() {
            let mask = column.iter().fold(0, |mask, (bit, _)| mask | 1 << bit);
            placed.push((self.move_word(column), 0, mask));
        }
        placed.sort_unstable();
        let mut parts = Vec::new();
        for run in placed.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
            let moved = self.op(Op::RotateLeft(run[0].1), &[run[0].0]);
            parts.push(self.with_constant(Op::And, moved, run.iter().fold(0, |mask, part| mask | part.2)));
        }
        let union = self.union(parts);
        self.with_constant(Op::Xor, union, inverted)
    }
}
