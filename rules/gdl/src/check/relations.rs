//! Relations and facts that are asked for and can never hold, and names that have two arities.

use plywood_diagnostic::Problem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::findings::{Findings, add};
use super::keywords::arguments;
use super::outline::{Key, Meaning, Outline};
use crate::syntax::Tree;

pub(super) fn check(outline: &Outline<'_>, findings: &mut Findings) {
    let mut arities = FxHashMap::default();
    for ((name, arity), relation) in &outline.relations {
        let first = *arities.entry(name).or_insert(*arity);
        if first != *arity {
            let message = format!("`{name}` has {} here, and {first} earlier", arguments(*arity));
            findings.warn(relation.heads[0].span, message, "these are two relations: give each its own name");
        }
    }
    let (fluents, mut reported) = (fluents(outline), FxHashSet::default());
    for &atom in &outline.atoms {
        match outline.meaning(atom) {
            Meaning::Relation(atom) if outline.asked(atom).is_none() && reported.insert(outline.key(atom)) => {
                add(&mut findings.warnings, || {
                    never(outline, atom, "defined, so it never holds", outline.relations.keys(), "add a fact or a rule")
                });
            }
            Meaning::State(fact) if !fact.is_variable() => {
                let (Some(fluents), key) = (&fluents, outline.key(fact)) else { continue };
                if !fluents.contains(&key) && reported.insert(key) {
                    let known = fluents.iter().chain(outline.relations.keys().filter(|_| outline.is_epilog()));
                    let what = if outline.is_epilog() { "defined, or ever in the state" } else { "ever in the state" };
                    add(&mut findings.warnings, || never(outline, fact, what, known, "make it true somewhere"));
                }
            }
            _ => {}
        }
    }
}

/// The kinds of fact that a state can have, or `None` if a variable stands for one.
fn fluents<'a>(outline: &Outline<'a>) -> Option<FxHashSet<Key<'a>>> {
    let next = if outline.is_epilog() { &[] } else { outline.heads_of("next", 1) };
    let concluded = outline.heads_of("init", 1).iter().chain(next).map(|head| &head.arguments()[0]);
    concluded
        .chain(outline.added.iter().copied())
        .map(|fact| (!fact.is_variable()).then(|| outline.key(fact)))
        .collect()
}

fn never<'a: 'k, 'k>(
    outline: &Outline<'a>,
    atom: &'a Tree,
    what: &str,
    known: impl Iterator<Item = &'k Key<'a>> + Clone,
    advice: &str,
) -> Problem {
    /// Spelling is compared with this many names.
    const MOST_COMPARED: usize = 1000;
    let (name, arity) = outline.key(atom);
    match known.clone().find(|key| key.0 == name) {
        Some((_, other)) => Problem::new(
            atom.span,
            format!("`{}` has {} here, and {other} elsewhere, so this never holds", atom.name(), arguments(arity)),
            "look at its arguments",
        ),
        None => Problem::unknown(atom.span, what, atom.name(), known.take(MOST_COMPARED).map(|key| &*key.0), advice),
    }
}
