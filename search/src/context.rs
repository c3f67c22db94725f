//! What every node of one analysis has in common, and how its nodes use the table.
//!
//! # Proofs and history
//!
//! Draws by repetition or by the clock make a value depend on the path. A history can only move a value toward the
//! draw, which gives three rules:
//!
//! - A proven bound that rests on such a draw above its node (see [`Bound::reach`]) is not stored.
//! - A stored proof of a win or a loss is used only if the clock leaves time for it.
//! - Positions from before the root that would end the game by recurring are mixed into every key.
//!
//! Under the first rule, proving a draw takes exponential time. But a shortest win repeats nothing, so a move clock alone
//! gives the same values. Where the search is deep enough to see the clock run out, it therefore ignores repetitions
//! and puts the clock into the key, and its proofs hold on any path.

use std::sync::{Arc, OnceLock};

use plywood_game::{DrawRules, Endgame, Fault, Game, Kind, Knowledge, Record, Role, RoleMoves, Signature, State};
use plywood_table::{Entry, StoredBound};

use crate::folding::{self, Key};
use crate::general::{Horizon, Sample, View};
use crate::{Algorithm, Bound, Depth, Options, Score, Value, Window};

/// Why a search cannot start, or could not go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SearchError {
    /// The options do not fit the game, or each other.
    #[error("{0}")]
    Unfit(&'static str),
    /// A puzzle cannot be solved from the position.
    #[error("this position cannot be solved: {0}")]
    Unsolvable(String),
    /// The rules misbehaved.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// Another machine could not do its part.
    #[error("{0}")]
    Remote(String),
}

/// A game, a position and the options: all that is needed to take part in one analysis.
pub struct Context {
    /// What the kernels search: the game, or the view of a general one.
    pub(crate) game: Arc<dyn Game>,
    pub(crate) view: Option<Arc<View>>,
    /// Only the root needs it.
    sample: OnceLock<Result<Sample, Fault>>,
    pub(crate) knowledge: Arc<dyn Knowledge>,
    pub(crate) record: Record,
    pub(crate) options: Options,
    pub(crate) is_puzzle: bool,
    /// A general game of one role. Its searches are all null windows, and one that succeeds must give its whole line.
    pub(crate) is_solitaire: bool,
    /// It is a Monte Carlo search, of a game that is not over.
    pub(crate) samples: bool,
    /// No move that could delay the end has been left out.
    pub(crate) keeps_lengths: bool,
    pub(crate) draws: DrawRules,
    /// Positions from before the root that end the game if they occur once more.
    pub(crate) last_chances: Vec<Signature>,
    /// Keeps apart the entries of different games, knowledge and histories.
    salt: Signature,
    /// Mirror images share their entries.
    folds: bool,
    /// Nothing but the state decides a value, so a node's children can be searched with no signatures.
    is_timeless: bool,
    trusts_endgame: bool,
}

impl Context {
    /// Checks that the options fit the game. `knowledge_name` must identify the knowledge on every machine.
    pub fn new(
        game: Arc<dyn Game>,
        knowledge: Arc<dyn Knowledge>,
        knowledge_name: &str,
        record: Record,
        mut options: Options,
    ) -> Result<Self, SearchError> {
        let proves = options.algorithm == Algorithm::ProofNumber;
        (options.solve, options.outcome_only) = (options.solve || proves, options.outcome_only || proves);
        Self::check(&*game, &options)?;
        if let Some(obstacle) = game.obstacle(record.state()) {
            return Err(SearchError::Unsolvable(obstacle));
        }
        let samples = options.algorithm == Algorithm::MonteCarlo && record.end(&*game)?.is_none();
        // What is left out can change a value at the horizon, though never a proof.
        let may_reduce = options.metagame && !options.reproducible && !options.all_moves;
        let reduction = may_reduce.then(|| game.reduced(record.state())).flatten();
        let (is_reduced, keeps_lengths) = (reduction.is_some(), reduction.as_ref().is_none_or(|it| it.keeps_lengths));
        if is_reduced {
            // A role whose moves are all alike would no longer seem to have a choice.
            let mut lists = RoleMoves::default();
            game.role_moves(record.state(), &mut lists)?;
            options.role = Some(role(&options, record.state(), &lists));
        }
        let rules = reduction.map_or(game, |reduction| reduction.game);
        let is_general = rules.profile().kind == Kind::General;
        let view = is_general.then(|| Arc::new(View::new(rules.clone(), knowledge.clone())));
        let (game, knowledge): (Arc<dyn Game>, Arc<dyn Knowledge>) = match &view {
            Some(view) => (view.clone(), Arc::new(Horizon(view.clone()))),
            None => (rules.clone(), knowledge),
        };
        let profile = game.profile();
        let mut last_chances = last_chances(&record, profile.draws, options.all_moves);
        // A proof is not of the shortest win, so it could otherwise start with a way back to the root.
        let bars_the_root = proves && !options.all_moves && profile.draws.repetitions.is_some();
        let root = record.state().signature();
        last_chances.extend((bars_the_root && !last_chances.contains(&root)).then_some(root));
        let salt = profile.digest.key(format!("table {knowledge_name} {}", options.reproducible).as_bytes());
        let salt = last_chances.iter().fold(salt, |salt, position| salt ^ position.scrambled());
        let is_puzzle = profile.kind == Kind::Puzzle;
        // An evaluation need not be symmetric, and the past is not.
        let may_fold = profile.folds && !is_puzzle && !options.reproducible && last_chances.is_empty();
        let folds = may_fold && options.table.is_some() && !samples && folding::pays(&*rules, record.state());
        let is_timeless = !profile.draws.depend_on_history() && !profile.draws.dead_positions;
        let holds = knowledge.endgame().is_some_and(|endgame| endgame.holds_from(record.state()));
        Ok(Self {
            is_puzzle,
            is_solitaire: view.as_ref().is_some_and(|view| view.roles() == 1),
            view,
            sample: OnceLock::new(),
            folds,
            is_timeless,
            trusts_endgame: holds && is_timeless && !options.reproducible,
            draws: profile.draws,
            last_chances,
            salt: salt ^ Signature(u64::from(folds) | u64::from(is_reduced) << 1).scrambled(),
            samples,
            keeps_lengths,
            game,
            knowledge,
            record,
            options,
        })
    }

    /// Refuses options that do not fit the game, whatever the position.
    pub fn check(game: &dyn Game, options: &Options) -> Result<(), SearchError> {
        let (is_general, roles) = (game.profile().kind == Kind::General, game.profile().roles.len());
        let is_puzzle = game.profile().kind == Kind::Puzzle || (is_general && roles == 1);
        Err(SearchError::Unfit(match options.algorithm {
            _ if options.role.is_some() && !is_general => {
                "only a GDL game can be searched for a given role: here the score is for the side to move"
            }
            _ if options.role.is_some_and(|role| role.index() >= roles) => "the game does not have that role",
            Algorithm::MonteCarlo if options.limits.depth.is_some() || options.reproducible => {
                "Monte Carlo search has no depth, to limit or to reproduce: limit its time or its nodes"
            }
            Algorithm::MonteCarlo => return Ok(()),
            Algorithm::AlphaBeta | Algorithm::Mtdf | Algorithm::Ida | Algorithm::ProofNumber if roles > 2 => {
                "this game has more than two roles: use max-n, paranoid or Monte Carlo search"
            }
            Algorithm::AlphaBeta | Algorithm::Mtdf if is_puzzle => {
                "alpha-beta and MTD(f) need two players, and this is a puzzle: use IDA*"
            }
            Algorithm::Ida if !is_puzzle => {
                "IDA* solves puzzles, and this game has two players: use alpha-beta or MTD(f)"
            }
            Algorithm::ProofNumber if is_puzzle => {
                "proof-number search needs two players, and this is a puzzle: use IDA*"
            }
            Algorithm::ProofNumber if options.limits.depth.is_some() || options.reproducible => {
                "proof-number search has no depth, to limit or to reproduce: limit its time or its nodes"
            }
            Algorithm::ProofNumber if options.table.is_none() => "proof-number search needs the table",
            Algorithm::ProofNumber => return Ok(()),
            _ if !options.deepening && options.limits.depth.is_none() && is_puzzle => {
                "without iterative deepening, a puzzle needs a depth to start from"
            }
            _ if !options.deepening && options.limits.depth.is_none() && !options.solve => {
                "without iterative deepening, give a depth or ask for a solution"
            }
            _ => return Ok(()),
        }))
    }

    /// The game.
    pub fn game(&self) -> &dyn Game {
        &**self.rules()
    }

    pub(crate) fn rules(&self) -> &Arc<dyn Game> {
        self.view.as_ref().map_or(&self.game, |view| &view.rules)
    }

    /// Whose goal is the score, given the root's moves.
    pub(crate) fn role(&self, lists: &RoleMoves) -> Role {
        role(&self.options, self.record.state(), lists)
    }

    /// Does ahead of time what the root would otherwise do first. With slow rules that can take seconds.
    pub fn prepare_root(&self) {
        if self.view.is_some() && !self.samples {
            // A fault in the rules is left for the search to report.
            let _ = self.sample();
        }
    }

    pub(crate) fn sample(&self) -> Result<&Sample, Fault> {
        self.sample.get_or_init(|| Sample::new(self.game(), self.record.state())).as_ref().map_err(|&fault| fault)
    }

    /// How to search.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The position to analyse.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// Whether the algorithm is proof-number search.
    pub(crate) fn proves(&self) -> bool {
        self.options.algorithm == Algorithm::ProofNumber
    }

    /// About the moves that are left, if a search to this depth sees the end of the game.
    #[inline]
    pub(crate) fn end_in_sight(&self, state: State<'_>, depth: Depth) -> Option<u16> {
        self.is_timeless.then(|| self.knowledge.moves_left(state))?.filter(|&left| left <= depth.plies().into())
    }

    /// The facts about the end of the game, if the search may use them.
    #[inline]
    pub(crate) fn endgame(&self) -> Option<&dyn Endgame> {
        self.trusts_endgame.then(|| self.knowledge.endgame())?
    }

    /// The signature of [`Context::locate`].
    #[inline]
    pub(crate) fn key(&self, state: State<'_>, trail: &[Signature], depth: Depth) -> Signature {
        self.locate(state, trail, depth).signature
    }

    /// A node's key in the table. `trail` ends with its parent.
    #[inline]
    pub(crate) fn locate(&self, state: State<'_>, trail: &[Signature], depth: Depth) -> Key {
        let Key { signature: key, orientation } = self.position_key(state);
        let signature = if self.clock_decides(state, depth) && state.clock() > 0 {
            key ^ Signature(state.clock().into()).scrambled()
        } else if !self.options.reproducible || self.is_puzzle {
            key
        } else {
            let circumstances = Signature(u64::from(state.clock()) << 8 | u64::from(depth.plies())).scrambled();
            self.repeatable(state, trail).iter().fold(key ^ circumstances, |key, earlier| key ^ earlier.scrambled())
        };
        Key { signature, orientation }
    }

    /// The part of a key that does not depend on the path.
    #[inline]
    pub(crate) fn position_key(&self, state: State<'_>) -> Key {
        if !self.folds {
            return Key { signature: state.signature() ^ self.salt, orientation: None };
        }
        let folded = self.game.fold(state);
        Key { signature: folded.signature ^ self.salt, orientation: Some(folded.orientation) }
    }

    /// Whether every reversible line from a node reaches the move clock's limit before the horizon.
    #[inline]
    pub(crate) fn clock_decides(&self, state: State<'_>, depth: Depth) -> bool {
        self.draws.clock.is_some_and(|limit| state.clock().saturating_add(depth.plies().into()) >= limit)
            && !self.options.reproducible
    }

    /// The part of the trail that a state could repeat. For a puzzle, that is taken to be the parent alone.
    #[inline]
    pub(crate) fn repeatable<'t>(&self, state: State<'_>, trail: &'t [Signature]) -> &'t [Signature] {
        &trail[trail.len().saturating_sub(if self.is_puzzle { 1 } else { state.clock().into() })..]
    }

    /// The draw that history or material makes of a state, if it still has moves.
    ///
    /// Within the search one repetition is a draw: whoever could do better the second time could have done so the first.
    #[inline]
    pub(crate) fn draw(&self, state: State<'_>, trail: &[Signature], depth: Depth) -> Result<Option<Bound>, Fault> {
        self.draw_given(state, trail, self.clock_decides(state, depth))
    }

    /// The same for a search with no horizon.
    #[inline]
    pub(crate) fn draw_at_any_depth(&self, state: State<'_>, trail: &[Signature]) -> Result<Option<Bound>, Fault> {
        self.draw_given(state, trail, self.draws.clock.is_some())
    }

    #[inline]
    fn draw_given(&self, state: State<'_>, trail: &[Signature], clock_decides: bool) -> Result<Option<Bound>, Fault> {
        let reaching = |plies: usize| {
            Ok(Some(Bound { reach: plies.min(u8::MAX.into()) as u8, ..Bound::certain(Score::default()) }))
        };
        if self.draws.repetitions.is_some() && state.clock() > 0 {
            if !clock_decides
                && let Some(back) =
                    self.repeatable(state, trail).iter().rev().position(|&earlier| earlier == state.signature())
            {
                return reaching(back + 1);
            }
            if self.last_chances.contains(&state.signature()) {
                return reaching(0);
            }
        }
        if self.draws.clock.is_some_and(|limit| state.clock() >= limit) {
            return reaching(if clock_decides { 0 } else { state.clock().into() });
        }
        if self.draws.dead_positions && self.game.is_dead(state)? { reaching(0) } else { Ok(None) }
    }

    /// What an entry says of a node, if that settles it.
    #[inline]
    pub(crate) fn cutoff(&self, stored: Entry, state: State<'_>, depth: Depth, window: Window) -> Option<Value> {
        let guesses_will_do = stored.depth >= depth.plies() && !window.wants_proof();
        let unkeyed_clock = if self.clock_decides(state, depth) { 0 } else { state.clock() };
        let usable = |bound, sense| self.usable(bound, sense, guesses_will_do, unkeyed_clock);
        let floor = usable(stored.floor, 1).filter(|floor| floor.score >= window.beta && !self.is_solitaire);
        let ceiling = || usable(stored.ceiling, -1).filter(|ceiling| ceiling.score <= window.alpha);
        floor.map(Value::at_least).or_else(|| ceiling().map(Value::at_most))
    }

    /// A stored bound, if it can stand in for a search. `sense` is 1 for a floor and -1 for a ceiling.
    #[inline]
    pub(crate) fn usable(
        &self,
        stored: Option<StoredBound>,
        sense: i16,
        guesses_will_do: bool,
        clock: u16,
    ) -> Option<Bound> {
        let StoredBound { score, proven } = stored?;
        let score = Score::new(score.into());
        if !proven {
            return guesses_will_do.then_some(Bound::guessed(score));
        }
        let has_time =
            |limit: u16| clock == 0 || score.distance().is_some_and(|plies| clock.saturating_add(plies) <= limit);
        (sense * score.get() <= 0 || self.draws.clock.is_none_or(has_time)).then_some(Bound::certain(score))
    }
}

fn role(options: &Options, state: State<'_>, lists: &RoleMoves) -> Role {
    let chooser = || lists.iter().find(|(_, moves)| moves.len() > 1).map(|(role, _)| role);
    options.role.or(state.mover()).or_else(chooser).unwrap_or(Role(0))
}

/// The size of a subtree, as [`Entry::work`] has it.
#[inline]
pub(crate) fn work_bits(nodes: u64) -> u8 {
    (u64::BITS - nodes.leading_zeros()) as u8
}

/// The table entry for a finished node.
#[inline]
pub(crate) fn entry(value: Value, depth: Depth, best: Option<u16>, nodes: u64) -> Entry {
    let stored = |bound: Bound| {
        let says_something = bound.score.get().abs() != Score::INFINITY.get() && !(bound.proven && bound.reach > 0);
        says_something.then_some(StoredBound { score: bound.score.get(), proven: bound.proven })
    };
    Entry {
        floor: stored(value.floor),
        ceiling: stored(value.ceiling),
        depth: depth.plies(),
        best,
        work: work_bits(nodes),
        foreign: false,
    }
}

/// When every move is searched as a root of its own, the position itself is part of the past.
fn last_chances(record: &Record, draws: DrawRules, includes_current: bool) -> Vec<Signature> {
    let mut past = record.earlier().to_vec();
    past.extend(includes_current.then(|| record.state().signature()));
    past.sort();
    let is_due = |run: &&[Signature]| draws.repetitions.is_some_and(|limit| run.len() + 1 >= limit.into());
    past.chunk_by(|one, other| one == other).filter(is_due).map(|run| run[0]).collect()
}
