//! Tells the notation of a text, and hands it to that parser.

use super::nesting::Parsed;
use super::{Condition, Notation, Sentence, Sheet, Tree, infix, kif};

/// The first line that is no comment in any notation.
fn opening(text: &str) -> &str {
    let mut lines =
        text.lines().map(|line| line.trim_matches(|symbol: char| symbol.is_whitespace() || symbol == '\u{feff}'));
    lines.find(|line| !line.is_empty() && !line.starts_with([';', '%', '#'])).unwrap_or_default()
}

fn is_kif(text: &str) -> bool {
    let has_kif_comment = text.trim_start_matches('\u{feff}').trim_start().starts_with(';');
    let first_word = opening(text).split_whitespace().next().unwrap_or_default();
    first_word.starts_with('(') || (has_kif_comment && !first_word.contains('('))
}

/// Whether rule text is GDL, as opposed to Multigame.
pub fn looks_like_gdl(text: &str) -> bool {
    let code = |line: &str| {
        let code = line.split("//").flat_map(|code| code.split(['#', '%'])).next();
        code.is_some_and(|code| code.contains(":-") || code.contains("==>"))
    };
    is_kif(text) || text.trim_start().starts_with('%') || opening(text).starts_with("role(") || text.lines().any(code)
}

/// Reads a rulesheet in whichever notation it has.
pub(crate) fn read_sheet(text: &str) -> Parsed<Sheet> {
    if is_kif(text) {
        return Ok(Sheet { notation: Notation::Kif, sentences: kif::sentences(text)? });
    }
    let sentences = infix::sentences(text)?;
    let heads = |name| sentences.iter().any(|it| it.head().name() == name && it.head().arguments().len() == 1);
    let is_epilog =
        sentences.iter().any(|it| !matches!(it, Sentence::Rule { .. })) || (heads("legal") && !heads("next"));
    Ok(Sheet { notation: if is_epilog { Notation::Epilog } else { Notation::Infix }, sentences })
}

/// Reads terms one after another, as in a position.
pub(crate) fn read_terms(text: &str, notation: Notation) -> Parsed<Vec<Tree>> {
    if notation == Notation::Kif { kif::terms(text) } else { infix::terms(text) }
}

/// Reads a step: a list with each role's move, or in Epilog the one move.
pub(crate) fn read_step(text: &str, notation: Notation) -> Parsed<Vec<Tree>> {
    match notation {
        Notation::Kif => kif::list(text),
        Notation::Infix => infix::list(text),
        Notation::Epilog => infix::terms(text),
    }
}

/// Reads what a query asks.
pub(crate) fn read_goal(text: &str, notation: Notation) -> Parsed<Condition> {
    if notation == Notation::Kif { kif::goal(text) } else { infix::goal(text) }
}
