//! What a user can ask of a search.

use std::time::Duration;

use plywood_game::{Fault, Role};

use crate::Depth;

const LEAST_RULE_TIME: Duration = Duration::from_millis(250);

/// A search algorithm, by its name. [`Algorithm::all`] lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Algorithm(pub(crate) &'static str);

impl Algorithm {
    /// IDA* for a puzzle. For a game of two alpha-beta, with null windows once it goes to the end of the game. For a
    /// general game, whatever suits a few random games of it.
    pub const AUTO: Self = Self("auto");
    /// Alpha-beta, as principal variation search.
    pub const ALPHA_BETA: Self = Self("alphabeta");
    /// MTD(f): null-window searches that close in on the value.
    pub const MTDF: Self = Self("mtdf");
    /// IDA*, for puzzles.
    pub const IDA: Self = Self("ida");
    /// Depth-first proof-number search, which finds who wins but not how soon.
    pub const PROOF_NUMBER: Self = Self("pn");
    /// Max-n: every role plays for its own goal. In a zero-sum game it is alpha-beta.
    pub const MAX_N: Self = Self("maxn");
    /// Paranoid search: one role against all others. In a zero-sum game it is alpha-beta.
    pub const PARANOID: Self = Self("paranoid");
    /// Monte Carlo tree search, for any game.
    pub const MONTE_CARLO: Self = Self("mcts");

    /// The name that users know it by.
    pub fn name(self) -> &'static str {
        self.0
    }
}

/// How idle machines look for work, by its name. [`StealingPolicy::all`] lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StealingPolicy(pub(crate) &'static str);

impl StealingPolicy {
    /// A thief picks its victims at random.
    pub const RANDOM: Self = Self("random");

    /// The name that users know it by.
    pub fn name(self) -> &'static str {
        self.0
    }
}

/// How the machines of a cluster share what is in their tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableStrategy {
    /// Not at all.
    Private,
    /// Each signature has one owner, which is sent its entries and asked for them.
    Partitioned,
    /// Every machine is sent every entry that is worth a message.
    #[default]
    Replicated,
}

impl TableStrategy {
    /// The name that users know it by.
    pub fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Partitioned => "partitioned",
            Self::Replicated => "replicated",
        }
    }
}

/// When to stop short of a proof. With no limit, the search solves the position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The last iteration.
    pub depth: Option<Depth>,
    /// The search time.
    pub time: Option<Duration>,
    /// The nodes of all processors together.
    pub nodes: Option<u64>,
}

/// How to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The algorithm.
    pub algorithm: Algorithm,
    /// In a general game, whose goal is the score. Without it, the first role that has a choice.
    pub role: Option<Role>,
    /// When to stop.
    pub limits: Limits,
    /// Aim at the end of the game, even under a limit, and skip iterations that do not serve that.
    pub solve: bool,
    /// Settle for win, loss or draw.
    pub outcome_only: bool,
    /// Find the score of every move, not just the best.
    pub all_moves: bool,
    /// Make the score equal plain minimax to the same depth, whatever the number of processors.
    pub reproducible: bool,
    /// Use iterative deepening.
    pub deepening: bool,
    /// Use the history heuristic.
    pub history: bool,
    /// Use the transposition table, and share it this way.
    pub table: Option<TableStrategy>,
    /// How idle machines look for work.
    pub stealing: StealingPolicy,
    /// Empty every table first, as a measurement needs.
    pub clear_tables: bool,
    /// Start a solve from the beginning, with nothing that an earlier one has found or learned.
    pub fresh: bool,
    /// In Monte Carlo search, play many random games at once where the back end can.
    pub batch: bool,
    /// Use what can be derived or learned from the rules: see [`plywood_game::Derived`] and
    /// [`plywood_game::Deductions::reduced`].
    pub metagame: bool,
    /// Try to prove from the rules that the goals have a constant sum, which waits for metagaming.
    pub prove_sum: bool,
}

impl Options {
    /// Searches until the value is proven.
    pub fn solving() -> Self {
        Self { solve: true, ..Self::default() }
    }

    /// Searches to this depth.
    pub fn to_depth(plies: u32) -> Self {
        Self { limits: Limits { depth: Some(Depth::new(plies)), ..Limits::default() }, ..Self::default() }
    }

    /// Searches for this long.
    pub fn for_time(time: Duration) -> Self {
        Self { limits: Limits { time: Some(time), ..Limits::default() }, ..Self::default() }
    }

    pub(crate) fn shares_table(&self) -> bool {
        self.table.is_some_and(|table| table != TableStrategy::Private)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::AUTO,
            stealing: StealingPolicy::RANDOM,
            role: None,
            limits: Limits::default(),
            solve: false,
            outcome_only: false,
            all_moves: false,
            reproducible: false,
            deepening: true,
            history: true,
            table: Some(TableStrategy::default()),
            clear_tables: false,
            fresh: false,
            batch: true,
            metagame: true,
            prove_sum: true,
        }
    }
}

impl Limits {
    /// Does work besides searching whose first part is of use without the rest, such as naming a line's moves. It gets a
    /// quarter of a time limit.
    pub(crate) fn cut_short(&self, work: impl FnOnce() -> Result<(), Fault>) -> Result<(), Fault> {
        match self.time.map(|time| (time / 4).max(LEAST_RULE_TIME)) {
            Some(time) => plywood_limits::within(time, work).unwrap_or(Ok(())),
            None => work(),
        }
    }
}
