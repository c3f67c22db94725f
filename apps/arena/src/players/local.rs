//! A built-in player. It thinks on a thread of its own, and answers on time with the last move that was suggested.
//!
//! Invariant: nothing that the thinker does or waits for can hold up an answer.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, Sender, unbounded};
use plywood_games::Library;
use plywood_table::Table;

use super::adaptive::Adaptive;
use super::baselines::Baseline;
use super::control::SearchControl;
use super::engine::Engines;
use super::strategy::{Context, Strategy};
use super::view::MatchView;
use crate::{ArenaError, MatchInfo, Method, Player, PlayerError, Settings, Turn};

/// The search is told to end this share of the time early, but at most this much, so that its result is in time.
const WINDING_DOWN: (u32, Duration) = (10, Duration::from_millis(50));

enum Job {
    Prepare(MatchInfo),
    Choose(Turn),
}

/// A built-in player.
pub struct Local {
    settings: Settings,
    library: Arc<Library>,
    jobs: Sender<(Job, SearchControl)>,
    /// Cancels the latest search.
    latest: Mutex<Arc<AtomicBool>>,
}

impl Local {
    /// Starts its thread, which ends with it.
    pub fn new(settings: Settings, library: Arc<Library>) -> Result<Self, ArenaError> {
        Table::require_room(settings.table_bytes).map_err(|error| ArenaError::Input(error.to_string()))?;
        let ((jobs, queue), own) = (unbounded(), (settings.clone(), library.clone()));
        let thinker = std::thread::Builder::new().name("player".to_owned()).stack_size(8 << 20);
        let started = thinker.spawn(move || think(&queue, &own.0, &own.1));
        started.map_err(|error| ArenaError::Input(format!("cannot start a player: {error}")))?;
        Ok(Self { settings, library, jobs, latest: Mutex::default() })
    }

    /// Cancels the search under way, and gives the flag for the next.
    fn cancel(&self) -> Arc<AtomicBool> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut *latest).store(true, Ordering::Relaxed);
        latest.clone()
    }

    fn run_until(&self, job: Job, deadline: Instant) -> Option<String> {
        let time = deadline.saturating_duration_since(Instant::now());
        let (due, (suggestions, heard)) = (deadline - self.settings.margin.min(time / 2), unbounded());
        let deadline = due - (time / WINDING_DOWN.0).min(WINDING_DOWN.1);
        self.jobs.send((job, SearchControl { deadline, is_cancelled: self.cancel(), suggestions })).ok()?;
        std::iter::from_fn(|| heard.recv_deadline(due).ok()).last()
    }
}

fn think(queue: &Receiver<(Job, SearchControl)>, settings: &Settings, library: &Arc<Library>) {
    let (mut engine, mut current) = (Engines::new(settings, library.clone()), None::<(MatchView, Box<dyn Strategy>)>);
    let mut seeds = settings.seed << 20..;
    for (job, control) in queue {
        let outcome = match (job, &mut current) {
            (Job::Prepare(info), current) => {
                let strategy: Box<dyn Strategy> = match settings.method {
                    Method::Plywood => Box::new(Adaptive::default()),
                    _ => Box::new(Baseline::new(seeds.next().unwrap_or_default())),
                };
                let (view, strategy) = current.insert((MatchView::new(info, settings, library), strategy));
                engine.begin_match();
                strategy.prepare(&mut Context { view, engine: &mut engine, control: &control })
            }
            (Job::Choose(turn), Some((view, strategy))) if !control.is_over() => {
                strategy.choose(&mut Context { view, engine: &mut engine, control: &control }, &turn)
            }
            (Job::Choose(_), _) => Ok(()),
        };
        if let Err(error) = outcome {
            tracing::warn!("a player falls back on its last idea: {error}");
        }
    }
}

impl Player for Local {
    fn refusal(&self, info: &MatchInfo) -> Option<String> {
        let name = self.settings.knowledge.as_deref()?;
        self.library
            .knowledge(&info.game, Some(name), self.settings.learned.as_ref())
            .err()
            .map(|error| error.to_string())
    }

    fn start(&self, info: &MatchInfo, deadline: Instant) -> Result<(), PlayerError> {
        self.run_until(Job::Prepare(info.clone()), deadline);
        Ok(())
    }

    fn play(&self, turn: &Turn) -> Result<Option<String>, PlayerError> {
        let suggested = (turn.choices.len() > 1).then(|| self.run_until(Job::Choose(turn.clone()), turn.deadline));
        Ok(suggested.flatten().filter(|choice| turn.choices.contains(choice)).or_else(|| turn.choices.first().cloned()))
    }

    fn finish(&self, _last: Option<&str>) {
        self.cancel();
    }
}
