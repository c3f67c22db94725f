//! New names for old: valid in the new notation, and distinct exactly where the old ones were.

use indexmap::IndexMap;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::BUILT_INS;
use crate::syntax::{Form, Notation, Sentence, Sheet, Tree, read_terms};

/// `random` is here because a manager plays a role of that name itself.
pub(super) const KEYWORDS: [&str; 16] = [
    "role", "init", "true", "does", "next", "legal", "goal", "terminal", "distinct", "not", "and", "or", "base",
    "input", "sees", "random",
];

const EPILOG_KEYWORDS: [&str; 5] = ["control", "action", "cons", "nil", "transition"];

pub(super) struct Names {
    pub from: Notation,
    pub to: Notation,
    is_scrambled: bool,
    /// Both are keyed by the form that is compared.
    forward: FxHashMap<String, String>,
    back: FxHashMap<String, String>,
}

impl Names {
    pub fn new(sheet: &Sheet, from: Notation, to: Notation, scramble: Option<u64>) -> Self {
        let mut given = IndexMap::<String, &str>::new();
        let trees: Vec<_> = sheet.sentences.iter().flat_map(Sentence::trees).collect();
        for part in trees.iter().flat_map(|tree| tree.parts()).filter(|part| !part.is_variable()) {
            given.entry(from.fold(part.name()).into_owned()).or_insert(part.name());
        }
        let is_kept = |name: &str| {
            let is_epilogs = || EPILOG_KEYWORDS.contains(&name) || BUILT_INS.concat().contains(&name);
            KEYWORDS.contains(&name)
                || (is_number(name) && is_valid(name, to))
                || (to == Notation::Epilog && is_epilogs())
        };
        let (kept, mut free): (Vec<_>, Vec<_>) = given.iter().partition(|(name, _)| is_kept(name));
        // A name that is fine as it is has the first claim to its spelling.
        free.sort_by_key(|(_, spelling)| respelled(spelling, from, to) != **spelling);
        let mut words: Vec<_> = match scramble {
            Some(seed) => nonsense(free.len(), seed),
            None => free.iter().map(|(_, spelling)| respelled(spelling, from, to)).collect(),
        };
        if scramble.is_some() && (given.contains_key("symless") || given.contains_key("symleq")) {
            // These compare spellings, so the order must stay.
            free.sort();
            words.sort();
        }
        let (forward, back) = Default::default();
        let mut names = Self { from, to, is_scrambled: scramble.is_some(), forward, back };
        let mut taken: FxHashSet<_> =
            kept.iter().map(|(name, _)| &name[..]).chain(KEYWORDS).map(String::from).collect();
        let renamed = free.into_iter().zip(words).map(|(name, word)| (name, claim(word, to, &mut taken)));
        for ((name, spelling), new) in kept.into_iter().map(|pair| (pair, pair.0.clone())).chain(renamed) {
            names.back.insert(to.fold(&new).into_owned(), (*spelling).to_owned());
            names.forward.insert(name.clone(), new);
        }
        names
    }

    pub fn rename_sentence(&self, sentence: &mut Sentence) {
        let (mut variables, mut taken) = (FxHashMap::<String, String>::default(), FxHashSet::default());
        sentence.change_trees(&mut |tree| {
            self.forward(tree);
            change_names(tree, &mut |name, is_variable| {
                if !is_variable || (self.from.is_anonymous(name) && self.to.is_anonymous(name)) {
                    return;
                }
                let key = self.from.fold(name).into_owned();
                let known = variables.get(&key).filter(|_| !self.from.is_anonymous(name)).cloned();
                *name = known.unwrap_or_else(|| claim(self.variable(name, taken.len()), self.to, &mut taken));
                variables.insert(key, name.clone());
            });
        });
    }

    fn variable(&self, name: &str, number: usize) -> String {
        let (from_kif, to_kif) = (self.from == Notation::Kif, self.to == Notation::Kif);
        if from_kif == to_kif && !self.is_scrambled {
            return name.to_owned();
        }
        let is_plain = !self.is_scrambled && name.starts_with(|first: char| first.is_ascii_alphabetic());
        let word = name.replace(|symbol: char| !symbol.is_ascii_alphanumeric(), "_");
        let mut word = if is_plain { word.to_lowercase() } else { format!("v{number}") };
        if !to_kif {
            word[..1].make_ascii_uppercase();
        }
        word
    }

    pub fn forward(&self, tree: &mut Tree) {
        look_up(tree, self.from, &self.forward);
    }

    /// Says whether every name was known.
    pub fn back(&self, tree: &mut Tree) -> bool {
        look_up(tree, self.to, &self.back)
    }
}

/// Epilog can compute a number that the rules do not have.
fn look_up(tree: &mut Tree, notation: Notation, names: &FxHashMap<String, String>) -> bool {
    let mut is_known = true;
    change_names(tree, &mut |name, is_variable| match names.get(&*notation.fold(name)).filter(|_| !is_variable) {
        Some(other) => other.clone_into(name),
        None => is_known &= !is_variable && is_number(name),
    });
    is_known
}

fn change_names(tree: &mut Tree, change: &mut impl FnMut(&mut String, bool)) {
    match &mut tree.form {
        Form::Variable(name) => change(name, true),
        Form::Constant(name) => change(name, false),
        Form::Compound(name, parts) => {
            change(name, false);
            crate::deeper(|| parts.iter_mut().for_each(|part| change_names(part, change)));
        }
    }
}

fn is_number(name: &str) -> bool {
    name.parse::<f64>().is_ok() && name.ends_with(|last: char| last.is_ascii_digit())
}

fn is_valid(name: &str, notation: Notation) -> bool {
    let is_it = |tree: &Tree| matches!(&tree.form, Form::Constant(read) if read == name);
    read_terms(name, notation).is_ok_and(|trees| trees.first().is_some_and(is_it))
}

fn respelled(name: &str, from: Notation, to: Notation) -> String {
    let name = if to == Notation::Kif { name.into() } else { from.fold(name) };
    let plain =
        name.trim_matches('"').replace(|symbol: char| symbol.is_whitespace() || "-()?;\"".contains(symbol), "_");
    let quoted = format!("\"{plain}\"");
    [name.into_owned(), plain].into_iter().find(|word| is_valid(word, to)).unwrap_or(quoted)
}

/// The word, with a number added if it is taken.
pub(super) fn claim(word: String, notation: Notation, taken: &mut FxHashSet<String>) -> String {
    let (stem, quote) = word.strip_suffix('"').map_or((&word[..], ""), |stem| (stem, "\""));
    let numbered = (2..).map(|number| format!("{stem}_{number}{quote}"));
    let mut each = std::iter::once(word.clone()).chain(numbered);
    each.find(|word| taken.insert(notation.fold(word).into_owned())).expect("there is no end of numbers")
}

/// Words of one length, so that they sort alike alone and inside terms.
fn nonsense(count: usize, seed: u64) -> Vec<String> {
    let (mut random, mut words) = (SmallRng::seed_from_u64(seed), indexmap::IndexSet::new());
    while words.len() < count {
        let letters = [&b"bdfgklmnprstvz"[..], b"aeiou"].into_iter().cycle().take(8);
        words.insert(letters.filter_map(|kind| kind.choose(&mut random)).map(|&byte| char::from(byte)).collect());
    }
    words.into_iter().collect()
}
