//! The cycles of a graph, and what can be reached in it.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

/// For each node, a number that it shares with those on a cycle with it.
pub(crate) fn number_components<N, E>(graph: &DiGraph<N, E>) -> Vec<usize> {
    let mut numbers = vec![0; graph.node_count()];
    for (number, members) in kosaraju_scc(graph).into_iter().enumerate() {
        members.into_iter().for_each(|node| numbers[node.index()] = number);
    }
    numbers
}

/// The graph on the nodes `0..count`.
pub(crate) fn graph_of<I: Iterator<Item = usize>>(count: usize, successors: impl Fn(usize) -> I) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    let nodes: Vec<_> = (0..count).map(|_| graph.add_node(())).collect();
    (0..count).for_each(|from| graph.extend_with_edges(successors(from).map(|to| (nodes[from], nodes[to]))));
    graph
}

/// For each of the nodes `0..count`, whether it is one of `roots` or follows from one.
pub(crate) fn reachable<I: Iterator<Item = usize>>(
    count: usize,
    roots: impl Iterator<Item = usize>,
    successors: impl Fn(usize) -> I,
) -> Vec<bool> {
    let (mut is_reached, mut due) = (vec![false; count], Vec::from_iter(roots));
    while let Some(node) = due.pop() {
        if !std::mem::replace(&mut is_reached[node], true) {
            due.extend(successors(node));
        }
    }
    is_reached
}
