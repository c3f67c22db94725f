//! Turns rules into a circuit. Only the atoms that an output needs get a gate: the sum of their rules' instances.

use petgraph::graph::DiGraph;
use plywood_game::{Fault, Goal, Role};
use rustc_hash::FxHashMap;

use super::budget::{Compiled, Meter, NotCompiled};
use super::circuit::{Circuit, Node, Product, Sums, Wire};
use super::reach::Universe;
use crate::graph::number_components;
use crate::program::{Agent, Claim, Pattern, Program, Relation};
use crate::prover::{Call, Prover, Row, Rows, build};
use crate::term::{Term, Terms};
use crate::theory::{Theory, goal_of};

/// The most inputs that a circuit's gates may have together.
const MOST_EDGES: usize = 8_000_000;

/// A game as a circuit.
pub(crate) struct Propnet {
    pub circuit: Circuit,
    pub terminal: Wire,
    /// By agent and move.
    pub legal: Vec<Vec<Wire>>,
    /// By fact.
    pub next: Vec<Wire>,
    /// By role. At most one of a role's wires is true.
    pub goals: Vec<Vec<(Result<Goal, Fault>, Wire)>>,
    /// In a game with turns. At most one wire is true.
    pub controls: Vec<(Role, Wire)>,
}

impl Propnet {
    pub fn fact_wire(&self, fact: usize) -> Wire {
        Wire::of(self.circuit.nodes.get_index_of(&Node::Fact(fact)).expect("every fact has a node"))
    }

    /// The end, the goals and the control.
    pub fn results(&self) -> impl Iterator<Item = Wire> {
        let goals = self.goals.iter().flatten().map(|goal| goal.1);
        goals.chain(self.controls.iter().map(|control| control.1)).chain([self.terminal])
    }

    /// The wires that depend on a state alone.
    pub fn state_outputs(&self) -> impl Iterator<Item = Wire> {
        self.legal.iter().flatten().copied().chain(self.results())
    }

    pub fn outputs(&self) -> impl Iterator<Item = Wire> {
        self.legal.iter().flatten().chain(&self.next).copied().chain(self.results())
    }

    /// Whether the game is over where no role is in control. Such a game has one agent for all roles.
    pub fn needs_control(&self) -> bool {
        self.legal.len() < self.goals.len()
    }
}

#[derive(Clone, Copy)]
enum Gate {
    /// Its rules are being read. It has a loop once one of them leads back to it.
    Open(Option<usize>),
    Made(Wire),
}

type AtomId = (Relation, u32);

struct Grounder<'a> {
    prover: &'a mut Prover,
    meter: Meter,
    circuit: Circuit,
    /// By relation.
    atoms: Vec<(Rows, Vec<Gate>)>,
    /// The edges that could be part of a cycle, with whether each is negated.
    recursion: Vec<(AtomId, AtomId, bool)>,
    work: usize,
}

pub(crate) fn ground(
    theory: &Theory,
    prover: &mut Prover,
    universe: &Universe,
    sums: Sums,
    meter: Meter,
) -> Compiled<Propnet> {
    let program = prover.program.clone();
    refuse_changing_aggregates(&program)?;
    let atoms = program.definitions.iter().map(|definition| (Rows::new(definition.arity), Vec::new())).collect();
    let circuit = Circuit::new(universe.moves.iter().map(Vec::len).collect(), sums);
    let mut grounder = Grounder { prover, meter, circuit, atoms, recursion: Vec::new(), work: 0 };
    grounder.add_inputs(theory, universe);

    let mut legal = Vec::new();
    for (&agent, moves) in theory.agents.iter().zip(&universe.moves) {
        legal.push(moves.iter().map(|&term| grounder.wire(Relation::LEGAL, &[agent, term])).collect::<Compiled<_>>()?);
    }
    let terminal = grounder.wire(program.terminal, &[])?;
    let next = universe.facts.iter().map(|&fact| grounder.wire(Relation::NEXT, &[fact])).collect::<Compiled<_>>()?;
    let mut goals = Vec::new();
    for &role in &theory.roles {
        let answers = grounder.answers(&program.goals, &[role], theory.takes_turns())?;
        goals.push(answers.into_iter().map(|(term, wire)| (goal_of(&grounder.prover.terms, term), wire)).collect());
    }
    let controls = grounder.answers(&program.controls, &[], true)?.into_iter();
    let controls = controls.filter_map(|(term, wire)| Some((theory.role_in_control(Some(term))?, wire))).collect();
    if grounder.prover.has_guessed {
        return Err(NotCompiled::Unsupported("a rule uses a variable that nothing binds"));
    }
    grounder.check_strata()?;
    grounder.circuit.level_loops();
    Ok(Propnet { circuit: grounder.circuit, terminal, legal, next, goals, controls })
}

/// With all facts true at once such an aggregate has a wrong value, so its rule may seem to have no instance at all.
fn refuse_changing_aggregates(program: &Program) -> Compiled<()> {
    let outputs = [Relation::LEGAL, Relation::NEXT, program.terminal].into_iter();
    let is_used = program.used_by(outputs.chain(program.goals.iter().chain(&program.controls).copied()));
    let rules = program.definitions.iter().zip(is_used).filter(|used| used.1).flat_map(|used| &used.0.rules);
    let mut aggregates = rules.flat_map(|rule| &rule.body).filter(|it| matches!(it.claim, Claim::Aggregate(..)));
    if aggregates.any(|literal| !program.sources_of(literal).is_static()) {
        return Err(NotCompiled::Unsupported("`countofall`, `setofall`, `map` or `if` gathers facts that change"));
    }
    Ok(())
}

impl Grounder<'_> {
    fn add_inputs(&mut self, theory: &Theory, universe: &Universe) {
        for (index, &fact) in universe.facts.iter().enumerate() {
            let (rows, gates) = &mut self.atoms[Relation::TRUE.index()];
            rows.insert(&[fact]);
            gates.push(Gate::Made(self.circuit.add(Node::Fact(index))));
        }
        for (agent, moves) in universe.moves.iter().enumerate() {
            for (&term, index) in moves.iter().zip(0..) {
                let (rows, gates) = &mut self.atoms[Relation::DOES.index()];
                rows.insert(&[theory.agents[agent], term]);
                gates.push(Gate::Made(self.circuit.moves(Agent(agent), vec![index])));
            }
        }
    }

    /// Each possible answer, with a wire that is true when it is the first, or else when it is the only one.
    fn answers(&mut self, rules: &[Relation], key: &[Term], first_counts: bool) -> Compiled<Vec<(Term, Wire)>> {
        let (mut answers, mut earlier, mut several) = (Vec::new(), Wire::FALSE, Wire::FALSE);
        for &rule in rules {
            let found = self.prover.column(&Call::new(rule, key.len(), 1), key);
            let mut terms = found.map_err(|halt| self.meter.explain(halt))?;
            self.prover.terms.sort(&mut terms);
            for term in terms {
                let holds = self.wire(rule, &[key, &[term]].concat())?;
                answers.push((term, if first_counts { self.circuit.and([holds, !earlier]) } else { holds }));
                let is_second = self.circuit.and([holds, earlier]);
                (several, earlier) = (self.circuit.or([several, is_second]), self.circuit.or([earlier, holds]));
            }
        }
        let counts = if first_counts { Wire::TRUE } else { !several };
        Ok(answers.into_iter().map(|(term, wire)| (term, self.circuit.and([wire, counts]))).collect())
    }

    fn wire(&mut self, relation: Relation, atom: &[Term]) -> Compiled<Wire> {
        Ok(self.gate(relation, atom)?.1)
    }

    fn gate(&mut self, relation: Relation, atom: &[Term]) -> Compiled<(AtomId, Wire)> {
        let (rows, gates) = &mut self.atoms[relation.index()];
        let (number, is_new) = rows.insert(atom);
        if is_new {
            gates.push(Gate::Open(None));
            let sum = crate::stack::deeper(|| self.define((relation, number), atom))?;
            let gate = &mut self.atoms[relation.index()].1[number as usize];
            *gate = Gate::Made(match *gate {
                Gate::Open(Some(index)) => {
                    self.circuit.loops[index].definition = sum;
                    self.circuit.loops[index].wire
                }
                _ => sum,
            });
        }
        let wire = match &mut self.atoms[relation.index()].1[number as usize] {
            Gate::Made(wire) => *wire,
            Gate::Open(cut) => {
                let index = *cut.get_or_insert_with(|| self.circuit.add_loop());
                self.circuit.loops[index].wire
            }
        };
        Ok(((relation, number), wire))
    }

    fn define(&mut self, id: AtomId, atom: &[Term]) -> Compiled<Wire> {
        let (program, mut products, mut row) = (self.prover.program.clone(), Vec::new(), Row::new());
        for (index, rule) in program[id.0].rules.iter().enumerate() {
            if !may_match(&self.prover.terms, &rule.head.arguments, atom) {
                continue;
            }
            let changing: Vec<_> =
                rule.body.iter().filter(|literal| !program.sources_of(literal).is_static()).collect();
            self.count_work()?;
            for values in self.prover.instances(id.0, index, atom).map_err(|halt| self.meter.explain(halt))? {
                let mut product = Product::new();
                for literal in &changing {
                    let relation = literal.relation().expect("only relations change");
                    row.clear();
                    build(&mut self.prover.terms, &literal.arguments, &values, &mut row)?;
                    let ((used, wire), is_negated) =
                        (self.gate(relation, &row)?, literal.claim != Claim::Holds(relation));
                    if program[relation].component == program[id.0].component {
                        self.recursion.push((id, used, is_negated));
                    }
                    product.push(wire.inverted_if(is_negated));
                }
                products.push(product);
                self.count_work()?;
            }
        }
        Ok(self.circuit.sum(products))
    }

    fn count_work(&mut self) -> Compiled<()> {
        self.work += 1;
        self.meter.check_steps(self.prover.steps + 8 * self.work as u64)?;
        if self.circuit.edges > MOST_EDGES {
            return Err(NotCompiled::Unsupported("the circuit has more than 8,000,000 connections"));
        }
        self.meter.tick(self.work, || {
            let atoms = self.atoms.iter().map(|(rows, gates)| rows.bytes() + size_of_val(&gates[..])).sum::<usize>();
            atoms + self.circuit.bytes() + 64 * self.recursion.len()
        })
    }

    fn check_strata(&self) -> Compiled<()> {
        let (mut graph, mut nodes) = (DiGraph::<(), bool>::new(), FxHashMap::default());
        for &(from, to, is_negated) in &self.recursion {
            let [from, to] = [from, to].map(|atom| *nodes.entry(atom).or_insert_with(|| graph.add_node(())));
            graph.add_edge(from, to, is_negated);
        }
        let component = number_components(&graph);
        let mut negations = graph.raw_edges().iter().filter(|edge| edge.weight);
        if negations.any(|edge| component[edge.source().index()] == component[edge.target().index()]) {
            return Err(NotCompiled::Unsupported("for some mix of facts, a sentence depends on its own negation"));
        }
        Ok(())
    }
}

/// A quick look that spares most rules a call.
fn may_match(terms: &Terms, patterns: &[Pattern], row: &[Term]) -> bool {
    patterns.iter().zip(row).all(|(pattern, &term)| match pattern {
        Pattern::Variable(_) => true,
        Pattern::Constant(constant) => *constant == term,
        Pattern::Compound(name, parts) => {
            terms.open(term, *name, parts.len()).is_some_and(|row| may_match(terms, parts, row))
        }
    })
}
