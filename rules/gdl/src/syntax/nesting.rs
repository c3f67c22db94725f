//! The limit on nesting, which both parsers keep.

use plywood_diagnostic::{Problem, Span};

/// How deep terms and conditions may nest.
pub(super) const DEEPEST: usize = 500;

pub(super) type Parsed<T> = Result<T, Problem>;

pub(super) fn too_deep(span: Span) -> Problem {
    Problem::new(span, format!("this nests more than {DEEPEST} deep, which is the limit"), "give a part of it a name")
}
