//! Games in PGN, and in PDN, which has the same form: tags, then moves, then a result.

use plywood_game::{InputError, Record};

use super::cells::{is_digits, words};
use super::entry::{BadLine, Entry};
use super::moves::{self, Movetext};
use super::syntax::{Notation, Syntax, quoted, refuse};

/// PDN's number for checkers on 64 fields.
const ENGLISH_DRAUGHTS: &str = "21";

struct Tag {
    line: usize,
    /// In lower case.
    name: String,
    value: String,
}

/// A game that is being read.
pub struct Pgn {
    line: usize,
    tags: Vec<Tag>,
    movetext: Movetext,
    bad_tag: Option<BadLine>,
}

/// The name of the tag that the text starts with, and what follows its opening quote.
fn tag_start(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.strip_prefix('[')?.split_once('"')?;
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|symbol| symbol.is_alphanumeric() || symbol == '_');
    is_name(name.trim()).then(|| (name.trim(), rest))
}

pub fn is_tag(text: &str) -> bool {
    tag_start(text).is_some()
}

/// Whether a line opens with move 1, and is not the first of a numbered list of positions or transcripts.
pub fn is_first_move(syntax: Syntax<'_>, text: &str) -> bool {
    let first = text.strip_prefix("1.").and_then(|rest| words(rest).first().copied());
    syntax.has_movetext() && first.is_some_and(|word| word.len() < 8 && !word.starts_with('.') && !word.contains(':'))
}

impl Pgn {
    pub fn new(line: usize) -> Self {
        Self { line, tags: Vec::new(), movetext: Movetext::default(), bad_tag: None }
    }

    /// Whether this line belongs to the next game, although this one has had no result.
    pub fn ends_before(&self, syntax: Syntax<'_>, text: &str) -> bool {
        let Some((name, _)) = tag_start(text) else {
            return self.movetext.is_in_main_line() && !self.movetext.moves.is_empty() && is_first_move(syntax, text);
        };
        // A comment that is never closed must not swallow the games after it. Tags such as `Annotator` do come twice.
        let earlier = self.tags.iter().position(|tag| tag.name.eq_ignore_ascii_case(name));
        let is_repeated = earlier.is_some_and(|at| at == 0 || ["event", "fen"].contains(&&*self.tags[at].name));
        is_repeated || !self.movetext.moves.is_empty() && !self.movetext.is_in_comment()
    }

    /// Reads a line. If the game ends on it, this returns the rest of the line.
    pub fn read<'t>(&mut self, syntax: Syntax<'_>, mut text: &'t str, line: usize) -> Option<&'t str> {
        while !self.movetext.is_in_comment() && text.starts_with('[') {
            let tag = tag_start(text).and_then(|(name, rest)| {
                let mut ends = rest.match_indices('"').filter_map(|(end, _)| {
                    Some((name, &rest[..end], rest[end + 1..].trim_start().strip_prefix(']')?.trim_start()))
                });
                // Not every program escapes the quotes in a value.
                ends.find(|(_, _, after)| is_tag(after) || !after.ends_with("\"]"))
            });
            let Some((name, value, rest)) = tag else {
                let cause = format!("{} is not a tag of the form `[Name \"value\"]`", quoted(text));
                self.bad_tag.get_or_insert(BadLine::new(line, cause));
                return None;
            };
            self.tags.push(Tag { line, name: name.to_lowercase(), value: value.trim().replace("\\\"", "\"") });
            text = rest;
        }
        if !self.movetext.is_in_comment() && text.starts_with(['%', '#']) {
            return None;
        }
        self.movetext.read(syntax, text, line, true)
    }

    /// Whether it has had only comments, as there may be between games.
    pub fn is_empty(&self) -> bool {
        self.tags.is_empty()
            && self.movetext.moves.is_empty()
            && self.bad_tag.is_none()
            && self.movetext.check().is_ok()
    }

    pub fn finish(self, syntax: Syntax<'_>) -> Result<Entry, BadLine> {
        self.bad_tag.map_or(Ok(()), Err)?;
        self.movetext.check()?;
        let find = |name: &str| self.tags.iter().find(|tag| tag.name == name && !tag.value.is_empty());
        for tag in &self.tags {
            check_tag(syntax, tag, find("fen").is_some()).map_err(|cause| BadLine::new(tag.line, cause))?;
        }
        let id = ["id", "gameid", "puzzleid"].into_iter().find_map(find).map(|tag| tag.value.clone());
        let position = find("fen").map(|tag| tag.value.clone());
        let mut entry = Entry { line: Some(self.line), id, position, ..Entry::default() };
        let mut record = Record::read(syntax.game, entry.position.as_deref(), &[])
            .map_err(|cause| BadLine::new(find("fen").map_or(self.line, |tag| tag.line), cause))?;
        for ((line, name), ply) in self.movetext.moves.iter().zip(1..) {
            let played = moves::play(syntax, &mut record, name);
            let bad = |cause| BadLine::new(*line, format!("ply {ply} of the game from line {}: {cause}", self.line));
            entry.moves.extend(played.map_err(bad)?);
        }
        Ok(entry)
    }
}

/// Refuses a game that was played by other rules, since its moves may well be legal by these.
fn check_tag(syntax: Syntax<'_>, tag: &Tag, has_fen: bool) -> Result<(), InputError> {
    let value = tag.value.to_lowercase();
    let kind = words(&value).first().copied().unwrap_or_default();
    match (tag.name.as_str(), syntax.notation) {
        ("setup", _) if value == "1" && !has_fen => refuse("the game is set up from a position, but has no FEN tag"),
        ("variant", Notation::Fen)
            if !matches!(&*value, "" | "?" | "standard" | "normal" | "chess" | "from position" | "fromposition") =>
        {
            refuse(format!("the game is of the variant {}, and only standard games are read", quoted(&tag.value)))
        }
        ("gametype", Notation::Pdn) if syntax.size == 64 && is_digits(kind) && kind != ENGLISH_DRAUGHTS => {
            refuse(format!("the GameType is {kind}, and checkers is {ENGLISH_DRAUGHTS}"))
        }
        _ => Ok(()),
    }
}
