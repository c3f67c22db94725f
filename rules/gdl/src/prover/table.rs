//! The answers that are known for one kind of call.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::term::Term;

/// Rows of one width, each kept once and numbered in order of arrival.
#[derive(Default)]
pub(crate) struct Rows {
    width: usize,
    cells: Vec<Term>,
    index: HashTable<u32>,
}

#[inline]
fn row(cells: &[Term], width: usize, number: u32) -> &[Term] {
    &cells[number as usize * width..][..width]
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[Term] {
        row(&self.cells, self.width, number)
    }

    #[inline]
    pub fn find(&self, wanted: &[Term]) -> Option<u32> {
        self.index.find(FxBuildHasher.hash_one(wanted), |&number| self.get(number).iter().eq(wanted)).copied()
    }

    /// The row's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, new: &[Term]) -> (u32, bool) {
        if let Some(number) = self.find(new) {
            return (number, false);
        }
        let number = self.index.len() as u32;
        self.cells.extend(new);
        let hash = |&number: &u32| FxBuildHasher.hash_one(row(&self.cells, self.width, number));
        self.index.insert_unique(hash(&number), number, hash);
        (number, true)
    }

    /// About the memory that it holds.
    pub fn bytes(&self) -> usize {
        4 * self.cells.len() + 8 * self.index.len()
    }

    fn clear(&mut self) {
        self.cells.clear();
        self.index.clear();
    }
}

/// How far the answers to one call are known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    /// Its rules are yet to run, or to run again.
    Due,
    /// It is part of a recursion that is still running. The number is its place in the order of calls.
    Open(u64),
    Complete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct EntryId(u32);

#[derive(Clone, Copy)]
pub(super) struct AnswerId(u32);

struct Entry {
    progress: Progress,
    /// The first answer and the last.
    chain: Option<(AnswerId, AnswerId)>,
}

/// Answers are chained, so a recursive call sees those that are found while it reads.
#[derive(Default)]
pub(super) struct Table {
    keys: Rows,
    entries: Vec<Entry>,
    /// Each begins with its entry's number.
    answers: Rows,
    following: Vec<Option<AnswerId>>,
}

impl Table {
    pub fn new(given: usize, wanted: usize) -> Self {
        Self { keys: Rows::new(given), answers: Rows::new(1 + wanted), ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.entries.clear();
        self.answers.clear();
        self.following.clear();
    }

    /// Clears it, and gives its memory back.
    pub fn release(&mut self) {
        *self = Self::new(self.keys.width, self.answers.width - 1);
    }

    pub fn bytes(&self) -> usize {
        self.keys.bytes() + self.answers.bytes() + size_of_val(&self.entries[..]) + size_of_val(&self.following[..])
    }

    /// The answers that a key has on average, if it has any.
    pub fn fan_out(&self) -> Option<f32> {
        let keys = self.entries.len();
        (keys > 0).then(|| self.following.len().max(keys) as f32 / keys as f32)
    }

    #[inline]
    pub fn find(&self, key: &[Term]) -> Option<EntryId> {
        self.keys.find(key).map(EntryId)
    }

    #[inline]
    pub fn entry(&mut self, key: &[Term]) -> EntryId {
        let (number, is_new) = self.keys.insert(key);
        self.entries.extend(is_new.then_some(Entry { progress: Progress::Due, chain: None }));
        EntryId(number)
    }

    #[inline]
    pub fn progress(&mut self, entry: EntryId) -> &mut Progress {
        &mut self.entries[entry.0 as usize].progress
    }

    /// Whether answers have no columns, so that one is as good as all.
    #[inline]
    pub fn is_yes_or_no(&self) -> bool {
        self.answers.width == 1
    }

    /// Adds `row[1..]` to the entry's answers, and says whether it is new. The first cell is scratch.
    #[inline]
    pub fn add(&mut self, entry: EntryId, row: &mut [Term]) -> bool {
        let is_yes_or_no = self.is_yes_or_no();
        let chain = &mut self.entries[entry.0 as usize].chain;
        if is_yes_or_no {
            return chain.replace((AnswerId(0), AnswerId(0))).is_none();
        }
        row[0] = Term(entry.0);
        let (number, is_new) = self.answers.insert(row);
        if is_new {
            let answer = AnswerId(number);
            self.following.push(None);
            if let Some((_, last)) = *chain {
                self.following[last.0 as usize] = Some(answer);
            }
            *chain = Some((chain.map_or(answer, |(first, _)| first), answer));
        }
        is_new
    }

    #[inline]
    pub fn first(&self, entry: EntryId) -> Option<AnswerId> {
        Some(self.entries[entry.0 as usize].chain?.0)
    }

    #[inline]
    pub fn after(&self, answer: AnswerId) -> Option<AnswerId> {
        *self.following.get(answer.0 as usize)?
    }

    #[inline]
    pub fn answer(&self, answer: AnswerId) -> &[Term] {
        if self.is_yes_or_no() { &[] } else { &self.answers.get(answer.0)[1..] }
    }

    pub fn answers(&self, entry: Option<EntryId>) -> impl Iterator<Item = &[Term]> {
        let first = entry.and_then(|entry| self.first(entry));
        std::iter::successors(first, |&answer| self.after(answer)).map(|answer| self.answer(answer))
    }
}
