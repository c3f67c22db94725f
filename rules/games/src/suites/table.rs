//! CSV and TSV, where a heading names the columns.

use plywood_game::{InputError, Kind, Payoff, Record, Role};

use super::cells::{self, integer, is_digits};
use super::entry::Entry;
use super::line::{self, Votes};
use super::syntax::{Notation, Syntax, quoted, refuse};
use super::tiles::check_goal;
use super::{moves, obf, pons};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Position,
    Side,
    Castling,
    Passant,
    Clock,
    Goal,
    Moves,
    Id,
    /// The id, if no column is that.
    Index,
    Score,
    Outcome,
    Plies,
    Mate,
    BestMoves,
    AvoidMoves,
    MoveScores,
    /// A column that marks the file as Lichess's puzzles.
    Lichess,
    Other,
}

/// The headings, in lower case and with only their letters and digits.
const NAMES: [(Column, &str); 17] = [
    (Column::Position, "fen epd position pos board tiles obf state initialstate startposition"),
    (Column::Side, "tomove side sidetomove turn stm player color colour"),
    (Column::Castling, "castling castlingrights"),
    (Column::Passant, "ep enpassant epsquare"),
    (Column::Clock, "halfmove halfmoveclock hmvc"),
    (Column::Goal, "goal goalstate target"),
    (Column::Moves, "moves gamemoves sequence movesequence transcript movetext pgn"),
    (Column::Id, "id puzzleid gameid positionid"),
    (Column::Index, "name label index n no nr num number instance problem"),
    (Column::Score, "score value"),
    (Column::Outcome, "outcome result wdl"),
    (Column::Plies, "plies length optimal optimallength solutionlength optimalmoves actual"),
    (Column::Mate, "dm mate matein mateinmoves"),
    (Column::BestMoves, "bm best bestmove bestmoves keymove keymoves keymovesuci"),
    (Column::AvoidMoves, "am avoid avoidmove avoidmoves"),
    (Column::MoveScores, "movescores"),
    (Column::Lichess, "themes ratingdeviation nbplays"),
];
const LICHESS_HEADING: &str = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl,OpeningTags";

pub struct Table {
    /// `None` if spaces separate the columns.
    delimiter: Option<char>,
    columns: Vec<(Column, String)>,
    /// In Lichess's puzzles the first move sets the puzzle, and the others are its answer.
    is_lichess: bool,
}

fn key(heading: &str) -> String {
    heading.chars().filter(|symbol| symbol.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn column(heading: &str) -> Column {
    let key = key(heading);
    let known = NAMES.iter().find(|(_, names)| names.split(' ').any(|name| name == key));
    let is_index = heading == "#" || heading.to_lowercase().ends_with("_id");
    known.map_or(if is_index { Column::Index } else { Column::Other }, |known| known.0)
}

impl Column {
    fn is_position(self) -> bool {
        matches!(self, Self::Position | Self::Moves)
    }
}

impl Table {
    /// The table that this line is the heading of, if it is one.
    pub fn headed(syntax: Syntax<'_>, text: &str) -> Option<Self> {
        // No heading has a board or a list of moves in it.
        if text.matches('/').count() > 4 || !text.contains(char::is_alphabetic) {
            return None;
        }
        let delimiter = cells::DELIMITERS.into_iter().find(|&delimiter| text.contains(delimiter));
        let headings = Self::cells(delimiter, text);
        let columns: Vec<_> = headings.into_iter().map(|heading| (column(&heading), heading)).collect();
        let known = columns.iter().filter(|it| it.0 != Column::Other).count();
        let has_position = columns.iter().any(|it| it.0.is_position());
        // Beside a heading such as `fen`, the others may be `2024` or `% solved`.
        let is_clear = has_position && delimiter.is_some();
        let is_word = |heading: &str| {
            let is_name = is_clear || heading.starts_with(char::is_alphabetic);
            heading.is_empty() || heading == "#" || is_name && !syntax.is_position(heading)
        };
        let is_heading = match delimiter {
            Some(_) => known > 0,
            None => {
                has_position && 2 * known >= columns.len() && !text.to_lowercase().starts_with("moves ")
                    || known == columns.len()
            }
        };
        let is_data = || {
            columns.iter().any(|it| !is_word(&it.1) || moves::transcript(&it.1).is_some_and(|moves| moves.len() > 1))
        };
        if !is_heading || is_data() {
            return None;
        }
        let is_lichess = syntax.notation == Notation::Fen
            && columns.iter().any(|it| it.0 == Column::Position)
            && columns.iter().any(|it| it.0 == Column::Lichess || ["puzzleid", "rating"].contains(&&*key(&it.1)));
        Some(Self { delimiter, columns, is_lichess })
    }

    /// Lichess's table, if this is one of its rows. They are often cut out of the file without the heading.
    pub fn of_lichess_row(syntax: Syntax<'_>, text: &str) -> Option<Self> {
        let delimiter = cells::DELIMITERS.into_iter().find(|&delimiter| text.matches(delimiter).count() >= 7)?;
        let cells = cells::split(text, delimiter);
        let fits = cells.get(1)?.contains('/')
            && cells.get(2)?.contains(' ')
            && cells.get(3..5)?.iter().all(|it| is_digits(it));
        Self::headed(syntax, &LICHESS_HEADING.replace(',', &delimiter.to_string()))
            .filter(|table| fits && table.is_lichess)
    }

    pub fn names_position(&self) -> bool {
        self.columns.iter().any(|it| it.0.is_position())
    }

    fn cells(delimiter: Option<char>, text: &str) -> Vec<String> {
        delimiter.map_or_else(|| text.split_whitespace().map(str::to_owned).collect(), |it| cells::split(text, it))
    }

    /// Whether the row goes on in the next line, within a quoted cell.
    pub fn is_unfinished(&self, text: &str) -> bool {
        let has_quoted_cell = |delimiter| text.split(delimiter).any(|cell| cell.starts_with('"'));
        text.matches('"').count() % 2 == 1 && self.delimiter.is_some_and(has_quoted_cell)
    }

    /// Whether the heading tells how to take this row apart. Spaces may also stand within a position.
    pub fn divides(&self, text: &str) -> bool {
        self.columns.len() > 1 && (self.delimiter.is_some() || text.split_whitespace().count() == self.columns.len())
    }

    pub fn read(&self, syntax: Syntax<'_>, text: &str, votes: &mut Votes) -> Result<Entry, InputError> {
        let cells = Self::cells(self.delimiter, text);
        if cells.iter().skip(self.columns.len()).any(|cell| !cell.is_empty() && !cell.starts_with(['#', '%'])) {
            let (found, wanted) = (cells.len(), self.columns.len());
            return refuse(format!(
                "this row has {found} cells, but the heading has {wanted}: put quotes around a cell that has the delimiter in it"
            ));
        }
        let under = |wanted: Column| {
            let found = self.columns.iter().zip(&cells).filter(move |(it, cell)| it.0 == wanted && !cell.is_empty());
            found.map(|(it, cell)| (it.1.as_str(), cells::split_comment(cell).0))
        };
        let has = |wanted: Column| self.columns.iter().any(|it| it.0 == wanted);
        let texts = |wanted: Column| under(wanted).map(|found| found.1);
        let (mut moves, mut length) = (texts(Column::Moves).next(), None);
        if syntax.game.profile().kind == Kind::Puzzle && has(Column::Position) && moves.is_some_and(is_digits) {
            length = moves.take().and_then(integer);
        }

        let board = if has(Column::Position) {
            // `position` may also head a column of numbers.
            let board = texts(Column::Position).max_by_key(|it| it.len());
            if board.is_none() && moves.is_none() {
                return refuse("this row has no position");
            }
            board.map(str::to_owned)
        } else if has(Column::Moves) {
            if self.columns.iter().position(|it| it.0 == Column::Moves) >= Some(cells.len()) {
                return refuse("this row has no cell for the moves");
            }
            None
        } else {
            let whole = texts(Column::Other).filter(|cell| syntax.is_position(cell)).max_by_key(|cell| cell.len());
            Some(whole.map_or_else(|| texts(Column::Other).collect::<Vec<_>>().join(" "), str::to_owned))
        };
        let mut entry = match board {
            None => Entry::default(),
            Some(board) => line::read(syntax, &completed(syntax, board, |column| texts(column).next()), votes)?,
        };
        if let Some(goal) = texts(Column::Goal).next() {
            check_goal(syntax, goal)?;
        }
        let mut names = moves::read(syntax, moves.unwrap_or_default())?;
        if self.is_lichess && names.len() > 1 {
            let end = Record::read(syntax.game, entry.position.as_deref(), &names);
            // Any mate in one counts as a solution.
            if names.len() == 2 && end.is_ok_and(|end| is_decided(syntax, &end)) {
                entry.expected.set_mate(1);
            } else {
                entry.expected.best_moves = vec![names[1].clone()];
            }
            names.truncate(1);
        } else if entry.position.as_deref().is_some_and(|position| lead_to(syntax, &names, position)) {
            entry.position = None;
        }
        entry.moves.extend(names);
        let id = [Column::Id, Column::Index].into_iter().find_map(|wanted| {
            self.columns.iter().zip(&cells).find(|(it, cell)| it.0 == wanted && !cell.is_empty()).map(|it| it.1.clone())
        });
        entry.id = id.or(entry.id);
        entry.expected.plies = length.or(entry.expected.plies);
        use Column::{AvoidMoves, BestMoves, Mate, MoveScores, Outcome, Plies, Score};
        for kind in [Score, Mate, Outcome, Plies, BestMoves, AvoidMoves, MoveScores] {
            for (heading, cell) in under(kind).filter(|(_, cell)| !is_missing(cell)) {
                if read_answer(syntax, kind, cell, &mut entry).is_none() {
                    return refuse(format!("{} is not a value for the column {}", quoted(cell), quoted(heading)));
                }
            }
        }
        Ok(entry)
    }
}

/// A board with those parts of its position that have cells of their own.
fn completed<'c>(syntax: Syntax<'_>, board: String, cell: impl Fn(Column) -> Option<&'c str>) -> String {
    if syntax.notation == Notation::Fen && board.contains('/') && !board.contains(['.', ';']) {
        let fields = [Column::Side, Column::Castling, Column::Passant, Column::Clock];
        let lacking = fields.into_iter().skip(board.split_whitespace().count() - 1);
        return lacking.fold(board, |fen, field| match (field, cell(field)) {
            (Column::Side | Column::Clock, None) => fen,
            (Column::Clock, Some(clock)) => format!("{fen} {clock} 1"),
            (_, text) => format!("{fen} {}", text.unwrap_or("-")),
        });
    }
    cell(Column::Side).filter(|_| !syntax.is_position(&board)).map(|side| format!("{board} {side}")).unwrap_or(board)
}

/// Whether these are the moves from the start to the position, as in a list of openings, and not moves to play from it.
fn lead_to(syntax: Syntax<'_>, names: &[String], position: &str) -> bool {
    // Such lists leave out the clock.
    let board_and_side =
        |record: &Record| syntax.game.position_text(record.state()).split(' ').take(2).collect::<Vec<_>>().join(" ");
    let mut reached = Record::new(syntax.game.initial());
    syntax.has_movetext()
        && !names.is_empty()
        && moves::play_all(syntax, &mut reached, names).is_ok()
        && Record::read(syntax.game, Some(position), &[])
            .is_ok_and(|it| board_and_side(&it) == board_and_side(&reached))
}

fn is_decided(syntax: Syntax<'_>, record: &Record) -> bool {
    matches!(record.payoff(syntax.game, Role(0)), Ok(Some(Payoff::Win | Payoff::Loss)))
}

fn is_missing(cell: &str) -> bool {
    ["", "na", "nan", "null", "none", "unknown"].contains(&&*key(cell))
}

/// `None` if the cell is no such answer.
fn read_answer(syntax: Syntax<'_>, column: Column, cell: &str, entry: &mut Entry) -> Option<()> {
    let (profile, expected) = (syntax.game.profile(), &mut entry.expected);
    let names = || match syntax.notation {
        Notation::Gdl => moves::split_moves(cell),
        _ => cells::words(cell).into_iter().map(str::to_owned).collect(),
    };
    match column {
        Column::Score if syntax.notation == Notation::Columns => pons::set_score(syntax, entry, integer(cell)?),
        Column::Score if profile.has_points || profile.kind == Kind::General => expected.score = Some(integer(cell)?),
        Column::Mate => expected.set_mate(integer(cell.trim_start_matches('#'))?),
        Column::Plies => expected.plies = Some(integer(cell)?),
        Column::BestMoves => expected.best_moves = names(),
        Column::AvoidMoves => expected.avoid_moves = names(),
        Column::MoveScores => {
            let (scores, others) = obf::move_scores(cell);
            others.is_empty().then(|| expected.set_move_scores(scores))?;
        }
        Column::Outcome => match &*key(cell) {
            "win" | "won" => expected.outcome = Some(Payoff::Win),
            "loss" | "lost" | "lose" => expected.outcome = Some(Payoff::Loss),
            "draw" | "drawn" => expected.outcome = Some(Payoff::Draw),
            // A result such as `1-0` is what happened in a game, and no answer.
            _ => {}
        },
        // Another program's evaluation is no answer either.
        _ => {}
    }
    Some(())
}
