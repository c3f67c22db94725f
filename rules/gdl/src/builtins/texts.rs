//! Built-ins that look at how terms are spelled.

use plywood_game::Fault;

use super::lists;
use super::numbers::Value;
use crate::term::{Term, Terms};

/// The longest name that a built-in may make, so that one that doubles at each step meets a limit.
const LONGEST_NAME: usize = 4096;

/// The text by which EpilogJS orders a term: its names, with commas between them.
pub(super) fn flat(terms: &Terms, term: Term) -> String {
    let parts = terms.arguments(term).iter().map(|&part| crate::stack::deeper(|| flat(terms, part)));
    parts.fold(terms.spelling(term).to_owned(), |text, part| text + "," + &part)
}

fn unquoted(terms: &Terms, term: Term) -> String {
    let text = flat(terms, term);
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(&text).to_owned()
}

pub(super) fn name(text: Option<String>, terms: &mut Terms) -> Value {
    let intern =
        |text: String| if text.len() > LONGEST_NAME { Err(Fault::TermTooLarge) } else { terms.constant(&text) };
    text.map(intern).transpose()
}

pub(super) fn sort(terms: &mut Terms, arguments: &[Term]) -> Value {
    let Some(mut items) = lists::whole(terms, arguments[0]) else { return Ok(None) };
    items.sort_by_cached_key(|&item| flat(terms, item));
    lists::list(terms, &items, None).map(Some)
}

pub(super) fn least(terms: &mut Terms, arguments: &[Term]) -> Value {
    Ok(arguments.iter().copied().min_by_key(|&term| flat(terms, term)))
}

pub(super) fn type_of(terms: &mut Terms, arguments: &[Term]) -> Value {
    terms.constant(if terms.name(arguments[0]) == arguments[0] { "symbol" } else { "funterm" }).map(Some)
}

pub(super) fn append(terms: &Terms, arguments: &[Term]) -> Option<String> {
    Some(format!("\"{}\"", arguments.iter().map(|&term| unquoted(terms, term)).collect::<String>()))
}

pub(super) fn join(terms: &Terms, arguments: &[Term]) -> Option<String> {
    let words: Vec<_> = lists::whole(terms, arguments[0])?.into_iter().map(|term| unquoted(terms, term)).collect();
    Some(format!("\"{}\"", words.join(" ")))
}

/// A name that begins with `_` would be a variable.
pub(super) fn symbolize(terms: &Terms, arguments: &[Term]) -> Option<String> {
    let text = (terms.name(arguments[0]) == arguments[0]).then(|| terms.spelling(arguments[0]))?;
    let name = text.replace(|symbol: char| !symbol.is_ascii_alphanumeric() && symbol != '_', "").to_lowercase();
    name.starts_with(char::is_alphanumeric).then_some(name)
}
