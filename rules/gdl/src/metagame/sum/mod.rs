//! Whether the goals of a game of two add up to a constant, by proof.
//!
//! Induction over the steps proves it for most positions at once. Failing that, a position from which few states can be
//! reached has them all visited. Random games only suggest what to prove.

mod formula;
mod induction;
mod invariants;
mod simulation;

use std::sync::OnceLock;

use plywood_game::GoalSum;

use crate::compile::Propnet;
use crate::term::{Term, Terms};
use induction::Theorem;
use simulation::{Facts, Simulation};

/// Induction is not tried on a circuit with more connections.
const MOST_EDGES: usize = 500_000;

/// Tries induction, and then visits every state.
pub(crate) struct SumProver {
    initial: Facts,
    families: Vec<invariants::Groups>,
    theorem: OnceLock<Option<Theorem>>,
}

impl SumProver {
    pub fn new(terms: &Terms, facts: &[Term], initial: Facts) -> Self {
        Self { initial, families: invariants::families(terms, facts), theorem: OnceLock::new() }
    }

    /// What the ends that can be reached from a state add up to.
    pub fn sum_from(&self, propnet: &Propnet, state: Facts) -> GoalSum {
        let mut simulation = Simulation::new(propnet);
        match self.theorem.get_or_init(|| self.prove(propnet)) {
            Some(theorem) if theorem.covers(&state) && simulation.is_open(&state) => GoalSum::Constant(theorem.sum),
            _ => simulation.visit_all(state).unwrap_or(GoalSum::Unknown),
        }
    }

    fn prove(&self, propnet: &Propnet) -> Option<Theorem> {
        if propnet.circuit.edges > MOST_EDGES {
            return None;
        }
        let (sum, states) = Simulation::new(propnet).play(&self.initial)?;
        induction::prove(propnet, sum, invariants::candidates(&self.families, propnet.next.len(), &states))
    }
}
