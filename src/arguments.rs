//! The arguments that several commands share.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use clap::Args;
use plywood_game::{Game, Record};
use plywood_games::{Backend, Library, LoadedGame, Source};
use plywood_proto::{Credentials, MemberConfig, Security};
use plywood_table::Table;

use crate::failure::{Failure, Result, note};
use crate::input;

const MOST_THREADS: usize = 1024;
const DEFAULT_TABLE: ByteSize = ByteSize::mib(256);

#[derive(Args)]
pub struct GameArgs {
    /// A bundled game (see `plywood games`), or the path of a rule file
    game: PathBuf,
    /// Run the rules on the reference interpreter instead of compiling them
    #[arg(long)]
    interpret: bool,
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
}

/// A game, and how it came to be.
pub struct Loaded {
    pub source: Source,
    pub backend: Backend,
    pub game: LoadedGame,
    pub compile_seconds: f64,
}

impl Loaded {
    pub fn game(&self) -> &dyn Game {
        &**self.game.game()
    }
}

impl GameArgs {
    pub fn load(&self, library: &Library) -> Result<Loaded> {
        let (source, started) = (self.source()?, Instant::now());
        let backend = self.backend();
        let game = library.load(&source, backend)?;
        Ok(Loaded { source, backend, game, compile_seconds: started.elapsed().as_secs_f64() })
    }

    pub fn backend(&self) -> Backend {
        if self.interpret { Backend::Interpreter } else { Backend::Compiler }
    }

    pub fn source(&self) -> Result<Source> {
        let name = input::name(&self.game);
        if let Some(bundled) = Source::bundled(&name) {
            return Ok(bundled);
        }
        if self.game.extension().is_none() && self.game != Path::new("-") && !self.game.exists() {
            let bundled: Vec<_> = Source::all_bundled().map(|source| source.name).collect();
            return Err(Failure::input(format!(
                "`{name}` is neither a file nor a bundled game; those are {}",
                bundled.join(", ")
            )));
        }
        Ok(Source { text: input::read_text(&self.game)?, name })
    }
}

#[derive(Args)]
pub struct PositionArgs {
    /// A position in the game's notation [default: the initial one]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    position: Option<String>,
    /// A file with one position a line, or - for standard input
    #[arg(long, value_name = "FILE", conflicts_with = "position")]
    positions: Option<PathBuf>,
    /// Moves to play on from the position, such as "e2e4 e7e5"
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true)]
    moves: Option<String>,
}

/// One position to work on.
pub struct Given {
    /// Its line, if it comes from a file.
    pub line: Option<usize>,
    pub position: Option<String>,
    pub moves: Vec<String>,
    /// The comment that ends its line.
    pub remark: Option<String>,
}

impl Given {
    pub fn record(&self, game: &dyn Game) -> Result<Record> {
        Ok(Record::read(game, self.position.as_deref(), &self.moves)?)
    }
}

pub fn split_moves(text: &str) -> Vec<String> {
    text.split(|symbol: char| symbol.is_whitespace() || symbol == ',')
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

impl PositionArgs {
    /// Whether any flag says what to work on.
    pub fn are_given(&self) -> bool {
        self.position.is_some() || self.positions.is_some() || self.moves.is_some()
    }

    pub fn read(&self, game: &dyn Game) -> Result<Vec<Given>> {
        let moves = split_moves(self.moves.as_deref().unwrap_or_default());
        let Some(path) = &self.positions else {
            return Ok(vec![Given { line: None, position: self.position.clone(), moves, remark: None }]);
        };
        let whole = input::read_text(path)?;
        let lines = input::significant_lines(&whole, |line| game.parse_position(line).is_ok());
        let remarks: Vec<_> = whole.lines().map(input::remark).collect();
        if lines.is_empty() {
            return Err(Failure::input(format!("{} has no positions", input::name(path))));
        }
        Ok(lines
            .into_iter()
            .map(|(line, text)| Given {
                line: Some(line),
                position: Some(text),
                moves: moves.clone(),
                remark: remarks[line - 1].map(str::to_owned),
            })
            .collect())
    }

    /// Does `work` for each position. A bad line of a file is reported, and fails the command only after the rest.
    pub fn for_each(&self, positions: &[Given], mut work: impl FnMut(&Given) -> Result) -> Result {
        let mut outcome = Ok(());
        for given in positions {
            match (work(given), self.positions.as_deref().zip(given.line)) {
                (Err(Failure::Input(message)), Some((path, line))) => {
                    note(format_args!("error: {}, line {line}: {message}", input::name(path)));
                    outcome = Err(Failure::Reported);
                }
                (done, _) => done?,
            }
        }
        outcome
    }

    /// Like [`PositionArgs::for_each`], with the positions read and their moves played.
    pub fn for_each_record(&self, game: &dyn Game, mut work: impl FnMut(Record) -> Result) -> Result {
        self.for_each(&self.read(game)?, |given| work(given.record(game)?))
    }
}

#[derive(Args)]
pub struct TableArgs {
    /// The size of each transposition table, such as 8GiB [default: 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub table_size: Option<ByteSize>,
}

impl TableArgs {
    pub fn bytes(&self) -> u64 {
        self.table_size.unwrap_or(DEFAULT_TABLE).as_u64()
    }

    pub fn table(&self) -> Result<Table> {
        Ok(Table::new(self.bytes())?)
    }
}

#[derive(Args)]
pub struct SecurityArgs {
    /// Use TLS with the credentials that `cluster init` wrote, which allows addresses other than loopback
    #[arg(long, value_name = "PATH", conflicts_with = "insecure")]
    credentials: Option<PathBuf>,
    /// Allow addresses other than loopback. Traffic is neither encrypted nor authenticated
    #[arg(long)]
    insecure: bool,
}

impl SecurityArgs {
    pub fn security(&self) -> Result<Security> {
        Ok(match &self.credentials {
            Some(path) => Security::Mutual(Arc::new(Credentials::read(path)?)),
            None if self.insecure => Security::Insecure,
            None => Security::LoopbackOnly,
        })
    }
}

#[derive(Args)]
pub struct MemberArgs {
    /// The coordinator's address
    #[arg(long, value_name = "HOST:PORT")]
    join: String,
    /// Where to listen for other members [default: any port of the interface that reaches the coordinator]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// The address that other members are to use [default: the one listened on]
    #[arg(long, value_name = "HOST:PORT")]
    advertise: Option<String>,
    #[command(flatten)]
    security: SecurityArgs,
}

impl MemberArgs {
    pub fn config(self) -> Result<MemberConfig> {
        let mut config = MemberConfig::new(self.join);
        (config.listen, config.advertise, config.security) = (self.listen, self.advertise, self.security.security()?);
        Ok(config)
    }
}

/// Under Slurm, the cores of the allocation, which the system does not always hold a process to.
pub fn all_cores() -> NonZero<usize> {
    let allocated = std::env::var("SLURM_CPUS_PER_TASK").ok().and_then(|count| parse_count(&count).ok());
    allocated.or(std::thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN)
}

/// Who is running this, as far as the environment says.
pub fn user_name() -> String {
    ["USER", "LOGNAME"].into_iter().find_map(|name| std::env::var(name).ok()).unwrap_or_default()
}

pub fn parse_count(text: &str) -> std::result::Result<NonZero<usize>, String> {
    let count = text.parse::<NonZero<usize>>().ok().filter(|count| count.get() <= MOST_THREADS);
    count.ok_or_else(|| format!("give a number from 1 to {MOST_THREADS}"))
}

pub fn parse_time(text: &str) -> std::result::Result<Duration, String> {
    let time = humantime::parse_duration(text).ok().filter(|time| !time.is_zero());
    time.ok_or_else(|| "give a time above zero with its unit, such as 500ms, 10s or 2h".to_owned())
}

pub fn parse_size(text: &str) -> std::result::Result<ByteSize, String> {
    let size =
        text.parse::<ByteSize>().ok().filter(|&size| size >= ByteSize::kib(1) && text.ends_with(char::is_alphabetic));
    size.ok_or_else(|| "give a size of 1KiB or more with its unit, such as 256MiB or 8GiB".to_owned())
}
