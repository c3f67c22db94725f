//! The game without what does not matter: one move of each class, and one key for all states that are worth the same.

use std::cell::RefCell;
use std::sync::Arc;

use plywood_game::{
    Fault, Folded, Game, Goal, InputError, Move, Payoff, Profile, Reduction, Role, RoleMoves, Signature, State,
    StateBuf, Word,
};
use smallvec::SmallVec;
use thread_local::ThreadLocal;

use super::analysis::Analysis;
use super::relevance::Class;
use crate::backend::Backend;
use crate::program::Agent;

#[derive(Default)]
struct Scratch {
    lists: RoleMoves,
    classed: Vec<(Class, Move)>,
    values: Vec<bool>,
}

pub(crate) struct Reduced {
    whole: Arc<dyn Game>,
    backend: Arc<dyn Backend>,
    takes_turns: bool,
    analysis: Arc<Analysis>,
    profile: Profile,
    scratch: ThreadLocal<RefCell<Scratch>>,
    lists: ThreadLocal<RefCell<RoleMoves>>,
}

impl Reduced {
    pub fn of(
        whole: Arc<dyn Game>,
        backend: Arc<dyn Backend>,
        takes_turns: bool,
        analysis: Arc<Analysis>,
    ) -> Reduction {
        let mut profile = whole.profile().clone();
        (profile.folds, profile.folds_late) = (analysis.folds(), !analysis.stages.is_empty());
        let (keeps_lengths, (scratch, lists)) = (analysis.keeps_lengths, Default::default());
        let game = Self { whole, backend, takes_turns, analysis, profile, scratch, lists };
        Reduction { game: Arc::new(game), keeps_lengths }
    }

    fn drops_moves(&self) -> bool {
        self.analysis.report.irrelevant_moves > 0
    }
}

impl Game for Reduced {
    /// The classes are in order, so states with one key list moves that do the same in the same places.
    fn role_moves(&self, state: State<'_>, out: &mut RoleMoves) -> Result<(), Fault> {
        if !self.drops_moves() {
            return self.whole.role_moves(state, out);
        }
        let Scratch { lists, classed, .. } = &mut *self.scratch.get_or_default().borrow_mut();
        self.whole.role_moves(state, lists)?;
        out.clear();
        for role in (0..self.profile.roles.len() as u8).map(Role) {
            let agent = Agent(if self.takes_turns { 0 } else { role.index() });
            classed.clear();
            for &part in lists.of(role) {
                let class = self.analysis.classes[agent.0].get(self.backend.move_of(state, agent, part)?.index());
                classed.push((class.copied().flatten().ok_or(Fault::IllegalMove)?, part));
            }
            classed.sort_by_key(|pair| pair.0);
            classed.dedup_by_key(|pair| pair.0);
            out.add_role(|moves| moves.extend(classed.iter().filter(|pair| pair.0 != Class::IDLE).map(|pair| pair.1)));
        }
        Ok(())
    }

    fn count_moves(&self, state: State<'_>, _scratch: &mut Vec<Move>) -> Result<usize, Fault> {
        let mut lists = self.lists.get_or_default().borrow_mut();
        self.role_moves(state, &mut lists).map(|()| lists.step_count())
    }

    fn moves(&self, state: State<'_>, out: &mut Vec<Move>) -> Result<(), Fault> {
        let mut lists = self.lists.get_or_default().borrow_mut();
        self.role_moves(state, &mut lists)?;
        lists.try_append_steps(out)
    }

    fn fold(&self, state: State<'_>) -> Folded {
        let Analysis { propnet, keys, stages, report, .. } = &*self.analysis;
        let circuit = &propnet.circuit;
        let mut facts: SmallVec<[_; 128]> =
            self.backend.facts(state).into_iter().filter_map(|fact| self.analysis.place(fact)).collect();
        if !stages.is_empty() {
            facts.sort_unstable();
            let values = &mut self.scratch.get_or_default().borrow_mut().values;
            if let Some((stage, result)) = stages.iter().find_map(|it| Some((it, it.result(circuit, &facts, values)?)))
            {
                let live = facts.iter().filter(|&&fact| !stage.frozen[fact]).map(|&fact| keys[fact][0]);
                let second = live.clone().fold(result, |second, key| second ^ key.scrambled());
                return Folded {
                    signature: live.fold(result, |signature, key| signature ^ key),
                    orientation: 0,
                    second,
                };
            }
        }
        let mut images = SmallVec::<[_; 48]>::from_elem(Signature(0), report.symmetries);
        for &fact in &facts {
            images.iter_mut().zip(&keys[fact]).for_each(|(image, &key)| *image = *image ^ key);
        }
        let second = match images[..] {
            [_] => facts.iter().fold(Signature(1), |second, &fact| second ^ keys[fact][0].scrambled()),
            _ => images.iter().copied().max().unwrap_or_default().scrambled(),
        };
        // Beyond eight images, orientations are shared. That costs no more than a poor first move to try.
        let (signature, image) = images.into_iter().zip(0u8..).min().unwrap_or_default();
        Folded { signature, orientation: image % 8, second }
    }

    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn is_over(&self, state: State<'_>, scratch: &mut Vec<Move>) -> Result<bool, Fault> {
        if self.drops_moves() { Ok(self.count_moves(state, scratch)? == 0) } else { self.whole.is_over(state, scratch) }
    }

    fn play(&self, state: State<'_>, step: Move, next: &mut [Word]) -> Result<(), Fault> {
        self.whole.play(state, step, next)
    }

    fn play_unsigned(&self, state: State<'_>, step: Move, next: &mut [Word]) -> Result<(), Fault> {
        self.whole.play_unsigned(state, step, next)
    }

    fn payoff(&self, state: State<'_>, role: Role) -> Result<Payoff, Fault> {
        self.whole.payoff(state, role)
    }

    fn goal(&self, state: State<'_>, role: Role) -> Result<Option<Goal>, Fault> {
        self.whole.goal(state, role)
    }

    fn encode(&self, state: State<'_>) -> Vec<u8> {
        self.whole.encode(state)
    }

    fn decode(&self, bytes: &[u8]) -> Result<StateBuf, InputError> {
        self.whole.decode(bytes)
    }
}
