//! Covers two-input gates with the instructions that a processor has: any function of three inputs, or a few of two.

use smallvec::SmallVec;

use super::logic::{Gate, Logic};
use crate::compile::circuit::Wire;
use crate::compile::tape::{Flow, Slot, Source, Value};

/// A function of up to three operands. Bit `a + 2b + 4c` is its value for those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Truth(pub u8);

impl Truth {
    pub const OPERANDS: [u8; 3] = [0xaa, 0xcc, 0xf0];

    /// The function that results when each operand is itself a function.
    pub fn of(self, operands: impl IntoIterator<Item = u8> + Clone) -> Self {
        let row = |case: u8| {
            operands.clone().into_iter().zip(0..).fold(0, |row, (truth, at)| row | (truth >> case & 1) << at)
        };
        Self((0..8).fold(0, |truth, case| truth | (self.0 >> row(case) & 1) << case))
    }
}

/// Slots that never change.
#[derive(Clone, Copy)]
pub(super) struct Constants {
    pub zeros: Slot,
    pub ones: Slot,
}

/// A gate as a function of some gates below it.
#[derive(Clone, Default)]
struct Cut {
    leaves: SmallVec<[usize; 3]>,
    truth: u8,
}

pub(super) struct Mapping {
    pub flow: Flow<Truth>,
    /// By gate: whether its value is kept inverted. That makes every function of two a single instruction.
    is_inverted: Vec<bool>,
    is_ternary: bool,
    ones: Value,
}

impl Mapping {
    /// A gate's value has the gate's number.
    pub fn new(logic: &Logic, outputs: impl Iterator<Item = Wire>, constants: Constants, is_ternary: bool) -> Self {
        let mut readers = vec![0u32; logic.gates.len()];
        outputs.for_each(|wire| readers[wire.node()] += 1);
        for (node, gate) in logic.gates.iter().enumerate().rev() {
            if let (Gate::And(one, other) | Gate::Xor(one, other), 1..) = (gate, readers[node]) {
                [one, other].into_iter().for_each(|input| readers[input.node()] += 1);
            }
        }
        // A gate's cost is one instruction and those of its leaves, shared among its readers.
        let (mut cuts, mut costs, mut depths) = (Vec::<Cut>::new(), Vec::<f32>::new(), Vec::<u32>::new());
        let (mut values, mut is_inverted) = (Vec::new(), Vec::<bool>::new());
        for (node, &gate) in logic.gates.iter().enumerate() {
            let cost = |cut: &Cut| cut.leaves.iter().map(|&leaf| costs[leaf] + 0.01).sum::<f32>();
            let cut = candidates(gate, &cuts, is_ternary).min_by(|one, other| cost(one).total_cmp(&cost(other)));
            let cut = cut.unwrap_or_default();
            // The deepest operand is computed first, so a long chain keeps few values alive.
            let mut order = cut.leaves.clone();
            order.sort_by_key(|&leaf| std::cmp::Reverse(depths[leaf]));
            let stored = |leaf: &usize| place_among(*leaf, &order) ^ if is_inverted[*leaf] { 0xff } else { 0 };
            let Truth(truth) = Truth(cut.truth).of(cut.leaves.iter().map(stored));
            is_inverted.push(truth & 1 == 1);
            values.push(match gate {
                Gate::False => Source::Input(constants.zeros),
                Gate::Input(slot) => Source::Input(slot),
                _ => {
                    let operands = order.iter().map(|&leaf| Value(leaf as u32)).collect();
                    Source::Computed(Truth(if truth & 1 == 1 { !truth } else { truth }), operands)
                }
            });
            costs.push(if order.is_empty() { 0.0 } else { (1.0 + cost(&cut)) / readers[node].max(1) as f32 });
            depths.push(order.first().map_or(0, |&deepest| depths[deepest] + 1));
            cuts.push(cut);
        }
        values.push(Source::Input(constants.ones));
        let ones = Value(values.len() as u32 - 1);
        Self { flow: Flow { values, feedback: Vec::new() }, is_inverted, is_ternary, ones }
    }

    /// The wire's value, the right way up.
    pub fn value(&mut self, wire: Wire) -> Value {
        let value = Value(wire.node() as u32);
        if self.is_inverted[wire.node()] == wire.is_inverted() {
            return value;
        }
        self.flow.values.push(match &self.flow.values[value.index()] {
            Source::Computed(truth, operands) if self.is_ternary => Source::Computed(Truth(!truth.0), operands.clone()),
            _ => Source::Computed(Truth(Truth::OPERANDS[0] ^ Truth::OPERANDS[1]), [value, self.ones][..].into()),
        });
        Value(self.flow.values.len() as u32 - 1)
    }
}

fn place_among(leaf: usize, leaves: &[usize]) -> u8 {
    leaves.iter().position(|&other| other == leaf).map_or(0, |at| Truth::OPERANDS[at])
}

/// The cuts that take each input as a leaf, or look through it to its own best cut.
fn candidates(gate: Gate, cuts: &[Cut], is_ternary: bool) -> impl Iterator<Item = Cut> {
    (0..if is_ternary { 4 } else { 1 }).filter_map(move |looks_through: usize| {
        let (Gate::And(one, other) | Gate::Xor(one, other)) = gate else { return None };
        let side = |wire: Wire, index: usize| match &cuts[wire.node()] {
            cut if looks_through >> index & 1 == 1 && !cut.leaves.is_empty() => cut.clone(),
            _ => Cut { leaves: [wire.node()][..].into(), truth: Truth::OPERANDS[0] },
        };
        let sides = [(side(one, 0), one), (side(other, 1), other)];
        let mut leaves = sides[0].0.leaves.clone();
        for leaf in sides[1].0.leaves.iter().filter(|leaf| !sides[0].0.leaves.contains(leaf)) {
            (leaves.len() < 3).then(|| leaves.push(*leaf))?;
        }
        let [one, other] = sides.map(|(cut, wire)| {
            Truth(cut.truth).of(cut.leaves.iter().map(|&leaf| place_among(leaf, &leaves))).0
                ^ if wire.is_inverted() { 0xff } else { 0 }
        });
        Some(Cut { leaves, truth: if matches!(gate, Gate::And(..)) { one & other } else { one ^ other } })
    })
}
