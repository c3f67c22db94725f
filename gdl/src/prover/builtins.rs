//! What the built-in tests and functions compute.

use plywood_game::Fault;

use crate::program::{Function, Test};
use crate::term::{Term, Terms};

#[inline]
pub(super) fn test(terms: &Terms, test: Test, arguments: &[Term]) -> bool {
    let numbers = || arguments.iter().map(|&term| terms.number(term).unwrap_or(f64::NAN));
    let texts = || arguments.iter().map(|&term| terms.text(term));
    match test {
        Test::Distinct => (1..arguments.len()).all(|at| !arguments[..at].contains(&arguments[at])),
        Test::Leq => numbers().is_sorted(),
        Test::Less => numbers().is_sorted_by(|one, other| one < other),
        Test::Symleq => texts().is_sorted(),
        Test::Symless => texts().is_sorted_by(|one, other| one < other),
    }
}

/// `None` if an argument is no number, or the function has no value there.
pub(super) fn apply(terms: &mut Terms, function: Function, arguments: &[Term]) -> Result<Option<Term>, Fault> {
    let Some(numbers) = arguments.iter().map(|&term| terms.number(term)).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let fold = |combine: fn(f64, f64) -> f64| numbers.iter().copied().reduce(combine);
    let value = match (function, &numbers[..]) {
        (Function::Plus, _) => Some(numbers.iter().sum()),
        (Function::Times, _) => Some(numbers.iter().product()),
        (Function::Minus, [only]) => Some(-only),
        (Function::Minus, _) => fold(|one, other| one - other),
        (Function::Quotient, _) => fold(|one, other| one / other),
        (Function::Floor, [only]) => Some(only.floor()),
        (Function::Floor, _) => None,
        (Function::Max, _) => fold(f64::max),
        (Function::Min, _) => fold(f64::min),
    };
    value.filter(|value| value.is_finite()).map(|value| numeral(terms, value)).transpose()
}

pub(super) fn numeral(terms: &mut Terms, value: f64) -> Result<Term, Fault> {
    // Adding zero turns -0 into 0.
    terms.constant(&(value + 0.0).to_string())
}
