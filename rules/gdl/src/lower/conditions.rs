//! Nested conditions to flat rules.

use plywood_diagnostic::Problem;

use super::clause::{Clause, among};
use super::lowerer::{Lowered, Lowerer};
use crate::builtins::Test;
use crate::program::{Atom, Claim, Literal, Pattern, Variable, variables_in};
use crate::syntax::{Condition, Notation, Tree};

/// The most rules that one sentence may become.
const MOST_ALTERNATIVES: usize = 4096;

fn flatten(clauses: Vec<Clause>) -> Vec<Clause> {
    let each = |clause| if let Clause::And(parts) = clause { flatten(parts) } else { vec![clause] };
    clauses.into_iter().flat_map(each).collect()
}

impl Lowerer<'_> {
    pub(super) fn rule(&mut self, head: &Tree, body: &[Condition]) -> Lowered<()> {
        self.begin(head.span);
        let (name, arguments) = self.split(head)?;
        let head = Atom { relation: self.relation(name, arguments.len()), arguments };
        let mut body = body.iter().map(|condition| self.clause(condition)).collect::<Lowered<Vec<_>>>()?;
        // GDL asks for the moves and the goal of each role, so a variable that nothing binds there stands for any.
        if self.terms.notation() != Notation::Epilog
            && let [Pattern::Variable(role), _] = head.arguments[..]
            && ["legal", "goal", "input"].contains(&&*self.terms.canonical_text(name))
            && !body.iter().any(|clause| clause.binds().contains(&role))
        {
            body.insert(0, Clause::claim(Claim::Holds(self.keyword("role", 1)?), [Pattern::Variable(role)]));
        }
        self.add_rules(&head, body)
    }

    pub(super) fn clause(&mut self, condition: &Condition) -> Lowered<Clause> {
        let mut each = |parts: &[Condition]| parts.iter().map(|part| self.clause(part)).collect::<Lowered<_>>();
        Ok(match condition {
            Condition::And(parts) => Clause::And(each(parts)?),
            Condition::Or(parts) => Clause::Or(each(parts)?),
            Condition::Not(inner) if self.terms.notation() == Notation::Epilog => {
                Clause::Not(Box::new(self.scoped(|lowerer| lowerer.clause(inner))?))
            }
            Condition::Not(inner) => Clause::Not(Box::new(self.clause(inner)?)),
            Condition::Atom(tree) if self.terms.notation() == Notation::Epilog => self.epilog_atom(tree)?,
            Condition::Atom(tree) => self.gdl_atom(tree)?,
        })
    }

    fn gdl_atom(&mut self, tree: &Tree) -> Lowered<Clause> {
        let (name, arguments) = self.split(tree)?;
        let is_distinct = name == self.constant("distinct")?;
        let claim =
            if is_distinct { Claim::Test(Test::Distinct) } else { Claim::Holds(self.relation(name, arguments.len())) };
        Ok(Clause::Literal(Literal { claim, arguments }))
    }

    /// Adds rules that together say `head :- body`.
    pub(super) fn add_rules(&mut self, head: &Atom, body: Vec<Clause>) -> Lowered<()> {
        let mut bodies = vec![body];
        for _ in 0..MOST_ALTERNATIVES {
            let Some(body) = bodies.pop().map(flatten) else { return Ok(()) };
            let Some((at, branches)) = tangled_choice(head, &body) else {
                let literals = (0..body.len()).map(|at| self.literal(head, &body, at)).collect::<Lowered<Vec<_>>>()?;
                self.add_rule(head.clone(), literals);
                continue;
            };
            for branch in branches.iter().rev() {
                bodies.push([&body[..at], std::slice::from_ref(branch), &body[at + 1..]].concat());
            }
        }
        let message = format!("this rule has more than {MOST_ALTERNATIVES} alternatives, which is the limit");
        Err(Problem::new(self.span, message, "give some of its `or`s a relation of their own"))
    }

    fn literal(&mut self, head: &Atom, body: &[Clause], at: usize) -> Lowered<Literal> {
        // Epilog reads from left to right: what is not bound by then belongs to a negation or an aggregate alone.
        let is_ordered = self.terms.notation() == Notation::Epilog;
        let binders = body.iter().enumerate().filter(|&(index, _)| index < at || (index > at && !is_ordered));
        let outer: Vec<_> = binders.flat_map(|(_, other)| other.binds()).chain(variables_in(&head.arguments)).collect();
        Ok(match &body[at] {
            Clause::Literal(literal) => literal.clone(),
            Clause::Not(inner) => match &**inner {
                Clause::Literal(Literal { claim: Claim::Holds(relation), arguments })
                    if inner.variables().iter().all(|variable| outer.contains(variable)) =>
                {
                    Literal { claim: Claim::Fails(*relation), arguments: arguments.clone() }
                }
                _ => Literal::fails(self.name_clause(inner, &among(inner.variables(), &outer))?),
            },
            Clause::Aggregate { aggregate, item, condition, result } => {
                let given = among([condition.variables(), variables_in([item])].concat(), &outer);
                let given = given.into_iter().map(Pattern::Variable);
                let arguments: Box<_> = given.clone().chain([item.clone()]).collect();
                let helper = Atom { relation: self.program.add_relation(None, arguments.len()), arguments };
                self.add_rules(&helper, vec![(**condition).clone()])?;
                Literal::new(Claim::Aggregate(*aggregate, helper.relation), given.chain([result.clone()]))
            }
            compound => Literal::holds(self.name_clause(compound, &shared_variables(head, body, at))?),
        })
    }

    /// Makes a helper relation of a clause.
    fn name_clause(&mut self, clause: &Clause, variables: &[Variable]) -> Lowered<Atom> {
        let head = self.program.add_helper(variables);
        let branches = if let Clause::Or(branches) = clause { branches } else { std::slice::from_ref(clause) };
        branches.iter().try_for_each(|branch| self.add_rules(&head, vec![branch.clone()]))?;
        Ok(head)
    }
}

fn shared_variables(head: &Atom, body: &[Clause], at: usize) -> Vec<Variable> {
    let others = body.iter().enumerate().filter(|other| other.0 != at).flat_map(|(_, other)| other.variables());
    among(body[at].variables(), &others.chain(variables_in(&head.arguments)).collect::<Vec<_>>())
}

/// An `or` that cannot become a helper relation, because only some branches bind a variable that the rest needs.
fn tangled_choice<'b>(head: &Atom, body: &'b [Clause]) -> Option<(usize, &'b [Clause])> {
    body.iter().enumerate().find_map(|(at, clause)| {
        let Clause::Or(branches) = clause else { return None };
        let plain = body.iter().filter(|other| !matches!(other, Clause::Or(_)));
        let bound: Vec<_> = plain.chain([clause]).flat_map(Clause::binds).collect();
        let is_tangled = shared_variables(head, body, at).iter().any(|variable| !bound.contains(variable));
        (is_tangled || body.len() == 1).then_some((at, &branches[..]))
    })
}
