//! The simple players that courses begin with.

use plywood_game::{Goal, Kind, Move, Outcomes, Playouts, Record, Role, RoleMoves, Ruleset};
use plywood_search::{Algorithm, Depth};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::control::SearchControl;
use super::strategy::{Context, Strategy};
use super::view::MatchView;
use crate::{ArenaError, Method, Turn};

pub(super) struct Baseline {
    random: SmallRng,
}

impl Baseline {
    pub fn new(seed: u64) -> Self {
        Self { random: SmallRng::seed_from_u64(seed) }
    }

    /// The game after each of a role's moves, with the others playing at random.
    fn successors(&mut self, game: &dyn Ruleset, record: &Record, role: Role) -> Result<Vec<Record>, ArenaError> {
        let mut lists = RoleMoves::default();
        game.role_moves(record.state(), &mut lists)?;
        let others =
            lists.iter().filter(|other| other.0 != role).filter_map(|(_, moves)| moves.choose(&mut self.random));
        let others = others.fold(Move::NONE, |step, &part| step.join(part));
        let each = lists.of(role).iter().map(|&own| {
            let mut next = record.clone();
            next.play(game, others.join(own)).map(|()| next)
        });
        Ok(each.collect::<Result<_, _>>()?)
    }

    fn one_step(&mut self, view: &MatchView, turn: &Turn, control: &SearchControl) -> Result<(), ArenaError> {
        let (loaded, role) = (view.game(), view.info.role);
        let game = &**loaded.game();
        let goal = |next: &Record| match game.profile().kind {
            Kind::General => game.goal(next.state(), role).ok().flatten().unwrap_or(Goal::WORST),
            _ => next.payoff(game, role).ok().flatten().map_or(Goal::EVEN, Goal::of),
        };
        let successors = self.successors(game, &view.record(loaded, turn)?, role)?;
        let best = successors.iter().zip(&turn.choices).rev().max_by_key(|(next, _)| goal(next));
        best.into_iter().for_each(|(_, choice)| control.suggest(choice.clone()));
        Ok(())
    }

    fn monte_carlo(&mut self, view: &MatchView, turn: &Turn, control: &SearchControl) -> Result<(), ArenaError> {
        let (loaded, role) = (view.game(), view.info.role);
        let (game, record) = (&**loaded.game(), view.record(loaded, turn)?);
        let mut batch = game.batch(self.random.random()).filter(|_| view.settings.batch);
        let mut playouts = Playouts::new(game, self.random.random());
        let (mut outcomes, mut best) = (vec![Outcomes::new(view.roles()); turn.choices.len()], None);
        while !control.is_over() {
            let successors = self.successors(game, &record, role)?;
            if let Some(batch) = &mut batch {
                let starts: Vec<_> = successors.iter().map(Record::state).collect();
                let games = batch.lanes().div_ceil(starts.len());
                batch.play(&starts, games as u64, &mut outcomes)?;
            } else {
                let mut each = successors.iter().zip(&mut outcomes).take_while(|_| !control.is_over());
                each.try_for_each(|(next, outcomes)| playouts.count(next, outcomes))?;
            }
            let mean = |at: &usize| 1000 * outcomes[*at].points[role.index()] / outcomes[*at].finished.max(1);
            let leader = (0..outcomes.len()).rev().max_by_key(mean).unwrap_or(0);
            if best.replace(leader) != Some(leader) {
                control.suggest(turn.choices[leader].clone());
            }
        }
        Ok(())
    }
}

impl Strategy for Baseline {
    fn prepare(&mut self, context: &mut Context<'_>) -> Result<(), ArenaError> {
        let Context { view, control, ref mut engine } = *context;
        // A token search starts the threads, fits the knowledge, and has a cluster's workers compile.
        let mut request = match view.settings.method {
            _ if !view.wait_for_compiler(control) => return Ok(()),
            Method::Minimax | Method::MinimaxDepth | Method::MinimaxId => view.minimax(None),
            Method::Mcts => view.request(None, Algorithm::MONTE_CARLO),
            _ => return Ok(()),
        };
        request.options.limits.nodes = Some(100);
        engine.analyze(request, control.deadline, control, |_| ()).map(drop)
    }

    fn choose(&mut self, context: &mut Context<'_>, turn: &Turn) -> Result<(), ArenaError> {
        let Context { view, control, ref mut engine } = *context;
        let (method, mut request) = (view.settings.method, view.minimax(Some(turn)));
        match method {
            Method::Legal | Method::Plywood => return Ok(()),
            Method::Random => {
                turn.choices.choose(&mut self.random).into_iter().for_each(|choice| control.suggest(choice.clone()));
                return Ok(());
            }
            Method::OneStep => return self.one_step(view, turn, control),
            Method::Mcs => return self.monte_carlo(view, turn, control),
            Method::Minimax => (request.options.solve, request.knowledge) = (true, None),
            Method::MinimaxDepth => request.options.limits.depth = Some(Depth::new(view.settings.depth.into())),
            Method::MinimaxId => {}
            Method::Mcts => request = view.request(Some(turn), Algorithm::MONTE_CARLO),
        }
        let watch = |report: &plywood_search::Report| {
            if method != Method::Minimax || report.verdict.outcome.is_some() || report.verdict.floor.is_some() {
                view.suggest(&report.verdict, turn, control);
            }
        };
        engine.analyze(request, control.deadline, control, watch).map(drop)
    }
}
