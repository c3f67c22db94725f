//! An Othello line: a board with the scores of its moves, as in `.obf` files, or the transcript of a game.

use plywood_game::InputError;

use super::cells::{self, integer};
use super::entry::Entry;
use super::moves;
use super::syntax::{Syntax, quoted, refuse};

/// Reads scores such as `G8:+18; H1:+12`, and returns the pieces that are none.
pub fn move_scores(text: &str) -> (Vec<(String, i32)>, Vec<String>) {
    let (mut scores, mut others) = (Vec::new(), Vec::new());
    let text = text.split(':').map(str::trim).collect::<Vec<_>>().join(":");
    for word in cells::words(&text) {
        match word.split_once(':').and_then(|(name, score)| Some((name, integer(score)?))) {
            Some((name, score)) => {
                let spelled = moves::transcript(name).filter(|names| names.len() == 1);
                scores.push((spelled.map_or(name.to_owned(), |names| names.concat()), score));
            }
            None => others.push(word.to_owned()),
        }
    }
    (scores, others)
}

pub fn read(syntax: Syntax<'_>, text: &str) -> Result<Entry, InputError> {
    let words = cells::words(text);
    let is_fields = |word: &&str| word.chars().all(|symbol| "XOxo*-._/".contains(symbol));
    let fields = |words: &[&str]| words.iter().map(|word| word.replace('/', "").len()).sum::<usize>();
    let start = words.iter().position(is_fields).unwrap_or(words.len());
    let run = words[start..].iter().take_while(|word| is_fields(word)).count();
    if fields(&words[start..start + run]) < syntax.size {
        return read_transcript(syntax, text, &words);
    }
    let end =
        (start..words.len()).find(|&last| fields(&words[start..=last]) > syntax.size).map_or(words.len(), |it| it + 1);
    let mut entry = Entry::at(words[start..end].join(" "));
    let (scores, mut columns) = move_scores(&words[end..].join(" "));
    if let Some(first) = columns.first().filter(|first| !text.contains(';') && is_moves(syntax, first)) {
        return refuse(format!("{} follows the position: write `moves` before moves to play", quoted(first)));
    }
    // A number without a sign may be an id, unless the line has one already.
    let is_score = |word: &String| integer(word).is_some() && (start > 0 || !cells::is_digits(word) || word == "0");
    entry.expected.score = columns.iter().position(is_score).and_then(|place| integer(&columns.remove(place)));
    entry.expected.set_move_scores(scores);
    Ok(entry.with_columns([words[..start].join(" "), columns.join(" ")]))
}

fn is_moves(syntax: Syntax<'_>, word: &str) -> bool {
    let is_field = |name: &String| name == "pass" || syntax.rules.is_some_and(|it| it.geometry().named(name).is_some());
    moves::transcript(word).is_some_and(|names| names.first().is_some_and(is_field))
}

/// An id may come before the moves, and numbers such as the final count after them.
fn read_transcript(syntax: Syntax<'_>, text: &str, words: &[&str]) -> Result<Entry, InputError> {
    let cells = cells::filled(text);
    // Among several columns, the game is the longest. Cells of one move each are one game.
    let game = cells.iter().filter(|cell| cells::words(cell).iter().all(|word| is_moves(syntax, word)));
    if let Some(game) = game.max_by_key(|cell| cell.len()).filter(|_| cells.len() > 1)
        && let moves = moves::read(syntax, game)?
        && moves.len() > 1
    {
        return Ok(Entry { moves, ..Entry::default() }.with_columns(cells.iter().filter(|&cell| cell != game)));
    }
    let is_number = |word: &&&str| !word.contains(char::is_alphabetic) && word.contains(|it: char| it.is_ascii_digit());
    let is_field = |word: &str| word.get(..2).is_some_and(|it| is_moves(syntax, it));
    let is_name = |word: &&&str| !is_field(word) && words.get(1).is_some_and(|next| next.len() > 4);
    let start = words.iter().take(1).filter(|word| is_number(word) || is_name(word)).count();
    let end = words.len() - words[start..].iter().rev().take_while(is_number).count();
    if !words[start..end].first().is_some_and(|word| is_field(word)) {
        return Ok(Entry::at(text));
    }
    let mut entry = Entry { moves: moves::read(syntax, &words[start..end].join(" "))?, ..Entry::default() };
    entry.unused.extend(words[end..].iter().map(|&word| word.to_owned()));
    Ok(entry.with_columns(&words[..start]))
}
