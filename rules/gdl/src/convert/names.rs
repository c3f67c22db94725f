//! New names for old: valid in the new notation, and distinct exactly where the old ones were.

use indexmap::IndexMap;
use plywood_diagnostic::Problem;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtins::{BuiltIn, VALUES};
use crate::syntax::{Form, Notation, Sentence, Sheet, Tree, read_terms};

/// `random` is here because a manager plays a role of that name itself.
pub(super) const KEYWORDS: [&str; 16] = [
    "role", "init", "true", "does", "next", "legal", "goal", "terminal", "distinct", "not", "and", "or", "base",
    "input", "sees", "random",
];

const EPILOG_KEYWORDS: [&str; 3] = ["control", "action", "transition"];

pub(super) struct Names {
    pub from: Notation,
    pub to: Notation,
    is_scrambled: bool,
    /// Both are keyed by the form that is compared.
    forward: FxHashMap<String, String>,
    back: FxHashMap<String, String>,
    /// The names that take the place of those in `forward`, where one has several arities.
    by_arity: FxHashMap<Usage, String>,
}

/// A name, as it is compared, with some arguments.
#[derive(PartialEq, Eq, Hash)]
struct Usage {
    name: String,
    arity: usize,
    is_relation: bool,
}

impl Usage {
    fn of(tree: &Tree, notation: Notation, is_relation: bool) -> Option<Self> {
        let Form::Compound(name, arguments) = &tree.form else { return None };
        Some(Self { name: notation.fold(name).into_owned(), arity: arguments.len(), is_relation })
    }
}

impl Names {
    pub fn new(sheet: &Sheet, from: Notation, to: Notation, scramble: Option<u64>) -> Result<Self, Problem> {
        let mut given = IndexMap::<String, &str>::new();
        let trees: Vec<_> = sheet.sentences.iter().flat_map(Sentence::trees).collect();
        for part in trees.iter().flat_map(|tree| tree.parts()).filter(|part| !part.is_variable()) {
            given.entry(from.fold(part.name()).into_owned()).or_insert(part.name());
        }
        let parts = trees.iter().flat_map(|tree| tree.parts());
        let built_ins: Vec<_> = parts.filter_map(|call| Some((BuiltIn::named(call.name())?.0, call))).collect();
        if let Some((_, call)) =
            built_ins.iter().find(|it| it.0.makes_names() && to == Notation::Epilog && scramble.is_some())
        {
            let message =
                format!("`{}` makes names from the letters of others, so they cannot be scrambled", call.name());
            return Err(Problem::new(call.span, message, "convert without scrambling"));
        }
        let is_kept = |name: &str| {
            let is_epilogs = || {
                let begins_with_number = name.starts_with(|first: char| first.is_ascii_digit());
                EPILOG_KEYWORDS.contains(&name)
                    || VALUES.contains(&name)
                    || BuiltIn::named(name).is_some()
                    || begins_with_number
            };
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
        if scramble.is_some() && built_ins.iter().any(|it| it.0.compares_names()) {
            // The order of the spellings must stay.
            free.sort();
            words.sort();
        }
        let (forward, back, by_arity) = Default::default();
        let mut names = Self { from, to, is_scrambled: scramble.is_some(), forward, back, by_arity };
        let mut taken: FxHashSet<_> =
            kept.iter().map(|(name, _)| &name[..]).chain(KEYWORDS).map(String::from).collect();
        let renamed = free.into_iter().zip(words).map(|(name, word)| (name, claim(word, to, &mut taken)));
        for ((name, spelling), new) in kept.into_iter().map(|pair| (pair, pair.0.clone())).chain(renamed) {
            names.back.insert(to.fold(&new).into_owned(), (*spelling).to_owned());
            names.forward.insert(name.clone(), new);
        }
        if to == Notation::Kif {
            names.tell_arities_apart(&trees, &mut taken);
        }
        Ok(names)
    }

    /// ggp-base matches two terms of one name without counting their arguments.
    fn tell_arities_apart(&mut self, atoms: &[&Tree], taken: &mut FxHashSet<String>) {
        let mut first_arities = FxHashMap::default();
        for (at, part) in atoms.iter().flat_map(|atom| atom.parts().enumerate()) {
            let Some(usage) = Usage::of(part, self.from, at == 0) else { continue };
            let first = *first_arities.entry((usage.name.clone(), usage.is_relation)).or_insert(usage.arity);
            let is_keyword = usage.is_relation && KEYWORDS.contains(&&usage.name[..]);
            if first != usage.arity && !is_keyword && !self.by_arity.contains_key(&usage) {
                let new = claim(self.forward[&usage.name].clone(), self.to, taken);
                self.back.insert(self.to.fold(&new).into_owned(), part.name().to_owned());
                self.by_arity.insert(usage, new);
            }
        }
    }

    pub fn rename_sentence(&self, sentence: &mut Sentence) {
        let (mut variables, mut taken) = (FxHashMap::<String, String>::default(), FxHashSet::default());
        sentence.change_trees(&mut |tree| {
            self.rename(tree, true);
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

    pub fn rename(&self, tree: &mut Tree, is_relation: bool) {
        let special = Usage::of(tree, self.from, is_relation).and_then(|usage| self.by_arity.get(&usage));
        let new = special.or_else(|| self.forward.get(&*self.from.fold(tree.name())));
        if let (Form::Constant(name) | Form::Compound(name, _), Some(new)) = (&mut tree.form, new) {
            new.clone_into(name);
        }
        if let Form::Compound(_, parts) = &mut tree.form {
            crate::stack::deeper(|| parts.iter_mut().for_each(|part| self.rename(part, false)));
        }
    }

    /// Says whether every name was known. Epilog can compute a name that the rules do not have.
    pub fn back(&self, tree: &mut Tree) -> bool {
        let (mut is_known, keeps_names) = (true, self.to == Notation::Epilog && !self.is_scrambled);
        change_names(tree, &mut |name, is_variable| match self.back.get(&*self.to.fold(name)) {
            Some(other) if !is_variable => other.clone_into(name),
            _ => {
                let is_value = self.to == Notation::Epilog && VALUES.contains(&&name[..]);
                is_known &= !is_variable && (is_number(name) || is_value || keeps_names);
            }
        });
        is_known
    }
}

fn change_names(tree: &mut Tree, change: &mut impl FnMut(&mut String, bool)) {
    match &mut tree.form {
        Form::Variable(name) => change(name, true),
        Form::Constant(name) => change(name, false),
        Form::Compound(name, parts) => {
            change(name, false);
            crate::stack::deeper(|| parts.iter_mut().for_each(|part| change_names(part, change)));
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
        name.trim_matches('"').replace(|symbol: char| symbol.is_whitespace() || "-(),?;\"".contains(symbol), "_");
    let quoted = format!("\"{plain}\"");
    // Not every reader of infix takes these signs for part of a name.
    let has_signs = |word: &str| from == Notation::Kif && to != from && word.contains(['*', '+', '-', '/']);
    [name.into_owned(), plain].into_iter().find(|word| is_valid(word, to) && !has_signs(word)).unwrap_or(quoted)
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
