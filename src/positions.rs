//! The positions that a command is given.

use std::path::PathBuf;
use std::sync::OnceLock;

use clap::Args;
use plywood_game::{Game, Record};

use crate::failure::{Failure, Result, note};
use crate::input;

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
    /// Standard input can be read only once.
    #[arg(skip)]
    file: OnceLock<String>,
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

/// Moves stand between spaces or commas, and may have either inside their brackets.
pub fn split_moves(text: &str) -> Vec<String> {
    let (mut moves, mut depth) = (vec![String::new()], 0usize);
    for symbol in text.chars() {
        let is_gap = depth == 0 && (symbol.is_whitespace() || symbol == ',');
        let closes = matches!(symbol, ')' | ']');
        depth = (depth + usize::from(matches!(symbol, '(' | '['))).saturating_sub(closes.into());
        moves.last_mut().into_iter().filter(|_| !is_gap).for_each(|name| name.push(symbol));
        moves.extend((is_gap || (closes && depth == 0)).then(String::new));
    }
    moves.retain(|name| !name.is_empty());
    moves
}

impl PositionArgs {
    /// Whether any flag says what to work on.
    pub fn are_given(&self) -> bool {
        self.position.is_some() || self.positions.is_some() || self.moves.is_some()
    }

    pub fn are_many(&self) -> bool {
        self.positions.is_some()
    }

    pub fn read(&self, game: &dyn Game) -> Result<Vec<Given>> {
        let moves = split_moves(self.moves.as_deref().unwrap_or_default());
        let Some(path) = &self.positions else {
            return Ok(vec![Given { line: None, position: self.position.clone(), moves, remark: None }]);
        };
        let whole = match self.file.get() {
            Some(whole) => whole,
            None => input::read_text(path).map(|whole| self.file.get_or_init(|| whole))?,
        };
        let lines = input::position_lines(whole, game);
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
