//! A chess line: a FEN, then EPD operations or further columns.

use plywood_game::InputError;

use super::cells::{self, integer, is_digits, is_gap, unquoted};
use super::entry::Entry;
use super::moves;
use super::syntax::{Syntax, quoted, refuse};
use crate::notation::{OPCODES, split_operations};

/// The standard's opcodes, the numbered `c0`, `v0` and perft's `D1`.
fn is_opcode(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    OPCODES.split(' ').any(|opcode| opcode == word) || word.strip_prefix(['c', 'v', 'd']).is_some_and(is_digits)
}

/// The gap that the text starts with, its first word, and the rest.
fn next_word(text: &str) -> (&str, &str, &str) {
    let (gap, rest) = text.split_at(text.len() - text.trim_start_matches(is_gap).len());
    let (word, rest) = rest.split_at(rest.find(is_gap).unwrap_or(rest.len()));
    (gap, word, rest)
}

/// The delimiter in a gap, or a space.
fn kind(gap: &str) -> char {
    cells::DELIMITERS.into_iter().find(|&delimiter| gap.contains(delimiter)).unwrap_or(' ')
}

/// `None` if the line has no board.
pub fn read(syntax: Syntax<'_>, text: &str) -> Result<Option<Entry>, InputError> {
    let is_start = |word: &str| word.eq_ignore_ascii_case("startpos");
    let words = cells::words(text);
    let board = words.iter().find(|word| word.matches('/').count() > 4).or(words.iter().find(|word| is_start(word)));
    let Some((board, (before, mut rest))) = board.and_then(|&board| Some((board, text.split_once(board)?))) else {
        return Ok(None);
    };
    if board.contains('.') {
        return Ok(None);
    }
    // Whatever follows the board separates the FEN's fields, and anything else starts a column.
    let (mut fields, separator) = (vec![board], kind(next_word(rest).0));
    while let (gap, word, after) = next_word(rest)
        && (!is_start(board) && !word.is_empty() && kind(gap) == separator)
        && match fields.len() {
            1 | 2 => !is_opcode(word),
            3 => !is_opcode(word) || matches!(word, "c3" | "c6" | "d3" | "d6"),
            4 if separator != ' ' => is_digits(word) && is_digits(next_word(after).1),
            4 | 5 => !word.starts_with(char::is_alphabetic),
            _ => false,
        }
    {
        fields.push(word);
        rest = after;
    }
    if let [_, _, _, _, count] = fields[..]
        && integer(count).zip(syntax.game.profile().draws.clock).is_some_and(|(count, limit)| count >= limit.into())
    {
        return refuse(format!(
            "`{count}` could be the halfmove clock, which draws the game, or a column: add the move number after it, \
             or put a tab before it"
        ));
    }
    let rest = if before.ends_with('"') { rest.strip_prefix('"').unwrap_or(rest) } else { rest };
    let is_keyword = |word: &&str| ["position", "fen", "fen:"].contains(&&*word.to_lowercase());
    let labels = if cells::words(before).iter().all(is_keyword) { "" } else { before.trim_end_matches('"') };
    let mut entry = Entry::at(fields.join(" "));
    let (gap, first, _) = next_word(rest);
    let columns = if matches!(kind(gap), ' ' | ';') || is_opcode(first) {
        read_operations(syntax, rest, &fields, &mut entry)?
    } else {
        cells::split(rest, kind(gap))
    };
    Ok(Some(entry.with_columns(cells::filled(labels)).with_columns(columns)))
}

/// Returns the pieces that are no operations.
fn read_operations(
    syntax: Syntax<'_>,
    text: &str,
    fields: &[&str],
    entry: &mut Entry,
) -> Result<Vec<String>, InputError> {
    let mut columns = Vec::new();
    if text.matches('"').count() % 2 == 1 {
        return refuse("a quote after the position is not closed");
    }
    for (index, piece) in split_operations(text).into_iter().enumerate() {
        let piece = piece.trim_matches(|symbol| is_gap(symbol) && symbol != '"');
        let (_, opcode, operands) = next_word(piece);
        let operand = unquoted(operands.trim());
        let count = |text: &str| {
            integer(text).ok_or_else(|| InputError::new(format!("`{opcode}` takes a number, not {}", quoted(text))))
        };
        let names = || cells::words(operand).into_iter().map(|name| name.trim_end_matches(['!', '?']).to_owned());
        match &*opcode.to_ascii_lowercase() {
            "" => {}
            "id" => entry.id = Some(operand.to_owned()),
            "dm" => entry.expected.set_mate(count(operand)?),
            "bm" if operand.starts_with('#') => entry.expected.set_mate(count(&operand[1..])?),
            "bm" => entry.expected.best_moves.extend(names()),
            "am" => entry.expected.avoid_moves.extend(names()),
            "hmvc" if fields.len() == 4 => entry.position = Some(format!("{} {} 1", fields.join(" "), count(operand)?)),
            "moves" => entry.moves.extend(moves::read(syntax, operand)?),
            _ if index == 0 && is_move(syntax, entry, piece) => {
                return refuse(format!(
                    "{} follows the position: write `moves` before moves to play, or `bm` before a best move",
                    quoted(piece)
                ));
            }
            _ if is_opcode(opcode) => {}
            _ if operands.is_empty() || piece.starts_with('"') => columns.push(unquoted(piece).to_owned()),
            _ => entry.unused.push(piece.to_owned()),
        }
    }
    Ok(columns)
}

fn is_move(syntax: Syntax<'_>, entry: &Entry, text: &str) -> bool {
    let (word, operands) = text.split_once(' ').unwrap_or((text, ""));
    // `c4 "..."` is a comment, and `D3 8902` a count.
    let is_operation = is_opcode(word) && (operands.starts_with('"') || is_digits(operands.trim()));
    let first = moves::read(syntax, text).ok().and_then(|names| names.into_iter().next());
    !is_operation && first.is_some_and(|name| entry.allows(syntax.game, &name))
}
