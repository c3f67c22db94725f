//! Plywood's own player. The start clock decides how it searches, and at every move it first tries for a proof.

use plywood_games::Registry;
use plywood_proto::Request;
use plywood_search::{Algorithm, Outcome, Report, Verdict};

use super::control::SearchControl;
use super::strategy::{Context, Strategy};
use super::view::MatchView;
use crate::{ArenaError, Turn};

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
pub(super) struct Adaptive {
    mode: Mode,
    plan: Option<Plan>,
}

fn solving(view: &MatchView, turn: Option<&Turn>) -> Request {
    let mut request = view.request(turn, if view.roles() > 2 { Algorithm::PARANOID } else { Algorithm::AUTO });
    request.options.solve = true;
    request
}

/// Whether no move could do better than this one.
fn is_won(view: &MatchView, verdict: &Verdict) -> bool {
    verdict.outcome == Some(Outcome::Win) && (!view.is_general() || verdict.score == BEST)
}

impl Adaptive {
    fn keep_plan(&mut self, view: &MatchView, turn: Option<&Turn>, verdict: &Verdict) {
        let is_whole = verdict.floor.is_some() || verdict.outcome.is_some();
        let is_best = verdict.outcome.is_some() || verdict.score == BEST;
        if is_whole && self.plan.as_ref().is_none_or(|plan| verdict.score > plan.score || is_best) && view.roles() == 1
        {
            let steps = turn.iter().flat_map(|turn| &turn.steps).chain(&verdict.line).cloned().collect();
            self.plan = Some(Plan { steps, score: verdict.score, is_best });
        }
    }

    /// Suggests the plan's next move, and gives its score and whether it is the best.
    fn follow_plan(&mut self, view: &MatchView, turn: &Turn, control: &SearchControl) -> Option<(i32, bool)> {
        // A manager may have replaced a move, and spells steps in its own way.
        let bare = |step: &String| step.to_lowercase().replace(' ', "");
        let is_on_course =
            |plan: &Plan| plan.steps.iter().map(bare).take(turn.steps.len()).eq(turn.steps.iter().map(bare));
        self.plan.take_if(|plan| !is_on_course(plan) || plan.steps.len() == turn.steps.len());
        let plan = self.plan.as_ref()?;
        control.suggest(view.part_of(&plan.steps[turn.steps.len()], turn)?);
        Some((plan.score, plan.is_best))
    }

    fn choose_alone(&mut self, context: &mut Context<'_>, turn: &Turn) -> Result<(), ArenaError> {
        let Context { view, control, ref mut engine } = *context;
        if self.follow_plan(view, turn, control).is_some_and(|(_, is_best)| is_best) {
            return Ok(());
        }
        let report = engine.analyze(solving(view, Some(turn)), control.after(LONG_TRY), control, |_| ())?;
        self.keep_plan(view, Some(turn), &report.verdict);
        let planned = self.follow_plan(view, turn, control);
        if planned.is_some_and(|(_, is_best)| is_best) {
            return Ok(());
        }
        let watch = |Report { verdict, .. }: &Report| {
            if planned.is_none_or(|(score, _)| verdict.score >= score) {
                view.suggest(verdict, turn, control);
            }
        };
        engine.analyze(view.request(Some(turn), Algorithm::MONTE_CARLO), control.deadline, control, watch).map(drop)
    }

    /// Random games tell which moves are hard to answer. Their favourite is played if it keeps the proven value.
    fn set_traps(context: &mut Context<'_>, turn: &Turn, proven: &Verdict) -> Result<(), ArenaError> {
        let Context { view, control, ref mut engine } = *context;
        let sampling = view.request(Some(turn), Algorithm::MONTE_CARLO);
        let favourite = engine.analyze(sampling, control.after(TRAPPING), control, |_| ())?.verdict;
        let Some(step) = favourite.line.first().filter(|&step| Some(step) != proven.line.first()) else {
            return Ok(());
        };
        let mut request = solving(view, Some(turn));
        request.moves.push(step.clone());
        let after = engine.analyze(request, control.after(TRAPPING), control, |_| ())?.verdict;
        if after.outcome.is_some() && after.score >= proven.score {
            view.suggest(&favourite, turn, control);
        }
        Ok(())
    }
}

impl Strategy for Adaptive {
    fn prepare(&mut self, context: &mut Context<'_>) -> Result<(), ArenaError> {
        let Context { view, control, ref mut engine } = *context;
        let has_evaluation = Registry::names_for(view.game()).first().is_some_and(|name| name != "none");
        self.mode = if has_evaluation { Mode::AlphaBeta } else { Mode::MonteCarlo };
        if !view.wait_for_compiler(control) {
            return Ok(());
        }
        let share = if view.roles() == 1 { 1.0 } else { FIRST_TRY };
        let verdict = engine.analyze(solving(view, None), control.after(share), control, |_| ())?.verdict;
        self.keep_plan(view, None, &verdict);
        if verdict.outcome.is_some() {
            self.mode = Mode::Solving;
        } else if self.mode == Mode::MonteCarlo && !control.is_over() {
            let report =
                engine.analyze(view.request(None, Algorithm::MONTE_CARLO), control.deadline, control, |_| ())?;
            let rate = report.work().evaluations as f64 / report.elapsed.as_secs_f64();
            let is_slow = rate * view.info.clocks.play.as_secs_f64() < FEWEST_PLAYOUTS;
            self.mode = if is_slow { Mode::AlphaBeta } else { Mode::MonteCarlo };
        }
        tracing::info!("the start clock has chosen: {:?}", self.mode);
        Ok(())
    }

    fn choose(&mut self, context: &mut Context<'_>, turn: &Turn) -> Result<(), ArenaError> {
        let Context { view, control, ref mut engine } = *context;
        if view.roles() == 1 {
            return self.choose_alone(context, turn);
        }
        let suggest = |report: &Report| view.suggest(&report.verdict, turn, control);
        let share = if self.mode == Mode::Solving { LONG_TRY } else { SHORT_TRY };
        let verdict = engine.analyze(solving(view, Some(turn)), control.after(share), control, suggest)?.verdict;
        // Against several others, all that is proven is what they could do together. A lost game is played for mistakes.
        let is_settled = verdict.outcome.is_some() && view.roles() == 2 && (!view.is_general() || verdict.score > 0);
        if is_won(view, &verdict) || (is_settled && !view.is_general()) {
            return Ok(());
        }
        if is_settled {
            let is_alone = view.is_alone_to_choose(turn)?;
            return if is_alone { Self::set_traps(context, turn, &verdict) } else { Ok(()) };
        }
        let mut request = view.request(Some(turn), Algorithm::MONTE_CARLO);
        if self.mode == Mode::AlphaBeta {
            request = view.minimax(Some(turn));
            // Where random games are too slow to search with, they are too slow to evaluate with.
            if view.is_general() && view.settings.knowledge.is_none() {
                request.knowledge = Some("goal-proximity".to_owned());
            }
        }
        let is_lost =
            |report: &Report| report.verdict.outcome.is_some() && view.is_general() && report.verdict.score == 0;
        let watch = |report: &Report| (!is_lost(report) || verdict.outcome.is_none()).then(|| suggest(report));
        engine.analyze(request, control.deadline, control, |report| _ = watch(report)).map(drop)
    }
}
