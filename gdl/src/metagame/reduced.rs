//! The game without what does not matter: one move of each class, and one key for all states that are worth the same.

use std::cell::RefCell;
use std::sync::Arc;

use plywood_game::{
    Batch, Fault, Folded, Game, Goal, InputError, Move, Payoff, Profile, Reduction, Role, RoleMoves, Signature, State,
    StateBuf, Word,
};
use smallvec::SmallVec;
use thread_local::ThreadLocal;

use super::Survey;
use super::relevance::Class;
use crate::backend::Backend;
use crate::playing::Playing;
use crate::theory::Seat;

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
    survey: Arc<Survey>,
    profile: Profile,
    scratch: ThreadLocal<RefCell<Scratch>>,
    lists: ThreadLocal<RefCell<RoleMoves>>,
}

impl Reduced {
    pub fn of<B: Backend>(whole: Playing<B>, survey: Arc<Survey>) -> Reduction {
        let mut profile = whole.profile().clone();
        (profile.folds, profile.folds_late) = (survey.folds(), !survey.stages.is_empty());
        let (backend, takes_turns, keeps_lengths) =
            (whole.backend.clone(), whole.theory.takes_turns(), survey.keeps_lengths);
        let game = Self {
            whole: Arc::new(whole),
            backend,
            takes_turns,
            survey,
            profile,
            scratch: ThreadLocal::new(),
            lists: ThreadLocal::new(),
        };
        Reduction { game: Arc::new(game), keeps_lengths }
    }

    fn drops_moves(&self) -> bool {
        self.survey.report.irrelevant_moves > 0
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
            let seat = Seat(if self.takes_turns { 0 } else { role.index() });
            classed.clear();
            for &part in lists.of(role) {
                let class = self.survey.classes[seat.0].get(self.backend.move_of(state, seat, part)?.index());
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
        let Survey { network, keys, stages, report, .. } = &*self.survey;
        let circuit = &network.circuit;
        let mut facts: SmallVec<[_; 128]> =
            self.backend.facts(state).into_iter().filter_map(|fact| self.survey.place(fact)).collect();
        if !stages.is_empty() {
            facts.sort_unstable();
            let values = &mut self.scratch.get_or_default().borrow_mut().values;
            if let Some((stage, result)) = stages.iter().find_map(|it| Some((it, it.result(circuit, &facts, values)?)))
            {
                let live = facts.iter().filter(|&&fact| !stage.frozen[fact]);
                return Folded { signature: live.fold(result, |key, &fact| key ^ keys[fact][0]), orientation: 0 };
            }
        }
        let mut images = SmallVec::<[_; 48]>::from_elem(Signature(0), report.symmetries);
        for fact in facts {
            images.iter_mut().zip(&keys[fact]).for_each(|(image, &key)| *image = *image ^ key);
        }
        // Beyond eight images, orientations are shared. That costs no more than a poor first move to try.
        let (signature, image) = images.into_iter().zip(0u8..).min().unwrap_or_default();
        Folded { signature, orientation: image % 8 }
    }

    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn initial(&self) -> StateBuf {
        self.whole.initial()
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

    fn batch(&self, seed: u64) -> Option<Box<dyn Batch>> {
        self.whole.batch(seed)
    }

    fn encode(&self, state: State<'_>) -> Vec<u8> {
        self.whole.encode(state)
    }

    fn decode(&self, bytes: &[u8]) -> Result<StateBuf, InputError> {
        self.whole.decode(bytes)
    }

    fn parse_position(&self, text: &str) -> Result<StateBuf, InputError> {
        self.whole.parse_position(text)
    }

    fn position_text(&self, state: State<'_>) -> String {
        self.whole.position_text(state)
    }

    fn diagram(&self, state: State<'_>) -> String {
        self.whole.diagram(state)
    }

    fn named_moves(&self, state: State<'_>) -> Result<Vec<(Move, String)>, Fault> {
        self.whole.named_moves(state)
    }

    fn step_name(&self, state: State<'_>, step: Move) -> Result<String, Fault> {
        self.whole.step_name(state, step)
    }

    fn parse_move(&self, state: State<'_>, text: &str) -> Result<Move, InputError> {
        self.whole.parse_move(state, text)
    }
}
