//! Words that depend on the step alone. They are looked up, one row for each agent's move.

use crate::compile::circuit::{Circuit, Node, Wire};
use crate::compile::tape::{Slot, Slots};
use crate::program::Agent;

/// A new column may share a word with one of this many before it.
const CANDIDATES: usize = 64;

/// The wires that are wanted at some bits of a word.
pub(super) type Column = Vec<(u8, Wire)>;

#[derive(Default)]
pub(super) struct MoveWords(Vec<(Slot, [Option<Wire>; 64])>);

/// A word is the `and` of its cell in each agent's row, with some bits inverted.
pub(super) struct MoveTable {
    /// Each word's slot, and the bits to invert.
    words: Vec<(Slot, u64)>,
    /// By agent, a row for each move.
    rows: Vec<Vec<u64>>,
}

impl MoveWords {
    pub fn slot_for(&mut self, column: Column, slots: &mut Slots) -> Slot {
        let fits = |word: &[Option<Wire>; 64]| {
            column.iter().all(|&(bit, wire)| word[usize::from(bit)].is_none_or(|w| w == wire))
        };
        let recent = self.0.len().saturating_sub(CANDIDATES)..self.0.len();
        let index = recent.into_iter().find(|&index| fits(&self.0[index].1)).unwrap_or_else(|| {
            self.0.push((slots.take(), [None; 64]));
            self.0.len() - 1
        });
        column.into_iter().for_each(|(bit, wire)| self.0[index].1[usize::from(bit)] = Some(wire));
        self.0[index].0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The size of the table.
    pub fn bytes(&self, circuit: &Circuit) -> usize {
        self.0.len() * (8 * circuit.move_counts.iter().sum::<usize>() + size_of::<[Option<Wire>; 64]>())
    }

    pub fn tabulate(&self, circuit: &Circuit) -> MoveTable {
        let width = self.0.len();
        let (mut words, mut defaults) = (Vec::new(), vec![vec![!0; width]; circuit.move_counts.len()]);
        let mut exceptions = Vec::new();
        for (index, (slot, wires)) in self.0.iter().enumerate() {
            let mut inverted = 0;
            for (bit, wire) in wires.iter().enumerate().filter_map(|(bit, wire)| Some((1u64 << bit, (*wire)?))) {
                let sets = match &circuit.nodes[wire.node()] {
                    Node::And(sets) => {
                        inverted |= if wire.is_inverted() { bit } else { 0 };
                        &sets[..]
                    }
                    _ => std::slice::from_ref(&wire),
                };
                for set in sets {
                    if let Node::Moves(agent, moves) = &circuit.nodes[set.node()] {
                        defaults[agent.0][index] ^= if set.is_inverted() { 0 } else { bit };
                        exceptions.push((*agent, moves, index, bit));
                    }
                }
            }
            words.push((*slot, inverted));
        }
        let mut rows: Vec<_> =
            defaults.iter().zip(&circuit.move_counts).map(|(row, &count)| row.repeat(count)).collect();
        for (agent, moves, index, bit) in exceptions {
            moves.iter().for_each(|&row| rows[agent.0][row as usize * width + index] ^= bit);
        }
        MoveTable { words, rows }
    }
}

impl MoveTable {
    /// Writes the words for a step, given each agent's move.
    #[inline]
    pub fn look_up(&self, move_of: impl Fn(Agent) -> usize, cells: &mut [u64]) {
        let width = self.words.len();
        for (agent, rows) in self.rows.iter().enumerate() {
            let (is_first, is_last) = (agent == 0, agent + 1 == self.rows.len());
            for (&(slot, inverted), &cell) in self.words.iter().zip(&rows[move_of(Agent(agent)) * width..][..width]) {
                let so_far = if is_first { cell } else { cell & cells[slot.index()] };
                cells[slot.index()] = if is_last { so_far ^ inverted } else { so_far };
            }
        }
    }
}
