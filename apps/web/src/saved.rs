//! The match records in a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use plywood_arena::MatchRecord;

/// Each file with its record, less the rules, unless it is none.
type Index = BTreeMap<PathBuf, Option<MatchRecord>>;

#[derive(Default)]
pub struct Saved(Mutex<Index>);

fn read(path: &Path) -> Option<MatchRecord> {
    MatchRecord::parse(&std::fs::File::open(path).and_then(plywood_games::text::read).ok()?).ok()
}

impl Saved {
    /// Only new files are read.
    pub fn all(&self, folder: &Path) -> MutexGuard<'_, Index> {
        let paths = MatchRecord::paths_in(folder).unwrap_or_default();
        let mut index = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        index.retain(|path, _| paths.binary_search(path).is_ok());
        for path in paths {
            let record = index.entry(path).or_insert_with_key(|path| read(path));
            record.iter_mut().for_each(|record| record.rules = String::new());
        }
        index
    }

    /// A match is found by the id inside it, so a request names no file.
    pub fn find(&self, folder: &Path, id: &str) -> Option<MatchRecord> {
        read(self.all(folder).iter().find(|it| it.1.as_ref().is_some_and(|record| record.id == id))?.0)
    }
}
