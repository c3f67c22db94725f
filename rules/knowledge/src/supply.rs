//! Where a database comes from: the cache, another machine, or a build.

use std::io::{self, ErrorKind, Write};
use std::num::NonZero;
use std::sync::Arc;

use crate::cache::{Cache, DatabaseKey, Shelf};
use crate::lock::Lock;
use crate::memory::Database;
use crate::progress::{BuildError, Progress, Watch, tell};

/// The other machines of a cluster, of which only one need build each database.
pub trait Lender: Send + Sync {
    /// Copies a database's file from a machine that has it, or waits for one that builds it. False if it is this one's
    /// turn to build it.
    fn borrow(&self, key: DatabaseKey, copy: &mut dyn Write, watch: &mut Watch<'_>) -> Result<bool, BuildError>;

    /// Says whether this machine's cache has a database now. If it was this one's turn to build it, that is over.
    fn declare(&self, key: DatabaseKey, has_it: bool);

    /// A number that differs among the machines, so that they begin with different databases.
    fn rank(&self) -> usize;
}

/// How a process gets databases.
#[derive(Clone)]
pub struct Supply {
    /// Where they are kept.
    pub cache: Cache,
    /// The threads of a build.
    pub threads: NonZero<usize>,
    /// Who is asked before one is built.
    pub lender: Option<Arc<dyn Lender>>,
}

impl Supply {
    /// From this cache, or else built on every core.
    pub fn new(cache: Cache) -> Self {
        Self { cache, threads: std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN), lender: None }
    }

    /// The database with this key, which is built unless a sound copy can be had.
    pub(crate) fn fetch(
        &self,
        key: DatabaseKey,
        watch: &mut Watch<'_>,
        build: impl FnOnce(&mut Watch<'_>) -> Result<Database, BuildError>,
    ) -> Result<Database, BuildError> {
        let Some(shelf) = self.cache.shelf(key) else { return build(watch) };
        let declare = || self.lender.iter().for_each(|lender| lender.declare(key, shelf.is_filled()));
        declare();
        shelf.read().or_else(|_| {
            let filled = self.fill(&shelf, watch, build);
            declare();
            filled
        })
    }

    fn fill(
        &self,
        shelf: &Shelf<'_>,
        watch: &mut Watch<'_>,
        build: impl FnOnce(&mut Watch<'_>) -> Result<Database, BuildError>,
    ) -> Result<Database, BuildError> {
        let warn_of_folder = |watch: &mut Watch<'_>, error: io::Error| {
            let (folder, advice) = (shelf.folder.display(), "set PLYWOOD_CACHE to another folder");
            let warning =
                format!("cannot keep pattern databases in {folder} ({error}), so each run builds its own: {advice}");
            tell(watch, Progress::Warning(&warning))
        };
        let lock = std::fs::create_dir_all(shelf.folder)
            .map_or_else(|error| Ok(Err(error)), |()| Lock::take(&shelf.lock_path(), watch))?;
        let mut lock = match lock {
            Ok(lock) => lock,
            Err(error) => return warn_of_folder(watch, error).and_then(|()| build(watch)),
        };
        let watch = &mut |progress: Progress<'_>| {
            lock.beat();
            watch(progress)
        };
        // Whoever had the lock may have built it.
        match shelf.read() {
            Ok(database) => return Ok(database),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => {
                let warning = format!("cannot use {} ({error}): building it again", shelf.path.display());
                tell(watch, Progress::Warning(&warning))?;
            }
        }
        if let (Some(lender), Ok(mut draft)) = (&self.lender, shelf.draft())
            && lender.borrow(shelf.key, &mut draft, watch)?
            && let Ok(database) = shelf.keep(draft)
        {
            return Ok(database);
        }
        let built = build(watch)?;
        let stored = shelf.write(built.entries(), &mut || _ = watch(Progress::Building(1.0)));
        stored.or_else(|error| warn_of_folder(watch, error).map(|()| built))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::ops::ControlFlow;
    use std::path::Path;
    use std::time::{Duration, SystemTime};

    use bytesize::ByteSize;

    use super::*;
    use crate::memory::zeroed;

    const KEY: DatabaseKey = DatabaseKey(7);

    /// With room for two databases.
    fn supply(folder: &Path) -> Supply {
        Supply::new(Cache::at(folder, ByteSize(300)))
    }

    fn nines() -> Result<Database, BuildError> {
        let mut entries = zeroed(100)?;
        entries.fill(9);
        Database::in_memory(entries)
    }

    /// Whether it was built, and the warnings.
    fn fetch(folder: &Path) -> (bool, Vec<String>) {
        let (mut was_built, mut warnings) = (false, Vec::new());
        let mut watch = |progress: Progress<'_>| {
            if let Progress::Warning(warning) = progress {
                warnings.push(warning.to_owned());
            }
            ControlFlow::Continue(())
        };
        let database = supply(folder).fetch(KEY, &mut watch, |_| nines().inspect(|_| was_built = true));
        assert_eq!(database.unwrap().entries(), [9; 100]);
        (was_built, warnings)
    }

    #[test]
    fn damage_anywhere_is_noticed_and_repaired() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!([fetch(folder.path()), fetch(folder.path())], [(true, vec![]), (false, vec![])]);
        let path = folder.path().join("00000000000000000000000000000007.v1.pdb");
        let sound = fs::read(&path).unwrap();
        let flipped = |at: usize| [&sound[..at], &[sound[at] ^ 1], &sound[at + 1..]].concat();
        let resized = [0, 20, 48, sound.len() - 1].map(|length| sound[..length].to_vec());
        for damaged in (0..sound.len()).map(flipped).chain(resized).chain([[&sound[..], b"\n"].concat()]) {
            fs::write(&path, damaged).unwrap();
            let (was_built, warnings) = fetch(folder.path());
            assert!(was_built && warnings[0].contains("building it again"), "{warnings:?}");
            assert_eq!(fs::read(&path).unwrap(), sound);
        }
    }

    #[test]
    fn a_folder_that_cannot_be_written_costs_only_a_warning() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (was_built, warnings) = fetch(&file.path().join("folder"));
        assert!(was_built && warnings[0].contains("set PLYWOOD_CACHE"), "{warnings:?}");
    }

    #[test]
    fn a_second_builder_waits_and_can_be_interrupted() {
        let folder = tempfile::tempdir().unwrap();
        let cache = supply(folder.path());
        let first = cache.fetch(KEY, &mut |_| ControlFlow::Continue(()), |_| {
            let mut give_up = |progress: Progress<'_>| {
                assert_eq!(progress, Progress::Waiting);
                ControlFlow::Break(())
            };
            assert_eq!(cache.fetch(KEY, &mut give_up, |_| nines()).err(), Some(BuildError::Interrupted));
            nines()
        });
        assert!(first.is_ok());
    }

    #[test]
    fn a_builder_that_has_fallen_silent_is_not_waited_for() {
        let (folder, watch) = (tempfile::tempdir().unwrap(), || |_: Progress<'_>| ControlFlow::Continue(()));
        let frozen = supply(folder.path()).fetch(KEY, &mut watch(), |_| {
            assert_eq!(fetch(folder.path()), (true, vec![]));
            nines()
        });
        assert_eq!(frozen.unwrap().entries(), [9; 100]);
    }

    #[test]
    fn the_database_that_has_gone_unused_for_longest_makes_room() {
        let folder = tempfile::tempdir().unwrap();
        let (supply, other) = (supply(folder.path()), folder.path().join("notes.v1.pdb"));
        let get = |key| supply.fetch(DatabaseKey(key), &mut |_| ControlFlow::Continue(()), |_| nines()).unwrap();
        let shelf = |key| supply.cache.shelf(DatabaseKey(key)).unwrap();
        fs::write(&other, [0; 1000]).unwrap();
        let in_use = [get(1), get(2)];
        for key in [1, 2] {
            let long_ago = SystemTime::now() - Duration::from_secs(100 - key as u64);
            fs::File::open(shelf(key).path).unwrap().set_modified(long_ago).unwrap();
        }
        _ = [get(1), get(3)];
        assert_eq!([1, 2, 3].map(|key| shelf(key).is_filled()), [true, false, true]);
        assert!(other.exists() && in_use[1].entries() == [9; 100]);
    }
}
