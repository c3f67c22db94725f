//! A rulesheet's relations, and which of them depend on which.

use std::borrow::Cow;
use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::builtins::BuiltIn;
use crate::graph::reachable;
use crate::syntax::{Condition, Effect, Notation, Sentence, Sheet, Tree};
use crate::vocabulary::Vocabulary;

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
    /// A built-in that binds this argument alone.
    Function(&'a Tree),
    /// Epilog's `same`.
    Same,
    /// Epilog's `true`, `false` and `exists`, which bind nothing.
    Closed,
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
    /// The names that head a fact, a rule or an operation.
    heads: FxHashSet<Cow<'a, str>>,
    vocabulary: Vocabulary,
    /// The atoms of every body and condition.
    pub atoms: Vec<&'a Tree>,
    /// What the operations add.
    pub added: Vec<&'a Tree>,
}

impl<'a> Outline<'a> {
    pub fn of(sheet: &'a Sheet) -> Self {
        let (relations, heads, atoms, added) = Default::default();
        let vocabulary = Vocabulary::of(sheet);
        let mut outline = Self { sheet, relations, heads, vocabulary, atoms, added };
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
                Sentence::Operation { .. } => {
                    for effect in sentence.effects() {
                        match effect {
                            Effect::Add(fact) => outline.added.push(fact),
                            Effect::Delete(_) => {}
                            Effect::When(condition, _) => outline.atoms.extend(condition.atoms()),
                        }
                    }
                }
                Sentence::Definition { .. } => continue,
            }
            outline.heads.insert(key.0);
        }
        outline
    }

    pub fn is_epilog(&self) -> bool {
        self.sheet.notation == Notation::Epilog
    }

    pub fn key(&self, tree: &'a Tree) -> Key<'a> {
        (self.sheet.notation.fold(tree.name()), tree.arguments().len())
    }

    pub fn place(&self, name: &'a str, arity: usize) -> Option<usize> {
        self.relations.get_index_of(&(name.into(), arity))
    }

    pub fn heads_of(&self, name: &'a str, arity: usize) -> &[&'a Tree] {
        self.place(name, arity).map_or(&[], |place| &self.relations[place].heads)
    }

    pub fn meaning(&self, atom: &'a Tree) -> Meaning<'a> {
        let (name, arity) = self.key(atom);
        if self.is_epilog()
            && let Some((built_in, true)) = self.vocabulary.built_in(atom)
        {
            return match built_in {
                BuiltIn::Test(_) => Meaning::Test(atom),
                BuiltIn::Same => Meaning::Same,
                BuiltIn::Exists => Meaning::Closed,
                BuiltIn::Member => Meaning::Function(&atom.arguments()[0]),
                _ => Meaning::Function(&atom.arguments()[arity - 1]),
            };
        }
        match (self.is_epilog(), &*name, atom.arguments()) {
            (false, "true", [fact]) => Meaning::State(fact),
            (false, "does", [_, _]) => Meaning::Does,
            (false, "distinct", _) => Meaning::Test(atom),
            (false, ..) => Meaning::Relation(atom),
            _ if atom.is_variable() => Meaning::State(atom),
            _ if self.heads.contains(&name) => Meaning::Relation(atom),
            (_, "true" | "false", []) => Meaning::Closed,
            (_, "true", [inner]) => self.meaning(inner),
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

    /// By place, whether the relation is one of `roots`, or is asked by one, directly or not.
    pub fn asked_by(&self, roots: impl IntoIterator<Item = (&'a str, usize)>) -> Vec<bool> {
        let roots = roots.into_iter().filter_map(|(name, arity)| self.place(name, arity));
        reachable(self.relations.len(), roots, |place| self.asked_from(place))
    }

    /// The places of the relations that one relation's rules ask.
    pub fn asked_from(&self, place: usize) -> impl Iterator<Item = usize> {
        self.relations[place].atoms.iter().filter_map(|atom| self.asked(atom))
    }

    /// A variable as it is written.
    pub fn spell(&self, variable: &Tree) -> String {
        format!("{}{}", if self.sheet.notation == Notation::Kif { "?" } else { "" }, variable.name())
    }
}
