//! The flags that say how to search.

use std::time::Duration;

use clap::ValueEnum;
use plywood_game::{Game, Role};
use plywood_search::{Algorithm, Depth, Options, TableStrategy};

use crate::arguments::parse_time;
use crate::failure::{Failure, Result};

#[derive(Clone, Copy, ValueEnum)]
enum AlgorithmName {
    /// IDA* for a puzzle, alpha-beta for a zero-sum game, and otherwise max-n
    Auto,
    Alphabeta,
    Mtdf,
    Ida,
    /// Proof-number search: who wins, but not how soon
    Pn,
    /// Max-n: every role plays for its own goal
    Maxn,
    /// One role against all others
    Paranoid,
    /// Monte Carlo tree search, for any game
    Mcts,
}

#[derive(Clone, Copy, ValueEnum)]
enum TableName {
    /// Each worker keeps its entries to itself
    Private,
    /// Each entry has one owner, which the workers ask
    Partitioned,
    /// Each entry is sent to every worker
    Replicated,
}

#[derive(clap::Args)]
pub struct SearchArgs {
    /// Search until the result is exact [default for a puzzle]
    #[arg(long)]
    solve: bool,
    /// Solve, but settle for win, loss or draw
    #[arg(long)]
    outcome_only: bool,
    /// Stop after this many moves of depth
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Depth::MAX.plies())))]
    depth: Option<u32>,
    /// Stop after this long [default for a game of two: 10s, and for `scale` 1s]
    #[arg(long, value_parser = parse_time)]
    pub time: Option<Duration>,
    /// Stop after this many nodes
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// The algorithm. `scale` can compare several: alphabeta,mtdf
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true, default_value = "auto")]
    algorithm: Vec<AlgorithmName>,
    /// In a GDL game, the role whose goal is the score [default: the first that has a choice]
    #[arg(long, value_name = "NAME")]
    role: Option<String>,
    /// The evaluation or estimate, or `none` [default: the game's strongest]
    #[arg(long, value_name = "NAME")]
    pub knowledge: Option<String>,
    /// Give the score of every move
    #[arg(long)]
    all_moves: bool,
    /// Make the score equal plain minimax at the same depth, whatever the number of processors
    #[arg(long)]
    reproducible: bool,
    /// How a cluster's machines share their tables. `scale` can compare several: private,replicated
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true, default_value = "replicated")]
    table: Vec<TableName>,
    /// Do without the transposition table
    #[arg(long, conflicts_with = "table")]
    no_table: bool,
    /// Do without the history heuristic
    #[arg(long)]
    no_history: bool,
    /// Do without iterative deepening: go straight to --depth, or to the end with --solve
    #[arg(long)]
    no_deepening: bool,
    /// In Monte Carlo search, play one random game at a time
    #[arg(long)]
    no_batch: bool,
    /// In a GDL game, search also what the rules show not to matter: no factoring, and no symmetries
    #[arg(long, alias = "no-factoring")]
    no_metagame: bool,
}

fn find_role(game: &dyn Game, name: &str) -> Result<Role> {
    let roles = &game.profile().roles;
    let place = roles
        .iter()
        .position(|role| role == name)
        .or_else(|| roles.iter().position(|role| role.eq_ignore_ascii_case(name)));
    place.map(|place| Role(place as u8)).ok_or_else(|| {
        Failure::input(format!("there is no role `{}`: the roles are {}", name.escape_debug(), roles.join(", ")))
    })
}

impl SearchArgs {
    /// The options for each combination of the algorithms and table strategies given, of which there is at least one.
    pub fn variants(&self, game: &dyn Game) -> Result<Vec<Options>> {
        let (role, mut variants) = (self.role.as_deref().map(|name| find_role(game, name)).transpose()?, Vec::new());
        for (algorithm, table) in
            self.algorithm.iter().flat_map(|&algorithm| self.table.iter().map(move |&table| (algorithm, table)))
        {
            let mut options = self.options(algorithm, table);
            options.role = role;
            variants.extend((!variants.contains(&options)).then_some(options));
        }
        Ok(variants)
    }

    /// Whether the flags say when to stop.
    pub fn has_goal(&self) -> bool {
        self.solve || self.outcome_only || self.depth.is_some() || self.time.is_some() || self.nodes.is_some()
    }

    fn options(&self, algorithm: AlgorithmName, table: TableName) -> Options {
        let mut options = Options::default();
        options.algorithm = match algorithm {
            AlgorithmName::Auto => Algorithm::Auto,
            AlgorithmName::Alphabeta => Algorithm::AlphaBeta,
            AlgorithmName::Mtdf => Algorithm::Mtdf,
            AlgorithmName::Ida => Algorithm::Ida,
            AlgorithmName::Pn => Algorithm::ProofNumber,
            AlgorithmName::Maxn => Algorithm::MaxN,
            AlgorithmName::Paranoid => Algorithm::Paranoid,
            AlgorithmName::Mcts => Algorithm::MonteCarlo,
        };
        options.table = (!self.no_table).then_some(match table {
            TableName::Private => TableStrategy::Private,
            TableName::Partitioned => TableStrategy::Partitioned,
            TableName::Replicated => TableStrategy::Replicated,
        });
        (options.solve, options.outcome_only) = (self.solve || self.outcome_only, self.outcome_only);
        (options.all_moves, options.reproducible) = (self.all_moves, self.reproducible);
        (options.batch, options.metagame) = (!self.no_batch, !self.no_metagame);
        (options.history, options.deepening) = (!self.no_history, !self.no_deepening);
        (options.limits.depth, options.limits.time, options.limits.nodes) =
            (self.depth.map(Depth::new), self.time, self.nodes);
        options
    }
}
