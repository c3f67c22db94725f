//! Othello games in the Generic Game Format: `(;GM[Othello]BO[8 ... *]B[f5//1.2]W[d6];)`.

use plywood_game::{InputError, Record, Role};

use super::cells::is_digits;
use super::entry::Entry;
use super::moves;
use super::syntax::{Syntax, quoted, refuse};

/// The text from the `(;` that opens a game. A server's archive has a count of games before it.
pub fn start(line: &str) -> Option<&str> {
    let (before, game) = line.split_at(line.find("(;")?);
    (before.is_empty() || is_digits(before.trim())).then_some(game)
}

/// The place just after the `;)` that closes the game.
pub fn end(text: &str) -> Option<usize> {
    let is_in_value = |at: usize| text[..at].rfind('[') > text[..at].rfind(']');
    text.match_indices(";)").map(|found| found.0).find(|&at| at > 1 && !is_in_value(at)).map(|at| at + 2)
}

/// Reads a game from its `(;` to its `;)`.
pub fn read(syntax: Syntax<'_>, text: &str) -> Result<Entry, InputError> {
    let (mut entry, mut record) = (Entry::default(), Record::new(syntax.game.initial()));
    let (mut rest, mut count) = (text[2..text.len() - 2].trim(), 0);
    while !rest.is_empty() {
        let property = rest.split_once('[').and_then(|(name, rest)| Some((name.trim(), rest.split_once(']')?)));
        let is_name = |name: &str| name.chars().all(|symbol| symbol.is_ascii_alphanumeric());
        let Some((name, (value, after))) = property.filter(|property| is_name(property.0)) else {
            return refuse(format!("{} is not a property of the form `NAME[value]`", quoted(rest)));
        };
        let (name, value) = (name.to_ascii_uppercase(), value.trim());
        rest = after.trim_start();
        match name.as_str() {
            "GM" if !["othello", "reversi"].contains(&&*value.to_lowercase()) => {
                return refuse(format!("the game is {}, not Othello", quoted(value)));
            }
            "TY" if value.contains(['a', 'A']) => {
                return refuse(format!("the type {} is anti-Othello, where fewer discs win", quoted(value)));
            }
            "BO" => {
                let (width, board) = value.split_once(char::is_whitespace).unwrap_or((value, ""));
                if width.parse() != Ok(syntax.columns) {
                    return refuse(format!("the board is {} fields wide, not {}", quoted(width), syntax.columns));
                } else if count > 0 {
                    return refuse("the board comes after a move");
                }
                let board = board.split_whitespace().collect::<Vec<_>>().join(" ");
                (record, entry.position) = (Record::read(syntax.game, Some(&board), &[])?, Some(board));
            }
            "B" | "W" => {
                count += 1;
                let played = play(syntax, &mut record, Role((name == "W").into()), value);
                entry.moves.extend(played.or_else(|cause| refuse(format!("move {count}: {cause}")))?);
            }
            _ => {}
        }
    }
    Ok(entry)
}

/// A move may be followed by `/evaluation/seconds`.
fn play(syntax: Syntax<'_>, record: &mut Record, role: Role, value: &str) -> Result<Vec<String>, InputError> {
    let written = value.split('/').next().unwrap_or_default().trim();
    let names = moves::transcript(written).unwrap_or_default();
    let [name] = &names[..] else { return refuse(format!("{} is not a move", quoted(written))) };
    let is_to_move = record.state().mover() == Some(role);
    let played = moves::play(syntax, record, name)?;
    // After an implied pass, the move is the other side's.
    if !played.is_empty() && is_to_move != (played.len() == 1) {
        return refuse(format!("{} is given to the side that is not to move", quoted(written)));
    }
    Ok(played)
}
