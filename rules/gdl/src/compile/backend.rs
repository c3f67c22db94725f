//! The back end that runs compiled code.
//!
//! After its header, a state has a bit for each fact of the universe. A step has a field of bits for each agent, with
//! the place of its move in the universe.

use std::cell::{RefCell, RefMut};
use std::sync::Arc;

use plywood_game::{Batch, Fault, Goal, Move, Role, RoleMoves, Signature, Signing, State, StateBuf, Status, Word};
use rustc_hash::FxHashMap;
use thread_local::ThreadLocal;

use super::budget::{Compiled, NotCompiled};
use super::ground::Propnet;
use super::lanes::{Playouts, Sliced};
use super::reach::Universe;
use super::words::{Words, Workspace, each_bit};
use crate::backend::{Backend, Lane, NoState};
use crate::program::Agent;
use crate::term::{Term, Terms};
use crate::theory::Theory;

const HEADER: usize = State::HEADER_WORDS;

/// An agent's part of a step.
pub(super) struct Field {
    shift: u32,
    mask: u64,
    moves: Vec<Term>,
}

impl Field {
    pub fn for_each_agent(universe: &Universe) -> Compiled<Vec<Self>> {
        let (mut fields, mut used) = (Vec::new(), 0);
        for moves in &universe.moves {
            let size = moves.len().next_power_of_two();
            fields.push(Self { shift: used % u64::BITS, mask: size as u64 - 1, moves: moves.clone() });
            used += size.ilog2();
        }
        let too_wide = NotCompiled::Unsupported("a move for every role takes more than 64 bits");
        if used <= u64::BITS { Ok(fields) } else { Err(too_wide) }
    }

    #[inline]
    fn read(&self, step: Move) -> usize {
        (step.0 >> self.shift & self.mask) as usize
    }
}

pub(crate) struct Native {
    theory: Arc<Theory>,
    words: Words,
    sliced: Arc<Sliced>,
    fields: Vec<Field>,
    state_words: usize,
    universe: Vec<Term>,
    bit_of: FxHashMap<Term, usize>,
    /// By bit.
    facts: Vec<Term>,
    keys: Vec<Signature>,
    goals: Vec<Vec<Result<Goal, Fault>>>,
    controls: Vec<Role>,
    workspaces: ThreadLocal<RefCell<Workspace>>,
}

impl Native {
    pub(super) fn new(
        theory: Arc<Theory>,
        terms: &Terms,
        universe: Vec<Term>,
        propnet: &Propnet,
        fields: Vec<Field>,
        words: Words,
        sliced: Sliced,
    ) -> Self {
        let layout = &words.layout;
        let bit_of: FxHashMap<_, _> = universe.iter().copied().zip(layout.bits.iter().copied()).collect();
        let (mut facts, mut keys) = (vec![Term::ANY; 64 * layout.words], vec![Signature::default(); 64 * layout.words]);
        bit_of.iter().for_each(|(&fact, &bit)| (facts[bit], keys[bit]) = (fact, theory.key(terms, fact)));
        Self {
            theory,
            state_words: HEADER + layout.words,
            words,
            sliced: Arc::new(sliced),
            fields,
            universe,
            bit_of,
            facts,
            keys,
            goals: propnet.goals.iter().map(|goals| goals.iter().map(|goal| goal.0).collect()).collect(),
            controls: propnet.controls.iter().map(|control| control.0).collect(),
            workspaces: ThreadLocal::new(),
        }
    }

    #[inline]
    fn workspace(&self) -> RefMut<'_, Workspace> {
        self.workspaces.get_or(|| RefCell::new(self.words.workspace())).borrow_mut()
    }

    #[inline]
    fn bits<'s>(&self, state: State<'s>) -> &'s [Word] {
        &state.first_words(self.state_words)[HEADER..]
    }

    #[inline]
    fn status(&self, space: &mut Workspace, bits: &[Word]) -> Status {
        let mover = self.theory.takes_turns().then(|| {
            self.words
                .control(space, bits)
                .map(|index| self.controls[index])
                .or_else(|| self.theory.role_in_control(None))
        });
        Status::new(self.state_words as u16, mover.flatten(), 0, None)
    }

    #[inline]
    fn sign(&self, mut signature: Signature, changes: impl Iterator<Item = Word>) -> Signature {
        for (word, keys) in changes.zip(self.keys.as_chunks::<64>().0) {
            each_bit(word, |bit| signature = signature ^ keys[bit]);
        }
        signature
    }
}

impl Backend for Native {
    fn state_words(&self) -> usize {
        self.state_words
    }

    fn state(&self, facts: &[Term]) -> Result<StateBuf, NoState> {
        let mut words = vec![0; self.state_words];
        for &fact in facts {
            let bit = self.bit_of.get(&fact).ok_or(NoState::Unreachable(fact))?;
            words[HEADER + bit / 64] |= 1 << (bit % 64);
        }
        words[0] = self.sign(Signature::default(), words[HEADER..].iter().copied()).0;
        words[1] = self.status(&mut self.workspace(), &words[HEADER..]).0;
        Ok(State::new(&words).to_buf())
    }

    fn facts(&self, state: State<'_>) -> Vec<Term> {
        let mut found = Vec::new();
        for (&word, facts) in self.bits(state).iter().zip(self.facts.as_chunks::<64>().0) {
            each_bit(word, |bit| found.push(facts[bit]));
        }
        found
    }

    #[inline]
    fn list(&self, state: State<'_>, out: &mut RoleMoves) -> Result<bool, Fault> {
        let space = &mut *self.workspace();
        if self.words.is_terminal(space, self.bits(state)) {
            return Ok(true);
        }
        for (agent, field) in self.fields.iter().enumerate() {
            out.add_role(|moves| {
                self.words.each_legal(space, Agent(agent), |index| moves.push(Move((index as u64) << field.shift)))
            });
        }
        Ok(false)
    }

    fn move_of(&self, _state: State<'_>, agent: Agent, step: Move) -> Result<Term, Fault> {
        let field = &self.fields[agent.0];
        field.moves.get(field.read(step)).copied().ok_or(Fault::IllegalMove)
    }

    #[inline]
    fn play(&self, state: State<'_>, step: Move, signing: Signing, next: &mut [Word]) -> Result<(), Fault> {
        if self.fields.iter().any(|field| field.read(step) >= field.moves.len()) {
            return Err(Fault::IllegalMove);
        }
        let (space, bits) = (&mut *self.workspace(), self.bits(state));
        let (header, next) = next.split_at_mut(HEADER);
        self.words.play(space, bits, |agent| self.fields[agent.0].read(step), next);
        if signing == Signing::Signed {
            header[0] = self.sign(state.signature(), bits.iter().zip(&*next).map(|(old, new)| old ^ new)).0;
        }
        header[1] = self.status(space, next).0;
        Ok(())
    }

    fn goal(&self, state: State<'_>, role: Role) -> Result<Option<Goal>, Fault> {
        let found = self.words.goal(&mut self.workspace(), self.bits(state), role.index());
        let goal = found.map(|index| self.goals[role.index()][index]).transpose()?;
        Ok(goal.or(self.theory.takes_turns().then_some(Goal::WORST)))
    }

    fn batch(&self, seed: u64) -> Option<Box<dyn Batch>> {
        Some(Box::new(Playouts::new(self.sliced.clone(), seed)))
    }

    fn trace(&self, starts: &[State<'_>], steps: usize, seed: u64) -> Result<(Vec<Lane>, Vec<Term>), Fault> {
        Ok((Playouts::new(self.sliced.clone(), seed).trace(starts, steps)?, self.universe.clone()))
    }
}
