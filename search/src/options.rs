//! What a user can ask of a search.

use std::time::Duration;

use plywood_game::Role;

use crate::Depth;

/// The search algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// IDA* for a puzzle. For a game of two alpha-beta, with null windows once it goes to the end of the game. For a
    /// general game, whatever suits a few random games of it.
    #[default]
    Auto,
    /// Alpha-beta, as principal variation search.
    AlphaBeta,
    /// MTD(f): null-window searches that close in on the value.
    Mtdf,
    /// IDA*, for puzzles.
    Ida,
    /// Depth-first proof-number search, which finds who wins but not how soon.
    ProofNumber,
    /// Max-n: every role plays for its own goal. In a zero-sum game it is alpha-beta.
    MaxN,
    /// Paranoid search: one role against all others. In a zero-sum game it is alpha-beta.
    Paranoid,
    /// Monte Carlo tree search, for any game.
    MonteCarlo,
}

impl Algorithm {
    /// Each with the name that users know it by.
    pub const ALL: [(&str, Self); 8] = [
        ("auto", Self::Auto),
        ("alphabeta", Self::AlphaBeta),
        ("mtdf", Self::Mtdf),
        ("ida", Self::Ida),
        ("pn", Self::ProofNumber),
        ("maxn", Self::MaxN),
        ("paranoid", Self::Paranoid),
        ("mcts", Self::MonteCarlo),
    ];

    /// The one with this name, in either case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.0.eq_ignore_ascii_case(name)).map(|known| known.1)
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        Self::ALL.into_iter().find(|known| known.1 == self).map_or("auto", |known| known.0)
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
    /// Empty every table first, as a measurement needs.
    pub clear_tables: bool,
    /// In Monte Carlo search, play many random games at once where the back end can.
    pub batch: bool,
    /// Leave out what the rules show not to matter: see [`plywood_game::Game::reduced`].
    pub metagame: bool,
    /// Try to prove from the rules that the goals have a constant sum, which waits for metagaming. A cluster always tries.
    pub prove_sum: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Auto,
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
            batch: true,
            metagame: true,
            prove_sum: true,
        }
    }
}
