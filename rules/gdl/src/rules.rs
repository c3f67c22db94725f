//! A rulesheet that has been read and checked.

use std::sync::{Arc, OnceLock};

use plywood_diagnostic::{Diagnostic, Problem, RuleErrors, Severity, Span};

use crate::check::{Findings, check};
use crate::syntax::{Notation, Sheet, read_sheet};

/// The longest rulesheet.
pub const MOST_BYTES: usize = 3 << 20;

/// A rulesheet that has been read and checked. It is cheap to clone.
#[derive(Clone)]
pub struct Rules(Arc<Contents>);

struct Contents {
    name: String,
    text: String,
    sheet: Sheet,
    doubts: Vec<Problem>,
    /// The doubts with their text quoted, which is slow, and seldom asked for.
    warnings: OnceLock<Vec<Diagnostic>>,
}

impl Rules {
    /// Reads rules in any of the three notations. `name` appears in messages.
    pub fn parse(name: &str, text: &str) -> Result<Self, RuleErrors> {
        let locate = |problem: Problem| problem.locate(name, text, Severity::Error);
        let refuse = |problem| RuleErrors(vec![locate(problem)]);
        if text.len() > MOST_BYTES {
            let message = format!("the rules are longer than {} MiB, which is the limit", MOST_BYTES >> 20);
            return Err(refuse(Problem::new(Span::default(), message, "use rules in place of long tables")));
        }
        let sheet = read_sheet(text).map_err(refuse)?;
        let Findings { errors, warnings: doubts } = check(&sheet);
        if !errors.is_empty() {
            return Err(RuleErrors(errors.into_iter().map(locate).collect()));
        }
        let (name, text) = (name.to_owned(), text.to_owned());
        Ok(Self(Arc::new(Contents { name, text, sheet, doubts, warnings: OnceLock::new() })))
    }

    /// How they are written.
    pub fn notation(&self) -> Notation {
        self.0.sheet.notation
    }

    /// What may not be as its author meant it.
    pub fn warnings(&self) -> &[Diagnostic] {
        let locate = |doubt: &Problem| self.locate(doubt.clone(), Severity::Warning);
        self.0.warnings.get_or_init(|| self.0.doubts.iter().map(locate).collect())
    }

    pub(crate) fn sheet(&self) -> &Sheet {
        &self.0.sheet
    }

    pub(crate) fn text(&self) -> &str {
        &self.0.text
    }

    pub(crate) fn locate(&self, problem: Problem, severity: Severity) -> Diagnostic {
        problem.locate(&self.0.name, &self.0.text, severity)
    }
}
