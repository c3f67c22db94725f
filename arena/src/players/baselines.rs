//! The simple players that courses begin with.

use plywood_game::{Game, Goal, Kind, Move, Outcomes, Playouts, Record, Role, RoleMoves};
use plywood_search::{Algorithm, Depth};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::Turn;
use super::engine::Engine;
use super::local::{Method, Strategy, Thought};
use super::seat::Seat;
use crate::ArenaError;

pub(super) struct Baseline {
    random: SmallRng,
}

impl Baseline {
    pub fn new(seed: u64) -> Self {
        Self { random: SmallRng::seed_from_u64(seed) }
    }

    /// The game after each of a role's moves, with the others playing at random.
    fn outlooks(&mut self, game: &dyn Game, record: &Record, role: Role) -> Result<Vec<Record>, ArenaError> {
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

    fn one_step(&mut self, seat: &Seat, turn: &Turn, thought: &Thought) -> Result<(), ArenaError> {
        let (loaded, role) = (seat.game(), seat.briefing.role);
        let game = &**loaded.game();
        let goal = |next: &Record| match game.profile().kind {
            Kind::General => game.goal(next.state(), role).ok().flatten().unwrap_or(Goal::WORST),
            _ => next.payoff(game, role).ok().flatten().map_or(Goal::EVEN, Goal::of),
        };
        let outlooks = self.outlooks(game, &seat.record(loaded, turn)?, role)?;
        let best = outlooks.iter().zip(&turn.choices).rev().max_by_key(|(next, _)| goal(next));
        best.into_iter().for_each(|(_, choice)| thought.suggest(choice.clone()));
        Ok(())
    }

    fn monte_carlo(&mut self, seat: &Seat, turn: &Turn, thought: &Thought) -> Result<(), ArenaError> {
        let (loaded, role) = (seat.game(), seat.briefing.role);
        let (game, record) = (&**loaded.game(), seat.record(loaded, turn)?);
        let mut batch = game.batch(self.random.random()).filter(|_| seat.settings.batch);
        let mut playouts = Playouts::new(game, self.random.random());
        let (mut outcomes, mut best) = (vec![Outcomes::new(seat.roles()); turn.choices.len()], None);
        while !thought.is_over() {
            let outlooks = self.outlooks(game, &record, role)?;
            if let Some(batch) = &mut batch {
                let starts: Vec<_> = outlooks.iter().map(Record::state).collect();
                let games = batch.lanes().div_ceil(starts.len());
                batch.play(&starts, games as u64, &mut outcomes)?;
            } else {
                let mut each = outlooks.iter().zip(&mut outcomes).take_while(|_| !thought.is_over());
                each.try_for_each(|(next, outcomes)| playouts.count(next, outcomes))?;
            }
            let mean = |at: &usize| 1000 * outcomes[*at].points[role.index()] / outcomes[*at].finished.max(1);
            let leader = (0..outcomes.len()).rev().max_by_key(mean).unwrap_or(0);
            if best.replace(leader) != Some(leader) {
                thought.suggest(turn.choices[leader].clone());
            }
        }
        Ok(())
    }
}

impl Strategy for Baseline {
    fn prepare(&mut self, seat: &Seat, engine: &mut Engine, thought: &Thought) -> Result<(), ArenaError> {
        // A token search starts the threads, fits the knowledge, and has a cluster's workers compile.
        let mut request = match seat.settings.method {
            _ if !seat.wait_for_compiler(thought) => return Ok(()),
            Method::Minimax | Method::MinimaxDepth | Method::MinimaxId => seat.minimax(None),
            Method::Mcts => seat.request(None, Algorithm::MonteCarlo),
            _ => return Ok(()),
        };
        request.options.limits.nodes = Some(100);
        engine.analyze(request, thought.deadline, thought, |_| ()).map(drop)
    }

    fn choose(&mut self, seat: &Seat, engine: &mut Engine, turn: &Turn, thought: &Thought) -> Result<(), ArenaError> {
        let (method, mut request) = (seat.settings.method, seat.minimax(Some(turn)));
        match method {
            Method::Legal | Method::Plywood => return Ok(()),
            Method::Random => {
                turn.choices.choose(&mut self.random).into_iter().for_each(|choice| thought.suggest(choice.clone()));
                return Ok(());
            }
            Method::OneStep => return self.one_step(seat, turn, thought),
            Method::Mcs => return self.monte_carlo(seat, turn, thought),
            Method::Minimax => (request.options.solve, request.knowledge) = (true, None),
            Method::MinimaxDepth => request.options.limits.depth = Some(Depth::new(seat.settings.depth.into())),
            Method::MinimaxId => {}
            Method::Mcts => request = seat.request(Some(turn), Algorithm::MonteCarlo),
        }
        let watch = |report: &plywood_search::Report| {
            if method != Method::Minimax || report.verdict.outcome.is_some() || report.verdict.floor.is_some() {
                seat.suggest(&report.verdict, turn, thought);
            }
        };
        engine.analyze(request, thought.deadline, thought, watch).map(drop)
    }
}
