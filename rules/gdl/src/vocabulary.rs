//! Which names of an Epilog rulesheet are its own, and which are built-ins.

use rustc_hash::FxHashSet;

use crate::builtins::BuiltIn;
use crate::syntax::{Effect, Form, Sentence, Sheet, Tree};

/// The names that a rulesheet gives a meaning of its own, each with a number of arguments.
#[derive(Default)]
pub(crate) struct Vocabulary(FxHashSet<(String, usize)>);

impl Vocabulary {
    /// Its relations, and the facts that its states can have.
    pub fn of(sheet: &Sheet) -> Self {
        let mut own = Vec::new();
        let operations = sheet.sentences.iter().filter(|it| matches!(it, Sentence::Operation { .. }));
        let operations: FxHashSet<_> = operations.map(|it| it.head().name()).collect();
        for sentence in &sheet.sentences {
            if let Sentence::Rule { head, .. } = sentence {
                own.push(head);
                if let ("init" | "base", [fact]) = (head.name(), head.arguments()) {
                    own.push(fact);
                }
            }
            own.extend(sentence.effects().filter_map(|effect| match effect {
                Effect::Add(fact) if !operations.contains(fact.name()) => Some(fact),
                _ => None,
            }));
        }
        // Only a name that a built-in has too is ever looked up.
        own.retain(|tree| BuiltIn::named(tree.name()).is_some());
        Self(own.into_iter().map(|tree| (tree.name().to_owned(), tree.arguments().len())).collect())
    }

    /// The built-in that a condition names, and whether its arguments fit. The rulesheet's own names come first.
    pub fn built_in(&self, atom: &Tree) -> Option<(BuiltIn, bool)> {
        let Form::Compound(name, arguments) = &atom.form else { return None };
        let (built_in, arity) = BuiltIn::named(name)?;
        let is_own = self.0.contains(&(name.clone(), arguments.len()));
        (!is_own).then(|| (built_in, built_in.is_condition() && arity.contains(&arguments.len())))
    }
}

/// What EpilogJS makes of a negative number in rule text, where that differs: it drops the fraction.
pub(crate) fn as_epilog_reads(name: &str) -> Option<String> {
    let digits = name.strip_prefix('-').filter(|digits| digits.parse::<f64>().is_ok())?;
    let whole = digits.split(|symbol: char| !symbol.is_ascii_digit()).next()?.trim_start_matches('0');
    Some(if whole.is_empty() { "0".to_owned() } else { format!("-{whole}") }).filter(|read| read != name)
}
