//! The back end that asks the prover.
//!
//! After its header, a state has its facts' numbers in rising order, two to a word. With one or two agents a move is
//! its term's number. With more, a step is a mixed-radix number whose digits are places in the agents' lists of moves.

use std::sync::{Arc, MutexGuard};

use plywood_game::{Fault, Goal, MAX_FACTS, Move, Role, RoleMoves, Signature, Signing, State, StateBuf, Status, Word};

use crate::backend::{Backend, NoState};
use crate::per_thread::{Cache, PerThread};
use crate::program::{Agent, Relation};
use crate::prover::{Call, Prover};
use crate::term::Term;
use crate::theory::{Theory, goal_of};

const STATE_WORDS: usize = State::HEADER_WORDS + MAX_FACTS / 2;

/// Fills the last word of a state with an odd number of facts.
const NO_FACT: u32 = u32::MAX;

pub(crate) struct ProverBackend {
    theory: Arc<Theory>,
    workers: PerThread<Worker>,
}

struct Worker {
    prover: Prover,
    /// By term. Zero stands for not yet known.
    keys: Vec<Signature>,
}

impl Cache for Worker {
    fn bytes(&self) -> usize {
        self.prover.bytes() + self.prover.terms.bytes()
    }
}

impl ProverBackend {
    pub fn new(theory: Arc<Theory>) -> Self {
        let own = theory.clone();
        let worker = move || Worker { prover: Prover::new(own.program.clone(), own.terms.clone()), keys: Vec::new() };
        Self { theory, workers: PerThread::new(worker) }
    }

    fn worker_at(&self, state: State<'_>) -> MutexGuard<'_, Worker> {
        let mut worker = self.workers.get();
        worker.prover.set_facts(&self.facts(state));
        worker
    }

    fn legal(&self, prover: &mut Prover, agent: Agent) -> Result<Vec<Term>, Fault> {
        let mut moves = prover.column(&Call::new(Relation::LEGAL, 1, 1), &[self.theory.agents[agent.0]])?;
        prover.terms.sort(&mut moves);
        Ok(moves)
    }

    fn numbers_moves(&self) -> bool {
        self.theory.agents.len() <= 2
    }

    fn moves_of(&self, prover: &mut Prover, Move(mut step): Move) -> Result<Vec<Term>, Fault> {
        let each = self.theory.agents().map(|agent| {
            if self.numbers_moves() {
                return Ok(Term((step >> (32 * agent.0)) as u32));
            }
            let legal = self.legal(prover, agent)?;
            let place = step.checked_rem(legal.len() as u64).ok_or(Fault::IllegalMove)?;
            step /= legal.len() as u64;
            Ok(legal[place as usize])
        });
        each.collect()
    }

    fn write(&self, worker: &mut Worker, mut facts: Vec<Term>, out: &mut [Word]) -> Result<(), Fault> {
        facts.sort_unstable();
        facts.dedup();
        if facts.len() > MAX_FACTS {
            return Err(Fault::TooManyFacts);
        }
        let Worker { prover, keys } = worker;
        let mut signature = Signature::default();
        for &fact in &facts {
            prover.terms.know(fact);
            keys.resize(keys.len().max(fact.index() + 1), Signature::default());
            if keys[fact.index()] == Signature::default() {
                keys[fact.index()] = self.theory.key(&prover.terms, fact);
            }
            signature = signature ^ keys[fact.index()];
        }
        for (word, pair) in out[State::HEADER_WORDS..].iter_mut().zip(facts.chunks(2)) {
            *word = Word::from(pair[0].0) | Word::from(pair.get(1).map_or(NO_FACT, |fact| fact.0)) << 32;
        }
        let mut mover = None;
        if self.theory.takes_turns() {
            prover.set_facts(&facts);
            mover = self.theory.role_in_control(first_answer(prover, &self.theory.program.controls, &[])?);
        }
        let words = State::HEADER_WORDS + facts.len().div_ceil(2);
        out[..2].copy_from_slice(&[signature.0, Status::new(words as u16, mover, 0, None).0]);
        Ok(())
    }
}

/// Epilog's first answer: from the first rule that has any, and the first of those in the order of terms.
fn first_answer(prover: &mut Prover, rules: &[Relation], key: &[Term]) -> Result<Option<Term>, Fault> {
    for &rule in rules {
        let answers = prover.column(&Call::new(rule, key.len(), 1), key)?;
        if let Some(first) = answers.into_iter().min_by(|&one, &other| prover.terms.compare(one, other)) {
            return Ok(Some(first));
        }
    }
    Ok(None)
}

impl Backend for ProverBackend {
    fn state_words(&self) -> usize {
        STATE_WORDS
    }

    fn state(&self, facts: &[Term]) -> Result<StateBuf, NoState> {
        let mut words = vec![0; STATE_WORDS];
        self.write(&mut self.workers.get(), facts.to_vec(), &mut words).map_err(NoState::Fault)?;
        Ok(State::new(&words).to_buf())
    }

    fn facts(&self, state: State<'_>) -> Vec<Term> {
        let halves = state.words()[State::HEADER_WORDS..].iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
        halves.filter(|&half| half != NO_FACT).map(Term).collect()
    }

    fn list(&self, state: State<'_>, out: &mut RoleMoves) -> Result<bool, Fault> {
        let prover = &mut self.worker_at(state).prover;
        if prover.holds(self.theory.program.terminal, &[])? {
            return Ok(true);
        }
        let mut unit = 1u64;
        for agent in self.theory.agents() {
            let legal = self.legal(prover, agent)?;
            if self.numbers_moves() {
                out.add_role(|moves| moves.extend(legal.iter().map(|term| Move(u64::from(term.0) << (32 * agent.0)))));
            } else {
                let next_unit = unit.checked_mul(legal.len() as u64).ok_or(Fault::TooManyMoves)?;
                out.add_role(|moves| moves.extend((0..legal.len() as u64).map(|place| Move(place * unit))));
                unit = next_unit;
            }
        }
        Ok(false)
    }

    fn move_of(&self, state: State<'_>, agent: Agent, step: Move) -> Result<Term, Fault> {
        Ok(self.moves_of(&mut self.worker_at(state).prover, step)?[agent.0])
    }

    fn play(&self, state: State<'_>, step: Move, _signing: Signing, next: &mut [Word]) -> Result<(), Fault> {
        let mut worker = self.worker_at(state);
        let moves = self.moves_of(&mut worker.prover, step)?;
        let rows: Vec<_> = self.theory.agents.iter().zip(moves).flat_map(|(&agent, term)| [agent, term]).collect();
        worker.prover.set_moves(&rows);
        let facts = worker.prover.column(&Call::new(Relation::NEXT, 0, 1), &[])?;
        self.write(&mut worker, facts, next)
    }

    fn goal(&self, state: State<'_>, role: Role) -> Result<Option<Goal>, Fault> {
        let (prover, goals) = (&mut self.worker_at(state).prover, &self.theory.program.goals);
        let key = [self.theory.roles[role.index()]];
        if self.theory.takes_turns() {
            let first = first_answer(prover, goals, &key)?;
            return first.map_or(Ok(Goal::WORST), |term| goal_of(&prover.terms, term)).map(Some);
        }
        match prover.column(&Call::new(goals[0], 1, 1), &key)?[..] {
            [only] => goal_of(&prover.terms, only).map(Some),
            _ => Ok(None),
        }
    }
}
