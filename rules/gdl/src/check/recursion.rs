//! GDL's recursion restriction, which keeps terms from growing without end.
//!
//! Each argument of a recursive subgoal must be ground, or an argument of the head, or be bound outside the recursion.
//! Only a recursion that builds a term can grow, so the others are let be. A breach is a warning, as the prover works
//! top-down and often finishes anyway.

use rustc_hash::FxHashSet;

use super::findings::Findings;
use super::outline::{Meaning, Outline};
use crate::graph::{graph_of, number_components};
use crate::syntax::{Condition, Form, Sentence, Tree};

pub(super) fn check(outline: &Outline<'_>, findings: &mut Findings) {
    // For each relation, a number that it shares with those on a cycle with it.
    let components = number_components(&graph_of(outline.relations.len(), |place| outline.asked_from(place)));
    let fold = |tree| outline.key(tree).0;
    for sentence in &outline.sheet.sentences {
        let Sentence::Rule { head, body } = sentence else { continue };
        let component = outline.relations.get_index_of(&outline.key(head)).map(|place| components[place]);
        let (recursive, others): (Vec<_>, Vec<_>) = (body.iter().flat_map(positive_atoms))
            .filter(|atom| !matches!(outline.meaning(atom), Meaning::Test(_)))
            .partition(|atom| outline.asked(atom).map(|place| components[place]) == component);
        if recursive.is_empty() {
            continue;
        }
        let held: FxHashSet<_> = others.into_iter().flat_map(Tree::variables).map(fold).collect();
        let wrapped = head.arguments().iter().filter(|argument| matches!(argument.form, Form::Compound(..)));
        let is_passed_on = |argument: &&Tree| head.arguments().iter().any(|other| is_same(outline, argument, other));
        let growing: FxHashSet<_> = wrapped.flat_map(Tree::variables).map(fold).collect();
        let mut loose = (recursive.iter().flat_map(|atom| atom.arguments()))
            .filter(|argument| argument.is_variable() || !is_passed_on(argument))
            .flat_map(Tree::variables);
        if let Some(variable) = loose.find(|it| growing.contains(&fold(it)) && !held.contains(&fold(it))) {
            let (name, spelling) = (head.name(), outline.spell(variable));
            let message = format!("this breaks the recursion restriction: `{name}` can wrap `{spelling}` without end");
            findings.warn(variable.span, message, "bind it with a relation that is outside the recursion");
        }
    }
}

fn positive_atoms(condition: &Condition) -> Vec<&Tree> {
    match condition {
        Condition::Atom(atom) => vec![atom],
        Condition::Not(_) => Vec::new(),
        Condition::And(parts) | Condition::Or(parts) => parts.iter().flat_map(positive_atoms).collect(),
    }
}

fn is_same(outline: &Outline<'_>, one: &Tree, other: &Tree) -> bool {
    let symbol = |part| (outline.key(part), part.is_variable());
    one.parts().map(symbol).eq(other.parts().map(symbol))
}
