//! The [`Game`] that a back end makes.

use std::cell::RefCell;
use std::sync::{Arc, MutexGuard, OnceLock};

use plywood_game::{
    Batch, Batches, Deductions, Fault, Game, Goal, GoalSum, InputError, Kind, Move, Notation, Payoff, Pictures,
    Profile, Reduction, Role, RoleMoves, Ruleset, Signing, State, StateBuf, Word,
};
use thread_local::ThreadLocal;

use crate::backend::{Backend, NoState, known};
use crate::metagame::{Analysis, Reduced};
use crate::per_thread::PerThread;
use crate::term::{Term, Terms};
use crate::text;
use crate::theory::Theory;

/// Shared by the back ends of one game, so that metagaming is done once.
pub(crate) type LazyAnalysis = Arc<OnceLock<Option<Arc<Analysis>>>>;

pub(crate) struct StateMachine<B: ?Sized> {
    pub theory: Arc<Theory>,
    pub analysis: LazyAnalysis,
    pub profile: Profile,
    initial: StateBuf,
    terms: PerThread<Terms>,
    lists: ThreadLocal<RefCell<RoleMoves>>,
    reduction: OnceLock<Reduction>,
    pub backend: Arc<B>,
}

fn terms_of(theory: Arc<Theory>) -> PerThread<Terms> {
    PerThread::new(move || theory.terms.clone())
}

impl<B: Backend> StateMachine<B> {
    pub fn new(theory: Arc<Theory>, analysis: LazyAnalysis, backend: B) -> Result<Self, Fault> {
        let initial = backend.state(&theory.initial).map_err(|error| match error {
            NoState::Fault(fault) => fault,
            NoState::Unreachable(_) => unreachable!("grounding starts from the initial facts"),
        })?;
        let roles = theory.roles.iter().map(|&role| theory.terms.text(role)).collect();
        let mut profile = Profile::new(theory.digest, Kind::General, roles, backend.state_words());
        profile.has_points = true;
        let (terms, (lists, reduction)) = (terms_of(theory.clone()), Default::default());
        Ok(Self { theory, analysis, profile, initial, terms, lists, reduction, backend: Arc::new(backend) })
    }
}

impl<B: Backend + ?Sized> StateMachine<B> {
    /// The same game with caches of its own. `backend` is this one's, perhaps with its type erased.
    pub fn copy_on<C: ?Sized>(&self, backend: Arc<C>) -> StateMachine<C> {
        let (theory, analysis, profile) = (self.theory.clone(), self.analysis.clone(), self.profile.clone());
        let (terms, (lists, reduction)) = (terms_of(theory.clone()), Default::default());
        StateMachine { theory, analysis, profile, initial: self.initial.clone(), terms, lists, reduction, backend }
    }

    /// What metagaming finds, which the first caller waits for.
    pub fn analysis(&self) -> Option<&Arc<Analysis>> {
        self.analysis.get_or_init(|| Analysis::of(&self.theory).map(Arc::new)).as_ref()
    }

    pub fn terms(&self) -> MutexGuard<'_, Terms> {
        self.terms.get()
    }

    /// The roles that have a move to make and none to choose from, or `None` in a terminal state.
    /// If none is in control, that is all of them.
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

    /// Each agent's move in a step.
    pub fn moves_of(&self, state: State<'_>, step: Move) -> Result<Vec<Term>, Fault> {
        self.theory.agents().map(|agent| self.backend.move_of(state, agent, step)).collect()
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
        if self.theory.agents().any(|agent| out.of(Role((first + agent.0) as u8)).is_empty()) {
            out.clear();
        }
        Ok(())
    }
}

impl<B: Backend> Game for StateMachine<B> {
    fn profile(&self) -> &Profile {
        &self.profile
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

    fn encode(&self, state: State<'_>) -> Vec<u8> {
        self.position_text(state).into_bytes()
    }

    fn decode(&self, bytes: &[u8]) -> Result<StateBuf, InputError> {
        self.parse_position(str::from_utf8(bytes).map_err(|_| InputError::new("the state is not UTF-8"))?)
    }
}

impl<B: Backend> Ruleset for StateMachine<B> {
    fn initial(&self) -> StateBuf {
        self.initial.clone()
    }
}

impl<B: Backend> Pictures for StateMachine<B> {
    fn diagram(&self, state: State<'_>) -> String {
        let mut terms = self.terms();
        let facts = known(&mut terms, self.backend.facts(state));
        text::diagram(&terms, &facts)
    }
}

impl<B: Backend> Batches for StateMachine<B> {
    fn batch(&self, seed: u64) -> Option<Box<dyn Batch>> {
        self.backend.batch(seed)
    }
}

impl<B: Backend> Deductions for StateMachine<B> {
    fn reduced(&self, state: State<'_>) -> Option<Reduction> {
        let analysis = self.analysis().filter(|it| it.saves_work() && it.covers(&self.backend.facts(state)))?;
        let whole = || Arc::new(self.copy_on(self.backend.clone()));
        let reduce = || Reduced::of(whole(), self.backend.clone(), self.theory.takes_turns(), analysis.clone());
        let reduction = self.reduction.get_or_init(reduce);
        (reduction.game.is_over(state, &mut Vec::new()) == Ok(false)).then(|| reduction.clone())
    }

    fn goal_sum(&self, state: State<'_>) -> GoalSum {
        let analysis = (self.theory.roles.len() == 2).then(|| self.analysis()).flatten();
        analysis.map_or(GoalSum::Unknown, |analysis| analysis.goal_sum(&self.backend.facts(state)))
    }
}
