//! Every built-in, by name.

use std::ops::RangeInclusive;

use super::lists::{self, CONS, NIL};
use super::numbers::{self, Value, numeral};
use super::texts;
use crate::term::{Term, Terms};

/// The names that a built-in can give as its value, or reads as a number, without the rules having them.
pub(crate) const VALUES: [&str; 9] =
    [CONS, NIL, "true", "false", "blank", "infinity", "neginfinity", "symbol", "funterm"];

/// A built-in that holds or not of known terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    /// All differ.
    Distinct,
    Leq,
    Less,
    Symleq,
    Symless,
}

/// A function of known terms, as its place in [`FUNCTIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Function(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuiltIn {
    Test(Test),
    Function(Function),
    Same,
    Member,
    Exists,
    Evaluate,
    Countofall,
    Setofall,
    Map,
    If,
    /// One of EpilogJS that Plywood does not have, and why.
    Lacking(&'static str),
}

const ANY: usize = usize::MAX;

const CHANCE: BuiltIn =
    BuiltIn::Lacking("its value is random, and a game's rules must give the same answers each time");
const CLOCK: BuiltIn = BuiltIn::Lacking("it depends on the clock or the time zone");
const PARSING: BuiltIn = BuiltIn::Lacking("it reads, writes or matches text");
const ARRAYS: BuiltIn = BuiltIn::Lacking("it works on JavaScript arrays");

/// All but the functions, each with the arguments that it takes as a condition. `if` is never one.
static OTHERS: &[(&str, RangeInclusive<usize>, BuiltIn)] = &[
    ("distinct", 2..=2, BuiltIn::Test(Test::Distinct)),
    ("mutex", 0..=ANY, BuiltIn::Test(Test::Distinct)),
    ("leq", 2..=2, BuiltIn::Test(Test::Leq)),
    ("less", 2..=2, BuiltIn::Test(Test::Less)),
    ("symleq", 2..=2, BuiltIn::Test(Test::Symleq)),
    ("symless", 2..=2, BuiltIn::Test(Test::Symless)),
    ("same", 2..=2, BuiltIn::Same),
    ("member", 2..=2, BuiltIn::Member),
    ("exists", 2..=2, BuiltIn::Exists),
    ("evaluate", 2..=2, BuiltIn::Evaluate),
    ("countofall", 3..=3, BuiltIn::Countofall),
    ("setofall", 3..=3, BuiltIn::Setofall),
    ("map", 3..=3, BuiltIn::Map),
    ("if", 1..=ANY, BuiltIn::If),
    ("random", 1..=ANY, CHANCE),
    ("choose", 3..=3, CHANCE),
    ("timestamp", 1..=1, CLOCK),
    ("maketimestamp", 7..=7, CLOCK),
    ("getyear", 2..=2, CLOCK),
    ("getmonth", 2..=2, CLOCK),
    ("getdate", 2..=2, CLOCK),
    ("gethour", 2..=2, CLOCK),
    ("getminute", 2..=2, CLOCK),
    ("getsecond", 2..=2, CLOCK),
    ("matches", 2..=ANY, PARSING),
    ("submatches", 3..=3, PARSING),
    ("readstring", 2..=2, PARSING),
    ("readstringall", 2..=2, PARSING),
    ("stringify", 2..=2, PARSING),
    ("stringifyall", 2..=2, PARSING),
    ("newsymbolize", 2..=2, PARSING),
    ("listify", 2..=2, ARRAYS),
    ("delistify", 2..=2, ARRAYS),
];

/// What a function takes, and how it finds its value.
enum Method {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    /// Any number of numbers, combined from the left with this start.
    Fold(f64, fn(f64, f64) -> f64),
    /// One number or more, combined from the left.
    Reduce(fn(f64, f64) -> f64),
    /// One list of numbers.
    Statistic(fn(&[f64]) -> f64),
    /// So many integers. `None` stands for an overflow.
    Bits(usize, fn(&[i128]) -> Option<i128>),
    Terms(RangeInclusive<usize>, fn(&mut Terms, &[Term]) -> Value),
    /// Likewise, but the value is a name made of the arguments' letters.
    Spelling(RangeInclusive<usize>, fn(&Terms, &[Term]) -> Option<String>),
}

/// `libm` gives the same last digit on every machine of a cluster, which the system's library does not.
static FUNCTIONS: &[(&str, Method)] = &[
    ("plus", Method::Fold(0.0, |one, other| one + other)),
    ("times", Method::Fold(1.0, |one, other| one * other)),
    ("minus", Method::Reduce(|one, other| one - other)),
    ("quotient", Method::Reduce(|one, other| one / other)),
    ("remainder", Method::Reduce(|one, other| one % other)),
    ("max", Method::Fold(f64::NEG_INFINITY, f64::max)),
    ("min", Method::Fold(f64::INFINITY, f64::min)),
    ("hypot", Method::Fold(0.0, libm::hypot)),
    ("abs", Method::Unary(f64::abs)),
    ("sign", Method::Unary(|number| if number == 0.0 { 0.0 } else { number.signum() })),
    ("floor", Method::Unary(f64::floor)),
    ("ceil", Method::Unary(f64::ceil)),
    ("trunc", Method::Unary(f64::trunc)),
    ("round", Method::Unary(numbers::round)),
    ("fround", Method::Unary(|number| (number as f32).into())),
    ("pow", Method::Binary(libm::pow)),
    ("sqrt", Method::Unary(f64::sqrt)),
    ("cbrt", Method::Unary(libm::cbrt)),
    ("exp", Method::Unary(libm::exp)),
    ("expm1", Method::Unary(libm::expm1)),
    ("log", Method::Unary(libm::log)),
    ("log1p", Method::Unary(libm::log1p)),
    ("log2", Method::Unary(libm::log2)),
    ("log10", Method::Unary(libm::log10)),
    ("sin", Method::Unary(libm::sin)),
    ("cos", Method::Unary(libm::cos)),
    ("tan", Method::Unary(libm::tan)),
    ("asin", Method::Unary(libm::asin)),
    ("acos", Method::Unary(libm::acos)),
    ("atan", Method::Unary(libm::atan)),
    ("atan2", Method::Binary(libm::atan2)),
    ("sinh", Method::Unary(libm::sinh)),
    ("cosh", Method::Unary(libm::cosh)),
    ("tanh", Method::Unary(libm::tanh)),
    ("asinh", Method::Unary(libm::asinh)),
    ("acosh", Method::Unary(libm::acosh)),
    ("atanh", Method::Unary(libm::atanh)),
    ("clz32", Method::Unary(|number| numbers::low_bits(number).leading_zeros().into())),
    ("imul", Method::Binary(|one, other| numbers::low_bits(one).wrapping_mul(numbers::low_bits(other)).into())),
    ("bitand", Method::Bits(2, |pair| Some(pair[0] & pair[1]))),
    ("bitior", Method::Bits(2, |pair| Some(pair[0] | pair[1]))),
    ("bitxor", Method::Bits(2, |pair| Some(pair[0] ^ pair[1]))),
    ("bitnot", Method::Bits(1, |only| Some(!only[0]))),
    ("bitlsh", Method::Bits(2, |pair| numbers::shift(pair[0], pair[1]))),
    ("sum", Method::Statistic(|numbers| numbers.iter().sum())),
    ("maximum", Method::Statistic(numbers::maximum)),
    ("minimum", Method::Statistic(numbers::minimum)),
    ("range", Method::Statistic(|numbers| numbers::maximum(numbers) - numbers::minimum(numbers))),
    ("midrange", Method::Statistic(|numbers| (numbers::maximum(numbers) + numbers::minimum(numbers)) / 2.0)),
    ("mean", Method::Statistic(numbers::mean)),
    ("median", Method::Statistic(numbers::median)),
    ("variance", Method::Statistic(numbers::variance)),
    ("stddev", Method::Statistic(|numbers| numbers::variance(numbers).sqrt())),
    ("length", Method::Terms(1..=1, lists::length)),
    ("first", Method::Terms(1..=1, |terms, list| Ok(lists::open(terms, list[0]).map(|pair| pair.0)))),
    ("rest", Method::Terms(1..=1, |terms, list| Ok(lists::open(terms, list[0]).map(|pair| pair.1)))),
    ("last", Method::Terms(1..=1, |terms, list| Ok(lists::whole(terms, list[0]).and_then(|mut all| all.pop())))),
    ("append", Method::Terms(0..=ANY, lists::append)),
    ("reverse", Method::Terms(1..=1, lists::reverse)),
    ("revappend", Method::Terms(2..=2, lists::reverse)),
    ("sort", Method::Terms(1..=1, texts::sort)),
    ("stringmin", Method::Terms(2..=2, texts::least)),
    ("hastype", Method::Terms(1..=1, texts::type_of)),
    ("stringappend", Method::Spelling(0..=ANY, texts::append)),
    ("stringjoin", Method::Spelling(1..=1, texts::join)),
    ("symbolize", Method::Spelling(1..=1, texts::symbolize)),
];

impl BuiltIn {
    /// The built-in of this name, and the arguments that it takes as a condition. There a function has its value last.
    pub fn named(name: &str) -> Option<(Self, RangeInclusive<usize>)> {
        if let Some((_, arity, built_in)) = OTHERS.iter().find(|other| other.0 == name) {
            return Some((*built_in, arity.clone()));
        }
        let place = FUNCTIONS.iter().position(|function| function.0 == name)?;
        let (least, most) = match &FUNCTIONS[place].1 {
            Method::Unary(_) | Method::Statistic(_) => (1, 1),
            Method::Binary(_) => (2, 2),
            Method::Fold(..) => (0, ANY),
            Method::Reduce(_) => (1, ANY),
            Method::Bits(count, _) => (*count, *count),
            Method::Terms(arity, _) | Method::Spelling(arity, _) => arity.clone().into_inner(),
        };
        Some((Self::Function(Function(place)), least + 1..=most.saturating_add(1)))
    }

    /// Whether it can stand as a condition.
    pub fn is_condition(self) -> bool {
        self != Self::If
    }

    /// Whether it has a value inside `evaluate`.
    pub fn is_expression(self) -> bool {
        !matches!(self, Self::Test(_) | Self::Same | Self::Member | Self::Exists | Self::Evaluate)
    }

    /// Whether it depends on the alphabetical order of names.
    pub fn compares_names(self) -> bool {
        match self {
            Self::Test(test) => matches!(test, Test::Symleq | Test::Symless),
            Self::Function(function) => ["sort", "stringmin"].contains(&function.name()),
            _ => false,
        }
    }

    /// Whether it makes new names from the letters of others.
    pub fn makes_names(self) -> bool {
        matches!(self, Self::Function(function) if matches!(FUNCTIONS[function.0].1, Method::Spelling(..)))
    }
}

impl Test {
    pub fn name(self, arity: usize) -> &'static str {
        let is_it = |other: &&(_, RangeInclusive<_>, _)| other.2 == BuiltIn::Test(self) && other.1.contains(&arity);
        OTHERS.iter().find(is_it).expect("a test is made from its entry").0
    }

    #[inline]
    pub fn holds(self, terms: &Terms, arguments: &[Term]) -> bool {
        let numbers = || arguments.iter().map(|&term| terms.number(term).unwrap_or(f64::NAN));
        let texts = || arguments.iter().map(|&term| texts::flat(terms, term));
        match self {
            Self::Distinct => (1..arguments.len()).all(|at| !arguments[..at].contains(&arguments[at])),
            Self::Leq => numbers().is_sorted(),
            Self::Less => numbers().is_sorted_by(|one, other| one < other),
            Self::Symleq => texts().is_sorted(),
            Self::Symless => texts().is_sorted_by(|one, other| one < other),
        }
    }
}

impl Function {
    pub fn name(self) -> &'static str {
        FUNCTIONS[self.0].0
    }

    /// There are as many arguments as it takes.
    pub fn apply(self, terms: &mut Terms, arguments: &[Term]) -> Value {
        let numbers = || numbers::read(terms, arguments);
        let number = match FUNCTIONS[self.0].1 {
            Method::Unary(function) => numbers().map(|only| function(only[0])),
            Method::Binary(function) => numbers().map(|pair| function(pair[0], pair[1])),
            Method::Fold(start, combine) => numbers().map(|all| all.into_iter().fold(start, combine)),
            Method::Reduce(combine) => numbers().and_then(|all| all.into_iter().reduce(combine)),
            Method::Statistic(function) => {
                lists::whole(terms, arguments[0]).and_then(|all| numbers::read(terms, &all)).map(|all| function(&all))
            }
            Method::Bits(_, function) => return numbers::on_bits(terms, arguments, function),
            Method::Terms(_, function) => return function(terms, arguments),
            Method::Spelling(_, function) => return texts::name(function(terms, arguments), terms),
        };
        number.filter(|number| !number.is_nan()).map(|number| numeral(terms, number)).transpose()
    }
}
