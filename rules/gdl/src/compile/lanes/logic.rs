//! Two-input gates, and arithmetic on numbers whose bits are wires.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::compile::circuit::Wire;
use crate::compile::tape::Slot;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    False,
    Input(Slot),
    And(Wire, Wire),
    Xor(Wire, Wire),
}

/// A number in each lane, lowest bit first.
pub(super) type Number = Vec<Wire>;

pub(super) struct Logic {
    pub gates: IndexSet<Gate, FxBuildHasher>,
}

fn bit(number: &[Wire], index: usize) -> Wire {
    number.get(index).copied().unwrap_or(Wire::FALSE)
}

/// The bits that a number up to `most` takes.
pub(super) fn width(most: usize) -> usize {
    (usize::BITS - most.leading_zeros()) as usize
}

impl Logic {
    pub fn new() -> Self {
        Self { gates: [Gate::False].into_iter().collect() }
    }

    pub fn add(&mut self, gate: Gate) -> Wire {
        Wire::of(self.gates.insert_full(gate).0)
    }

    pub fn and(&mut self, one: Wire, other: Wire) -> Wire {
        match (one.min(other), one.max(other)) {
            (Wire::FALSE, _) => Wire::FALSE,
            (low, high) if low == Wire::TRUE || low == high => high,
            (low, high) if low == !high => Wire::FALSE,
            (low, high) => self.add(Gate::And(low, high)),
        }
    }

    pub fn or(&mut self, one: Wire, other: Wire) -> Wire {
        !self.and(!one, !other)
    }

    pub fn any(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        wires.into_iter().fold(Wire::FALSE, |any, wire| self.or(any, wire))
    }

    pub fn xor(&mut self, one: Wire, other: Wire) -> Wire {
        let plain = match (one.node().min(other.node()), one.node().max(other.node())) {
            (low, high) if low == high => Wire::FALSE,
            (0, high) => Wire::of(high),
            (low, high) => self.add(Gate::Xor(Wire::of(low), Wire::of(high))),
        };
        plain.inverted_if(one.is_inverted() != other.is_inverted())
    }

    pub fn select(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        if then == otherwise {
            return then;
        }
        let sides = [self.and(condition, then), self.and(!condition, otherwise)];
        self.any(sides)
    }

    /// The wire that goes with the one condition that holds.
    pub fn pick(&mut self, choices: impl IntoIterator<Item = (Wire, Wire)>) -> Wire {
        choices.into_iter().fold(Wire::FALSE, |picked, (condition, wire)| {
            let chosen = self.and(condition, wire);
            self.or(picked, chosen)
        })
    }

    /// The sum and the carry.
    fn add_bits(&mut self, one: Wire, other: Wire, third: Wire) -> (Wire, Wire) {
        let (odd, both, either) = (self.xor(one, other), self.and(one, other), self.or(one, other));
        let carried = self.and(either, third);
        (self.xor(odd, third), self.or(both, carried))
    }

    /// How many of the wires are true.
    pub fn count(&mut self, wires: &[Wire]) -> Number {
        let (mut number, mut column) = (Vec::new(), wires.to_vec());
        while let Some((&first, rest)) = column.split_first() {
            let (mut sum, mut carries) = (first, Vec::new());
            for pair in rest.chunks(2) {
                let (new_sum, carry) = self.add_bits(pair[0], bit(pair, 1), sum);
                sum = new_sum;
                carries.push(carry);
            }
            number.push(sum);
            column = carries;
        }
        number
    }

    /// The lowest `bits` of the sum.
    pub fn plus(&mut self, one: &[Wire], other: &[Wire], bits: usize) -> Number {
        let mut carry = Wire::FALSE;
        let add = |index| {
            let (sum, next) = self.add_bits(bit(one, index), bit(other, index), carry);
            carry = next;
            sum
        };
        (0..bits).map(add).collect()
    }

    /// The difference, and whether it is below zero.
    pub fn minus(&mut self, one: &[Wire], other: &[Wire]) -> (Number, Wire) {
        let mut carry = Wire::TRUE;
        let subtract = |index| {
            let (sum, next) = self.add_bits(bit(one, index), !bit(other, index), carry);
            carry = next;
            sum
        };
        ((0..one.len().max(other.len())).map(subtract).collect(), !carry)
    }
}
