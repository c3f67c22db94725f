//! What a file says about one position.

use plywood_game::{InputError, Payoff, Record, Ruleset};
use plywood_multigame::STORED;

use crate::LoadedGame;

/// One position, with the moves that lead to it and what its file says about it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// The line on which it starts, if it comes from a file.
    pub line: Option<usize>,
    /// Its name in the suite.
    pub id: Option<String>,
    /// Where the moves start, in the game's notation. `None` is the initial position.
    pub position: Option<String>,
    /// The moves from there, with every pass written out.
    pub moves: Vec<String>,
    /// The suite's answer.
    pub expected: Expected,
    /// The comment that ends its line.
    pub remark: Option<String>,
    /// Columns that have no heading and no known meaning.
    pub unused: Vec<String>,
}

/// A suite's answer, for the side to move. Moves are as the suite spells them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expected {
    /// The best move is one of these.
    pub best_moves: Vec<String>,
    /// The best move is none of these.
    pub avoid_moves: Vec<String>,
    /// The final score under best play.
    pub score: Option<i32>,
    /// A win, a loss or a draw.
    pub outcome: Option<Payoff>,
    /// The plies to the end, or a puzzle's optimal length.
    pub plies: Option<i32>,
    /// The final scores of some moves.
    pub move_scores: Vec<(String, i32)>,
}

/// A line or a game that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct BadLine {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong with it.
    pub cause: InputError,
}

impl BadLine {
    pub(super) fn new(line: usize, cause: impl ToString) -> Self {
        Self { line, cause: InputError::new(cause.to_string()) }
    }
}

impl Entry {
    /// The position after the moves, with its history.
    pub fn record(&self, game: &dyn Ruleset) -> Result<Record, InputError> {
        Record::read(game, self.position.as_deref(), &self.moves)
    }

    /// Takes the position for one that Plywood stored, which release 0.1 did with fewer results stated.
    pub fn as_stored(mut self, game: &LoadedGame) -> Self {
        let needs_result = |text: &String| game.multigame().is_some() && game.game().parse_position(text).is_err();
        self.position.iter_mut().filter(|text| needs_result(text)).for_each(|text| *text += &format!(" {STORED}"));
        self
    }

    /// Whether this names a legal move in the position after the moves.
    pub(super) fn allows(&self, game: &dyn Ruleset, name: &str) -> bool {
        self.record(game).is_ok_and(|record| game.parse_move(record.state(), name).is_ok())
    }

    pub(super) fn at(position: impl Into<String>) -> Self {
        Self { position: Some(position.into()), ..Self::default() }
    }

    /// Takes in columns that have no heading. The first is the id, unless there is one already.
    pub(super) fn with_columns(mut self, columns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for column in columns {
            match (column.as_ref().trim(), &self.id) {
                ("", _) => {}
                (text, None) => self.id = Some(text.trim_end_matches(['.', ':', ')']).to_owned()),
                (text, Some(_)) => self.unused.push(text.to_owned()),
            }
        }
        self
    }
}

impl Expected {
    /// Whether the suite gives no answer.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// A mate in so many moves of the winner. The count is negative when the side to move is mated.
    pub(super) fn set_mate(&mut self, moves: i32) {
        let plies = moves.saturating_abs().saturating_mul(2);
        let (outcome, plies) = if moves > 0 { (Payoff::Win, plies - 1) } else { (Payoff::Loss, plies) };
        (self.outcome, self.plies) = (Some(outcome), Some(plies));
    }

    /// Adds a move's score. The position's score is the best of them, unless the suite states it.
    pub(super) fn set_move_scores(&mut self, scores: Vec<(String, i32)>) {
        self.score = self.score.or(scores.iter().map(|scored| scored.1).max());
        self.move_scores = scores;
    }
}
