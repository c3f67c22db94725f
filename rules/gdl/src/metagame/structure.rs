//! Clocks, step counters, latches and independent subgames.

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::relevance::Relevance;
use super::simplifier::Simplifier;
use crate::compile::{Node, Propnet, Wire};
use crate::graph::reachable;

/// A shorter chain is more likely to be a start or an end than a counter.
const SHORTEST_COUNTER: usize = 3;
/// The gates that the search for latches may look at.
const MOST_WORK: usize = 2_000_000;

/// By node: whether it reads nothing but these facts.
pub(super) fn reads_only(propnet: &Propnet, facts: &[bool]) -> Vec<bool> {
    let mut found = Vec::<bool>::new();
    for node in &propnet.circuit.nodes {
        found.push(match node {
            Node::False => true,
            Node::Fact(fact) => facts[*fact],
            Node::And(inputs) => inputs.iter().all(|input| found[input.node()]),
            Node::Moves(..) | Node::Loop(_) => false,
        });
    }
    found
}

/// By fact: whether it runs its course whatever is played.
pub(super) fn clocks(propnet: &Propnet) -> Vec<bool> {
    let circuit = &propnet.circuit;
    let mut readers = vec![Vec::new(); circuit.nodes.len()];
    (0..circuit.nodes.len()).for_each(|node| circuit.inputs(node).iter().for_each(|it| readers[it.node()].push(node)));
    propnet.next.iter().enumerate().for_each(|(fact, next)| readers[next.node()].push(propnet.fact_wire(fact).node()));
    let moves = (0..circuit.nodes.len()).filter(|&node| circuit.agent_of(Wire::of(node)).is_some());
    let is_steered = reachable(circuit.nodes.len(), moves, |node| readers[node].iter().copied());
    (0..propnet.next.len()).map(|fact| !is_steered[propnet.fact_wire(fact).node()]).collect()
}

/// The longest chain of facts that starts with an initial one and never comes round, each of which makes the next true.
pub(super) fn step_counter(propnet: &Propnet, starts: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut follower = FxHashMap::default();
    for (fact, &next) in propnet.next.iter().enumerate() {
        // Epilog's last count also keeps itself.
        let causes = if next.is_inverted() { propnet.circuit.inputs(next.node()) } else { &[] };
        let is_gate = matches!(propnet.circuit.nodes[next.node()], Node::And(_));
        let causes = causes.iter().filter(|_| is_gate).map(|&cause| !cause).chain([next]);
        follower.extend(causes.filter(|&cause| cause != propnet.fact_wire(fact)).map(|cause| (cause, fact)));
    }
    let chains = starts.filter(|&start| propnet.next[start] == Wire::FALSE).map(|start| {
        let mut seen = FxHashSet::default();
        let chain = std::iter::successors(Some(start), |&fact| follower.get(&propnet.fact_wire(fact)).copied());
        chain.take_while(|&fact| seen.insert(fact)).collect::<Vec<_>>()
    });
    chains.filter(|chain| chain.len() >= SHORTEST_COUNTER).max_by_key(Vec::len).unwrap_or_default()
}

/// The first place on a counter that ends the game.
pub(super) fn last_step(propnet: &Propnet, counter: &[usize]) -> Option<usize> {
    let cone = propnet.circuit.cone([propnet.terminal]);
    counter.iter().map(|&fact| propnet.fact_wire(fact)).position(|wire| {
        cone.binary_search(&wire.node()).is_ok()
            && Simplifier::new(&propnet.circuit, &[wire], &[]).value(propnet.terminal) == Wire::TRUE
    })
}

pub(super) fn latches(propnet: &Propnet, clocks: &[bool]) -> usize {
    let mut work = 0;
    let mut stays = |fact: usize, is_false: bool| {
        let mut simplifier = Simplifier::new(&propnet.circuit, &[propnet.fact_wire(fact).inverted_if(is_false)], &[]);
        let stays = work < MOST_WORK && simplifier.value(propnet.next[fact].inverted_if(is_false)) == Wire::TRUE;
        work += simplifier.work();
        stays
    };
    (0..clocks.len()).filter(|&fact| !clocks[fact] && (stays(fact, false) || stays(fact, true))).count()
}

/// How many independent parts there are, and how many of them have a relevant fact.
pub(super) fn subgames(propnet: &Propnet, relevance: &Relevance, clocks: &[bool]) -> (usize, usize) {
    let (circuit, is_clock) = (&propnet.circuit, reads_only(propnet, clocks));
    let first_move = |agent: usize| circuit.nodes.len() + circuit.move_counts[..agent].iter().sum::<usize>();
    let mut parts = UnionFind::new(first_move(circuit.move_counts.len()));
    let steered = || (0..clocks.len()).filter(|&fact| !clocks[fact]);
    let mut links: Vec<_> = steered().map(|fact| (propnet.fact_wire(fact).node(), propnet.next[fact].node())).collect();
    for (agent, legal) in propnet.legal.iter().enumerate() {
        links.extend(legal.iter().enumerate().map(|(index, legal)| (first_move(agent) + index, legal.node())));
    }
    for node in circuit.cone(links.iter().map(|link| Wire::of(link.1))) {
        links.extend(circuit.inputs(node).iter().map(|input| (node, input.node())));
        if let Node::Moves(agent, listed) = &circuit.nodes[node] {
            links.extend(listed.iter().map(|&index| (first_move(agent.0) + index as usize, node)));
        }
    }
    // Facts that a goal or the end names in one breath, as the cells of a line, are one game.
    for node in circuit.cone(propnet.results()) {
        let facts = circuit.inputs(node).iter().filter(|input| matches!(circuit.nodes[input.node()], Node::Fact(_)));
        links.extend(facts.map(|fact| (node, fact.node())));
    }
    links.into_iter().filter(|link| !is_clock[link.1]).for_each(|(one, other)| _ = parts.union(one, other));
    let count = |facts: &mut dyn Iterator<Item = usize>| {
        facts.map(|fact| parts.find(propnet.fact_wire(fact).node())).collect::<FxHashSet<_>>().len().max(1)
    };
    (count(&mut steered()), count(&mut steered().filter(|&fact| relevance.facts[fact])))
}
