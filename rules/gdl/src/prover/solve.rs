//! Runs plans, and tables their answers.
//!
//! Recursion is closed as in Tarjan's algorithm. A call that meets itself reads the answers so far. The oldest call of
//! such a cycle runs it again until nothing is added, and only then are its members complete.

use plywood_game::Fault;

use super::plan::{GoalId, Matcher, Plan, Step};
use super::state::{CLOSED, Prover};
use super::table::{EntryId, Progress};
use super::{Call, Halt, Row, Scope, build};
use crate::builtins;
use crate::program::{Aggregate, Pattern, Relation};
use crate::term::{Term, Terms};

/// A question that runs out of memory after more steps than this has filled it alone.
const MOST_STEPS_TO_RETRY: u64 = 1 << 22;

/// The most calls that may wait on one another.
const DEEPEST: usize = 200_000;

#[derive(Clone, Copy)]
struct Frame<'a> {
    plan: &'a Plan,
    base: usize,
    goal: GoalId,
    entry: EntryId,
}

impl Matcher {
    #[inline]
    fn accepts(&self, terms: &Terms, registers: &mut [Term], term: Term) -> bool {
        match self {
            Self::Bind(variable) => {
                registers[variable.index()] = term;
                true
            }
            Self::Equal(variable) => registers[variable.index()] == term,
            Self::Constant(constant) => *constant == term,
            Self::Compound(name, parts) => {
                terms.open(term, *name, parts.len()).is_some_and(|row| accept_all(parts, terms, registers, row))
            }
        }
    }
}

#[inline]
fn accept_all(matchers: &[Matcher], terms: &Terms, registers: &mut [Term], row: &[Term]) -> bool {
    matchers.iter().zip(row).all(|(matcher, &term)| matcher.accepts(terms, registers, term))
}

impl Prover {
    /// The answers to a call, in no fixed order.
    pub fn ask(&mut self, call: &Call, key: &[Term]) -> Result<impl Iterator<Item = &[Term]>, Halt> {
        let goal = self.goal(call);
        self.has_guessed |= !self.goals[goal.0].estimate.is_safe;
        self.last_step = self.steps.saturating_add(self.allowance.steps);
        let (steps_before, mut outcome) = (self.steps, self.call(goal, key));
        // Tables that never go out of date can fill the memory over a long search.
        let is_full = matches!(outcome, Err(Halt::OutOfMemory | Halt::NoRoom));
        if is_full && !self.is_relaxed && self.steps - steps_before < MOST_STEPS_TO_RETRY {
            self.start_afresh();
            outcome = self.call(goal, key);
        }
        let entry = outcome.inspect_err(|&halt| {
            // The tables must be in order before anything unwinds.
            self.start_afresh();
            plywood_limits::checkpoint();
            if halt == Halt::NoRoom {
                plywood_limits::run_out_of_memory();
            }
        })?;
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

    /// Finds the answers for a key. `None` stands for no answers.
    #[inline]
    pub(super) fn call(&mut self, id: GoalId, key: &[Term]) -> Result<Option<EntryId>, Halt> {
        if !self.goals[id.0].is_in_use {
            self.put_to_use(id)?;
        }
        let goal = &mut self.goals[id.0];
        if goal.plans.is_none() {
            return Ok(goal.table.find(key));
        }
        let entry = goal.table.entry(key);
        match *goal.table.progress(entry) {
            Progress::Complete => {}
            Progress::Open(place) => self.stack.oldest = self.stack.oldest.min(place),
            Progress::Due if self.stack.depth >= DEEPEST => return Err(Fault::Endless.into()),
            Progress::Due => {
                self.stack.depth += 1;
                crate::stack::deeper(|| self.evaluate(id, entry, key))?;
                self.stack.depth -= 1;
            }
        }
        Ok(Some(entry))
    }

    fn evaluate(&mut self, goal: GoalId, entry: EntryId, key: &[Term]) -> Result<(), Halt> {
        let plans = self.goals[goal.0].plans.clone().unwrap_or_default();
        let (place, callers_oldest, waiting) = (self.stack.calls, self.stack.oldest, self.stack.waiting.len());
        self.stack.calls += 1;
        *self.goals[goal.0].table.progress(entry) = Progress::Open(place);
        loop {
            let added_before = self.stack.answers_added;
            self.stack.oldest = CLOSED;
            for plan in plans.iter() {
                if self.is_settled(goal, entry) {
                    break;
                }
                let base = self.stack.registers.len();
                self.stack.registers.resize(base + plan.registers, Term::ANY);
                if accept_all(&plan.entry, &self.terms, &mut self.stack.registers[base..], key) {
                    self.run(Frame { plan, base, goal, entry }, 0)?;
                }
                self.stack.registers.truncate(base);
            }
            self.spend(plans.len() as u64)?;
            if self.stack.oldest < place {
                self.stack.oldest = self.stack.oldest.min(callers_oldest);
                self.stack.waiting.push((goal, entry));
                return Ok(());
            }
            let is_stable = self.stack.oldest == CLOSED || self.stack.answers_added == added_before;
            for (member, entry) in self.stack.waiting.drain(waiting..) {
                *self.goals[member.0].table.progress(entry) =
                    if is_stable { Progress::Complete } else { Progress::Due };
            }
            if is_stable || self.is_settled(goal, entry) {
                *self.goals[goal.0].table.progress(entry) = Progress::Complete;
                self.stack.oldest = callers_oldest;
                return Ok(());
            }
        }
    }

    #[inline]
    fn is_settled(&self, goal: GoalId, entry: EntryId) -> bool {
        let table = &self.goals[goal.0].table;
        table.is_yes_or_no() && table.first(entry).is_some()
    }

    /// Like [`Prover::call`], for a caller that draws conclusions from answers that are missing.
    fn call_in_full(&mut self, goal: GoalId, key: &[Term]) -> Result<Option<EntryId>, Halt> {
        let Some(entry) = self.call(goal, key)? else { return Ok(None) };
        let is_open = matches!(self.goals[goal.0].table.progress(entry), Progress::Open(_));
        if is_open && !self.is_settled(goal, entry) { Err(Fault::Unstratified.into()) } else { Ok(Some(entry)) }
    }

    #[inline]
    fn row(&mut self, frame: Frame<'_>, patterns: &[Pattern], row: &mut Row) -> Result<(), Fault> {
        row.clear();
        build(&mut self.terms, patterns, &self.stack.registers[frame.base..], row)
    }

    #[inline]
    fn accepts(&mut self, frame: Frame<'_>, matcher: &Matcher, term: Term) -> bool {
        matcher.accepts(&self.terms, &mut self.stack.registers[frame.base..], term)
    }

    /// Proves the steps from `from` on, and says whether there was a proof.
    fn run(&mut self, frame: Frame<'_>, from: usize) -> Result<bool, Halt> {
        let mut row = Row::new();
        self.spend(1)?;
        for (at, step) in frame.plan.steps.iter().enumerate().skip(from) {
            let holds = match step {
                Step::Join { goal, key, columns } => {
                    self.row(frame, key, &mut row)?;
                    let Some(entry) = self.call(*goal, &row)? else { return Ok(false) };
                    if !columns.is_empty() {
                        return self.join(frame, at, *goal, entry, columns);
                    }
                    self.goals[goal.0].table.first(entry).is_some()
                }
                Step::Absent { goal, key } => {
                    self.row(frame, key, &mut row)?;
                    self.call_in_full(*goal, &row)?.is_none_or(|entry| self.goals[goal.0].table.first(entry).is_none())
                }
                Step::Match(known, matcher) => {
                    self.row(frame, std::slice::from_ref(known), &mut row)?;
                    self.accepts(frame, matcher, row[0])
                }
                Step::Test(test, arguments) => {
                    self.row(frame, arguments, &mut row)?;
                    test.holds(&self.terms, &row)
                }
                Step::Apply(function, inputs, result) => {
                    self.row(frame, inputs, &mut row)?;
                    function.apply(&mut self.terms, &row)?.is_some_and(|term| self.accepts(frame, result, term))
                }
                Step::Member { list, item } => {
                    self.row(frame, std::slice::from_ref(list), &mut row)?;
                    return self.members(frame, at, row[0], item);
                }
                Step::Aggregate { aggregate, goal, key, result } => {
                    self.row(frame, key, &mut row)?;
                    self.aggregate(*aggregate, *goal, &row)?.is_some_and(|term| self.accepts(frame, result, term))
                }
                Step::Fail => false,
            };
            if !holds {
                return Ok(false);
            }
        }
        row.clear();
        row.push(Term::ANY);
        build(&mut self.terms, &frame.plan.answer, &self.stack.registers[frame.base..], &mut row)?;
        self.stack.answers_added += u64::from(self.goals[frame.goal.0].table.add(frame.entry, &mut row));
        Ok(true)
    }

    fn aggregate(&mut self, aggregate: Aggregate, goal: GoalId, key: &[Term]) -> Result<Option<Term>, Halt> {
        let entry = self.call_in_full(goal, key)?;
        let (terms, answers) = (&mut self.terms, self.goals[goal.0].table.answers(entry));
        Ok(match aggregate {
            Aggregate::Count => Some(builtins::numeral(terms, answers.count() as f64)?),
            Aggregate::List => Some(builtins::list(terms, &answers.map(|it| it[0]).collect::<Vec<_>>(), None)?),
            Aggregate::First => answers.map(|answer| answer[0]).next(),
        })
    }

    fn members(&mut self, frame: Frame<'_>, at: usize, list: Term, matcher: &Matcher) -> Result<bool, Halt> {
        let mut is_proven = false;
        for item in builtins::items(&self.terms, list).0 {
            is_proven |= self.accepts(frame, matcher, item) && crate::stack::deeper(|| self.run(frame, at + 1))?;
            if is_proven && at >= frame.plan.decided_at {
                break;
            }
        }
        Ok(is_proven)
    }

    fn join(
        &mut self,
        frame: Frame<'_>,
        at: usize,
        goal: GoalId,
        entry: EntryId,
        columns: &[Matcher],
    ) -> Result<bool, Halt> {
        let (mut next, mut is_proven) = (self.goals[goal.0].table.first(entry), false);
        while let Some(answer) = next {
            let row = self.goals[goal.0].table.answer(answer);
            if accept_all(columns, &self.terms, &mut self.stack.registers[frame.base..], row) {
                let run = |prover: &mut Self| prover.run(frame, at + 1);
                is_proven |= if at % 16 == 15 || at > 64 { crate::stack::deeper(|| run(self)) } else { run(self) }?;
                if is_proven && at >= frame.plan.decided_at {
                    break;
                }
            }
            next = self.goals[goal.0].table.after(answer);
        }
        Ok(is_proven)
    }
}
