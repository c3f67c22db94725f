//! What the compiler reports: the parts of the rules that did not become set operations, or why it gave up.

use std::collections::{BTreeSet, HashSet};

use plywood_diagnostic::Span;

use super::graph::{Graph, Node, NodeId};
use super::plan::{Plan, Shape};
use super::shortcut::Shortcut;

/// Why a statement is not one operation on all fields at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SlowReason {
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

/// Why rules cannot be compiled.
#[derive(Debug)]
pub enum CompileError {
    TooLarge,
    Backend(String),
}

/// What the compiler made of the rules.
#[derive(Clone, Debug)]
pub struct Findings {
    pub shapes: usize,
    /// The shapes whose moves need no check.
    pub exact_shapes: usize,
    pub instructions: usize,
    pub slow: BTreeSet<(Span, SlowReason)>,
}

/// What the plans leave to be done a field or a move at a time. `fallback` stands for a place that is unknown.
pub fn slow_parts(graph: &Graph, plans: &[Plan], shapes: &[Shape], fallback: Span) -> BTreeSet<(Span, SlowReason)> {
    let mut parts = Vec::new();
    plans.iter().for_each(|plan| loops_over_fields(plan, &mut parts));
    let checks = shapes.iter().filter(|shape| shape.needs_check).map(|shape| why_checked(graph, shape));
    let probes = (0..graph.nodes.len()).map(NodeId).filter(|&node| matches!(graph.node(node), Node::Probe { .. }));
    let at_nodes = checks.chain(probes.map(|node| (node, SlowReason::Probing)));
    parts.extend(at_nodes.map(|(node, reason)| (graph.spans[node.0], reason)));
    parts.into_iter().map(|(span, reason)| (span.unwrap_or(fallback), reason)).collect()
}

fn loops_over_fields(plan: &Plan, parts: &mut Vec<(Option<Span>, SlowReason)>) {
    match plan {
        Plan::All(plans) => plans.iter().for_each(|plan| loops_over_fields(plan, parts)),
        Plan::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|plan| loops_over_fields(plan, parts)),
        Plan::Run(_, then) => loops_over_fields(then, parts),
        Plan::Each(spread, plans) => {
            for (_, plan) in plans.iter().filter(|(_, plan)| !matches!(plan, Plan::List(_))) {
                parts.push((spread.query.span(), SlowReason::FieldByField));
                loops_over_fields(plan, parts);
            }
        }
        Plan::List(_) => {}
    }
}

/// The node that keeps a shape's moves from being listed exactly.
fn why_checked(graph: &Graph, shape: &Shape) -> (NodeId, SlowReason) {
    let first =
        |wanted: &dyn Fn(NodeId) -> bool| reachable(graph, shape.rest).find(|&node| wanted(node)).unwrap_or(shape.rest);
    if graph.height(shape.rest).is_none() {
        let is_a_loop = |node| match graph.node(node) {
            Node::Jump(_) | Node::Choice(_) => {
                reachable(graph, node).any(|later| graph.successors(later).contains(&node))
            }
            other => matches!(other, Node::Call { .. }),
        };
        return (first(&is_a_loop), SlowReason::Looping);
    }
    if !graph.is_single(shape.rest) {
        let fork = first(&|node| matches!(graph.node(node), Node::Choice(_) | Node::Spread(..)));
        let is_a_field_too_many = matches!(graph.node(fork), Node::Spread(..)) && fork == shape.rest;
        return match graph.node(shape.rest) {
            Node::Probe { .. } => (shape.rest, SlowReason::Probing),
            _ => (fork, if is_a_field_too_many { SlowReason::TooManyFields } else { SlowReason::TooManyPaths }),
        };
    }
    let test =
        first(&|node| matches!(graph.node(node), Node::Step(..)) || graph.successors(node).contains(&NodeId::FAIL));
    match (graph.node(test), &shape.shortcut) {
        (Node::Probe { .. }, _) => (test, SlowReason::Probing),
        (_, Some(Shortcut::Unthreatened { .. })) => (test, SlowReason::CheckedWhenInDoubt),
        _ => (test, SlowReason::CheckedByMove),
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
