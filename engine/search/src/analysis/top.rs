//! The top of the tree, as the root's machine holds it: the table entries of the largest subtrees.
//!
//! It is journalled, and every machine that joins the crew is sent it. A search that starts again with it walks back to
//! where it was, since every large subtree that was finished is a hit, and it keeps the transpositions among them.

use std::collections::hash_map::Entry as Slot;

use plywood_game::Signature;
use plywood_table::{Entry, Keyed};
use rustc_hash::FxHashMap;

/// With this many, which are 8 MiB in messages, the smaller half is dropped.
const MOST_ENTRIES: usize = 1 << 19;

#[derive(Default)]
pub(super) struct Top {
    entries: FxHashMap<Signature, Entry>,
    least_work: u8,
}

impl Top {
    /// Gives those that were news.
    pub fn add(&mut self, mut entries: Vec<Keyed>) -> Vec<Keyed> {
        entries.retain(|&(key, entry)| match self.entries.entry(key) {
            Slot::Vacant(_) if entry.work() < self.least_work => false,
            Slot::Vacant(slot) => slot.insert(entry.unpack()).work > 0,
            Slot::Occupied(mut slot) => slot.insert(entry.unpack().merged_with(*slot.get())) != *slot.get(),
        });
        if self.entries.len() >= MOST_ENTRIES {
            while self.entries.len() > MOST_ENTRIES / 2 {
                self.least_work += 1;
                self.entries.retain(|_, entry| entry.work >= self.least_work);
            }
        }
        entries
    }

    pub fn entries(&self) -> Vec<Keyed> {
        self.entries.iter().map(|(&key, entry)| (key, entry.pack())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_takes_news_once_and_stays_within_its_size() {
        let entry = |key: u64| (Signature(key), Entry::new(None, None, 1, 2 << key.trailing_zeros()).pack());
        let mut top = Top::default();
        assert_eq!(top.add(vec![entry(1), entry(1)]).len(), 1);
        top.add((1..=MOST_ENTRIES as u64).map(entry).collect());
        assert!(top.entries().len() == MOST_ENTRIES / 2 && top.entries().iter().all(|(key, _)| key.0 % 2 == 0));
        assert_eq!(top.add(vec![entry(3)]), []);
    }
}
