//! The [`Game`] that a back end makes.

use std::cell::{RefCell, RefMut};
use std::sync::{Arc, OnceLock};

use plywood_game::{
    Batch, Fault, Game, Goal, GoalSum, InputError, Kind, Move, Payoff, Profile, Reduction, Role, RoleMoves, Signing,
    State, StateBuf, Word,
};
use thread_local::ThreadLocal;

use crate::backend::{Backend, NoState, known};
use crate::metagame::Reduced;
use crate::syntax::read_terms;
use crate::term::{Term, Terms};
use crate::text;
use crate::theory::Theory;

pub(crate) struct Playing<B: ?Sized> {
    pub theory: Arc<Theory>,
    pub profile: Profile,
    initial: StateBuf,
    terms: ThreadLocal<RefCell<Terms>>,
    lists: ThreadLocal<RefCell<RoleMoves>>,
    reduction: OnceLock<Reduction>,
    pub backend: Arc<B>,
}

impl<B: Backend> Playing<B> {
    pub fn new(theory: Arc<Theory>, backend: B) -> Result<Self, Fault> {
        let initial = backend.state(&theory.initial).map_err(|error| match error {
            NoState::Fault(fault) => fault,
            NoState::Unreachable(_) => unreachable!("grounding starts from the initial facts"),
        })?;
        let roles = theory.roles.iter().map(|&role| theory.terms.text(role)).collect();
        let mut profile = Profile::new(theory.digest, Kind::General, roles, backend.state_words());
        profile.has_points = true;
        Ok(Self::of(theory, profile, initial, Arc::new(backend)))
    }

    /// The same game, for those who need not know its back end.
    pub fn erased(&self) -> Playing<dyn Backend> {
        Playing::<dyn Backend>::of(
            self.theory.clone(),
            self.profile.clone(),
            self.initial.clone(),
            self.backend.clone(),
        )
    }
}

impl<B: Backend + ?Sized> Playing<B> {
    fn of(theory: Arc<Theory>, profile: Profile, initial: StateBuf, backend: Arc<B>) -> Self {
        let (terms, lists, reduction) = Default::default();
        Self { theory, profile, initial, terms, lists, reduction, backend }
    }

    pub fn terms(&self) -> RefMut<'_, Terms> {
        self.terms.get_or(|| RefCell::new(self.theory.terms.clone())).borrow_mut()
    }

    /// The roles that have a move to make and none to choose from, or `None` in a terminal state.
    pub fn stuck_roles(&self, state: State<'_>) -> Result<Option<Vec<Role>>, Fault> {
        let mut lists = RoleMoves::default();
        let is_terminal = self.backend.list(state, &mut lists)?;
        let all = (0..self.theory.roles.len() as u8).map(Role);
        Ok((!is_terminal).then(|| match (self.theory.takes_turns(), state.mover()) {
            (true, Some(mover)) => lists.is_empty().then_some(mover).into_iter().collect(),
            (true, None) => all.collect(),
            (false, _) => all.filter(|&role| lists.of(role).is_empty()).collect(),
        }))
    }

    /// Each seat's move in a step.
    pub fn moves_of(&self, state: State<'_>, step: Move) -> Result<Vec<Term>, Fault> {
        self.theory.seats().map(|seat| self.backend.move_of(state, seat, step)).collect()
    }

    #[inline]
    pub fn with_lists<T>(
        &self,
        state: State<'_>,
        read: impl FnOnce(&RoleMoves) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut lists = self.lists.get_or_default().borrow_mut();
        self.list(state, &mut lists)?;
        read(&lists)
    }

    /// A state in which a role has no move is over, as a terminal one is.
    #[inline]
    fn list(&self, state: State<'_>, out: &mut RoleMoves) -> Result<(), Fault> {
        out.clear();
        let first = match state.mover() {
            None if self.theory.takes_turns() => return Ok(()),
            mover => mover.map_or(0, Role::index),
        };
        (0..first).for_each(|_| out.add_role(|_| ()));
        self.backend.list(state, out)?;
        if self.theory.seats().any(|seat| out.of(Role((first + seat.0) as u8)).is_empty()) {
            out.clear();
        }
        Ok(())
    }
}

impl<B: Backend> Game for Playing<B> {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn initial(&self) -> StateBuf {
        self.initial.clone()
    }

    fn moves(&self, state: State<'_>, out: &mut Vec<Move>) -> Result<(), Fault> {
        self.with_lists(state, |lists| lists.try_append_steps(out))
    }

    fn role_moves(&self, state: State<'_>, out: &mut RoleMoves) -> Result<(), Fault> {
        self.list(state, out)
    }

    fn count_moves(&self, state: State<'_>, _scratch: &mut Vec<Move>) -> Result<usize, Fault> {
        self.with_lists(state, |lists| Ok(lists.step_count()))
    }

    fn play(&self, state: State<'_>, step: Move, next: &mut [Word]) -> Result<(), Fault> {
        self.backend.play(state, step, Signing::Signed, next)
    }

    fn play_unsigned(&self, state: State<'_>, step: Move, next: &mut [Word]) -> Result<(), Fault> {
        self.backend.play(state, step, Signing::Unsigned, next)
    }

    fn payoff(&self, state: State<'_>, role: Role) -> Result<Payoff, Fault> {
        Ok(Payoff::Points(self.goal(state, role)?.unwrap_or(Goal::WORST).points().into()))
    }

    fn goal(&self, state: State<'_>, role: Role) -> Result<Option<Goal>, Fault> {
        self.backend.goal(state, role)
    }

    fn reduced(&self, state: State<'_>) -> Option<Reduction> {
        let survey = self.theory.survey().filter(|it| it.saves_work() && it.covers(&self.backend.facts(state)))?;
        let whole = || Self::of(self.theory.clone(), self.profile.clone(), self.initial.clone(), self.backend.clone());
        let reduction = self.reduction.get_or_init(|| Reduced::of(whole(), survey.clone()));
        (reduction.game.is_over(state, &mut Vec::new()) == Ok(false)).then(|| reduction.clone())
    }

    fn goal_sum(&self, state: State<'_>) -> GoalSum {
        let survey = (self.theory.roles.len() == 2).then(|| self.theory.survey()).flatten();
        survey.map_or(GoalSum::Unknown, |survey| survey.goal_sum(&self.backend.facts(state)))
    }

    fn batch(&self, seed: u64) -> Option<Box<dyn Batch>> {
        self.backend.batch(seed)
    }

    fn encode(&self, state: State<'_>) -> Vec<u8> {
        self.position_text(state).into_bytes()
    }

    fn decode(&self, bytes: &[u8]) -> Result<StateBuf, InputError> {
        self.parse_position(str::from_utf8(bytes).map_err(|_| InputError::new("the state is not UTF-8"))?)
    }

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
        let mut terms = self.terms();
        let facts = known(&mut terms, self.backend.facts(state));
        facts.into_iter().map(|fact| terms.text(fact)).collect::<Vec<_>>().join(" ")
    }

    fn diagram(&self, state: State<'_>) -> String {
        let mut terms = self.terms();
        let facts = known(&mut terms, self.backend.facts(state));
        text::diagram(&terms, &facts)
    }

    fn named_moves(&self, state: State<'_>) -> Result<Vec<(Move, String)>, Fault> {
        let mut steps = Vec::new();
        self.moves(state, &mut steps)?;
        steps.into_iter().map(|step| Ok((step, self.name_step(state, step)?))).collect()
    }

    fn step_name(&self, state: State<'_>, step: Move) -> Result<String, Fault> {
        self.name_step(state, step)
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
        self.read_choice(state, role, text)
    }
}
