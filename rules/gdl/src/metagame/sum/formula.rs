//! Gates as clauses for a SAT solver, whose work is bounded by a count.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};

use crate::compile::{Circuit, Node, Wire};

/// About a fifth of a second.
const MOST_WORK: u64 = 10_000_000;
const WORK_PER_DECISION: u64 = 4;

#[derive(Default)]
struct Meter {
    work: Cell<u64>,
    /// It grows with the formula, as what is propagated between two conflicts does.
    work_per_conflict: u64,
}

impl Callbacks for Meter {
    fn on_new_clause(&mut self, _clause: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            *self.work.get_mut() += self.work_per_conflict;
        }
    }

    /// The solver asks before each decision.
    fn stop(&self) -> bool {
        self.work.set(self.work.get() + WORK_PER_DECISION);
        self.work.get() > MOST_WORK
    }
}

pub(super) struct Formula {
    solver: Solver<Meter>,
    truth: Lit,
}

/// The literals of one copy of a circuit, by node.
pub(super) struct Frame(Vec<Lit>);

impl Frame {
    pub fn literal(&self, wire: Wire) -> Lit {
        self.0[wire.node()].apply_sign(!wire.is_inverted())
    }
}

impl Formula {
    pub fn new() -> Self {
        let mut solver = Solver::new(SolverOpts::default(), Meter::default());
        let truth = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![truth]);
        Self { solver, truth }
    }

    pub fn variable(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn require_any(&mut self, literals: impl IntoIterator<Item = Lit>) {
        self.solver.add_clause_reuse(&mut literals.into_iter().collect());
    }

    pub fn and(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        let inputs: Vec<_> = inputs.into_iter().filter(|&input| input != self.truth).collect();
        match inputs[..] {
            [] => self.truth,
            [only] => only,
            _ if inputs.contains(&!self.truth) => !self.truth,
            _ => {
                let output = self.variable();
                inputs.iter().for_each(|&input| self.require_any([!output, input]));
                self.require_any(inputs.iter().map(|&input| !input).chain([output]));
                output
            }
        }
    }

    pub fn or(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(inputs.into_iter().map(|input| !input))
    }

    pub fn at_most_one(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        let (mut earlier, mut seconds) = (!self.truth, Vec::new());
        for input in inputs {
            seconds.push(self.and([earlier, input]));
            earlier = self.or([earlier, input]);
        }
        !self.or(seconds)
    }

    /// A copy of what some outputs depend on. A recursion may come to any fixed point here, the least among them.
    pub fn frame(
        &mut self,
        circuit: &Circuit,
        outputs: impl Iterator<Item = Wire>,
        facts: &[Lit],
        moves: &[Vec<Lit>],
    ) -> Frame {
        let (cone, mut frame) = (circuit.cone(outputs), Frame(vec![!self.truth; circuit.nodes.len()]));
        for &node in &cone {
            frame.0[node] = match &circuit.nodes[node] {
                Node::False => !self.truth,
                Node::Fact(fact) => facts[*fact],
                Node::Moves(agent, listed) if agent.0 < moves.len() => {
                    self.or(listed.iter().map(|&index| moves[agent.0][index as usize]))
                }
                Node::Moves(..) | Node::Loop(_) => self.variable(),
                Node::And(inputs) => self.and(inputs.iter().map(|&input| frame.literal(input))),
            };
        }
        for each in circuit.loops.iter().filter(|each| cone.binary_search(&each.wire.node()).is_ok()) {
            let (cut, definition) = (frame.literal(each.wire), frame.literal(each.definition));
            self.require_any([!cut, definition]);
            self.require_any([cut, !definition]);
        }
        frame
    }

    /// Whether these can all be true, unless the work has run out.
    pub fn is_satisfiable(&mut self, assumptions: &[Lit]) -> Option<bool> {
        let size = u64::from(self.solver.num_vars());
        let meter = self.solver.cb_mut();
        (*meter.work.get_mut(), meter.work_per_conflict) = (meter.work.get() + 4 * size, 100 + size / 8);
        if meter.stop() {
            return None;
        }
        let answer = self.solver.solve_limited(assumptions);
        (answer == lbool::TRUE || answer == lbool::FALSE).then_some(answer == lbool::TRUE)
    }

    /// A literal's value in the last solution.
    pub fn is_true(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }
}
