//! A rulesheet's relations, and which of them depend on which.

use std::borrow::Cow;
use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::syntax::{Condition, Effect, Notation, Sentence, Sheet, Tree};

/// Epilog's built-ins that test their arguments.
const TESTS: [&str; 6] = ["distinct", "mutex", "leq", "less", "symleq", "symless"];

/// Those that compute their last argument from the others.
const FUNCTIONS: [&str; 7] = ["plus", "minus", "times", "quotient", "floor", "max", "min"];

pub(crate) const BUILT_INS: [&[&str]; 3] = [&TESTS, &FUNCTIONS, &["same", "evaluate", "countofall"]];

/// A name, as it is compared, and a number of arguments.
pub(crate) type Key<'a> = (Cow<'a, str>, usize);

/// What an atom in a body asks.
#[derive(Clone, Copy)]
pub(crate) enum Meaning<'a> {
    /// This atom follows from the rules.
    Relation(&'a Tree),
    /// The state has this fact.
    State(&'a Tree),
    /// A role makes a move.
    Does,
    /// A built-in that needs all its arguments.
    Test(&'a Tree),
    /// A built-in that needs all but the last.
    Function(&'a Tree),
    /// Epilog's `same`.
    Same,
    /// Epilog's `true`.
    Always,
}

#[derive(Default)]
pub(crate) struct Relation<'a> {
    /// The heads of its facts and rules.
    pub heads: Vec<&'a Tree>,
    /// The atoms in their bodies.
    pub atoms: Vec<&'a Tree>,
}

pub(crate) struct Outline<'a> {
    pub sheet: &'a Sheet,
    /// Those that have a fact or a rule.
    pub relations: IndexMap<Key<'a>, Relation<'a>, FxBuildHasher>,
    pub operations: FxHashSet<Key<'a>>,
    /// The names that head a fact, a rule or an operation.
    heads: FxHashSet<Cow<'a, str>>,
    /// The atoms of every body and condition.
    pub atoms: Vec<&'a Tree>,
    /// What the operations add.
    pub added: Vec<&'a Tree>,
}

impl<'a> Outline<'a> {
    pub fn of(sheet: &'a Sheet) -> Self {
        let (relations, operations, heads) = Default::default();
        let mut outline = Self { sheet, relations, operations, heads, atoms: Vec::new(), added: Vec::new() };
        for sentence in &sheet.sentences {
            let key = outline.key(sentence.head());
            match sentence {
                Sentence::Rule { head, body } => {
                    let relation = outline.relations.entry(key.clone()).or_default();
                    let atoms: Vec<_> = body.iter().flat_map(Condition::atoms).collect();
                    relation.heads.push(head);
                    relation.atoms.extend(&atoms);
                    outline.atoms.extend(atoms);
                }
                Sentence::Operation { effects, .. } => {
                    outline.operations.insert(key.clone());
                    outline.note_effects(effects);
                }
                Sentence::Definition { .. } => continue,
            }
            outline.heads.insert(key.0);
        }
        outline
    }

    fn note_effects(&mut self, effects: &'a [Effect]) {
        for effect in effects {
            match effect {
                Effect::Add(fact) => self.added.push(fact),
                Effect::Delete(_) => {}
                Effect::When(condition, inner) => {
                    self.atoms.extend(condition.atoms());
                    self.note_effects(inner);
                }
            }
        }
    }

    pub fn is_epilog(&self) -> bool {
        self.sheet.notation == Notation::Epilog
    }

    pub fn key(&self, tree: &'a Tree) -> Key<'a> {
        (self.sheet.notation.fold(tree.name()), tree.arguments().len())
    }

    pub fn is_head(&self, name: &str) -> bool {
        self.heads.contains(name)
    }

    pub fn place(&self, name: &'a str, arity: usize) -> Option<usize> {
        self.relations.get_index_of(&(name.into(), arity))
    }

    pub fn heads_of(&self, name: &'a str, arity: usize) -> &[&'a Tree] {
        self.place(name, arity).map_or(&[], |place| &self.relations[place].heads)
    }

    pub fn meaning(&self, atom: &'a Tree) -> Meaning<'a> {
        let (name, _) = self.key(atom);
        match (self.is_epilog(), &*name, atom.arguments()) {
            (false, "true", [fact]) => Meaning::State(fact),
            (false, "does", [_, _]) => Meaning::Does,
            (false, "distinct", _) => Meaning::Test(atom),
            (false, ..) => Meaning::Relation(atom),
            _ if atom.is_variable() => Meaning::State(atom),
            _ if self.is_head(&name) => Meaning::Relation(atom),
            (_, "true", []) => Meaning::Always,
            (_, "true", [inner]) => self.meaning(inner),
            (_, "same", [_, _]) => Meaning::Same,
            (_, "mutex", _) => Meaning::Test(atom),
            (_, name, [_, _]) if TESTS.contains(&name) => Meaning::Test(atom),
            (_, "evaluate", [_, _]) | (_, "countofall", [_, _, _]) => Meaning::Function(atom),
            (_, name, [_, ..]) if FUNCTIONS.contains(&name) => Meaning::Function(atom),
            _ => Meaning::State(atom),
        }
    }

    /// The place of the relation that an atom asks, if that is defined.
    pub fn asked(&self, atom: &'a Tree) -> Option<usize> {
        let Meaning::Relation(atom) = self.meaning(atom) else { return None };
        self.relations.get_index_of(&self.key(atom))
    }

    /// The shortest chain of atoms from a relation's rules to an atom that is `wanted`.
    pub fn route(&self, start: usize, wanted: impl Fn(Meaning<'a>) -> bool) -> Option<Vec<&'a Tree>> {
        let (mut queue, mut callers) = (VecDeque::from([start]), FxHashMap::default());
        while let Some(mut place) = queue.pop_front() {
            for &atom in &self.relations[place].atoms {
                if wanted(self.meaning(atom)) {
                    let mut route = vec![atom];
                    while let Some(&(caller, call)) = callers.get(&place) {
                        route.push(call);
                        place = caller;
                    }
                    route.reverse();
                    return Some(route);
                }
                if let Some(next) = self.asked(atom).filter(|next| *next != start && !callers.contains_key(next)) {
                    callers.insert(next, (place, atom));
                    queue.push_back(next);
                }
            }
        }
        None
    }

    /// A variable as it is written.
    pub fn spell(&self, variable: &Tree) -> String {
        format!("{}{}", if self.sheet.notation == Notation::Kif { "?" } else { "" }, variable.name())
    }
}
