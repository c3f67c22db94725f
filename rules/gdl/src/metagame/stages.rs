//! Parts of a game that follow one another.
//!
//! A stage is over when some wire is true that stays so, and freezes a set of facts. From then on those facts count
//! only through the few wires that the rest of the game reads, so all ways to the same result share what follows.

use plywood_game::Signature;
use rustc_hash::FxHashSet;

use super::relevance::Relevance;
use super::simplifier::Simplifier;
use super::structure::reads_only;
use crate::compile::{Circuit, Node, Propnet, Wire};

/// The wires that the rules of legality read most are tried, up to this many.
const MOST_TRIED: usize = 8;

pub(super) struct Stage {
    is_over: Wire,
    /// By fact.
    pub frozen: Vec<bool>,
    results: Vec<Wire>,
    /// The nodes that `is_over` needs, and then those that the results need.
    cones: [Vec<usize>; 2],
}

impl Stage {
    /// If the stage is over, what stands for its frozen facts. `values` is scratch.
    pub fn result(&self, circuit: &Circuit, facts: &[usize], values: &mut Vec<bool>) -> Option<Signature> {
        values.resize(circuit.nodes.len(), false);
        let read = |values: &[bool], wire: Wire| values[wire.node()] != wire.is_inverted();
        for cone in &self.cones {
            for &node in cone {
                values[node] = match &circuit.nodes[node] {
                    Node::Fact(fact) => facts.binary_search(fact).is_ok(),
                    Node::And(inputs) => inputs.iter().all(|&input| read(values, input)),
                    _ => false,
                };
            }
            read(values, self.is_over).then_some(())?;
        }
        let true_results = self.results.iter().filter(|&&result| read(values, result));
        let start = Signature(!(self.is_over.node() as u64)).scrambled();
        Some(true_results.fold(start, |key, result| (key ^ Signature(result.node() as u64)).scrambled()))
    }

    fn frozen_count(&self) -> usize {
        self.frozen.iter().filter(|&&is_frozen| is_frozen).count()
    }
}

/// The latest first.
pub(super) fn find(propnet: &Propnet, relevance: &Relevance) -> Vec<Stage> {
    let (circuit, mut readers) = (&propnet.circuit, vec![0; propnet.circuit.nodes.len()]);
    let legal = || propnet.legal.iter().flatten().copied();
    let cone = circuit.cone(legal());
    legal().chain(cone.iter().flat_map(|&node| circuit.inputs(node)).copied()).for_each(|it| readers[it.node()] += 1);
    let mut gates: Vec<_> = cone.into_iter().filter(|&node| node != 0 && readers[node] > 1).collect();
    gates.sort_by_key(|&node| std::cmp::Reverse(readers[node]));
    let wires = gates.into_iter().take(MOST_TRIED).flat_map(|node| [Wire::of(node), !Wire::of(node)]);
    let mut stages: Vec<_> = wires.filter_map(|wire| ended_by(propnet, relevance, wire)).collect();
    stages.sort_by_key(|stage| std::cmp::Reverse(stage.frozen_count()));
    stages.dedup_by(|one, other| one.frozen == other.frozen);
    stages
}

fn ended_by(propnet: &Propnet, relevance: &Relevance, is_over: Wire) -> Option<Stage> {
    let circuit = &propnet.circuit;
    let mut simplifier = Simplifier::new(circuit, &[is_over], &[]);
    let each_agent = propnet.legal.iter().map(|legal| {
        (0..legal.len() as u32).filter(|&index| simplifier.value(legal[index as usize]) != Wire::FALSE).collect()
    });
    let possible: Vec<Vec<u32>> = each_agent.collect();
    if simplifier.value(propnet.terminal) == Wire::TRUE || possible.iter().any(Vec::is_empty) {
        return None;
    }
    let mut simplifier = Simplifier::new(circuit, &[is_over], &possible);
    let facts = 0..propnet.next.len();
    let is_frozen = |fact| relevance.facts[fact] && simplifier.value(propnet.next[fact]) == propnet.fact_wire(fact);
    let frozen: Vec<_> = facts.clone().map(is_frozen).collect();
    let is_settled = reads_only(propnet, &frozen);
    let stays = |&wire: &Wire| match circuit.nodes[wire.node()] {
        _ if is_settled[wire.node()] => true,
        Node::Fact(fact) if relevance.facts[fact] => {
            let next = propnet.next[fact].inverted_if(wire.is_inverted());
            Simplifier::new(circuit, &[is_over, wire], &possible).value(next) == Wire::TRUE
        }
        _ => false,
    };
    let is_sum = is_over.is_inverted() && matches!(circuit.nodes[is_over.node()], Node::And(_));
    (stays(&is_over) || (is_sum && circuit.inputs(is_over.node()).iter().all(|&input| stays(&!input)))).then_some(())?;

    let live = facts.filter(|&fact| relevance.facts[fact] && !frozen[fact]).map(|fact| propnet.next[fact]);
    let mut due: Vec<_> = propnet.results().chain(relevance.legal.concat()).chain(live).collect();
    let (mut seen, mut results) = (FxHashSet::from_iter([0]), Vec::new());
    while let Some(node) = due.pop().map(|wire| simplifier.value(wire).node()) {
        match (seen.insert(node), is_settled[node]) {
            (true, true) => results.push(Wire::of(node)),
            (true, false) => due.extend(circuit.inputs(node)),
            (false, _) => {}
        }
    }
    let cones = [circuit.cone([is_over]), circuit.cone(results.iter().copied())];
    Some(Stage { is_over, frozen, results, cones }).filter(|stage| 2 * stage.results.len() <= stage.frozen_count())
}
