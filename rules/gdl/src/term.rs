//! Ground terms, each stored once.
//!
//! All threads of a process agree on a term's number, since states are made of them. The shared store only grows, and
//! each thread reads a copy of its own, so it takes the lock only to add a term or to catch up.

use std::cmp::Ordering;
use std::fmt::Write;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashTable;
use plywood_game::{Fault, MAX_TERM_SYMBOLS};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::per_thread::Cache;
use crate::syntax::Notation;

/// Rules that make more terms than this are taken to make them without end.
const MOST_TERMS: usize = 1 << 24;

/// A ground term. Its number means nothing in another process, and its order is not the canonical one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term(pub u32);

impl Term {
    /// `_`: the value of a variable that nothing binds.
    pub const ANY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
struct Node {
    /// A constant is its own name.
    name: Term,
    /// Where the arguments begin, or a constant's spelling.
    start: u32,
    arity: u16,
    symbols: u16,
}

#[derive(Clone)]
struct Spelling {
    text: Arc<str>,
    number: Option<f64>,
}

#[derive(Clone, Default)]
struct Store {
    nodes: Vec<Node>,
    arguments: Vec<Term>,
    spellings: Vec<Spelling>,
    constants: FxHashMap<Arc<str>, Term>,
    compounds: HashTable<Term>,
}

fn parts<'a>(nodes: &[Node], arguments: &'a [Term], term: Term) -> (Term, &'a [Term]) {
    let node = nodes[term.index()];
    (node.name, if node.name == term { &[] } else { &arguments[node.start as usize..][..node.arity.into()] })
}

impl Store {
    fn find_compound(&self, name: Term, arguments: &[Term]) -> Option<Term> {
        let is_it = |&term: &Term| parts(&self.nodes, &self.arguments, term) == (name, arguments);
        self.compounds.find(FxBuildHasher.hash_one((name, arguments)), is_it).copied()
    }

    fn add_constant(&mut self, key: Arc<str>, text: Arc<str>) -> Term {
        let term = Term(self.nodes.len() as u32);
        let is_numeral = text.starts_with(|first: char| first.is_ascii_digit() || first == '-' || first == '.');
        let number = text.parse().ok().filter(|number: &f64| is_numeral && number.is_finite());
        self.nodes.push(Node { name: term, start: self.spellings.len() as u32, arity: 0, symbols: 1 });
        self.spellings.push(Spelling { text, number });
        self.constants.insert(key, term);
        term
    }

    fn add_compound(&mut self, name: Term, arguments: &[Term], symbols: u16) -> Term {
        let term = Term(self.nodes.len() as u32);
        self.nodes.push(Node { name, start: self.arguments.len() as u32, arity: arguments.len() as u16, symbols });
        self.arguments.extend(arguments);
        let hash = |&term: &Term| FxBuildHasher.hash_one(parts(&self.nodes, &self.arguments, term));
        self.compounds.insert_unique(hash(&term), term, hash);
        term
    }
}

/// One thread's view of a game's terms. A clone shares them.
#[derive(Clone)]
pub(crate) struct Terms {
    own: Store,
    shared: Arc<Mutex<Store>>,
    notation: Notation,
    /// The terms below this come from the rule text, so they have the same numbers on every machine.
    written: usize,
    /// The rules can spell names of their own.
    pub makes_names: bool,
}

impl Cache for Terms {
    fn bytes(&self) -> usize {
        size_of_val(&self.own.nodes[..]) + size_of_val(&self.own.arguments[..])
    }
}

impl Terms {
    pub fn new(notation: Notation) -> Self {
        let mut own = Store::default();
        own.add_constant("_".into(), "_".into());
        Self { shared: Arc::new(Mutex::new(own.clone())), own, notation, written: 0, makes_names: false }
    }

    /// Notes that the rule text has been read.
    pub fn close_text(&mut self) {
        self.written = self.own.nodes.len();
    }

    /// Whether the rule text has this name.
    pub fn is_written(&self, name: Term) -> bool {
        name.index() < self.written
    }

    pub fn notation(&self) -> Notation {
        self.notation
    }

    /// Makes sure that a term from another thread is known here.
    #[inline]
    pub fn know(&mut self, term: Term) {
        if term.index() >= self.own.nodes.len() {
            self.catch_up();
        }
    }

    #[cold]
    fn catch_up(&mut self) {
        let shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        for index in self.own.nodes.len()..shared.nodes.len() {
            let (term, node) = (Term(index as u32), shared.nodes[index]);
            if node.name == term {
                let text = &shared.spellings[node.start as usize].text;
                self.own.add_constant(self.notation.fold(text).into(), text.clone());
            } else {
                self.own.add_compound(node.name, parts(&shared.nodes, &shared.arguments, term).1, node.symbols);
            }
        }
    }

    #[cold]
    fn share(&mut self, find_or_add: impl FnOnce(&mut Store) -> Term) -> Result<Term, Fault> {
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        if shared.nodes.len() >= MOST_TERMS {
            return Err(Fault::Endless);
        }
        let term = find_or_add(&mut shared);
        drop(shared);
        self.know(term);
        Ok(term)
    }

    /// The constant with this name. In KIF it keeps the spelling that it was first given.
    pub fn constant(&mut self, text: &str) -> Result<Term, Fault> {
        let key = self.notation.fold(text);
        if let Some(&term) = self.own.constants.get(&*key) {
            return Ok(term);
        }
        self.share(|store| {
            store.constants.get(&*key).copied().unwrap_or_else(|| store.add_constant(key.into(), text.into()))
        })
    }

    #[inline]
    pub fn compound(&mut self, name: Term, arguments: &[Term]) -> Result<Term, Fault> {
        if let Some(term) = self.own.find_compound(name, arguments) {
            return Ok(term);
        }
        let symbols = 1 + arguments.iter().map(|part| u64::from(self.own.nodes[part.index()].symbols)).sum::<u64>();
        if symbols > MAX_TERM_SYMBOLS.into() {
            return Err(Fault::TermTooLarge);
        }
        self.share(|store| {
            store.find_compound(name, arguments).unwrap_or_else(|| store.add_compound(name, arguments, symbols as u16))
        })
    }

    /// A compound's name, or the constant itself.
    #[inline]
    pub fn name(&self, term: Term) -> Term {
        self.own.nodes[term.index()].name
    }

    #[inline]
    pub fn arguments(&self, term: Term) -> &[Term] {
        parts(&self.own.nodes, &self.own.arguments, term).1
    }

    /// The arguments, if the term is a compound with this name and arity.
    #[inline]
    pub fn open(&self, term: Term, name: Term, arity: usize) -> Option<&[Term]> {
        let (found, arguments) = parts(&self.own.nodes, &self.own.arguments, term);
        (found == name && term != name && arguments.len() == arity).then_some(arguments)
    }

    /// How the term's name is spelled.
    pub fn spelling(&self, term: Term) -> &str {
        &self.own.spellings[self.own.nodes[self.name(term).index()].start as usize].text
    }

    pub fn number(&self, term: Term) -> Option<f64> {
        let node = self.own.nodes[term.index()];
        (node.name == term).then(|| self.own.spellings[node.start as usize].number)?
    }

    /// The order that every machine agrees on. Names go by their first appearance in the rules.
    pub fn compare(&self, mut one: Term, mut other: Term) -> Ordering {
        while one != other {
            let (names, left, right) = ([self.name(one), self.name(other)], self.arguments(one), self.arguments(other));
            let [first, second] = names.map(|name| name.index().min(self.written));
            if names[0] != names[1] {
                return first.cmp(&second).then_with(|| self.spelling(one).cmp(self.spelling(other)));
            }
            match left.iter().zip(right).find(|(left, right)| left != right) {
                Some((&left, &right)) => (one, other) = (left, right),
                None => return (left.len(), one != names[0]).cmp(&(right.len(), other != names[1])),
            }
        }
        Ordering::Equal
    }

    pub fn sort(&self, terms: &mut [Term]) {
        terms.sort_unstable_by(|&one, &other| self.compare(one, other));
    }

    /// The term in the rulesheet's notation.
    pub fn text(&self, term: Term) -> String {
        let mut text = String::new();
        self.write(term, &mut text);
        text
    }

    /// The text that a fact's Zobrist key derives from.
    pub fn canonical_text(&self, term: Term) -> String {
        self.notation.fold(&self.text(term)).into_owned()
    }

    fn write(&self, term: Term, out: &mut String) {
        if self.name(term) == term {
            return out.push_str(self.spelling(term));
        }
        let is_kif = self.notation == Notation::Kif;
        let _ = if is_kif { write!(out, "({}", self.spelling(term)) } else { write!(out, "{}(", self.spelling(term)) };
        for (index, &argument) in self.arguments(term).iter().enumerate() {
            out.extend(if is_kif { Some(' ') } else { (index > 0).then_some(',') });
            crate::stack::deeper(|| self.write(argument, out));
        }
        out.push(')');
    }
}
