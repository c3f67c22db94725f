//! Chess: positions in FEN or EPD, and moves as UCI writes them.

use plywood_game::{InputError, Role};
use plywood_multigame::{Field, Notation, Piece, Position, Rules, Setup, Trace};

use super::{has_pieces, piece, refuse};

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

impl Fen {
    fn read_castling(&self, text: &str, position: &mut Position) -> Result<(), InputError> {
        if text != "-" && !text.chars().all(|letter| "KQkq".contains(letter)) {
            return refuse(format!("the castling rights are `{}`, not `-` or some of KQkq", text.escape_debug()));
        }
        self.rights.iter().for_each(|right| position.variables[right.variable] = text.contains(right.letter).into());
        Ok(())
    }

    /// The rules keep the column only where a pawn stands ready to capture, so that equal positions are equal.
    fn read_passant(&self, rules: &Rules, text: &str, position: &mut Position) -> Result<(), InputError> {
        if text == "-" {
            return Ok(());
        }
        let board = rules.geometry();
        let (target_row, pawn_row, victim, captor) =
            if position.mover == Role(0) { (5, 4, 'p', 'P') } else { (2, 3, 'P', 'p') };
        let holds = |column: usize, row, symbol| {
            column < 8 && position.cells[board.field(column, row).index()] == piece(rules, symbol)
        };
        let target = board.named(text).filter(|&field| board.row(field) == target_row).map(|field| board.column(field));
        let Some(column) = target.filter(|&column| holds(column, pawn_row, victim) && holds(column, target_row, '.'))
        else {
            return refuse(format!(
                "the en passant square is `{}`, but no pawn has just passed it",
                text.escape_debug()
            ));
        };
        if holds(column.wrapping_sub(1), pawn_row, captor) || holds(column + 1, pawn_row, captor) {
            position.variables[self.passant] = column as i64 + 1;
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
        let mut fields = text.split(';').next().unwrap_or_default().split_whitespace();
        read_board(rules, fields.next().unwrap_or_default(), &mut position)?;
        position.mover = match fields.next() {
            Some("w" | "W") => Role(0),
            Some("b" | "B") => Role(1),
            Some(other) => return refuse(format!("the side to move is `{}`, not w or b", other.escape_debug())),
            None => return refuse("the side to move is missing: add w or b after the ranks".to_owned()),
        };
        self.read_castling(fields.next().unwrap_or("-"), &mut position)?;
        self.read_passant(rules, fields.next().unwrap_or("-"), &mut position)?;
        // EPD has operations, which begin with a letter, in place of the clocks.
        let operations = text.split([' ', '\t', ';']).filter(|word| !word.is_empty());
        let clock = fields.next().filter(|field| !field.starts_with(char::is_alphabetic));
        if let Some(clock) = clock.or_else(|| operations.skip_while(|&word| word != "hmvc").nth(1)) {
            position.clock = clock
                .parse()
                .or_else(|_| refuse(format!("the halfmove clock is `{}`, not a count", clock.escape_debug())))?;
        }
        Ok(Setup::Board(position))
    }

    fn write(&self, rules: &Rules, position: &Position) -> Option<String> {
        let rank = |cells: &[Piece]| {
            let symbols: String = cells.iter().map(|&piece| rules.symbol(piece)).collect();
            (1..=8).rev().fold(symbols, |text, run| text.replace(&".".repeat(run), &run.to_string()))
        };
        let ranks: Vec<String> = position.cells.chunks(8).rev().map(rank).collect();
        let rights: String = self
            .rights
            .iter()
            .filter(|right| position.variables[right.variable] != 0)
            .map(|right| right.letter)
            .collect();
        let passant = match position.variables[self.passant] {
            column @ 1..=8 => {
                rules.geometry().name(rules.geometry().field(column as usize - 1, [5, 2][position.mover.index()]))
            }
            _ => "-".to_owned(),
        };
        let (side, rights) = (['w', 'b'][position.mover.index()], if rights.is_empty() { "-" } else { &rights });
        Some(format!("{} {side} {rights} {passant} {} 1", ranks.join("/"), position.clock))
    }

    fn validate(&self, rules: &Rules, position: &Position, successors: &[Position]) -> Result<(), InputError> {
        for (role, name) in rules.players().iter().enumerate() {
            if kings(rules, position, role) != 1 {
                return refuse(format!("{name} has {} kings, not one", kings(rules, position, role)));
            }
        }
        for right in self.rights.iter().filter(|right| position.variables[right.variable] != 0) {
            if let Some(&(field, symbol)) =
                right.pieces.iter().find(|&&(field, symbol)| position.cells[field.index()] != piece(rules, symbol))
            {
                return refuse(format!(
                    "the castling right {} needs `{symbol}` on {}",
                    right.letter,
                    rules.geometry().name(field)
                ));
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
