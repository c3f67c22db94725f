//! What wires come to when some values are supposed. It may fail to simplify, but is never wrong.

use rustc_hash::FxHashMap;

use crate::compile::{Circuit, Node, Product, Wire};

/// The gates that [`is_never_true`] may look at, over all its cases.
const MOST_WORK: usize = 1_000_000;

pub(super) struct Simplifier<'a> {
    circuit: &'a Circuit,
    /// By agent, the moves that it may make, in order. Without them it may make any.
    moves: &'a [Vec<u32>],
    values: FxHashMap<usize, Wire>,
}

impl<'a> Simplifier<'a> {
    pub fn new(circuit: &'a Circuit, true_wires: &[Wire], moves: &'a [Vec<u32>]) -> Self {
        let values = true_wires.iter().map(|wire| (wire.node(), Wire::TRUE.inverted_if(wire.is_inverted()))).collect();
        Self { circuit, moves, values }
    }

    /// The gates that it has looked at.
    pub fn work(&self) -> usize {
        self.values.len()
    }

    /// A constant, or a wire with the same value, which at worst is the same wire.
    pub fn value(&mut self, wire: Wire) -> Wire {
        let node = wire.node();
        let value = self.values.get(&node).copied().unwrap_or_else(|| {
            let value = crate::stack::deeper(|| self.simplify(node));
            self.values.insert(node, value);
            value
        });
        value.inverted_if(wire.is_inverted())
    }

    fn simplify(&mut self, node: usize) -> Wire {
        match &self.circuit.nodes[node] {
            Node::Moves(agent, listed) if agent.0 < self.moves.len() => {
                let possible = &self.moves[agent.0];
                match possible.iter().filter(|index| listed.binary_search(index).is_ok()).count() {
                    0 => Wire::FALSE,
                    count if count == possible.len() => Wire::TRUE,
                    _ => Wire::of(node),
                }
            }
            Node::And(inputs) => {
                let mut left = Product::new();
                for &input in inputs {
                    match self.value(input) {
                        Wire::FALSE => return Wire::FALSE,
                        Wire::TRUE => {}
                        value => left.push(value),
                    }
                }
                left.sort_unstable();
                left.dedup();
                match left[..] {
                    [] => Wire::TRUE,
                    [only] => only,
                    _ if left.windows(2).any(|pair| pair[0] == !pair[1]) => Wire::FALSE,
                    _ => Wire::of(node),
                }
            }
            _ => Wire::of(node),
        }
    }

    /// An input that an undecided wire still depends on, as near to it as is easily found.
    fn pivot(&mut self, mut wire: Wire) -> Wire {
        while let Node::And(inputs) = &self.circuit.nodes[wire.node()] {
            let open: Vec<_> = inputs.iter().map(|&input| self.value(input)).filter(|it| it.node() != 0).collect();
            let is_input = |wire: &&Wire| !matches!(self.circuit.nodes[wire.node()], Node::And(_));
            wire = *open.iter().find(is_input).unwrap_or(&open[0]);
        }
        wire
    }
}

/// Whether a wire could be shown to be false for all inputs that make the `given` ones true. It adds to `work`.
pub(super) fn is_never_true(circuit: &Circuit, wire: Wire, given: Vec<Wire>, work: &mut usize) -> bool {
    let mut cases = vec![given];
    while let Some(case) = cases.pop() {
        let mut simplifier = Simplifier::new(circuit, &case, &[]);
        match simplifier.value(wire) {
            Wire::FALSE => {}
            value if value == Wire::TRUE || *work > MOST_WORK => return false,
            value => {
                let pivot = simplifier.pivot(value);
                cases.extend([pivot, !pivot].map(|supposed| [&case[..], &[supposed]].concat()));
            }
        }
        *work += simplifier.work();
    }
    true
}
