//! Finds the parts of the rules that did not become set operations.

use std::collections::{BTreeSet, HashSet};

use super::graph::{Graph, Node, NodeId};
use super::plan::{Plan, Shape};
use super::shortcut::Shortcut;
use plywood_diagnostic::Span;

/// Why a statement is not one operation on all fields at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slowness {
    FieldByField,
    CheckedByMove,
    CheckedWhenInDoubt,
    Looping,
    Probing,
    TooManyFields,
    TooManyPaths,
    Flood,
    ComparedByField,
}

/// What the compiler made of the rules.
#[derive(Clone, Debug)]
pub struct Findings {
    pub shapes: usize,
    /// The shapes whose moves need no check.
    pub exact_shapes: usize,
    pub instructions: usize,
    pub slow: BTreeSet<(Span, Slowness)>,
}

/// What the plans leave to be done a field or a move at a time. `fallback` stands for a place that is unknown.
pub fn slow_parts(graph: &Graph, plans: &[Plan], shapes: &[Shape], fallback: Span) -> BTreeSet<(Span, Slowness)> {
    let mut parts = Vec::new();
    plans.iter().for_each(|plan| loops_over_fields(plan, &mut parts));
    let checks = shapes.iter().filter(|shape| shape.needs_check).map(|shape| why_checked(graph, shape));
    let probes = (0..graph.nodes.len()).map(NodeId).filter(|&node| matches!(graph.node(node), Node::Probe { .. }));
    let at_nodes = checks.chain(probes.map(|node| (node, Slowness::Probing)));
    parts.extend(at_nodes.map(|(node, slowness)| (graph.spans[node.0], slowness)));
    parts.into_iter().map(|(span, slowness)| (span.unwrap_or(fallback), slowness)).collect()
}

fn loops_over_fields(plan: &Plan, parts: &mut Vec<(Option<Span>, Slowness)>) {
    match plan {
        Plan::All(plans) => plans.iter().for_each(|plan| loops_over_fields(plan, parts)),
        Plan::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|plan| loops_over_fields(plan, parts)),
        Plan::Run(_, then) => loops_over_fields(then, parts),
        Plan::Each(spread, plans) => {
            for (_, plan) in plans.iter().filter(|(_, plan)| !matches!(plan, Plan::List(_))) {
                parts.push((spread.query.span(), Slowness::FieldByField));
                loops_over_fields(plan, parts);
            }
        }
        Plan::List(_) => {}
    }
}

/// The node that keeps a shape's moves from being listed exactly.
fn why_checked(graph: &Graph, shape: &Shape) -> (NodeId, Slowness) {
    let first =
        |wanted: &dyn Fn(NodeId) -> bool| reachable(graph, shape.rest).find(|&node| wanted(node)).unwrap_or(shape.rest);
    if graph.height(shape.rest).is_none() {
        let is_a_loop = |node| match graph.node(node) {
            Node::Jump(_) | Node::Choice(_) => {
                reachable(graph, node).any(|later| graph.successors(later).contains(&node))
            }
            other => matches!(other, Node::Call { .. }),
        };
        return (first(&is_a_loop), Slowness::Looping);
    }
    if !graph.is_single(shape.rest) {
        let fork = first(&|node| matches!(graph.node(node), Node::Choice(_) | Node::Spread(..)));
        let is_a_field_too_many = matches!(graph.node(fork), Node::Spread(..)) && fork == shape.rest;
        return match graph.node(shape.rest) {
            Node::Probe { .. } => (shape.rest, Slowness::Probing),
            _ => (fork, if is_a_field_too_many { Slowness::TooManyFields } else { Slowness::TooManyPaths }),
        };
    }
    let test =
        first(&|node| matches!(graph.node(node), Node::Step(..)) || graph.successors(node).contains(&NodeId::FAIL));
    match (graph.node(test), &shape.shortcut) {
        (Node::Probe { .. }, _) => (test, Slowness::Probing),
        (_, Some(Shortcut::Unthreatened { .. })) => (test, Slowness::CheckedWhenInDoubt),
        _ => (test, Slowness::CheckedByMove),
    }
}

/// The node and all that follow it, each once.
fn reachable(graph: &Graph, start: NodeId) -> impl Iterator<Item = NodeId> {
    let (mut unvisited, mut seen) = (vec![start], HashSet::from([start]));
    std::iter::from_fn(move || {
        let node = unvisited.pop()?;
        unvisited.extend(graph.successors(node).into_iter().filter(|&next| seen.insert(next)));
        Some(node)
    })
}
