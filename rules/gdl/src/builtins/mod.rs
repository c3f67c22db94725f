//! Epilog's built-ins: their names, how many arguments they take, and what they compute.
//!
//! They follow EpilogJS, Stanford's interpreter. Where that gives `NaN` or throws, a function has no value here.

mod lists;
mod numbers;
mod table;
mod texts;

pub(crate) use lists::{CONS, NIL, items, list};
pub(crate) use numbers::numeral;
pub(crate) use table::{BuiltIn, Function, Test, VALUES};
