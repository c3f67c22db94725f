//! The moves of a state, by their names.

use plywood_game::{Fault, InputError, Move, Role, State};

use crate::backend::Backend;
use crate::playing::Playing;
use crate::syntax::{read_step, read_terms};
use crate::term::Term;
use crate::text;
use crate::theory::Seat;

impl<B: Backend + ?Sized> Playing<B> {
    pub fn text_of(&self, term: Term) -> String {
        let mut terms = self.terms();
        terms.know(term);
        terms.text(term)
    }

    /// A role's moves, with their terms, which this thread then knows.
    pub fn choices_of(&self, state: State<'_>, role: Role) -> Result<Vec<(Move, Term)>, Fault> {
        let seat = Seat(if self.theory.takes_turns() { 0 } else { role.index() });
        let with_term = |&part: &Move| Ok((part, self.backend.move_of(state, seat, part)?));
        let choices: Vec<_> = self.with_lists(state, |lists| lists.of(role).iter().map(with_term).collect())?;
        choices.iter().for_each(|&(_, term)| self.terms().know(term));
        Ok(choices)
    }

    fn find_choice(&self, state: State<'_>, role: Role, wanted: Term) -> Result<Move, InputError> {
        let (choices, name) = (self.choices_of(state, role)?, &self.profile.roles[role.index()]);
        if choices.is_empty() {
            return Err(InputError::new(format!("{name} has no move in this position")));
        }
        choices.iter().find(|choice| choice.1 == wanted).map(|choice| choice.0).ok_or_else(|| {
            let legal: Vec<_> = choices.iter().map(|choice| self.text_of(choice.1)).collect();
            text::illegal(&self.text_of(wanted), name, &legal)
        })
    }

    /// Reads one role's move as the whole step, if no other role has a choice.
    pub fn parse_lone_move(&self, state: State<'_>, text: &str) -> Option<Move> {
        let lists = self.with_lists(state, |lists| Ok(lists.clone())).ok()?;
        lists.iter().find_map(|(role, _)| {
            let own = self.read_choice(state, role, text).ok()?;
            let mut others = lists.iter().filter(|other| other.0 != role);
            others.try_fold(own, |step, (_, moves)| (moves.len() == 1).then(|| step.join(moves[0])))
        })
    }

    /// Why a text that looks like the move of the one role with a choice is not legal.
    pub fn refuse_lone_move(&self, state: State<'_>, text: &str) -> Option<InputError> {
        let lists = self.with_lists(state, |lists| Ok(lists.clone())).ok()?;
        let [(role, _)] = lists.iter().filter(|(_, moves)| moves.len() > 1).collect::<Vec<_>>()[..] else {
            return None;
        };
        let [tree] = read_terms(text, self.theory.rules.notation()).ok()?.try_into().ok()?;
        let (choices, term) = (self.choices_of(state, role).ok()?, text::ground(&mut self.terms(), &tree).ok()?);
        let is_alike = choices.iter().any(|choice| {
            let mut terms = self.terms();
            terms.know(choice.1);
            terms.name(choice.1) == terms.name(term)
        });
        is_alike.then(|| self.find_choice(state, role, term).err())?
    }

    pub fn parse_joint_move(&self, state: State<'_>, text: &str) -> Result<Move, InputError> {
        let notation = self.theory.rules.notation();
        let trees = read_step(text, notation).map_err(|problem| text::unreadable("move", text, &problem))?;
        if trees.len() != self.theory.seats.len() {
            let first = self
                .with_lists(state, |lists| Ok(lists.iter().fold(Move::NONE, |step, (_, moves)| step.join(moves[0]))))?;
            let (roles, example) = (self.profile.roles.join(", "), self.name_step(state, first)?);
            let text = text.escape_debug();
            return Err(InputError::new(format!(
                "`{text}` is not a step, which has a move for each of {roles}, such as {example}"
            )));
        }
        trees.iter().zip(0..).try_fold(Move::NONE, |step, (tree, seat)| {
            let term = text::ground(&mut self.terms(), tree)?;
            Ok(step.join(self.find_choice(state, state.mover().unwrap_or(Role(seat)), term)?))
        })
    }

    pub fn read_choice(&self, state: State<'_>, role: Role, text: &str) -> Result<Move, InputError> {
        let trees = read_terms(text, self.theory.rules.notation());
        let [tree] = &trees.map_err(|problem| text::unreadable("move", text, &problem))?[..] else {
            return Err(InputError::new(format!("`{}` is not one move", text.escape_debug())));
        };
        let term = text::ground(&mut self.terms(), tree)?;
        self.find_choice(state, role, term)
    }

    pub fn name_step(&self, state: State<'_>, step: Move) -> Result<String, Fault> {
        let names: Vec<_> = self.moves_of(state, step)?.into_iter().map(|term| self.text_of(term)).collect();
        Ok(text::step(self.theory.rules.notation(), &names))
    }
}
