//! The cycles of a graph.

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
