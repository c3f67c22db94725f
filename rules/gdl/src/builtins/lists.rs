//! Lists. `[a,b]` and `a!b!nil` both stand for `cons(a,cons(b,nil))`.

use plywood_game::Fault;

use super::numbers::{Value, numeral};
use crate::term::{Term, Terms};

pub(crate) const CONS: &str = "cons";
pub(crate) const NIL: &str = "nil";

/// A list's first item, and the rest.
pub(super) fn open(terms: &Terms, list: Term) -> Option<(Term, Term)> {
    let &[first, rest] = terms.arguments(list) else { return None };
    (terms.spelling(list) == CONS).then_some((first, rest))
}

/// A list's items, and whether `nil` follows the last.
pub(crate) fn items(terms: &Terms, mut list: Term) -> (Vec<Term>, bool) {
    let mut items = Vec::new();
    while let Some((first, rest)) = open(terms, list) {
        items.push(first);
        list = rest;
    }
    (items, terms.name(list) == list && terms.spelling(list) == NIL)
}

/// The items, if the term is a list to its end.
pub(super) fn whole(terms: &Terms, list: Term) -> Option<Vec<Term>> {
    let (items, is_whole) = items(terms, list);
    is_whole.then_some(items)
}

/// The items before `rest`, or else before `nil`.
pub(crate) fn list(terms: &mut Terms, items: &[Term], rest: Option<Term>) -> Result<Term, Fault> {
    let (cons, rest) = (terms.constant(CONS)?, rest.map_or_else(|| terms.constant(NIL), Ok)?);
    items.iter().try_rfold(rest, |rest, &item| terms.compound(cons, &[item, rest]))
}

pub(super) fn length(terms: &mut Terms, arguments: &[Term]) -> Value {
    match items(terms, arguments[0]) {
        (items, false) if items.is_empty() => terms.constant("false").map(Some),
        (items, _) => numeral(terms, items.len() as f64).map(Some),
    }
}

pub(super) fn append(terms: &mut Terms, arguments: &[Term]) -> Value {
    let leading = arguments[..arguments.len().saturating_sub(1)].iter().map(|&list| whole(terms, list));
    let Some(leading) = leading.collect::<Option<Vec<_>>>() else { return Ok(None) };
    list(terms, &leading.concat(), arguments.last().copied()).map(Some)
}

/// The first argument backwards, before the second if there is one.
pub(super) fn reverse(terms: &mut Terms, arguments: &[Term]) -> Value {
    let Some(mut items) = whole(terms, arguments[0]) else { return Ok(None) };
    items.reverse();
    list(terms, &items, arguments.get(1).copied()).map(Some)
}
