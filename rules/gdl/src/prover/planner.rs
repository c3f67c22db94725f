//! Orders a rule's subgoals for one kind of call.
//!
//! Tests come as soon as their variables are known, and otherwise the subgoal that is expected to have the fewest
//! answers. Stored facts are counted, and a derived relation is estimated by planning it in turn.

use std::sync::Arc;

use plywood_diagnostic::Span;
use rustc_hash::FxHashSet;

use super::call::{Call, Hole, Scope};
use super::plan::{Estimate, GoalId, Matcher, Plan, Step};
use super::state::{Goal, Prover};
use super::table::Table;
use crate::builtins::Test;
use crate::program::{Claim, Literal, Pattern, Relation, Rule, Sources, Variable, variables_in};
use crate::syntax::Notation;

/// The answers that each wanted term is guessed to multiply by, where there is nothing to count.
const GUESSED_FAN_OUT: f32 = 3.0;

/// The share of its input that a test is expected to let through.
const SELECTIVITY: f32 = 0.6;

/// A rule whose head has met a call.
#[derive(Default)]
struct UnifiedRule {
    given: Vec<Pattern>,
    answer: Vec<Pattern>,
    body: Vec<Literal>,
    registers: usize,
}

impl UnifiedRule {
    fn meet(&mut self, hole: &Hole, pattern: &Pattern) -> bool {
        match (hole, pattern) {
            (Hole::Given, _) => self.given.push(pattern.clone()),
            (Hole::Wanted, _) => self.answer.push(pattern.clone()),
            (Hole::Ignored, _) => {}
            (Hole::Compound(name, holes), Pattern::Compound(other, parts)) => {
                let fits = name == other && holes.len() == parts.len();
                return fits && holes.iter().zip(parts).all(|(hole, part)| self.meet(hole, part));
            }
            (Hole::Compound(..), Pattern::Constant(_)) => return false,
            (Hole::Compound(name, holes), Pattern::Variable(_)) => {
                let fresh = (self.registers..self.registers + holes.len()).map(|at| Variable(at as u32));
                let shape = Pattern::Compound(*name, fresh.map(Pattern::Variable).collect());
                self.registers += holes.len();
                self.body.push(Literal::new(Claim::Same, [pattern.clone(), shape.clone()]));
                return self.meet(hole, &shape);
            }
        }
        true
    }
}

/// What is known of the variables at one point of a body.
struct Bindings {
    is_bound: Vec<bool>,
    occurrences: Vec<u32>,
}

impl Bindings {
    fn knows(&self, pattern: &Pattern) -> bool {
        let mut is_known = true;
        pattern.each_variable(&mut |variable| is_known &= self.is_bound[variable.index()]);
        is_known
    }

    fn knows_all(&self, patterns: &[Pattern]) -> bool {
        patterns.iter().all(|pattern| self.knows(pattern))
    }

    fn matcher(&mut self, pattern: &Pattern) -> Matcher {
        match pattern {
            Pattern::Constant(term) => Matcher::Constant(*term),
            Pattern::Variable(variable) if self.is_bound[variable.index()] => Matcher::Equal(*variable),
            Pattern::Variable(variable) => {
                self.is_bound[variable.index()] = true;
                Matcher::Bind(*variable)
            }
            Pattern::Compound(name, parts) => {
                Matcher::Compound(*name, parts.iter().map(|part| self.matcher(part)).collect())
            }
        }
    }

    fn hole<'p>(&self, pattern: &'p Pattern, asking: &mut CallSite<'p>) -> Hole {
        match pattern {
            Pattern::Compound(name, parts) => {
                Hole::Compound(*name, parts.iter().map(|part| self.hole(part, asking)).collect())
            }
            Pattern::Variable(variable) if !self.is_bound[variable.index()] => {
                let is_wanted = asking.is_positive && self.occurrences[variable.index()] > 1;
                asking.columns.extend(is_wanted.then_some(pattern));
                if is_wanted { Hole::Wanted } else { Hole::Ignored }
            }
            _ => {
                asking.key.push(pattern.clone());
                Hole::Given
            }
        }
    }

    fn ask<'p>(&self, relation: Relation, arguments: &'p [Pattern], is_positive: bool) -> (Call, CallSite<'p>) {
        let mut asking = CallSite { is_positive, key: Vec::new(), columns: Vec::new() };
        let holes = arguments.iter().map(|argument| self.hole(argument, &mut asking)).collect();
        (Call { relation, scope: Scope::AllRules, holes }, asking)
    }

    /// Whether a literal has nothing left to bind that anything else needs.
    fn only_tests(&self, literal: &Literal) -> bool {
        let (mut only_tests, is_positive) = (true, matches!(literal.claim, Claim::Holds(_)));
        for argument in &literal.arguments {
            argument.each_variable(&mut |variable| {
                only_tests &=
                    self.is_bound[variable.index()] || (is_positive && self.occurrences[variable.index()] == 1)
            });
        }
        only_tests
    }
}

/// The caller's side of a call.
struct CallSite<'p> {
    is_positive: bool,
    key: Vec<Pattern>,
    columns: Vec<&'p Pattern>,
}

impl Prover {
    /// The sentences that leave a variable unbound when this call is made, though all that they call is safe.
    pub fn unsafe_sentences(&mut self, call: &Call) -> Vec<Span> {
        let (mut left, mut seen, mut found) = (vec![self.goal(call)], FxHashSet::default(), Vec::new());
        while let Some(id) = left.pop() {
            let plans = self.goals[id.0].plans.iter().flat_map(|plans| plans.iter());
            for plan in plans.filter(|plan| !plan.estimate.is_safe) {
                let called = plan.steps.iter().filter_map(Step::goal);
                let blamed: Vec<_> = called.filter(|it| *it != id && !self.goals[it.0].estimate.is_safe).collect();
                found.extend(blamed.is_empty().then_some(plan.span));
                left.extend(blamed.into_iter().filter(|it| seen.insert(it.0)));
            }
        }
        found
    }

    /// Whether every variable is bound by the time that this call needs it.
    pub fn is_safe(&mut self, call: &Call) -> bool {
        let goal = self.goal(call);
        self.goals[goal.0].estimate.is_safe
    }

    pub(super) fn goal(&mut self, call: &Call) -> GoalId {
        self.by_call.get(call).copied().unwrap_or_else(|| crate::stack::deeper(|| self.add_goal(call)))
    }

    fn add_goal(&mut self, call: &Call) -> GoalId {
        let (id, program) = (GoalId(self.goals.len()), self.program.clone());
        let definition = &program[call.relation];
        let rules = match call.scope {
            Scope::AllRules => &definition.rules[..],
            Scope::Rule(rule) | Scope::InstancesOf(rule) => &definition.rules[rule..=rule],
        };
        let extra = if let Scope::InstancesOf(_) = call.scope { rules[0].variables().len() } else { 0 };
        let wanted = call.count(Hole::Wanted) + extra;
        let sources = match (call.relation, call.holes.first()) {
            (Relation::TRUE, Some(Hole::Compound(name, _))) => Sources::family(*name),
            _ if call.scope == Scope::AllRules => definition.sources,
            _ => program.sources_of_rule(&rules[0]),
        };
        // This estimate stands for a recursive call, while its own rules are planned.
        let estimate =
            Estimate { answers: GUESSED_FAN_OUT.powi(wanted as i32), is_safe: !self.unsafe_calls.contains(call) };
        let table = Table::new(call.count(Hole::Given), wanted);
        self.goals.push(Goal { call: call.clone(), plans: None, table, sources, estimate, is_in_use: false });
        self.by_call.insert(call.clone(), id);

        let is_fact = |rule: &Rule| rule.body.is_empty() && variables_in(&rule.head.arguments).is_empty();
        if call.scope == Scope::AllRules && rules.iter().all(is_fact) {
            let answers = self.stored_fan_out(id);
            self.goals[id.0].estimate.answers = answers.unwrap_or(estimate.answers);
            return id;
        }
        let plans: Arc<[Plan]> = rules.iter().filter_map(|rule| self.plan(call, rule)).collect();
        // Rules whose heads have constants are alternatives for different keys, so not all of them count.
        let (sum, most) =
            plans.iter().map(|plan| plan.estimate.answers).fold((0.0, 0f32), |(s, m), a| (s + a, m.max(a)));
        let answers = if call.count(Hole::Given) == 0 { sum } else { (sum + most) / 2.0 };
        let is_safe = plans.iter().all(|plan| plan.estimate.is_safe);
        let mut asked = rules.iter().flat_map(|rule| &rule.body).filter_map(|literal| literal.relation());
        if !is_safe
            && asked.any(|it| program[it].component == definition.component)
            && self.unsafe_calls.insert(call.clone())
        {
            // The plans made meanwhile took this call for safe.
            self.by_call.retain(|_, other| other.0 < id.0);
            return self.add_goal(call);
        }
        (self.goals[id.0].estimate, self.goals[id.0].plans) = (Estimate { answers, is_safe }, Some(plans));
        id
    }

    fn stored_fan_out(&mut self, id: GoalId) -> Option<f32> {
        let relation = self.goals[id.0].call.relation;
        let Some(samples) = self.samples.get(relation.index()) else {
            self.put_to_use(id).ok()?;
            return Some(self.goals[id.0].table.fan_out().unwrap_or(0.0));
        };
        let (goal, width) = (&mut self.goals[id.0], self.program[relation].arity);
        goal.index(&self.terms, samples.values().flat_map(|rows| rows.chunks_exact(width)));
        let answers = goal.table.fan_out();
        goal.table.clear();
        // An agent makes one move, and it is seldom of a family that has not been seen.
        answers.or((relation == Relation::DOES).then_some(0.5))
    }

    /// `None` if the head does not fit the call.
    pub(super) fn plan(&mut self, call: &Call, rule: &Rule) -> Option<Plan> {
        let mut opening = UnifiedRule { registers: rule.registers(), ..UnifiedRule::default() };
        if !call.holes.iter().zip(&rule.head.arguments).all(|(hole, pattern)| opening.meet(hole, pattern)) {
            return None;
        }
        let UnifiedRule { given, mut answer, body: shapes, registers } = opening;
        if let Scope::InstancesOf(_) = call.scope {
            answer.extend(rule.variables().into_iter().map(Pattern::Variable));
        }
        let mut left: Vec<_> = shapes.iter().chain(&rule.body).collect();
        let mut bindings = Bindings { is_bound: vec![false; registers], occurrences: vec![0; registers] };
        for pattern in answer.iter().chain(left.iter().flat_map(|literal| &literal.arguments)) {
            pattern.each_variable(&mut |variable| bindings.occurrences[variable.index()] += 1);
        }
        let entry = given.iter().map(|pattern| bindings.matcher(pattern)).collect();
        let (mut steps, mut decided_at) = (Vec::new(), 0);
        let mut estimate = Estimate { answers: 1.0, is_safe: true };
        while !left.is_empty() {
            // With nothing safe to do, go on from the left as Epilog does.
            let choice = self.choose(call.relation, &left, &bindings);
            let (at, answers) = choice.unwrap_or((0, 1.0));
            estimate.is_safe &= choice.is_some();
            let is_decided = bindings.knows_all(&answer);
            estimate.answers = (estimate.answers * if is_decided { answers.min(1.0) } else { answers }).min(1e30);
            steps.extend(self.step(left.remove(at), &mut bindings));
            decided_at = if is_decided { decided_at } else { steps.len() };
        }
        estimate.is_safe &= bindings.knows_all(&answer);
        let (steps, answer) = (steps.into(), answer.into());
        Some(Plan { entry, steps, decided_at, answer, registers, span: rule.span, estimate })
    }

    /// The literal to prove next, and the answers that it is expected to have.
    fn choose(&mut self, head: Relation, left: &[&Literal], bindings: &Bindings) -> Option<(usize, f32)> {
        let program = self.program.clone();
        let recurs =
            |literal: &Literal| literal.relation().is_some_and(|r| program[r].component == program[head].component);
        // Epilog's authors count on the literals to its left to end a recursion.
        if program[head].is_ordered || (self.terms.notation() == Notation::Epilog && left.iter().any(|it| recurs(it))) {
            return (0..left.len()).find_map(|at| Some((at, self.answers_of(left[at], bindings)?)));
        }
        // A recursive call that wraps what it was given could go on for ever, unless the others hold it back.
        let grows =
            |literal: &Literal| recurs(literal) && literal.arguments.iter().any(|p| matches!(p, Pattern::Compound(..)));
        let expense = |literal: &Literal| match literal.relation() {
            None => 0,
            Some(Relation::TRUE | Relation::DOES) => 1,
            Some(relation) if program[relation].sources.is_static() => 2,
            Some(_) => 3,
        };
        let has_one_answer = |literal: &Literal| literal.relation().is_none() && literal.claim != Claim::Member;
        let is_test = |at: &usize| (has_one_answer(left[*at]) || bindings.only_tests(left[*at])) && !recurs(left[*at]);
        let mut tests: Vec<_> = (0..left.len()).filter(is_test).collect();
        tests.sort_by_key(|&at| expense(left[at]));
        if let Some(test) = tests.into_iter().find_map(|at| Some((at, self.answers_of(left[at], bindings)?))) {
            return Some(test);
        }
        let each = (0..left.len()).filter_map(|at| Some((at, self.answers_of(left[at], bindings)?)));
        each.min_by(|one, other| grows(left[one.0]).cmp(&grows(left[other.0])).then(one.1.total_cmp(&other.1)))
    }

    /// `None` if the literal cannot be proven safely yet.
    fn answers_of(&mut self, literal: &Literal, bindings: &Bindings) -> Option<f32> {
        let arguments = &literal.arguments[..];
        let inputs = &arguments[..arguments.len().saturating_sub(1)];
        let (relation, is_positive) = match literal.claim {
            Claim::Same => return arguments.iter().any(|side| bindings.knows(side)).then_some(1.0),
            Claim::Test(_) => return bindings.knows_all(arguments).then_some(SELECTIVITY),
            Claim::Member => return bindings.knows(&arguments[1]).then_some(GUESSED_FAN_OUT),
            Claim::Apply(_) | Claim::Aggregate(..) => return bindings.knows_all(inputs).then_some(1.0),
            Claim::Fails(_) if !bindings.knows_all(arguments) => return None,
            Claim::Fails(relation) => (relation, false),
            Claim::Holds(relation) => (relation, true),
        };
        let (call, asking) = bindings.ask(relation, arguments, is_positive);
        let goal = self.goal(&call);
        let Estimate { answers, is_safe } = self.goals[goal.0].estimate;
        is_safe.then_some(if asking.columns.is_empty() { SELECTIVITY } else { answers })
    }

    fn step(&mut self, literal: &Literal, bindings: &mut Bindings) -> Option<Step> {
        let arguments = &literal.arguments[..];
        Some(match (literal.claim, arguments) {
            (Claim::Holds(relation), _) => {
                let (call, asking) = bindings.ask(relation, arguments, true);
                let columns = asking.columns.iter().map(|column| bindings.matcher(column)).collect();
                Step::Join { goal: self.goal(&call), key: asking.key.into(), columns }
            }
            (Claim::Fails(relation), _) if self.is_relaxed && !self.program[relation].sources.is_static() => {
                return None;
            }
            (Claim::Fails(relation), _) => {
                let (call, asking) = bindings.ask(relation, arguments, false);
                Step::Absent { goal: self.goal(&call), key: asking.key.into() }
            }
            (Claim::Same, [known, other] | [other, known]) if bindings.knows(known) => {
                Step::Match(known.clone(), bindings.matcher(other))
            }
            (Claim::Test(test), _) if bindings.knows_all(arguments) => Step::Test(test, arguments.into()),
            (Claim::Same | Claim::Test(Test::Distinct), _) => return None,
            (Claim::Apply(function), [inputs @ .., result]) if bindings.knows_all(inputs) => {
                Step::Apply(function, inputs.into(), bindings.matcher(result))
            }
            (Claim::Member, [item, list]) if bindings.knows(list) => {
                Step::Member { list: list.clone(), item: bindings.matcher(item) }
            }
            (Claim::Aggregate(aggregate, relation), [inputs @ .., result]) => {
                let (mut call, asking) = bindings.ask(relation, inputs, false);
                call.holes.resize(self.program[relation].arity, Hole::Wanted);
                let (goal, result) = (self.goal(&call), bindings.matcher(result));
                Step::Aggregate { aggregate, goal, key: asking.key.into(), result }
            }
            _ => Step::Fail,
        })
    }
}
