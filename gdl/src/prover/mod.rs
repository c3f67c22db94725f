//! The tabled prover: the definition of what rules mean.
//!
//! It works top-down. Each kind of call gets a plan for every rule and a table of answers, which stand until a fact or a
//! move that they depend on changes. Facts are indexed by the same tables, so by whatever the callers know.

mod call;
mod plan;
mod solve;
mod table;

use std::sync::Arc;
use std::time::Instant;

use plywood_diagnostic::Span;
use plywood_game::Fault;
use rustc_hash::{FxHashMap, FxHashSet};

use call::Hole;
pub(crate) use call::{Call, Row, Scope};
use plan::{Estimate, Plan, Step};
use solve::Stack;
pub(crate) use solve::build;
pub(crate) use table::Rows;
use table::Table;

use crate::program::{Program, Relation, Sources, variables_in};
use crate::term::{Term, Terms};

/// Time and memory are looked at after this many steps.
const STEPS_BETWEEN_LOOKS: u64 = 1 << 16;

/// A question that runs out of memory after more steps than this has filled it alone.
const MOST_STEPS_TO_RETRY: u64 = 1 << 22;

/// The answers that each wanted term is guessed to multiply by, where there is nothing to count.
const GUESSED_FAN_OUT: f32 = 3.0;

/// Why a question has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Fault(Fault),
    OutOfTime,
    OutOfMemory,
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Halt> for Fault {
    fn from(halt: Halt) -> Self {
        if let Halt::Fault(fault) = halt { fault } else { Self::Endless }
    }
}

/// What one question may use.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub steps: u64,
    pub bytes: usize,
    pub deadline: Option<Instant>,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { steps: 100_000_000, bytes: 256 << 20, deadline: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct GoalId(usize);

/// One kind of call.
struct Goal {
    call: Call,
    /// `None` if it is answered from stored facts.
    plans: Option<Arc<[Plan]>>,
    table: Table,
    sources: Sources,
    estimate: Estimate,
    is_in_use: bool,
}

pub(crate) struct Prover {
    pub terms: Terms,
    pub allowance: Allowance,
    program: Arc<Program>,
    /// Any set of facts and moves may hold at once, and a negation that depends on them always holds.
    is_relaxed: bool,
    goals: Vec<Goal>,
    by_call: FxHashMap<Call, GoalId>,
    /// The recursive calls that have turned out to leave a variable unbound.
    unsafe_calls: FxHashSet<Call>,
    /// The goals whose tables hold something that can go out of date.
    in_use: Vec<GoalId>,
    /// The rows of `true` and of `does`.
    given: [Vec<Term>; 2],
    /// For each of those, by family, the most rows that have been planned for.
    samples: [FxHashMap<Term, Vec<Term>>; 2],
    stack: Stack,
    steps: u64,
    last_step: u64,
    next_look: u64,
    has_guessed: bool,
}

impl Prover {
    pub fn new(program: Arc<Program>, terms: Terms) -> Self {
        Self {
            terms,
            allowance: Allowance::default(),
            program,
            is_relaxed: false,
            goals: Vec::new(),
            by_call: FxHashMap::default(),
            unsafe_calls: FxHashSet::default(),
            in_use: Vec::new(),
            given: Default::default(),
            samples: Default::default(),
            stack: Stack::default(),
            steps: 0,
            last_step: 0,
            next_look: 0,
            has_guessed: false,
        }
    }

    /// A prover of what could be true, given all the facts and moves that could be.
    pub fn relaxed(program: Arc<Program>, terms: Terms) -> Self {
        Self { is_relaxed: true, ..Self::new(program, terms) }
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// The work so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Whether a question has used a variable that nothing binds.
    pub fn has_guessed(&self) -> bool {
        self.has_guessed
    }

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

    /// Sets the state. The facts are in the order of their numbers.
    pub fn set_facts(&mut self, facts: &[Term]) {
        if self.given[0] == facts {
            return;
        }
        facts.last().into_iter().for_each(|&last| self.terms.know(last));
        let missing_from = |those: &[Term], these: &[Term]| {
            let missing = these.iter().filter(|fact| those.binary_search(fact).is_err());
            missing.fold(Sources::NONE, |sources, &fact| sources | Sources::family(self.terms.name(fact)))
        };
        let changed = missing_from(facts, &self.given[0]) | missing_from(&self.given[0], facts);
        facts.clone_into(&mut self.given[0]);
        self.forget(changed);
        self.take_samples(Relation::TRUE);
    }

    /// Sets the step, as a seat and a move for each move.
    pub fn set_moves(&mut self, rows: &[Term]) {
        rows.iter().for_each(|&term| self.terms.know(term));
        rows.clone_into(&mut self.given[1]);
        self.forget(Sources::STEP);
        self.take_samples(Relation::DOES);
    }

    /// The answers to a call, in no fixed order.
    pub fn ask(&mut self, call: &Call, key: &[Term]) -> Result<impl Iterator<Item = &[Term]>, Halt> {
        let goal = self.goal(call);
        self.has_guessed |= !self.goals[goal.0].estimate.is_safe;
        self.last_step = self.steps.saturating_add(self.allowance.steps);
        let (steps_before, mut outcome) = (self.steps, self.call(goal, key));
        // Tables that never go out of date can fill the memory over a long search.
        if outcome == Err(Halt::OutOfMemory) && !self.is_relaxed && self.steps - steps_before < MOST_STEPS_TO_RETRY {
            self.start_afresh();
            outcome = self.call(goal, key);
        }
        let entry = outcome.inspect_err(|_| self.start_afresh())?;
        Ok(self.goals[goal.0].table.answers(entry))
    }

    /// The first term of each answer.
    pub fn column(&mut self, call: &Call, key: &[Term]) -> Result<Vec<Term>, Halt> {
        Ok(self.ask(call, key)?.map(|answer| answer[0]).collect())
    }

    pub fn holds(&mut self, relation: Relation, arguments: &[Term]) -> Result<bool, Halt> {
        Ok(self.ask(&Call::new(relation, arguments.len(), 0), arguments)?.next().is_some())
    }

    /// The values of a rule's variables, by number, in each of its proofs of a ground atom.
    pub fn instances(&mut self, relation: Relation, rule: usize, atom: &[Term]) -> Result<Vec<Row>, Halt> {
        let call = Call::new(relation, atom.len(), 0).within(Scope::InstancesOf(rule));
        let program = self.program.clone();
        let mut answers = self.ask(&call, atom)?.peekable();
        let variables = answers.peek().map(|_| program[relation].rules[rule].variables()).unwrap_or_default();
        let registers = variables.iter().map(|variable| variable.index() + 1).max().unwrap_or(0);
        let spread = |answer: &[Term]| {
            let mut values = Row::from_elem(Term::ANY, registers);
            variables.iter().zip(answer).for_each(|(variable, &term)| values[variable.index()] = term);
            values
        };
        let instances = answers.map(spread).collect();
        let goal = self.goal(&call);
        self.goals[goal.0].table.clear();
        Ok(instances)
    }

    pub fn bytes(&self) -> usize {
        self.goals.iter().map(|goal| goal.table.bytes()).sum()
    }

    #[inline]
    fn spend(&mut self, steps: u64) -> Result<(), Halt> {
        self.steps += steps;
        if self.steps < self.next_look { Ok(()) } else { self.look_at_allowance() }
    }

    #[cold]
    fn look_at_allowance(&mut self) -> Result<(), Halt> {
        self.next_look = self.steps + STEPS_BETWEEN_LOOKS;
        if self.steps > self.last_step || self.allowance.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(Halt::OutOfTime);
        }
        if self.bytes() > self.allowance.bytes { Err(Halt::OutOfMemory) } else { Ok(()) }
    }

    fn start_afresh(&mut self) {
        self.stack = Stack::default();
        self.in_use.clear();
        for goal in &mut self.goals {
            goal.table.clear();
            goal.is_in_use = false;
        }
    }

    fn forget(&mut self, changed: Sources) {
        self.in_use.retain(|id| {
            let goal = &mut self.goals[id.0];
            goal.is_in_use = !goal.sources.meets(changed);
            if !goal.is_in_use {
                goal.table.clear();
            }
            goal.is_in_use
        });
    }

    /// Plans anew when a family of facts or moves has outgrown what the plans were made for.
    fn take_samples(&mut self, relation: Relation) {
        let (width, samples) = (self.program[relation].arity, &mut self.samples[relation.index()]);
        let rows = || self.given[relation.index()].chunks_exact(width);
        let family = |row: &[Term]| self.terms.name(row[width - 1]);
        let mut sizes = FxHashMap::<Term, usize>::default();
        rows().for_each(|row| *sizes.entry(family(row)).or_default() += width);
        sizes.retain(|name, size| *size > 2 * samples.get(name).map_or(0, Vec::len) + 3 * width);
        if sizes.is_empty() && !samples.is_empty() {
            return;
        }
        let mut families = FxHashMap::<Term, Vec<Term>>::default();
        rows().for_each(|row| families.entry(family(row)).or_default().extend(row));
        families.retain(|name, rows| rows.len() > samples.get(name).map_or(0, Vec::len));
        samples.extend(families);
        let sources = self.program[relation].sources;
        self.forget(sources);
        // Old plans may go on calling old goals, which stay.
        self.by_call.retain(|_, id| !self.goals[id.0].sources.meets(sources));
    }

    fn goal(&mut self, call: &Call) -> GoalId {
        self.by_call.get(call).copied().unwrap_or_else(|| crate::deeper(|| self.add_goal(call)))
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

        let is_fact =
            |rule: &crate::program::Rule| rule.body.is_empty() && variables_in(&rule.head.arguments).is_empty();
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
        // A seat makes one move, and it is seldom of a family that has not been seen.
        answers.or((relation == Relation::DOES).then_some(0.5))
    }

    /// Readies a table that is empty.
    #[cold]
    fn put_to_use(&mut self, id: GoalId) -> Result<(), Fault> {
        let goal = &mut self.goals[id.0];
        let definition = &self.program[goal.call.relation];
        if goal.call.relation == Relation::TRUE && definition.is_ordered {
            // The order of the facts' numbers differs from one process to the next.
            let mut facts = self.given[0].clone();
            self.terms.sort(&mut facts);
            goal.index(&self.terms, facts.chunks_exact(1));
        } else if let Some(rows) = self.given.get(goal.call.relation.index()) {
            goal.index(&self.terms, rows.chunks_exact(definition.arity));
        } else if goal.plans.is_none() {
            for rule in &definition.rules {
                let mut row = Row::new();
                build(&mut self.terms, &rule.head.arguments, &[], &mut row)?;
                goal.index(&self.terms, [&row[..]]);
            }
        }
        goal.is_in_use = true;
        self.in_use.extend((!goal.sources.is_static()).then_some(id));
        Ok(())
    }
}

impl Goal {
    fn index<'r>(&mut self, terms: &Terms, rows: impl IntoIterator<Item = &'r [Term]>) {
        let (mut key, mut answer) = (Row::new(), Row::from_elem(Term::ANY, 1));
        for row in rows {
            key.clear();
            answer.truncate(1);
            if self.call.holes.iter().zip(row).all(|(hole, &term)| hole.deal(terms, term, &mut key, &mut answer)) {
                let entry = self.table.entry(&key);
                self.table.add(entry, &mut answer);
            }
        }
    }
}
