//! A state and its moves, by their names.

use plywood_game::{Fault, Game, InputError, Move, Notation, Role, State, StateBuf};

use crate::backend::{Backend, NoState, known};
use crate::program::Agent;
use crate::state_machine::StateMachine;
use crate::syntax::{read_step, read_terms};
use crate::term::Term;
use crate::text;

impl<B: Backend + ?Sized> StateMachine<B> {
    pub fn text_of(&self, term: Term) -> String {
        let mut terms = self.terms();
        terms.know(term);
        terms.text(term)
    }

    /// A role's moves, with their terms, which this thread then knows.
    pub fn choices_of(&self, state: State<'_>, role: Role) -> Result<Vec<(Move, Term)>, Fault> {
        let agent = Agent(if self.theory.takes_turns() { 0 } else { role.index() });
        let with_term = |&part: &Move| Ok((part, self.backend.move_of(state, agent, part)?));
        let choices: Vec<_> = self.with_lists(state, |lists| lists.of(role).iter().map(with_term).collect())?;
        choices.iter().for_each(|&(_, term)| self.terms().know(term));
        Ok(choices)
    }

    /// The text of each fact of a state, in order.
    pub fn fact_texts(&self, state: State<'_>) -> Vec<String> {
        let terms = &mut *self.terms();
        known(terms, self.backend.facts(state)).into_iter().map(|fact| terms.text(fact)).collect()
    }
}

impl<B: Backend> StateMachine<B> {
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
    fn parse_lone_move(&self, state: State<'_>, text: &str) -> Option<Move> {
        let lists = self.with_lists(state, |lists| Ok(lists.clone())).ok()?;
        lists.iter().find_map(|(role, _)| {
            let own = self.parse_choice(state, role, text).ok()?;
            let mut others = lists.iter().filter(|other| other.0 != role);
            others.try_fold(own, |step, (_, moves)| (moves.len() == 1).then(|| step.join(moves[0])))
        })
    }

    /// Why a text that looks like the move of the one role with a choice is not legal.
    fn refuse_lone_move(&self, state: State<'_>, text: &str) -> Option<InputError> {
        let lists = self.with_lists(state, |lists| Ok(lists.clone())).ok()?;
        let [(role, _)] = lists.iter().filter(|(_, moves)| moves.len() > 1).collect::<Vec<_>>()[..] else {
            return None;
        };
        let [tree] = read_terms(text, self.theory.rules.notation()).ok()?.try_into().ok()?;
        let (choices, term) = (self.choices_of(state, role).ok()?, text::ground(&mut self.terms(), &tree).ok()?);
        let name = |term| self.terms().name(term);
        let is_alike = choices.iter().any(|choice| name(choice.1) == name(term));
        is_alike.then(|| self.find_choice(state, role, term).err())?
    }

    fn parse_joint_move(&self, state: State<'_>, text: &str) -> Result<Move, InputError> {
        let notation = self.theory.rules.notation();
        let trees = read_step(text, notation).map_err(|problem| text::unreadable("move", text, &problem))?;
        if trees.len() != self.theory.agents.len() {
            let first = self
                .with_lists(state, |lists| Ok(lists.iter().fold(Move::NONE, |step, (_, moves)| step.join(moves[0]))))?;
            let (roles, example) = (self.profile.roles.join(", "), self.step_name(state, first)?);
            let text = text.escape_debug();
            let message = format!("`{text}` is not a step, which has a move for each of {roles}, such as {example}");
            return Err(InputError::new(message));
        }
        trees.iter().zip(0..).try_fold(Move::NONE, |step, (tree, agent)| {
            let term = text::ground(&mut self.terms(), tree)?;
            Ok(step.join(self.find_choice(state, state.mover().unwrap_or(Role(agent)), term)?))
        })
    }
}

impl<B: Backend> Notation for StateMachine<B> {
    fn parse_position(&self, text: &str) -> Result<StateBuf, InputError> {
        let trees = read_terms(text, self.theory.rules.notation());
        let trees = trees.map_err(|problem| text::unreadable("position", text, &problem))?;
        let facts = trees.iter().map(|tree| text::fact(&mut self.terms(), tree)).collect::<Result<Vec<_>, _>>()?;
        self.backend.state(&facts).map_err(|error| match error {
            NoState::Fault(fault) => fault.into(),
            NoState::Unreachable(fact) => InputError::new(format!(
                "`{}` is never true in this game; `--interpret` takes such a position anyway",
                self.text_of(fact).escape_debug()
            )),
        })
    }

    fn position_text(&self, state: State<'_>) -> String {
        self.fact_texts(state).join(" ")
    }

    fn named_moves(&self, state: State<'_>) -> Result<Vec<(Move, String)>, Fault> {
        let mut steps = Vec::new();
        self.moves(state, &mut steps)?;
        steps.into_iter().map(|step| Ok((step, self.step_name(state, step)?))).collect()
    }

    fn step_name(&self, state: State<'_>, step: Move) -> Result<String, Fault> {
        let names: Vec<_> = self.moves_of(state, step)?.into_iter().map(|term| self.text_of(term)).collect();
        Ok(text::step(self.theory.rules.notation(), &names))
    }

    fn parse_move(&self, state: State<'_>, text: &str) -> Result<Move, InputError> {
        if self.count_moves(state, &mut Vec::new())? == 0 {
            return Err(InputError::new(format!("`{}` cannot be played: the game is over", text.escape_debug())));
        }
        self.parse_joint_move(state, text)
            .or_else(|error| self.parse_lone_move(state, text).ok_or(error))
            .map_err(|error| self.refuse_lone_move(state, text).unwrap_or(error))
    }

    fn choices(&self, state: State<'_>, role: Role) -> Result<Vec<String>, Fault> {
        Ok(self.choices_of(state, role)?.into_iter().map(|(_, term)| self.text_of(term)).collect())
    }

    fn parse_choice(&self, state: State<'_>, role: Role, text: &str) -> Result<Move, InputError> {
        let trees = read_terms(text, self.theory.rules.notation());
        let [tree] = &trees.map_err(|problem| text::unreadable("move", text, &problem))?[..] else {
            return Err(InputError::new(format!("`{}` is not one move", text.escape_debug())));
        };
        let term = text::ground(&mut self.terms(), tree)?;
        self.find_choice(state, role, term)
    }
}
