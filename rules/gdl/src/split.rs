//! Splits long bodies into helper relations, so that a join forgets each variable as soon as it is done with it.

use crate::program::{Claim, Literal, Program, Rule, Variable, variables_in};

/// How far to go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Splitting {
    /// Only parts that share nothing but the head's variables. The prover is then free to order the rest.
    IndependentParts,
    /// One variable at a time, which gives the fewest ground rules.
    EachVariable,
}

struct Splitter {
    program: Program,
    splitting: Splitting,
    /// By relation: whether it binds all its arguments, whatever the caller knows.
    binds_all: Vec<bool>,
}

struct Part {
    /// Places in the body, in order.
    literals: Vec<usize>,
    /// The variables that the rest of the rule has too.
    shared: Vec<Variable>,
    width: usize,
}

pub(crate) fn split(program: &Program, splitting: Splitting) -> Program {
    let mut splitter =
        Splitter { program: program.clone(), splitting, binds_all: vec![true; program.definitions.len()] };
    let mut order: Vec<_> = (0..program.definitions.len()).collect();
    order.sort_by_key(|&relation| program.definitions[relation].component);
    for members in
        order.chunk_by(|&one, &other| program.definitions[one].component == program.definitions[other].component)
    {
        let binds_all =
            members.iter().flat_map(|&member| &program.definitions[member].rules).all(|rule| splitter.is_safe(rule));
        members.iter().for_each(|&member| splitter.binds_all[member] = binds_all);
    }
    for relation in 0..program.definitions.len() {
        for rule in std::mem::take(&mut splitter.program.definitions[relation].rules) {
            splitter.add(rule);
        }
    }
    splitter.program.analyze();
    splitter.program
}

impl Splitter {
    fn bound_by<'a>(&self, literals: impl IntoIterator<Item = &'a Literal>) -> Vec<Variable> {
        let binds =
            |literal: &&Literal| matches!(literal.claim, Claim::Holds(relation) if self.binds_all[relation.index()]);
        variables_in(literals.into_iter().filter(binds).flat_map(|literal| &literal.arguments))
    }

    fn is_safe(&self, rule: &Rule) -> bool {
        let bound = self.bound_by(&rule.body);
        variables_in(&rule.head.arguments).iter().all(|variable| bound.contains(variable))
    }

    fn add(&mut self, mut rule: Rule) {
        while let Some(part) = self.smallest_part(&rule) {
            let body = part.literals.iter().rev().map(|&at| rule.body.remove(at)).collect::<Vec<_>>();
            let head = self.program.add_helper(&part.shared);
            let helper = Rule { head: head.clone(), body: body.into_iter().rev().collect(), span: rule.span };
            self.binds_all.push(self.is_safe(&helper));
            self.program.definitions[head.relation.index()].sources = self.program.sources_of_rule(&helper);
            self.program.add_rule(helper);
            rule.body.insert(part.literals[0], Literal::holds(head));
        }
        self.program.add_rule(rule);
    }

    fn smallest_part(&self, rule: &Rule) -> Option<Part> {
        if rule.body.len() < 2 || self.program[rule.head.relation].is_ordered {
            return None;
        }
        let head = variables_in(&rule.head.arguments);
        let variables: Vec<_> = rule.body.iter().map(Literal::variables).collect();
        let having = |wanted: &[Variable]| -> Vec<usize> {
            (0..variables.len()).filter(|&at| variables[at].iter().any(|variable| wanted.contains(variable))).collect()
        };
        let inside = |literals: &[usize]| variables_in(literals.iter().flat_map(|&at| &rule.body[at].arguments));
        let parts = rule.variables().into_iter().filter(|variable| !head.contains(variable)).filter_map(|variable| {
            let mut literals = having(&[variable]);
            let mut is_growing = self.splitting == Splitting::IndependentParts;
            while is_growing {
                let own: Vec<_> = inside(&literals).into_iter().filter(|variable| !head.contains(variable)).collect();
                is_growing = std::mem::replace(&mut literals, having(&own)) != literals;
            }
            let (all, rest) =
                (inside(&literals), (0..variables.len()).filter(|at| !literals.contains(at)).collect::<Vec<_>>());
            let outer = inside(&rest);
            let shared: Vec<_> = all.iter().copied().filter(|it| head.contains(it) || outer.contains(it)).collect();
            // Two parts must never each wait for a variable of the other.
            let bound = self.bound_by(&rule.body);
            let is_orderly = shared.iter().all(|variable| bound.contains(variable));
            let pays = is_orderly && self.pays(rule, literals.len(), &all, &rest);
            pays.then_some(Part { literals, shared, width: all.len() })
        });
        parts.min_by_key(|part| (part.shared.len(), part.width))
    }

    /// Splitting pays only if the rest of the body multiplies the part's work, or has gates for each of its instances.
    fn pays(&self, rule: &Rule, length: usize, inside: &[Variable], rest: &[usize]) -> bool {
        match self.splitting {
            Splitting::IndependentParts => length > 1 && !rest.is_empty(),
            Splitting::EachVariable => rest.iter().map(|&at| &rule.body[at]).any(|literal| {
                let multiplies = literal.variables().iter().any(|variable| !inside.contains(variable));
                !self.program.sources_of(literal).is_static()
                    || (matches!(literal.claim, Claim::Holds(_)) && multiplies)
            }),
        }
    }
}
