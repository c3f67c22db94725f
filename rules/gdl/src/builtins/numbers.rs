//! Numbers as JavaScript reads, rounds and writes them.

use plywood_game::Fault;
use smallvec::SmallVec;

use crate::term::{Term, Terms};

/// A function's value, if it has one for these arguments.
pub(super) type Value = Result<Option<Term>, Fault>;

pub(crate) fn numeral(terms: &mut Terms, value: f64) -> Result<Term, Fault> {
    terms.constant(&match value.abs() {
        0.0 => "0".to_owned(),
        f64::INFINITY => if value > 0.0 { "infinity" } else { "neginfinity" }.to_owned(),
        1e21.. => format!("{value:e}").replace('e', "e+"),
        ..1e-6 => format!("{value:e}"),
        _ => value.to_string(),
    })
}

/// `None` if one of them is no number.
pub(super) fn read(terms: &Terms, arguments: &[Term]) -> Option<SmallVec<[f64; 4]>> {
    arguments.iter().map(|&term| terms.number(term).or_else(|| number_in_name(terms, term))).collect()
}

/// A few names count as numbers in arithmetic, and so does a name that begins with one, as `3rd` does.
fn number_in_name(terms: &Terms, term: Term) -> Option<f64> {
    match (terms.name(term) == term).then(|| terms.spelling(term))? {
        "blank" | "false" => Some(0.0),
        "true" => Some(1.0),
        "infinity" => Some(f64::INFINITY),
        "neginfinity" => Some(f64::NEG_INFINITY),
        name if name.starts_with(char::is_alphabetic) => None,
        name => (1..=name.len()).rev().find_map(|end| name.get(..end)?.parse().ok()),
    }
}

/// A half goes up, also below zero.
pub(super) fn round(number: f64) -> f64 {
    if number - number.floor() >= 0.5 { number.ceil() } else { number.floor() }
}

pub(super) fn low_bits(number: f64) -> i32 {
    (number % 2f64.powi(32)) as i64 as i32
}

pub(super) fn on_bits(terms: &mut Terms, arguments: &[Term], function: fn(&[i128]) -> Option<i128>) -> Value {
    let is_integer = |term| terms.spelling(term).trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    if !arguments.iter().all(|&term| terms.number(term).is_some() && is_integer(term)) {
        return Ok(None);
    }
    let integers: Option<Vec<_>> = arguments.iter().map(|&term| terms.spelling(term).parse().ok()).collect();
    let value = integers.and_then(|integers| function(&integers)).ok_or(Fault::TermTooLarge)?;
    terms.constant(&value.to_string()).map(Some)
}

/// To the left, or to the right by a negative count.
pub(super) fn shift(bits: i128, count: i128) -> Option<i128> {
    let places = count.unsigned_abs().min(127);
    if count < 0 { Some(bits >> places) } else { Some(bits << places).filter(|it| it >> places == bits && count < 127) }
}

pub(super) fn maximum(numbers: &[f64]) -> f64 {
    numbers.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

pub(super) fn minimum(numbers: &[f64]) -> f64 {
    numbers.iter().copied().fold(f64::INFINITY, f64::min)
}

pub(super) fn mean(numbers: &[f64]) -> f64 {
    numbers.iter().sum::<f64>() / numbers.len() as f64
}

pub(super) fn median(numbers: &[f64]) -> f64 {
    let mut sorted = numbers.to_vec();
    sorted.sort_by(f64::total_cmp);
    let outer = sorted.len().saturating_sub(1) / 2;
    mean(&sorted[outer..sorted.len() - outer])
}

pub(super) fn variance(numbers: &[f64]) -> f64 {
    let middle = mean(numbers);
    mean(&numbers.iter().map(|number| (number - middle) * (number - middle)).collect::<Vec<_>>())
}
