//! What every node of one analysis has in common.

mod entries;

use std::sync::{Arc, OnceLock};

use plywood_game::{
    Advisor, DrawRules, Endgame, Fault, Game, Kind, Knowledge, Record, Role, RoleMoves, Signature, Solvability, State,
};

use crate::folding;
use crate::general::{Horizon, Sample, View};
use crate::{Algorithm, Depth, Heuristic, Options};
use entries::last_chances;
pub(crate) use entries::{entry, work_bits};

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
    /// The rules that it is drawn from.
    sampled: Arc<dyn Game>,
    pub(crate) knowledge: Arc<dyn Knowledge>,
    /// A puzzle's estimate that may be too high. `knowledge` is then one that is not.
    pub(crate) guide: Option<Arc<dyn Knowledge>>,
    /// What an author has declared, and every proof rests on.
    pub(crate) assumption: Option<String>,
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
    /// Checks that the options fit the game.
    pub fn new(
        game: Arc<dyn Game>,
        Advisor { knowledge, identity, lower_bound, assumption }: Advisor,
        record: Record,
        mut options: Options,
    ) -> Result<Self, SearchError> {
        let proves = options.algorithm == Algorithm::ProofNumber;
        (options.solve, options.outcome_only) = (options.solve || proves, options.outcome_only || proves);
        Self::check(&*game, &options)?;
        if let Solvability::Unsolvable(Some(reason)) = game.solvability(record.state()) {
            return Err(SearchError::Unsolvable(reason));
        }
        let is_guide = game.profile().kind == Kind::Puzzle && !knowledge.is_admissible();
        let (knowledge, guide) = if is_guide { (lower_bound, Some(knowledge)) } else { (knowledge, None) };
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
        let rules = reduction.map_or(game.clone(), |reduction| reduction.game);
        // With several roles the sample decides what is proven, which metagaming must not change.
        let sampled = if game.profile().roles.len() > 1 { game } else { rules.clone() };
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
        // The table's buckets go by the high bits, so node counts do not depend on the knowledge's build.
        let build = Signature(profile.digest.key(identity.as_bytes()).0 >> 32);
        let salt = profile.digest.key(format!("table {}", options.reproducible).as_bytes()) ^ build;
        let salt = last_chances.iter().fold(salt, |salt, position| salt ^ position.scrambled());
        let is_puzzle = profile.kind == Kind::Puzzle;
        // An evaluation need not be symmetric, and the past is not.
        let may_fold = profile.folds && !is_puzzle && !options.reproducible && last_chances.is_empty();
        let folds = may_fold && options.table.is_some() && !samples && folding::pays(&*rules, record.state());
        let is_timeless = !profile.draws.depend_on_history() && !profile.draws.dead_positions;
        let holds = knowledge.endgame().is_some_and(|endgame| endgame.holds_from(record.state()));
        let trusts_endgame = holds && is_timeless && !options.reproducible;
        Ok(Self {
            guide,
            assumption: assumption.filter(|_| !samples && (is_puzzle || trusts_endgame)),
            is_puzzle,
            is_solitaire: view.as_ref().is_some_and(|view| view.roles() == 1),
            view,
            sample: OnceLock::new(),
            sampled,
            folds,
            is_timeless,
            trusts_endgame,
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
        self.sample
            .get_or_init(|| Sample::new(&*self.sampled, self.record.state(), self.options.prove_sum))
            .as_ref()
            .map_err(|&fault| fault)
    }

    /// How to search.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The position to analyse.
    pub fn record(&self) -> &Record {
        &self.record
    }

    pub(crate) fn estimator(&self, heuristic: Heuristic) -> &dyn Knowledge {
        &**self.guide.as_ref().filter(|_| heuristic == Heuristic::Guide).unwrap_or(&self.knowledge)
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
}

fn role(options: &Options, state: State<'_>, lists: &RoleMoves) -> Role {
    let chooser = || lists.iter().find(|(_, moves)| moves.len() > 1).map(|(role, _)| role);
    options.role.or(state.mover()).or_else(chooser).unwrap_or(Role(0))
}
