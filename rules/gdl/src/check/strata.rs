//! Stratification: no ground atom may depend on its own negation.
//!
//! Where relations do so by name, this follows calls from rule to rule, with a wildcard for whatever is not known. If
//! the calls still make a cycle through a negation, it follows them again with the static facts filled in.

use std::sync::Arc;

use indexmap::IndexSet;
use petgraph::algo::astar;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use plywood_diagnostic::Span;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::findings::Findings;
use crate::builtins::Test;
use crate::graph::number_components;
use crate::program::{Claim, Literal, Pattern, Program, Relation, Rule};
use crate::prover::{Allowance, Call, Prover, Row, build};
use crate::term::{Term, Terms};

/// The rules and rows that may be tried, in each of the two passes over a rulesheet.
const MOST_TRIES: usize = 500_000;

/// What the prover may spend on one static relation, and after which it is asked no more.
const PROVER_STEPS: u64 = 500_000;

/// A cycle is named by this many of its atoms.
const MOST_NAMED: usize = 12;

/// One call makes another.
#[derive(Clone, Copy)]
struct Dependency {
    is_negative: bool,
    /// Its wildcards are the caller's, so the call that comes round again is the same one.
    keeps_wildcards: bool,
    /// No test or static literal of the rule was left untried.
    is_certain: bool,
    span: Span,
}

#[derive(Default)]
struct Calls {
    atoms: IndexSet<(Relation, Row), FxBuildHasher>,
    graph: DiGraph<(), Dependency>,
}

impl Calls {
    fn node(&mut self, relation: Relation, row: Row) -> NodeIndex {
        let (index, is_new) = self.atoms.insert_full((relation, row));
        if is_new { self.graph.add_node(()) } else { NodeIndex::new(index) }
    }

    /// A cycle through a negation, along the dependencies that are `allowed`. It begins with that negation.
    fn cycle(&self, allowed: impl Fn(&Dependency) -> bool) -> Option<(Span, Vec<NodeIndex>)> {
        let graph = self.graph.filter_map(|_, _| Some(()), |_, edge| allowed(edge).then_some(*edge));
        let components = number_components(&graph);
        let mut negations = graph.edge_references().filter(|edge| edge.weight().is_negative);
        let edge = negations.find(|edge| components[edge.source().index()] == components[edge.target().index()])?;
        let (_, back) = astar(&graph, edge.target(), |node| node == edge.source(), |_| 1, |_| 0)?;
        Some((edge.weight().span, [vec![edge.source()], back].concat()))
    }
}

struct CycleFinder {
    prover: Prover,
    uses_facts: bool,
    tries: [usize; 2],
    /// The rows of static relations, where they could be listed.
    tables: FxHashMap<Relation, Option<Arc<[Row]>>>,
}

pub(super) fn check(program: &Arc<Program>, terms: Terms, findings: &mut Findings) {
    let mut components = std::collections::BTreeMap::<usize, Vec<&Rule>>::new();
    for definition in &program.definitions {
        components.entry(definition.component).or_default().extend(&definition.rules);
    }
    let mut prover = Prover::new(program.clone(), terms);
    prover.allowance = Allowance { steps: PROVER_STEPS, ..Allowance::default() };
    let (tries, tables) = Default::default();
    let mut finder = CycleFinder { prover, uses_facts: false, tries, tables };
    for (component, rules) in components {
        let denies = |literal: &Literal| is_negative(literal) && finder.is_within(literal, component);
        if let Some(suspect) = rules.iter().find(|rule| rule.body.iter().any(denies)) {
            finder.check_component(&rules, suspect.span, findings);
        }
    }
}

fn is_negative(literal: &Literal) -> bool {
    matches!(literal.claim, Claim::Fails(_) | Claim::Aggregate(..))
}

impl CycleFinder {
    fn is_within(&self, literal: &Literal, component: usize) -> bool {
        literal.relation().is_some_and(|relation| self.prover.program[relation].component == component)
    }

    fn check_component(&mut self, rules: &[&Rule], suspect: Span, findings: &mut Findings) {
        const UNDECIDED: &str = "play stops with an error in a position where that happens";
        let mut calls = None;
        for uses_facts in [false, true] {
            self.uses_facts = uses_facts;
            calls = self.follow(rules);
            if calls.as_ref().is_some_and(|calls| calls.cycle(|_| true).is_none()) {
                return;
            }
        }
        let Some(calls) = calls else {
            let message = "this recursion through a negation has too many cases to tell whether it is stratified";
            return findings.warn(suspect, message, UNDECIDED);
        };
        let is_ground = |node: &NodeIndex| calls.atoms[node.index()].1.iter().all(|&term| self.is_ground(term));
        let certain = (calls.cycle(|edge| edge.is_certain && edge.keeps_wildcards))
            .or_else(|| calls.cycle(|edge| edge.is_certain).filter(|(_, cycle)| cycle.iter().any(is_ground)));
        if let Some((span, cycle)) = certain {
            let message = format!("the rules are not stratified: {}", self.name(&calls, &cycle));
            findings.error(span, message, "nothing may depend on its own negation");
        } else if let Some((span, cycle)) = calls.cycle(|_| true) {
            findings.warn(span, format!("the rules may not be stratified: {}", self.name(&calls, &cycle)), UNDECIDED);
        }
    }

    fn name(&mut self, calls: &Calls, cycle: &[NodeIndex]) -> String {
        // The cycle ends where it begins. Helper relations have no name, so it is read from the last one that has.
        let atoms = cycle[1..].iter().map(|node| &calls.atoms[node.index()]);
        let Prover { program, terms, .. } = &mut self.prover;
        let mut names: Vec<_> = (atoms.filter_map(|(relation, row)| Some((program[*relation].name?, row))))
            .filter_map(|(name, row)| {
                let atom = if row.is_empty() { name } else { terms.compound(name, row).ok()? };
                Some(format!("`{:.80}`", terms.text(atom)))
            })
            .collect();
        let first = names.last().map_or("a function", String::as_str).to_owned();
        if names.len() > MOST_NAMED {
            names.splice(MOST_NAMED - 1..names.len() - 1, ["...".to_owned()]);
        }
        let rest = if names.is_empty() { "itself".to_owned() } else { names.join(", which needs ") };
        format!("{first} needs the negation of {rest}")
    }

    fn spend(&mut self, tries: usize) -> Option<()> {
        let spent = &mut self.tries[usize::from(self.uses_facts)];
        *spent += tries;
        (*spent <= MOST_TRIES).then_some(())
    }

    /// The calls that the rules of one component make of each other, or `None` if there are too many.
    fn follow(&mut self, rules: &[&Rule]) -> Option<Calls> {
        let (mut calls, program) = (Calls::default(), self.prover.program.clone());
        for rule in rules {
            calls.node(rule.head.relation, rule.head.arguments.iter().map(|_| Term::ANY).collect());
        }
        let mut at = 0;
        while let Some((relation, row)) = calls.atoms.get_index(at).cloned() {
            for rule in &program[relation].rules {
                self.spend(1)?;
                self.follow_rule(rule, &row, NodeIndex::new(at), &mut calls)?;
            }
            at += 1;
        }
        Some(calls)
    }

    fn follow_rule(&mut self, rule: &Rule, row: &[Term], caller: NodeIndex, calls: &mut Calls) -> Option<()> {
        let component = self.prover.program[rule.head.relation].component;
        let (inner, outer): (Vec<_>, Vec<_>) = rule.body.iter().partition(|literal| self.is_within(literal, component));
        let mut values = vec![Term::ANY; rule.registers()];
        let mut passed = Vec::new();
        if inner.is_empty() || !self.fit(&rule.head.arguments, row, &mut values, &mut passed) {
            return Some(());
        }
        let (cases, is_certain) = self.cases(&outer, values)?;
        for (values, literal) in cases.iter().flat_map(|values| inner.iter().map(move |literal| (values, literal))) {
            self.spend(4)?;
            let (relation, mut row) = (literal.relation()?, Row::new());
            let has_result = matches!(literal.claim, Claim::Aggregate(..));
            let arguments = &literal.arguments[..literal.arguments.len() - usize::from(has_result)];
            build(&mut self.prover.terms, arguments, values, &mut row).ok()?;
            row.resize(self.prover.program[relation].arity, Term::ANY);
            let keeps_wildcards =
                literal.variables().iter().all(|it| values[it.index()] != Term::ANY || passed.contains(&it.index()));
            let dependency =
                Dependency { is_negative: is_negative(literal), keeps_wildcards, is_certain, span: rule.span };
            let callee = calls.node(relation, row);
            calls.graph.add_edge(caller, callee, dependency);
        }
        Some(())
    }

    /// The values that the static literals allow, and whether all such literals could be tried on them.
    fn cases(&mut self, literals: &[&Literal], values: Vec<Term>) -> Option<(Vec<Vec<Term>>, bool)> {
        let (mut cases, mut is_certain) = (vec![values], true);
        let fixed = literals.iter().filter(|literal| self.prover.program.sources_of(literal).is_static());
        let (joins, tests): (Vec<&Literal>, Vec<_>) = fixed.partition(|it| matches!(it.claim, Claim::Holds(_)));
        for literal in joins {
            let Some(rows) = self.table(literal.relation()?) else {
                is_certain = false;
                continue;
            };
            self.spend(cases.len() * rows.len())?;
            let pairs = cases.iter().flat_map(|values| rows.iter().map(move |row| (values.clone(), row)));
            let joined = pairs.filter_map(|(mut values, row)| {
                self.fit(&literal.arguments, row, &mut values, &mut Vec::new()).then_some(values)
            });
            cases = joined.collect();
        }
        for literal in tests {
            let denied = if let Claim::Fails(relation) = literal.claim { self.table(relation) } else { None };
            self.spend(cases.len() * denied.as_ref().map_or(1, |rows| rows.len()))?;
            cases.retain(|values| {
                let mut row = Row::new();
                let is_known = build(&mut self.prover.terms, &literal.arguments, values, &mut row).is_ok()
                    && row.iter().all(|&term| self.is_ground(term));
                match (literal.claim, &denied) {
                    (Claim::Test(Test::Distinct), _) if is_known => Test::Distinct.holds(&self.prover.terms, &row),
                    (_, Some(rows)) if is_known => !rows.contains(&row),
                    _ => {
                        is_certain = false;
                        true
                    }
                }
            });
        }
        Some((cases, is_certain))
    }

    fn table(&mut self, relation: Relation) -> Option<Arc<[Row]>> {
        if !self.uses_facts {
            return None;
        }
        let (call, prover) = (Call::new(relation, 0, self.prover.program[relation].arity), &mut self.prover);
        let list = || {
            (prover.steps < PROVER_STEPS).then_some(())?;
            let rows = prover.ask(&call, &[]).ok()?.map(Row::from_slice).collect();
            (!prover.has_guessed).then_some(rows)
        };
        self.tables.entry(relation).or_insert_with(list).clone()
    }

    fn is_ground(&self, term: Term) -> bool {
        term != Term::ANY && self.prover.terms.arguments(term).iter().all(|&part| self.is_ground(part))
    }

    /// Binds variables so that the patterns cover the terms. `passed` gets those that meet a wildcard.
    fn fit(&self, patterns: &[Pattern], row: &[Term], values: &mut [Term], passed: &mut Vec<usize>) -> bool {
        patterns.iter().zip(row).all(|(pattern, &term)| match pattern {
            Pattern::Variable(variable) => {
                let value = &mut values[variable.index()];
                passed.extend((term == Term::ANY).then_some(variable.index()));
                let clashes = *value != term && self.is_ground(*value) && self.is_ground(term);
                if *value == Term::ANY || self.is_ground(term) {
                    *value = term;
                }
                !clashes
            }
            _ if term == Term::ANY => true,
            Pattern::Constant(constant) => *constant == term,
            Pattern::Compound(name, parts) => (self.prover.terms.open(term, *name, parts.len()))
                .is_some_and(|arguments| self.fit(parts, arguments, values, passed)),
        })
    }
}
