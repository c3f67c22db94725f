//! A rulesheet that has been read.

use std::sync::Arc;

use plywood_diagnostic::{Diagnostic, Problem, RuleErrors, Severity, Span};

use crate::syntax::{Notation, Sheet, read_sheet};

/// The longest rule text.
const MOST_BYTES: usize = 3 << 20;

/// A rulesheet that has been read. It is cheap to clone.
#[derive(Clone)]
pub struct Rules(Arc<Contents>);

struct Contents {
    name: String,
    text: String,
    sheet: Sheet,
}

impl Rules {
    /// Reads rules in any of the three notations. `name` appears in messages.
    pub fn parse(name: &str, text: &str) -> Result<Self, RuleErrors> {
        let refuse = |problem: Problem| RuleErrors(vec![problem.locate(name, text, Severity::Error)]);
        if text.len() > MOST_BYTES {
            let message = format!("the rules are longer than {} MiB, which is the limit", MOST_BYTES >> 20);
            return Err(refuse(Problem::new(Span::default(), message, "use rules in place of long tables")));
        }
        Ok(Self(Arc::new(Contents {
            name: name.to_owned(),
            text: text.to_owned(),
            sheet: read_sheet(text).map_err(refuse)?,
        })))
    }

    /// How they are written.
    pub fn notation(&self) -> Notation {
        self.0.sheet.notation
    }

    /// What may not be as its author meant it.
    pub fn warnings(&self) -> &[Diagnostic] {
        &[]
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
