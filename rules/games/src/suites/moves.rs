//! Moves as people write them down.

use plywood_game::{InputError, Record};

use super::cells::{self, is_digits};
use super::entry::{BadLine, Entry};
use super::syntax::{Notation, Syntax, quoted, refuse};
use crate::LoadedGame;

const PASS: &str = "pass";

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

/// The moves in a text, without any move numbers, comments, variations and result that the game's notation has.
pub fn read_moves(game: &LoadedGame, text: &str) -> Result<Vec<String>, InputError> {
    read(Syntax::of(game), text)
}

/// The moves in a file that has one or several a line, and `#` comments. Each comes with its line.
pub fn read_move_list(game: &LoadedGame, text: &str) -> Result<Vec<(usize, String)>, BadLine> {
    let (syntax, mut moves) = (Syntax::of(game), Vec::new());
    for (line, number) in text.lines().zip(1..) {
        let line = cells::bare(cells::split_comment(line).0);
        if !line.starts_with(['#', '%']) {
            let names = read(syntax, &line).map_err(|cause| BadLine { line: number, cause })?;
            moves.extend(names.into_iter().map(|name| (number, name)));
        }
    }
    Ok(moves)
}

/// Plays a move of [`read_moves`], and returns the moves played: a transcript leaves forced passes out.
pub fn play_written(game: &LoadedGame, record: &mut Record, name: &str) -> Result<Vec<String>, InputError> {
    play(Syntax::of(game), record, name)
}

impl Entry {
    /// Plays on with moves of [`read_moves`].
    pub fn play_on(&mut self, game: &LoadedGame, names: &[String]) -> Result<(), InputError> {
        if names.is_empty() {
            return Ok(());
        }
        let mut record = self.record(&**game.game())?;
        self.moves.extend(play_all(Syntax::of(game), &mut record, names)?);
        // The answer was for the position before these moves.
        self.expected = Default::default();
        Ok(())
    }
}

pub(super) fn read(syntax: Syntax<'_>, text: &str) -> Result<Vec<String>, InputError> {
    if !syntax.has_movetext() {
        let each = split_moves(text).into_iter().flat_map(|word| match syntax.notation {
            Notation::Columns if is_digits(&word) => word.chars().map(String::from).collect(),
            _ => vec![word],
        });
        return Ok(each.collect());
    }
    let mut movetext = Movetext::default();
    for line in text.lines() {
        // A semicolon here is likelier to separate moves than to start a comment that hides them.
        let mut rest = line;
        while let Some(after) = movetext.read(syntax, rest, 0, false) {
            rest = after;
        }
    }
    movetext.check().map_err(|bad| bad.cause)?;
    Ok(movetext.moves.into_iter().map(|(_, name)| name).collect())
}

pub(super) fn play(syntax: Syntax<'_>, record: &mut Record, name: &str) -> Result<Vec<String>, InputError> {
    let game = syntax.game;
    let Err(error) = record.play_recorded(game, name) else { return Ok(vec![name.to_owned()]) };
    if syntax.notation != Notation::Obf {
        return Err(error);
    }
    // Some servers close a game with a pass by each side.
    if name == PASS && record.end(game)?.is_some() {
        return Ok(Vec::new());
    }
    record.play_recorded(game, PASS).map_err(|_| error)?;
    record.play_recorded(game, name)?;
    Ok(vec![PASS.to_owned(), name.to_owned()])
}

pub(super) fn play_all(syntax: Syntax<'_>, record: &mut Record, names: &[String]) -> Result<Vec<String>, InputError> {
    let mut played = Vec::new();
    for (name, number) in names.iter().zip(1..) {
        played.extend(play(syntax, record, name).or_else(|error| refuse(format!("move {number}: {error}")))?);
    }
    Ok(played)
}

/// The moves of an Othello transcript such as `f5d6PAc3`, if the word is one.
pub(super) fn transcript(word: &str) -> Option<Vec<String>> {
    let (word, mut moves) = (word.to_ascii_lowercase(), Vec::new());
    let mut rest = word.as_str();
    while !rest.is_empty() {
        if let Some(after) = [PASS, "pa", "ps", "--"].into_iter().find_map(|pass| rest.strip_prefix(pass)) {
            moves.push(PASS.to_owned());
            rest = after;
            continue;
        }
        let row = rest.strip_prefix(|column: char| column.is_ascii_lowercase())?;
        let after = row.trim_start_matches(|digit: char| digit.is_ascii_digit());
        (after.len() < row.len()).then(|| moves.push(rest[..rest.len() - after.len()].to_owned()))?;
        rest = after;
    }
    Some(moves)
}

/// The main line of a game in PGN or PDN, read a line at a time.
#[derive(Default)]
pub(super) struct Movetext {
    /// Each move with its line.
    pub moves: Vec<(usize, String)>,
    /// The lines on which the open comment and the open variations began.
    comment: Option<usize>,
    variations: Vec<usize>,
    has_result: bool,
    fault: Option<BadLine>,
}

impl Movetext {
    pub fn is_in_comment(&self) -> bool {
        self.comment.is_some()
    }

    pub fn is_in_main_line(&self) -> bool {
        self.comment.is_none() && self.variations.is_empty()
    }

    /// Reads up to the game's result, and returns what follows it, if the line has one.
    pub fn read<'t>(&mut self, syntax: Syntax<'_>, mut text: &'t str, line: usize, in_file: bool) -> Option<&'t str> {
        loop {
            if self.comment.is_some() {
                (text, self.comment) = (text.split_once('}')?.1, None);
            }
            let is_gap = |symbol: char| symbol.is_whitespace() || symbol == ',';
            text = text.trim_start_matches(is_gap);
            let first = text.chars().next()?;
            let mut length = first.len_utf8();
            match first {
                ';' if in_file => return None,
                ';' => {}
                '{' => self.comment = Some(line),
                '(' => self.variations.push(line),
                ')' if self.variations.pop().is_some() => {}
                ')' | '}' => self.fail(line, format!("this `{first}` closes nothing")),
                _ => {
                    let rest = &text[length..];
                    length += rest.find(|symbol| is_gap(symbol) || "{}();$".contains(symbol)).unwrap_or(rest.len());
                    let word = &text[..length];
                    if self.variations.is_empty() && is_result(syntax, word) {
                        self.has_result = true;
                        return Some(&text[length..]);
                    }
                    // PGN's move numbers need no full stop.
                    let is_number = in_file && syntax.notation == Notation::Fen && is_digits(word);
                    if self.variations.is_empty() && !is_number {
                        self.take(syntax, word, line);
                    }
                }
            }
            text = &text[length..];
        }
    }

    /// The first fault, with its line.
    pub fn check(&self) -> Result<(), BadLine> {
        let comment = self.comment.map(|line| BadLine::new(line, "a comment has no `}`"));
        let variation = self.variations.first().map(|&line| BadLine::new(line, "a variation has no `)`"));
        self.fault.clone().or(comment).or(variation).map_or(Ok(()), Err)
    }

    fn take(&mut self, syntax: Syntax<'_>, word: &str, line: usize) {
        let after_number = word.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let name = if after_number.starts_with(['.', '…']) { after_number } else { word };
        let name = name.trim_start_matches(['.', '…']).trim_end_matches(['!', '?', '*']);
        // PDN may have spaces within a move: `11 - 15`.
        if let Some((_, last)) = self.moves.last_mut().filter(|_| syntax.notation == Notation::Pdn)
            && (last.ends_with(['-', 'x']) || is_digits(last) && name.starts_with(['-', 'x']))
        {
            return last.push_str(name);
        }
        let bare = name.trim_end_matches(|symbol| "+-=/#±∓⩲⩱∞".contains(symbol));
        let is_glyph = bare.strip_prefix('$').is_some_and(is_digits) || bare.is_empty() && name != "--";
        if is_glyph || bare == "N" || bare.eq_ignore_ascii_case("e.p.") {
            return;
        }
        let name = if syntax.notation == Notation::Fen && !bare.is_empty() { bare } else { name };
        if self.has_result {
            self.fail(line, format!("{} comes after the game's result", quoted(word)));
        }
        let names = transcript(name).filter(|_| syntax.notation == Notation::Obf);
        self.moves.extend(names.unwrap_or_else(|| vec![name.to_owned()]).into_iter().map(|name| (line, name)));
    }

    fn fail(&mut self, line: usize, cause: String) {
        self.fault.get_or_insert(BadLine::new(line, cause));
    }
}

fn is_result(syntax: Syntax<'_>, word: &str) -> bool {
    let word = word.replace('\u{2013}', "-");
    matches!(&*word, "*" | "1-0" | "0-1" | "1/2-1/2" | "1/2" | "½-½")
        || match syntax.notation {
            Notation::Pdn => matches!(&*word, "2-0" | "0-2" | "1-1" | "0-0"),
            Notation::Obf => word.split_once('-').is_some_and(|(black, white)| is_digits(black) && is_digits(white)),
            _ => false,
        }
}
