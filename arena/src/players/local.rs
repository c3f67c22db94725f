//! A built-in player. It thinks on a thread of its own, and answers on time with the last move that was suggested.
//!
//! Invariant: nothing that the thinker does or waits for can hold up an answer.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, Sender, unbounded};
use plywood_games::Library;
use plywood_table::Table;

use super::baselines::Baseline;
use super::champion::Champion;
use super::engine::{Cluster, Engine};
use super::seat::Seat;
use super::{Briefing, Lapse, Player, Turn};
use crate::ArenaError;

/// The search is told to end this share of the time early, but at most this much, so that its result is in time.
const WINDING_DOWN: (u32, Duration) = (10, Duration::from_millis(50));

/// How a built-in player picks its moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Solving, alpha-beta or Monte Carlo tree search, as suits the game.
    Plywood,
    /// The first legal move.
    Legal,
    /// Any legal move.
    Random,
    /// The best goal after one step.
    OneStep,
    /// Minimax to the end of the game, or the first move if time runs out.
    Minimax,
    /// Minimax to a fixed depth.
    MinimaxDepth,
    /// Minimax with iterative deepening.
    MinimaxId,
    /// The best mean of random games after each move.
    Mcs,
    /// Monte Carlo tree search.
    Mcts,
}

impl Method {
    /// Each with its name.
    pub const ALL: [(&str, Self); 9] = [
        ("plywood", Self::Plywood),
        ("legal", Self::Legal),
        ("random", Self::Random),
        ("onestep", Self::OneStep),
        ("minimax", Self::Minimax),
        ("minimaxdepth", Self::MinimaxDepth),
        ("minimaxid", Self::MinimaxId),
        ("mcs", Self::Mcs),
        ("mcts", Self::Mcts),
    ];

    /// The one with this name, in either case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.0.eq_ignore_ascii_case(name)).map(|known| known.1)
    }
}

/// How a built-in player is set up.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// How it picks its moves.
    pub method: Method,
    /// Its own search threads.
    pub threads: NonZero<usize>,
    /// Their table, and as much again for their trees.
    pub table_bytes: u64,
    /// Where it searches for as long as that answers.
    pub cluster: Option<Cluster>,
    /// The knowledge for depth-limited search, or else the best that the game has.
    pub knowledge: Option<String>,
    /// For [`Method::MinimaxDepth`].
    pub depth: u8,
    /// Whether it plays many random games at once.
    pub batch: bool,
    /// How long before a deadline it answers, but never more than half of the clock.
    pub margin: Duration,
    /// The seed of its own random choices.
    pub seed: u64,
}

impl Settings {
    /// One thread, no cluster and no margin.
    pub fn new(method: Method) -> Self {
        let (threads, table_bytes, margin) = (NonZero::<usize>::MIN, 64 << 20, Duration::ZERO);
        Self { method, threads, table_bytes, cluster: None, knowledge: None, depth: 3, batch: true, margin, seed: 0 }
    }
}

/// One stretch of thinking. It ends when this is dropped.
pub(super) struct Thought {
    pub deadline: Instant,
    is_cancelled: Arc<AtomicBool>,
    suggestions: Sender<String>,
}

impl Thought {
    pub fn suggest(&self, choice: String) {
        // Once the answer has gone, nobody listens.
        let _ = self.suggestions.send(choice);
    }

    pub fn is_over(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed) || Instant::now() >= self.deadline
    }

    /// When so much of the time that is left will be gone.
    pub fn after(&self, share: f64) -> Instant {
        Instant::now() + self.deadline.saturating_duration_since(Instant::now()).mul_f64(share)
    }
}

pub(super) trait Strategy {
    fn prepare(&mut self, seat: &Seat, engine: &mut Engine, thought: &Thought) -> Result<(), ArenaError>;

    fn choose(&mut self, seat: &Seat, engine: &mut Engine, turn: &Turn, thought: &Thought) -> Result<(), ArenaError>;
}

enum Job {
    Prepare(Briefing),
    Choose(Turn),
}

/// A built-in player.
pub struct Local {
    settings: Settings,
    library: Arc<Library>,
    jobs: Sender<(Job, Thought)>,
    /// Cancels the latest thought.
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

    /// Cancels the thought under way, and gives the flag for the next.
    fn cancel(&self) -> Arc<AtomicBool> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut *latest).store(true, Ordering::Relaxed);
        latest.clone()
    }

    fn consult(&self, job: Job, deadline: Instant) -> Option<String> {
        let time = deadline.saturating_duration_since(Instant::now());
        let (due, (suggestions, heard)) = (deadline - self.settings.margin.min(time / 2), unbounded());
        let deadline = due - (time / WINDING_DOWN.0).min(WINDING_DOWN.1);
        self.jobs.send((job, Thought { deadline, is_cancelled: self.cancel(), suggestions })).ok()?;
        std::iter::from_fn(|| heard.recv_deadline(due).ok()).last()
    }
}

fn think(queue: &Receiver<(Job, Thought)>, settings: &Settings, library: &Arc<Library>) {
    let (mut engine, mut current) = (Engine::new(settings, library.clone()), None::<(Seat, Box<dyn Strategy>)>);
    let mut seeds = settings.seed << 20..;
    for (job, thought) in queue {
        let outcome = match (job, &mut current) {
            (Job::Prepare(briefing), current) => {
                let strategy: Box<dyn Strategy> = match settings.method {
                    Method::Plywood => Box::new(Champion::default()),
                    _ => Box::new(Baseline::new(seeds.next().unwrap_or_default())),
                };
                let (seat, strategy) = current.insert((Seat::new(briefing, settings, library), strategy));
                engine.begin_match();
                strategy.prepare(seat, &mut engine, &thought)
            }
            (Job::Choose(turn), Some((seat, strategy))) if !thought.is_over() => {
                strategy.choose(seat, &mut engine, &turn, &thought)
            }
            (Job::Choose(_), _) => Ok(()),
        };
        if let Err(error) = outcome {
            tracing::warn!("a player falls back on its last idea: {error}");
        }
    }
}

impl Player for Local {
    fn objection(&self, briefing: &Briefing) -> Option<String> {
        let name = self.settings.knowledge.as_deref()?;
        self.library.registry().knowledge(&briefing.game, Some(name)).err().map(|error| error.to_string())
    }

    fn start(&self, briefing: &Briefing, deadline: Instant) -> Result<(), Lapse> {
        self.consult(Job::Prepare(briefing.clone()), deadline);
        Ok(())
    }

    fn play(&self, turn: &Turn) -> Result<Option<String>, Lapse> {
        let suggested = (turn.choices.len() > 1).then(|| self.consult(Job::Choose(turn.clone()), turn.deadline));
        Ok(suggested.flatten().filter(|choice| turn.choices.contains(choice)).or_else(|| turn.choices.first().cloned()))
    }

    fn finish(&self, _last: Option<&str>) {
        self.cancel();
    }
}
