//! Plywood's own player. The start clock decides how it searches, and at every move it first tries for a proof.

use plywood_games::Registry;
use plywood_proto::Request;
use plywood_search::{Algorithm, Outcome, Report, Verdict};

use super::Turn;
use super::engine::Engine;
use super::local::{Strategy, Thought};
use super::seat::Seat;
use crate::ArenaError;

/// The shares of the time that a proof is tried for: at the start, where one is expected, and elsewhere.
const FIRST_TRY: f64 = 0.3;
const LONG_TRY: f64 = 0.6;
const SHORT_TRY: f64 = 0.12;
/// Once the value is proven, this share goes into picking the move that sets the most traps, and as much into checking it.
const TRAPPING: f64 = 0.2;
/// With fewer random games than this in a play clock, alpha-beta sees more.
const FEWEST_PLAYOUTS: f64 = 200.0;
const BEST: i32 = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Mode {
    Solving,
    AlphaBeta,
    #[default]
    MonteCarlo,
}

/// A way to the end of a puzzle.
struct Plan {
    /// From the start of the game.
    steps: Vec<String>,
    score: i32,
    is_best: bool,
}

#[derive(Default)]
pub(super) struct Champion {
    mode: Mode,
    plan: Option<Plan>,
}

fn solving(seat: &Seat, turn: Option<&Turn>) -> Request {
    let mut request = seat.request(turn, if seat.roles() > 2 { Algorithm::Paranoid } else { Algorithm::Auto });
    request.options.solve = true;
    request
}

/// Whether no move could do better than this one.
fn is_won(seat: &Seat, verdict: &Verdict) -> bool {
    verdict.outcome == Some(Outcome::Win) && (!seat.is_general() || verdict.score == BEST)
}

impl Champion {
    fn keep_plan(&mut self, seat: &Seat, turn: Option<&Turn>, verdict: &Verdict) {
        let is_whole = verdict.floor.is_some() || verdict.outcome.is_some();
        let is_best = verdict.outcome.is_some() || verdict.score == BEST;
        if is_whole && self.plan.as_ref().is_none_or(|plan| verdict.score > plan.score || is_best) && seat.roles() == 1
        {
            let steps = turn.iter().flat_map(|turn| &turn.steps).chain(&verdict.line).cloned().collect();
            self.plan = Some(Plan { steps, score: verdict.score, is_best });
        }
    }

    /// Suggests the plan's next move, and gives its score and whether it is the best.
    fn follow_plan(&mut self, seat: &Seat, turn: &Turn, thought: &Thought) -> Option<(i32, bool)> {
        // A manager may have replaced a move, and spells steps in its own way.
        let bare = |step: &String| step.to_lowercase().replace(' ', "");
        let is_on_course =
            |plan: &Plan| plan.steps.iter().map(bare).take(turn.steps.len()).eq(turn.steps.iter().map(bare));
        self.plan.take_if(|plan| !is_on_course(plan) || plan.steps.len() == turn.steps.len());
        let plan = self.plan.as_ref()?;
        thought.suggest(seat.part_of(&plan.steps[turn.steps.len()], turn)?);
        Some((plan.score, plan.is_best))
    }

    fn choose_alone(
        &mut self,
        seat: &Seat,
        engine: &mut Engine,
        turn: &Turn,
        thought: &Thought,
    ) -> Result<(), ArenaError> {
        if self.follow_plan(seat, turn, thought).is_some_and(|(_, is_best)| is_best) {
            return Ok(());
        }
        let report = engine.analyze(solving(seat, Some(turn)), thought.after(LONG_TRY), thought, |_| ())?;
        self.keep_plan(seat, Some(turn), &report.verdict);
        let planned = self.follow_plan(seat, turn, thought);
        if planned.is_some_and(|(_, is_best)| is_best) {
            return Ok(());
        }
        let watch = |Report { verdict, .. }: &Report| {
            if planned.is_none_or(|(score, _)| verdict.score >= score) {
                seat.suggest(verdict, turn, thought);
            }
        };
        engine.analyze(seat.request(Some(turn), Algorithm::MonteCarlo), thought.deadline, thought, watch).map(drop)
    }

    /// Random games tell which moves are hard to answer. Their favourite is played if it keeps the proven value.
    fn set_traps(
        seat: &Seat,
        engine: &mut Engine,
        turn: &Turn,
        thought: &Thought,
        proven: &Verdict,
    ) -> Result<(), ArenaError> {
        let sampling = seat.request(Some(turn), Algorithm::MonteCarlo);
        let favourite = engine.analyze(sampling, thought.after(TRAPPING), thought, |_| ())?.verdict;
        let Some(step) = favourite.line.first().filter(|&step| Some(step) != proven.line.first()) else {
            return Ok(());
        };
        let mut request = solving(seat, Some(turn));
        request.moves.push(step.clone());
        let after = engine.analyze(request, thought.after(TRAPPING), thought, |_| ())?.verdict;
        if after.outcome.is_some() && after.score >= proven.score {
            seat.suggest(&favourite, turn, thought);
        }
        Ok(())
    }
}

impl Strategy for Champion {
    fn prepare(&mut self, seat: &Seat, engine: &mut Engine, thought: &Thought) -> Result<(), ArenaError> {
        let has_evaluation = Registry::names_for(seat.game()).first().is_some_and(|name| name != "none");
        self.mode = if has_evaluation { Mode::AlphaBeta } else { Mode::MonteCarlo };
        if !seat.wait_for_compiler(thought) {
            return Ok(());
        }
        let share = if seat.roles() == 1 { 1.0 } else { FIRST_TRY };
        let verdict = engine.analyze(solving(seat, None), thought.after(share), thought, |_| ())?.verdict;
        self.keep_plan(seat, None, &verdict);
        if verdict.outcome.is_some() {
            self.mode = Mode::Solving;
        } else if self.mode == Mode::MonteCarlo && !thought.is_over() {
            let report =
                engine.analyze(seat.request(None, Algorithm::MonteCarlo), thought.deadline, thought, |_| ())?;
            let rate = report.work().evaluations as f64 / report.elapsed.as_secs_f64();
            let is_slow = rate * seat.briefing.clocks.play.as_secs_f64() < FEWEST_PLAYOUTS;
            self.mode = if is_slow { Mode::AlphaBeta } else { Mode::MonteCarlo };
        }
        tracing::info!("the start clock has chosen: {:?}", self.mode);
        Ok(())
    }

    fn choose(&mut self, seat: &Seat, engine: &mut Engine, turn: &Turn, thought: &Thought) -> Result<(), ArenaError> {
        if seat.roles() == 1 {
            return self.choose_alone(seat, engine, turn, thought);
        }
        let suggest = |report: &Report| seat.suggest(&report.verdict, turn, thought);
        let share = if self.mode == Mode::Solving { LONG_TRY } else { SHORT_TRY };
        let verdict = engine.analyze(solving(seat, Some(turn)), thought.after(share), thought, suggest)?.verdict;
        // Against several others, all that is proven is what they could do together. A lost game is played for mistakes.
        let is_settled = verdict.outcome.is_some() && seat.roles() == 2 && (!seat.is_general() || verdict.score > 0);
        if is_won(seat, &verdict) || (is_settled && !seat.is_general()) {
            return Ok(());
        }
        if is_settled {
            let is_alone = seat.is_alone_to_choose(turn)?;
            return if is_alone { Self::set_traps(seat, engine, turn, thought, &verdict) } else { Ok(()) };
        }
        let mut request = seat.request(Some(turn), Algorithm::MonteCarlo);
        if self.mode == Mode::AlphaBeta {
            request = seat.minimax(Some(turn));
            // Where random games are too slow to search with, they are too slow to evaluate with.
            if seat.is_general() && seat.settings.knowledge.is_none() {
                request.knowledge = Some("goal-proximity".to_owned());
            }
        }
        let is_lost =
            |report: &Report| report.verdict.outcome.is_some() && seat.is_general() && report.verdict.score == 0;
        let watch = |report: &Report| (!is_lost(report) || verdict.outcome.is_none()).then(|| suggest(report));
        engine.analyze(request, thought.deadline, thought, |report| _ = watch(report)).map(drop)
    }
}
