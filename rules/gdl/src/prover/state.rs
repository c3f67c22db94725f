//! What the prover keeps between questions: the given facts and moves, and each goal's plans and table.

use std::sync::Arc;
use std::time::Instant;

use plywood_game::Fault;
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{Estimate, GoalId, Plan};
use super::table::{EntryId, Table};
use super::{Allowance, Call, Halt, Row, build};
use crate::program::{Program, Relation, Sources};
use crate::term::{Term, Terms};

/// Time and memory are looked at after this many steps.
const STEPS_BETWEEN_LOOKS: u64 = 1 << 16;

/// One kind of call.
pub(super) struct Goal {
    pub call: Call,
    /// `None` if it is answered from stored facts.
    pub plans: Option<Arc<[Plan]>>,
    pub table: Table,
    pub sources: Sources,
    pub estimate: Estimate,
    pub is_in_use: bool,
}

pub(crate) struct Prover {
    pub terms: Terms,
    pub allowance: Allowance,
    pub program: Arc<Program>,
    /// Any set of facts and moves may hold at once, and a negation that depends on them always holds.
    pub(super) is_relaxed: bool,
    pub(super) goals: Vec<Goal>,
    pub(super) by_call: FxHashMap<Call, GoalId>,
    /// The recursive calls that have turned out to leave a variable unbound.
    pub(super) unsafe_calls: FxHashSet<Call>,
    /// The goals whose tables hold something that can go out of date.
    in_use: Vec<GoalId>,
    /// The rows of `true` and of `does`.
    given: [Vec<Term>; 2],
    /// For each of those, by family, the most rows that have been planned for.
    pub(super) samples: [FxHashMap<Term, Vec<Term>>; 2],
    pub(super) stack: Stack,
    /// The work so far.
    pub steps: u64,
    pub(super) last_step: u64,
    next_look: u64,
    /// Whether a question has used a variable that nothing binds.
    pub has_guessed: bool,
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
    pub fn relaxed(program: Arc<Program>, terms: Terms, allowance: Allowance) -> Self {
        Self { is_relaxed: true, allowance, ..Self::new(program, terms) }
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

    /// Sets the step, as an agent and a move for each move.
    pub fn set_moves(&mut self, rows: &[Term]) {
        rows.iter().for_each(|&term| self.terms.know(term));
        rows.clone_into(&mut self.given[1]);
        self.forget(Sources::STEP);
        self.take_samples(Relation::DOES);
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: u64) -> Result<(), Halt> {
        self.steps += steps;
        if self.steps < self.next_look { Ok(()) } else { self.look_at_allowance() }
    }

    #[cold]
    fn look_at_allowance(&mut self) -> Result<(), Halt> {
        self.next_look = self.steps + STEPS_BETWEEN_LOOKS;
        let is_late = self.allowance.deadline.is_some_and(|deadline| Instant::now() > deadline);
        if self.steps > self.last_step || is_late || plywood_limits::is_due() {
            return Err(Halt::OutOfTime);
        }
        let bytes = self.bytes();
        if bytes > self.allowance.bytes {
            return Err(Halt::OutOfMemory);
        }
        if plywood_limits::can_double(bytes) { Ok(()) } else { Err(Halt::NoRoom) }
    }

    /// Those of its tables.
    pub fn bytes(&self) -> usize {
        self.goals.iter().map(|goal| goal.table.bytes()).sum()
    }

    pub(super) fn start_afresh(&mut self) {
        self.stack = Stack::default();
        self.in_use.clear();
        for goal in &mut self.goals {
            goal.table.release();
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

    /// Readies a table that is empty.
    #[cold]
    pub(super) fn put_to_use(&mut self, id: GoalId) -> Result<(), Fault> {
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
    pub(super) fn index<'r>(&mut self, terms: &Terms, rows: impl IntoIterator<Item = &'r [Term]>) {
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

/// No open call has been met.
pub(super) const CLOSED: u64 = u64::MAX;

/// The calls that are running.
pub(super) struct Stack {
    pub registers: Vec<Term>,
    pub depth: usize,
    pub calls: u64,
    /// The oldest open call that the work since the last reset has read.
    pub oldest: u64,
    /// Calls that have returned, but wait for their cycle to close.
    pub waiting: Vec<(GoalId, EntryId)>,
    pub answers_added: u64,
}

impl Default for Stack {
    fn default() -> Self {
        Self { registers: Vec::new(), depth: 0, calls: 0, oldest: CLOSED, waiting: Vec::new(), answers_added: 0 }
    }
}
