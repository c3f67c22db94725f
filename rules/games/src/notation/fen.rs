//! Chess: positions in FEN or EPD, and moves named as UCI writes them.

use plywood_game::{InputError, Role};
use plywood_multigame::{Algebraic, Field, Notation, Piece, Position, Rules, Setup, Trace};

use super::common::{has_pieces, piece, refuse};
use super::san::San;

/// The opcodes of the EPD standard, but for the comments `c0` to `c9` and the variations `v0` to `v9`.
pub const OPCODES: &str = "acd acn acs am bm ce dm draw_accept draw_claim draw_offer draw_reject eco fmvn hmvc id nic \
                           noop pm pv rc refcom refreq resign sm tcgs tcri tcsi ts";

/// A castling right: its letter, its variable, and where the king and the rook must stand.
struct Right {
    letter: char,
    variable: usize,
    pieces: [(Field, char); 2],
}

struct Fen {
    rights: [Right; 4],
    passant: usize,
}

pub fn fitting(rules: &Rules) -> Option<Box<dyn Notation>> {
    let (short, long, passant) =
        (rules.variable("short_castling")?, rules.variable("long_castling")?, rules.variable("passant")?);
    let right = |letter: char, variable, rook| {
        let (symbols, king) = if letter.is_ascii_uppercase() { (['K', 'R'], 4) } else { (['k', 'r'], 60) };
        Right { letter, variable, pieces: [(Field(king), symbols[0]), (Field(rook), symbols[1])] }
    };
    let rights = [right('K', short, 7), right('Q', long, 0), right('k', short + 1, 63), right('q', long + 1, 56)];
    let board = rules.geometry();
    let fits = has_pieces(rules, "PNBRQKpnbrqk") && (board.columns(), board.rows()) == (8, 8);
    (fits && short.max(long) + 1 < Position::initial(rules).variables.len())
        .then(|| Box::new(Fen { rights, passant }) as _)
}

fn read_board(rules: &Rules, text: &str, position: &mut Position) -> Result<(), InputError> {
    let ranks: Vec<&str> = text.split('/').collect();
    if ranks.len() != 8 {
        return refuse(format!("a FEN has 8 ranks with `/` between them, but this has {}", ranks.len()));
    }
    for (rank, symbols) in ranks.iter().rev().enumerate() {
        let mut cells = Vec::new();
        for symbol in symbols.chars() {
            match (symbol, rules.piece(symbol)) {
                ('1'..='8', _) => cells.extend(vec![Piece::NONE; symbol as usize - '0' as usize]),
                ('P' | 'p', _) if rank == 0 || rank == 7 => {
                    return refuse(format!("a pawn cannot stand on rank {}", rank + 1));
                }
                (_, Some(piece)) if piece != Piece::NONE => cells.push(piece),
                _ => return refuse(format!("`{}` on rank {} is not a piece", symbol.escape_debug(), rank + 1)),
            }
        }
        if cells.len() != 8 {
            return refuse(format!("rank {} has {} squares, not 8", rank + 1, cells.len()));
        }
        position.cells[8 * rank..][..8].copy_from_slice(&cells);
    }
    Ok(())
}

fn kings(rules: &Rules, position: &Position, role: usize) -> usize {
    position.cells.iter().filter(|&&cell| cell == piece(rules, ['K', 'k'][role])).count()
}

/// Splits at each `;` that is not inside quotes.
pub fn split_operations(text: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let ends_operation = |symbol| {
        is_quoted ^= symbol == '"';
        symbol == ';' && !is_quoted
    };
    text.split(ends_operation).collect()
}

/// Whether words that begin with this one are an EPD operation. Only a standard one may lack its `;`.
fn is_opcode(word: &str, has_semicolon: bool) -> bool {
    let is_standard = OPCODES.split(' ').any(|opcode| opcode.eq_ignore_ascii_case(word))
        || matches!(word.as_bytes(), [b'c' | b'v', b'0'..=b'9']);
    let is_name = word.starts_with(char::is_alphabetic) && word.chars().all(|it| it.is_alphanumeric() || it == '_');
    is_standard || (has_semicolon && is_name && !word.eq_ignore_ascii_case("moves"))
}

fn read_count<T: std::str::FromStr>(what: &str, text: &str) -> Result<T, InputError> {
    text.parse().or_else(|_| refuse(format!("the {what} is `{}`, not a count", text.escape_debug())))
}

/// Reads the halfmove clock from the `words` after the fourth field, or from the `later` operations.
fn read_clock(words: &[&str], later: &[&str]) -> Result<u16, InputError> {
    let counters = words.iter().take(2).take_while(|word| !word.starts_with(char::is_alphabetic)).count();
    let (counters, operation) = words.split_at(counters);
    if operation.first().is_some_and(|word| !is_opcode(word, !later.is_empty())) {
        return refuse(format!(
            "`{:.100}` is left over after the FEN: only EPD operations, such as `bm e4;`, may follow it",
            operation.join(" ").escape_debug().to_string()
        ));
    }
    if let Some(number) = counters.get(1) {
        read_count::<u32>("move number", number)?;
    }
    let mut operations = later.iter().map(|text| text.split_whitespace().collect()).chain([operation.to_vec()]);
    let stated = operations.find_map(|words| if let ["hmvc", clock] = words[..] { Some(clock) } else { None });
    counters.first().copied().or(stated).map_or(Ok(0), |clock| read_count("halfmove clock", clock))
}

/// Whether a pawn could just have made a double step on this column.
fn has_passed(rules: &Rules, position: &Position, column: usize) -> bool {
    let rows = [[(4, 'p'), (5, '.'), (6, '.')], [(3, 'P'), (2, '.'), (1, '.')]][position.mover.index()];
    rows.iter().all(|&(row, symbol)| position.cells[8 * row + column] == piece(rules, symbol))
}

impl Right {
    /// A piece that is not where the right needs it.
    fn missing(&self, rules: &Rules, position: &Position) -> Option<(Field, char)> {
        self.pieces.into_iter().find(|&(field, symbol)| position.cells[field.index()] != piece(rules, symbol))
    }
}

/// The usual letter for one that names the rook's file, as in Shredder-FEN and X-FEN. `None` if the right is stale.
fn usual_letter(rules: &Rules, position: &Position, letter: char) -> Result<Option<char>, InputError> {
    let (home, [king, rook, queen]) =
        if letter.is_ascii_uppercase() { (0, ['K', 'R', 'Q']) } else { (56, ['k', 'r', 'q']) };
    let holds = |column: usize, symbol| position.cells[home + column] == piece(rules, symbol);
    let column = letter.to_ascii_lowercase() as usize - 'a' as usize;
    match ((1..7).find(|&column| holds(column, king)).filter(|_| holds(column, rook)), column) {
        (None, _) => Ok(None),
        (Some(4), 7) => Ok(Some(king)),
        (Some(4), 0) => Ok(Some(queen)),
        _ => refuse(format!("the castling right {letter} is one of Chess960, and these are the rules of chess")),
    }
}

impl Fen {
    fn rights_in(&self, position: &Position) -> impl Iterator<Item = &Right> {
        self.rights.iter().filter(|right| position.variables[right.variable] != 0)
    }

    /// Rights that the board rules out are dropped: many programs write `KQkq` after any board.
    fn read_castling(&self, rules: &Rules, text: &str, position: &mut Position) -> Result<(), InputError> {
        let mut letters = Vec::new();
        for letter in text.chars() {
            match letter {
                '-' => {}
                'K' | 'Q' | 'k' | 'q' => letters.push(letter),
                'A'..='H' | 'a'..='h' => letters.extend(usual_letter(rules, position, letter)?),
                _ => {
                    let shown = text.escape_debug();
                    return refuse(format!("the castling rights are `{shown}`, not `-` or some of KQkq or HAha"));
                }
            }
        }
        for right in &self.rights {
            let holds = letters.contains(&right.letter) && right.missing(rules, position).is_none();
            position.variables[right.variable] = holds.into();
        }
        Ok(())
    }

    /// A square that no pawn has just passed is dropped.
    fn read_passant(&self, rules: &Rules, text: &str, position: &mut Position) -> Result<(), InputError> {
        let board = rules.geometry();
        let Some(field) = board.named(&text.to_ascii_lowercase()) else {
            let message = format!("the en passant square is `{}`, not `-` or a square", text.escape_debug());
            return if text == "-" { Ok(()) } else { refuse(message) };
        };
        if board.row(field) == [5, 2][position.mover.index()] && has_passed(rules, position, board.column(field)) {
            position.variables[self.passant] = board.column(field) as i64 + 1;
        }
        Ok(())
    }
}

impl Notation for Fen {
    fn read(&self, rules: &Rules, text: &str) -> Result<Setup, InputError> {
        if text.eq_ignore_ascii_case("startpos") {
            return Ok(Setup::Board(Position::initial(rules)));
        }
        let mut position = Position::empty(rules);
        // Word processors and web pages turn a lone `-` into a dash.
        let text = text.replace(['–', '—'], "-");
        let operations = split_operations(&text);
        let mut fields = operations[0].split_whitespace();
        read_board(rules, fields.next().unwrap_or_default(), &mut position)?;
        position.mover = match fields.next().map(str::to_ascii_lowercase).as_deref() {
            Some("w" | "white") => Role(0),
            Some("b" | "black") => Role(1),
            Some(other) => return refuse(format!("the side to move is `{}`, not w or b", other.escape_debug())),
            None => return refuse("the side to move is missing: add w or b after the ranks"),
        };
        self.read_castling(rules, fields.next().unwrap_or("-"), &mut position)?;
        self.read_passant(rules, fields.next().unwrap_or("-"), &mut position)?;
        position.clock = read_clock(&fields.collect::<Vec<_>>(), &operations[1..])?;
        Ok(Setup::Board(position))
    }

    fn write(&self, rules: &Rules, position: &Position) -> Option<String> {
        let rank = |cells: &[Piece]| {
            let symbols: String = cells.iter().map(|&piece| rules.symbol(piece)).collect();
            (1..=8).rev().fold(symbols, |text, run| text.replace(&".".repeat(run), &run.to_string()))
        };
        let ranks: Vec<String> = position.cells.chunks(8).rev().map(rank).collect();
        let rights: String = self.rights_in(position).map(|right| right.letter).collect();
        let passant = match position.variables[self.passant] {
            column @ 1..=8 => {
                rules.geometry().name(rules.geometry().field(column as usize - 1, [5, 2][position.mover.index()]))
            }
            _ => "-".to_owned(),
        };
        let (side, rights) = (['w', 'b'][position.mover.index()], if rights.is_empty() { "-" } else { &rights });
        Some(format!("{} {side} {rights} {passant} {} 1", ranks.join("/"), position.clock))
    }

    /// The rules keep the en passant column only where the capture is legal, so that equal positions are equal.
    fn normalize(&self, rules: &Rules, position: &mut Position, successors: &[Position]) {
        let column @ 0..8 = position.variables[self.passant] - 1 else { return };
        let victim = 8 * [4, 3][position.mover.index()] + column as usize;
        let is_taken = successors.iter().any(|next| next.cells[victim] == Piece::NONE);
        if !is_taken || !has_passed(rules, position, column as usize) {
            position.variables[self.passant] = 0;
        }
    }

    fn algebraic(&self) -> Option<&dyn Algebraic> {
        Some(&San)
    }

    fn validate(&self, rules: &Rules, position: &Position, successors: &[Position]) -> Result<(), InputError> {
        for (role, name) in rules.players().iter().enumerate() {
            if kings(rules, position, role) != 1 {
                return refuse(format!("{name} has {} kings, not one", kings(rules, position, role)));
            }
        }
        for right in self.rights_in(position) {
            if let Some((field, symbol)) = right.missing(rules, position) {
                let name = rules.geometry().name(field);
                return refuse(format!("the castling right {} needs `{symbol}` on {name}", right.letter));
            }
        }
        let waiting = 1 - position.mover.index();
        if successors.iter().any(|next| kings(rules, next, waiting) == 0) {
            return refuse(format!("{} is in check, but it is not {0}'s move", rules.players()[waiting]));
        }
        Ok(())
    }

    fn move_name(&self, rules: &Rules, _before: &Position, trace: &Trace) -> String {
        let squares = trace.route().iter().take(2).map(|&field| rules.geometry().name(field));
        squares.chain(trace.placed().map(|piece| rules.symbol(piece).to_ascii_lowercase().to_string())).collect()
    }
}
