//! Chess moves in Standard Algebraic Notation (SAN), and the looser forms that people and programs write.

use plywood_multigame::{Algebraic, Position, Rules};

const KNIGHT_LEAPS: [(i8, i8); 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
const DIRECTIONS: [(i8, i8); 8] = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)];

pub struct San;

/// A file and a rank, each from 0.
type Square = (u8, u8);

/// What a move does. Pieces are capital letters, whoever owns them.
#[derive(Clone, Copy)]
struct ChessMove {
    piece: char,
    from: Square,
    to: Square,
    promotion: Option<char>,
    captures: bool,
    castles: bool,
}

/// What a text says of a move.
enum Description {
    Castling { short: bool },
    Move { piece: Option<char>, file: Option<u8>, rank: Option<u8>, to: Square, promotion: Option<char> },
}

fn square(index: usize) -> Square {
    (index as u8 % 8, index as u8 / 8)
}

fn square_name((file, rank): Square) -> [char; 2] {
    [(b'a' + file).into(), (b'1' + rank).into()]
}

impl ChessMove {
    /// `None` for a change that no move of ordinary chess makes, as in a variant.
    fn between(rules: &Rules, before: &Position, after: &Position) -> Option<Self> {
        let is_own = |symbol: char| symbol != '.' && symbol.is_ascii_uppercase() == (before.mover.index() == 0);
        let (mut left, mut reached, mut captures) = (Vec::new(), Vec::new(), 0);
        for (index, (&old, &new)) in before.cells.iter().zip(&after.cells).enumerate().filter(|(_, (a, b))| a != b) {
            let (old, new) = (rules.symbol(old), rules.symbol(new));
            captures += usize::from(old != '.' && !is_own(old));
            left.extend(is_own(old).then(|| (old.to_ascii_uppercase(), square(index))));
            reached.extend(is_own(new).then(|| (new.to_ascii_uppercase(), square(index))));
        }
        let (((piece, from), (becomes, to)), castles) = match (&left[..], &reached[..], captures) {
            (&[start], &[end], 0 | 1) => ((start, end), false),
            (
                &[start @ ('K', _), ('R', _)] | &[('R', _), start @ ('K', _)],
                &[end @ ('K', _), ('R', _)] | &[('R', _), end @ ('K', _)],
                0,
            ) => ((start, end), true),
            _ => return None,
        };
        let promotion = (becomes != piece).then_some(becomes);
        Some(Self { piece, from, to, promotion, captures: captures > 0, castles })
    }

    fn all(rules: &Rules, before: &Position, successors: &[Position]) -> Option<Vec<Self>> {
        successors.iter().map(|after| Self::between(rules, before, after)).collect()
    }

    fn is_short(&self) -> bool {
        self.to.0 > self.from.0
    }

    fn fits(&self, description: &Description) -> bool {
        let (piece, file, rank, to, promotion) = match *description {
            Description::Castling { short } => return self.castles && self.is_short() == short,
            Description::Move { piece, file, rank, to, promotion } => (piece, file, rank, to, promotion),
        };
        let has_origin = file.is_some() && rank.is_some();
        let is_the_piece = match piece {
            None if has_origin => true,
            // A pawn that captures names its file.
            None | Some('P') => self.piece == 'P' && file.unwrap_or(to.0) == self.from.0,
            Some(piece) => self.piece == piece,
        };
        // Some programs write castling as the king's move to its rook.
        let corner = (if self.is_short() { 7 } else { 0 }, self.from.1);
        let arrives = if self.castles { has_origin && [self.to, corner].contains(&to) } else { self.to == to };
        is_the_piece
            && arrives
            && file.is_none_or(|file| file == self.from.0)
            && rank.is_none_or(|rank| rank == self.from.1)
            && promotion.is_none_or(|piece| self.promotion == Some(piece))
    }
}

/// The text without what does not tell moves apart: signs of capture and check, judgements, and `e.p.`.
fn without_marks(text: &str) -> String {
    let is_mark = |symbol: char| "+#!?‼⁇⁈⁉†‡".contains(symbol) || symbol.is_whitespace();
    let text = text.trim().trim_end_matches(is_mark);
    let text = ["e.p.", "e.p", "ep", "E.P."].iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(text);
    let letter = |symbol| "♔♕♖♗♘♙♚♛♜♝♞♟".chars().zip("KQRBNP".chars().cycle()).find(|pair| pair.0 == symbol);
    let kept = text.trim_end_matches(is_mark).chars().filter(|&symbol| !"xX×:-–—=/()".contains(symbol));
    kept.map(|symbol| letter(symbol).map_or(symbol, |pair| pair.1)).collect()
}

/// Reads the squares and the promotion, which follow the piece's letter.
fn describe(piece: Option<char>, rest: &str) -> Option<Description> {
    let rest = rest.to_ascii_lowercase();
    let (squares, promotion) = match rest.as_bytes() {
        [squares @ .., last] if b"qrbnk".contains(last) => (squares, Some(last.to_ascii_uppercase().into())),
        squares => (squares, None),
    };
    let [origin @ .., to_file @ b'a'..=b'h', to_rank @ b'1'..=b'8'] = squares else { return None };
    let (file, rank) = match origin {
        [] => (None, None),
        [file @ b'a'..=b'h'] => (Some(file - b'a'), None),
        [rank @ b'1'..=b'8'] => (None, Some(rank - b'1')),
        [file @ b'a'..=b'h', rank @ b'1'..=b'8'] => (Some(file - b'a'), Some(rank - b'1')),
        _ => return None,
    };
    Some(Description::Move { piece, file, rank, to: (to_file - b'a', to_rank - b'1'), promotion })
}

/// Each way to read a text. There are two only for one like `BXC5`, whose capitals hide what the `B` is.
fn readings(text: &str) -> Vec<Description> {
    let is_all_capitals = !text.contains(|symbol: char| ('a'..='h').contains(&symbol));
    let text = without_marks(text);
    if text.chars().all(|symbol| "Oo0".contains(symbol)) {
        return Vec::from_iter(matches!(text.len(), 2 | 3).then_some(Description::Castling { short: text.len() == 2 }));
    }
    let as_piece = |letter: char| describe(Some(letter.to_ascii_uppercase()), &text[1..]);
    match (text.chars().next(), describe(None, &text)) {
        (Some('B'), Some(squares @ Description::Move { rank: Some(_), .. })) if is_all_capitals => vec![squares],
        (Some('B'), pawn) => as_piece('B').into_iter().chain(pawn.filter(|_| is_all_capitals)).collect(),
        (Some(letter), _) if "KQRNPkqrnp".contains(letter) => Vec::from_iter(as_piece(letter)),
        (_, plain) => Vec::from_iter(plain),
    }
}

fn is_in_check(rules: &Rules, position: &Position) -> bool {
    let is_white = position.mover.index() == 0;
    // The board with the attackers in capitals.
    let at = |(file, rank): (i8, i8)| {
        let is_on_board = (0..8).contains(&file) && (0..8).contains(&rank);
        let symbol = rules.symbol(position.cells[is_on_board.then(|| (8 * rank + file) as usize)?]);
        let is_attacker = symbol.is_ascii_uppercase() != is_white;
        Some(if is_attacker { symbol.to_ascii_uppercase() } else { symbol.to_ascii_lowercase() })
    };
    let Some(king) = (0..64).map(|index| (index % 8, index / 8)).find(|&place| at(place) == Some('k')) else {
        return false;
    };
    let away = |(files, ranks): (i8, i8), steps: i8| at((king.0 + steps * files, king.1 + steps * ranks));
    let slides = |way: (i8, i8)| {
        let nearest = (1..8).map_while(|steps| away(way, steps)).find(|&symbol| symbol != '.');
        nearest.is_some_and(|symbol| symbol == 'Q' || symbol == if way.0 * way.1 == 0 { 'R' } else { 'B' })
    };
    DIRECTIONS.into_iter().any(slides)
        || KNIGHT_LEAPS.into_iter().any(|leap| away(leap, 1) == Some('N'))
        || [-1, 1].into_iter().any(|side| away((side, if is_white { 1 } else { -1 }), 1) == Some('P'))
}

impl Algebraic for San {
    fn read(&self, rules: &Rules, before: &Position, successors: &[Position], text: &str) -> Option<Vec<usize>> {
        let (readings, moves) = (readings(text), ChessMove::all(rules, before, successors)?);
        let fitting = (0..moves.len()).filter(|&index| readings.iter().any(|reading| moves[index].fits(reading)));
        (!readings.is_empty()).then(|| fitting.collect())
    }

    fn write(
        &self,
        rules: &Rules,
        before: &Position,
        successors: &[Position],
        index: usize,
        ends_game: bool,
    ) -> Option<String> {
        let moves = ChessMove::all(rules, before, successors)?;
        let step = moves[index];
        let mut name = String::new();
        if step.castles {
            name += if step.is_short() { "O-O" } else { "O-O-O" };
        } else {
            let [file, rank] = square_name(step.from);
            let is_rival = |it: &&ChessMove| (it.piece, it.to) == (step.piece, step.to) && it.from != step.from;
            let rivals: Vec<Square> = moves.iter().filter(is_rival).map(|rival| rival.from).collect();
            match step.piece {
                'P' => name.extend(step.captures.then_some(file)),
                piece if rivals.is_empty() => name.push(piece),
                piece if rivals.iter().all(|rival| rival.0 != step.from.0) => name.extend([piece, file]),
                piece if rivals.iter().all(|rival| rival.1 != step.from.1) => name.extend([piece, rank]),
                piece => name.extend([piece, file, rank]),
            }
            name.extend(step.captures.then_some('x').into_iter().chain(square_name(step.to)));
            name.extend(step.promotion.into_iter().flat_map(|piece| ['=', piece]));
        }
        name.extend(is_in_check(rules, &successors[index]).then_some(if ends_game { '#' } else { '+' }));
        Some(name)
    }
}
