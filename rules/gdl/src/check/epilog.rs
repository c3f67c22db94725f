//! What an Epilog rulesheet's author may not expect of EpilogJS.

use super::findings::Findings;
use super::outline::{Meaning, Outline};
use crate::builtins::BuiltIn;
use crate::syntax::{Form, Sentence};
use crate::vocabulary::as_epilog_reads;

pub(super) fn check(outline: &Outline<'_>, findings: &mut Findings) {
    if !outline.is_epilog() {
        return;
    }
    let own = outline.atoms.iter().filter_map(|atom| match outline.meaning(atom) {
        Meaning::Relation(atom) | Meaning::State(atom) => Some(atom).filter(|it| !it.arguments().is_empty()),
        _ => None,
    });
    let functions = outline.sheet.sentences.iter().filter(|it| matches!(it, Sentence::Definition { .. }));
    let mut reported = Vec::new();
    for tree in own.chain(functions.clone().map(Sentence::head)) {
        if BuiltIn::named(tree.name()).is_some() && !reported.contains(&tree.name()) {
            reported.push(tree.name());
            let message = format!("these rules have their own `{}`, and EpilogJS has a built-in one", tree.name());
            findings.warn(tree.span, message, "rename it, or EpilogJS plays another game");
        }
    }
    for head in functions.map(Sentence::head).filter(|head| matches!(head.form, Form::Constant(_))) {
        let name = head.name();
        let message = format!("a name is its own value, so this definition of `{name}` is never used");
        findings.warn(head.span, message, format!("write `{name}()`, here and where it is evaluated"));
    }
    for part in outline.sheet.sentences.iter().flat_map(Sentence::trees).flat_map(|tree| tree.parts()) {
        if let Some(read) = as_epilog_reads(part.name()) {
            let message = format!("`{}` is read as `{read}`, as EpilogJS reads it", part.name());
            findings.warn(part.span, message, "compute a negative fraction, as in `minus(0,1.5)`");
        }
    }
}
