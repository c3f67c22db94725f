//! The flags that say how to search.

use std::time::Duration;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use plywood_game::Ruleset;
use plywood_search::{Algorithm, Depth, Options, StealingPolicy, TableStrategy};

use crate::failure::Result;
use crate::quantities::parse_time;

fn algorithms() -> impl TypedValueParser<Value = Algorithm> {
    PossibleValuesParser::new(Algorithm::all().map(Algorithm::name))
        .map(|name| Algorithm::named(&name).unwrap_or(Algorithm::AUTO))
}

fn stealing_policies() -> impl TypedValueParser<Value = StealingPolicy> {
    PossibleValuesParser::new(StealingPolicy::all().map(StealingPolicy::name))
        .map(|name| StealingPolicy::named(&name).unwrap_or(StealingPolicy::RANDOM))
}

#[derive(Clone, Copy, ValueEnum)]
pub enum TableName {
    /// Each worker keeps its entries to itself
    Private,
    /// Each entry has one owner, which the workers ask
    Partitioned,
    /// Each entry is sent to every worker
    Replicated,
}

impl From<TableName> for TableStrategy {
    fn from(name: TableName) -> Self {
        match name {
            TableName::Private => Self::Private,
            TableName::Partitioned => Self::Partitioned,
            TableName::Replicated => Self::Replicated,
        }
    }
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
    /// The algorithm; pn is proof-number search, and mcts Monte Carlo tree search. `scale` can compare several: alphabeta,mtdf
    #[arg(long, value_parser = algorithms(), value_delimiter = ',', ignore_case = true, default_value = "auto")]
    algorithm: Vec<Algorithm>,
    /// In a GDL game, the role whose goal is the score [default: the first that has a choice]
    #[arg(long, value_name = "NAME")]
    role: Option<String>,
    /// The evaluation or estimate, a file from `plywood learn`, or `none` [default: the game's strongest]
    #[arg(long, value_name = "NAME|FILE")]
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
    /// How a cluster's idle machines choose whom to ask for work
    #[arg(long, value_parser = stealing_policies(), ignore_case = true, default_value = "random")]
    stealing: StealingPolicy,
    /// Do without the transposition table
    #[arg(long, conflicts_with = "table")]
    no_table: bool,
    /// Do without the history heuristic
    #[arg(long)]
    no_history: bool,
    /// Do without iterative deepening: go straight to --depth, or to the end with --solve
    #[arg(long)]
    no_deepening: bool,
    /// Start a solve from the beginning, with nothing that an earlier one has found or learned
    #[arg(long)]
    fresh: bool,
    /// In Monte Carlo search, play one random game at a time
    #[arg(long)]
    no_batch: bool,
    /// Derive and learn nothing from the rules: no bounds, no factoring, and only declared symmetries
    #[arg(long, alias = "no-factoring")]
    no_metagame: bool,
}

/// Whether a search is one that, with no limit, is given a time in place of being left to finish.
pub fn needs_limit(game: &dyn Ruleset, options: &Options) -> bool {
    game.profile().roles.len() > 1 || options.algorithm == Algorithm::MONTE_CARLO
}

impl SearchArgs {
    /// The options for each combination of the algorithms and table strategies given, of which there is at least one.
    pub fn variants(&self, game: &dyn Ruleset) -> Result<Vec<Options>> {
        let (role, mut variants) =
            (self.role.as_deref().map(|name| game.profile().role_named(name)).transpose()?, Vec::new());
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

    fn options(&self, algorithm: Algorithm, table: TableName) -> Options {
        let mut options = Options::default();
        (options.algorithm, options.stealing) = (algorithm, self.stealing);
        options.table = (!self.no_table).then_some(table.into());
        (options.solve, options.outcome_only) = (self.solve || self.outcome_only, self.outcome_only);
        (options.all_moves, options.reproducible, options.fresh) = (self.all_moves, self.reproducible, self.fresh);
        (options.batch, options.metagame) = (!self.no_batch, !self.no_metagame);
        (options.history, options.deepening) = (!self.no_history, !self.no_deepening);
        (options.limits.depth, options.limits.time, options.limits.nodes) =
            (self.depth.map(Depth::new), self.time, self.nodes);
        options
    }
}
