//! Proves that no legal step leads to an end with another sum, from any open state where some invariants hold, and that
//! every such step keeps those invariants.
//!
//! The invariants are found as in Houdini (Flanagan and Leino, 2001), which drops every guess that a step can break. A
//! family of guesses is taken up only when a counterexample calls for it, since most proofs need very few.

use std::collections::BTreeMap;

use batsat::Lit;

use super::formula::{Formula, Frame};
use super::invariants::{Count, Invariant};
use super::simulation::Facts;
use crate::compile::Propnet;

/// From an open state where the invariants hold, every end has the sum.
pub(super) struct Theorem {
    pub sum: u8,
    invariants: Vec<Invariant>,
}

impl Theorem {
    pub fn covers(&self, state: &Facts) -> bool {
        self.invariants.iter().all(|invariant| invariant.holds(|fact| state.binary_search(&fact).is_ok()))
    }
}

/// An invariant, and whether it holds before the step and after.
struct Hypothesis {
    invariant: Invariant,
    before: Lit,
    after: Lit,
}

pub(super) fn prove(propnet: &Propnet, sum: u8, mut candidates: Vec<Vec<Invariant>>) -> Option<Theorem> {
    let formula = &mut Formula::new();
    let (before, after) = legal_step(formula, propnet);
    let next = formula.frame(&propnet.circuit, propnet.state_outputs(), &after, &[]);
    let (is_open, has_sum) = (is_open(formula, propnet, &next), has_sum(formula, propnet, &next, sum));
    let has_other_sum = formula.and([!is_open, !has_sum]);
    let mut hypotheses: Vec<Hypothesis> = Vec::new();
    loop {
        let assuming = |violation| hypotheses.iter().map(|it| it.before).chain([violation]).collect::<Vec<_>>();
        let ends_otherwise = formula.is_satisfiable(&assuming(has_other_sum))?;
        if !ends_otherwise {
            let breaks_one = formula.or(hypotheses.iter().map(|it| !it.after));
            if !formula.is_satisfiable(&assuming(breaks_one))? {
                return Some(Theorem { sum, invariants: hypotheses.into_iter().map(|it| it.invariant).collect() });
            }
        }
        let rules_it_out = |invariant: &Invariant| !invariant.holds(|fact| formula.is_true(before[fact]));
        match candidates.iter().position(|family| family.iter().any(rules_it_out)) {
            Some(family) => hypotheses.extend(candidates.remove(family).into_iter().map(|invariant| Hypothesis {
                before: holds(formula, &invariant, &before),
                after: holds(formula, &invariant, &after),
                invariant,
            })),
            None if ends_otherwise => return None,
            None => hypotheses.retain(|it| formula.is_true(it.after)),
        }
    }
}

/// The facts of any open state, and those after any legal step from it.
fn legal_step(formula: &mut Formula, propnet: &Propnet) -> (Vec<Lit>, Vec<Lit>) {
    let mut variables = |count: usize| (0..count).map(|_| formula.variable()).collect::<Vec<_>>();
    let facts = variables(propnet.next.len());
    let moves: Vec<_> = propnet.legal.iter().map(|legal| variables(legal.len())).collect();
    let frame = formula.frame(&propnet.circuit, propnet.outputs(), &facts, &moves);
    for (moves, legal) in moves.iter().zip(&propnet.legal) {
        let at_most_one = formula.at_most_one(moves.iter().copied());
        formula.require_any([at_most_one]);
        formula.require_any(moves.iter().copied());
        moves.iter().zip(legal).for_each(|(&made, &legal)| formula.require_any([!made, frame.literal(legal)]));
    }
    let is_open = is_open(formula, propnet, &frame);
    formula.require_any([is_open]);
    (facts, propnet.next.iter().map(|&wire| frame.literal(wire)).collect())
}

/// A state is over if it is terminal, and also if nobody is in control or a role has no move.
fn is_open(formula: &mut Formula, propnet: &Propnet, frame: &Frame) -> Lit {
    let mut conditions = vec![!frame.literal(propnet.terminal)];
    conditions.extend(propnet.legal.iter().map(|legal| formula.or(legal.iter().map(|&wire| frame.literal(wire)))));
    if propnet.needs_control() {
        conditions.push(formula.or(propnet.controls.iter().map(|control| frame.literal(control.1))));
    }
    formula.and(conditions)
}

fn has_sum(formula: &mut Formula, propnet: &Propnet, frame: &Frame, sum: u8) -> Lit {
    let [first, second] = [0, 1].map(|role| {
        let goals = &propnet.goals[role];
        let has_none = formula.and(goals.iter().map(|goal| !frame.literal(goal.1)));
        let mut ways = BTreeMap::from([(0, vec![has_none])]);
        for (goal, wire) in goals.iter().filter_map(|&(goal, wire)| Some((goal.ok()?, wire))) {
            ways.entry(goal.points()).or_default().push(frame.literal(wire));
        }
        ways.into_iter().map(|(points, ways)| (points, formula.or(ways))).collect::<BTreeMap<_, _>>()
    });
    let shares = first.iter().filter_map(|(&points, &own)| Some([own, *second.get(&sum.checked_sub(points)?)?]));
    let shares: Vec<_> = shares.map(|both| formula.and(both)).collect();
    formula.or(shares)
}

fn holds(formula: &mut Formula, invariant: &Invariant, facts: &[Lit]) -> Lit {
    let members = invariant.facts.iter().map(|&fact| facts[fact]);
    match invariant.count {
        Count::AtMostOne => formula.at_most_one(members),
        Count::AtLeastOne => formula.or(members),
    }
}
