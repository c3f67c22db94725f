//! The errors and warnings that the checks collect.

use plywood_diagnostic::{Problem, Span};

/// This many errors are reported, and this many warnings.
const MOST_REPORTED: usize = 50;

#[derive(Default)]
pub(crate) struct Findings {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl Findings {
    pub(super) fn error(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        add(&mut self.errors, || Problem::new(span, message, hint));
    }

    pub(super) fn warn(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        add(&mut self.warnings, || Problem::new(span, message, hint));
    }
}

pub(super) fn add(list: &mut Vec<Problem>, problem: impl FnOnce() -> Problem) {
    if list.len() < MOST_REPORTED {
        let problem = problem();
        list.extend((!list.contains(&problem)).then_some(problem));
    }
}
