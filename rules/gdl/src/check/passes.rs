//! The checks, in order.

use std::sync::Arc;

use plywood_diagnostic::Span;

use super::outline::Outline;
use super::safety::{self, GOAL};
use super::{Findings, epilog, keywords, limits, recursion, relations, strata};
use crate::lower::Lowerer;
use crate::syntax::{Condition, Form, Sentence, Sheet, Tree};
use crate::term::Terms;

/// The errors and the warnings, each in the order of the file.
pub(crate) fn check(sheet: &Sheet) -> Findings {
    let mut findings = Findings::default();
    limits::check(sheet, &mut findings);
    if findings.errors.is_empty() {
        let outline = Outline::of(sheet);
        keywords::check(&outline, &mut findings);
        let open = safety::check(&outline, &mut findings);
        relations::check(&outline, &mut findings);
        recursion::check(&outline, &mut findings);
        epilog::check(&outline, &mut findings);
        let mut terms = Terms::new(sheet.notation);
        match Lowerer::read(sheet, &mut terms).map(|lowerer| Arc::new(lowerer.finish())) {
            Err(problem) => findings.errors.push(problem),
            Ok(program) => {
                safety::check_calls(open, &program, &terms, &mut findings);
                if findings.errors.is_empty() {
                    strata::check(&program, terms, &mut findings);
                }
            }
        }
    }
    findings.errors.sort();
    findings.warnings.sort();
    findings
}

/// What a query's goal adds to a rulesheet's findings.
pub(crate) fn check_goal(sheet: &Sheet, goal: Condition) -> Findings {
    let head = Tree { form: Form::Constant(GOAL.to_owned()), span: Span::default() };
    let mut asking = sheet.clone();
    asking.sentences.insert(0, Sentence::Rule { head, body: vec![goal] });
    let [before, mut after] = [sheet, &asking].map(|sheet| {
        let (outline, mut findings) = (Outline::of(sheet), Findings::default());
        safety::check(&outline, &mut findings);
        relations::check(&outline, &mut findings);
        findings
    });
    after.warnings.retain(|warning| !before.warnings.contains(warning));
    after
}
