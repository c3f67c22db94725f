//! Databases on disk, one a file.
//!
//! Invariants: a file gets its final name only when it is whole, and is never changed after that. Only the process
//! that holds a database's lock builds or writes it. A file is used only if its header is exactly the one that its
//! entries call for, so damage anywhere costs a build and never an answer.
//!
//! | Bytes | Header, little-endian |
//! |---|---|
//! | 0-7 | `PLYWDPDB` |
//! | 8-15 | the format's version |
//! | 16-31 | the key: a hash of the abstract puzzle that the database solves |
//! | 32-39 | the number of entries |
//! | 40-47 | their xxh3 |

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use crate::memory::Database;
use crate::progress::{BuildError, Progress, Watch, tell};

const MAGIC: &[u8; 8] = b"PLYWDPDB";
/// It is in the file's name too, so that two releases can share a folder.
const FORMAT_VERSION: u64 = 1;
const HEADER_BYTES: usize = 48;
const LOCK_INTERVAL: Duration = Duration::from_millis(20);

/// Where databases are kept between runs.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: Option<PathBuf>,
}

impl Cache {
    /// `PLYWOOD_CACHE`, or else `plywood` in `XDG_CACHE_HOME` or in `~/.cache`.
    pub fn of_user() -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let general = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        Self { folder: variable("PLYWOOD_CACHE").or_else(|| Some(general()?.join("plywood"))) }
    }

    /// This folder, which is made when it is needed.
    pub fn at(folder: &Path) -> Self {
        Self { folder: Some(folder.to_owned()) }
    }

    /// Nowhere: every database is built in memory.
    pub fn none() -> Self {
        Self { folder: None }
    }

    /// Its folder, if it has one.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// The database with this key, which is built unless a sound copy is there.
    pub(crate) fn fetch(
        &self,
        key: u128,
        watch: &mut Watch<'_>,
        build: impl FnOnce(&mut Watch<'_>) -> Result<Database, BuildError>,
    ) -> Result<Database, BuildError> {
        let Some(folder) = &self.folder else { return build(watch) };
        let path = folder.join(format!("{key:032x}.v{FORMAT_VERSION}.pdb"));
        if let Ok(database) = read(&path, key) {
            return Ok(database);
        }
        let warn_of_folder = |watch: &mut Watch<'_>, error: io::Error| {
            let folder = folder.display();
            let warning = format!(
                "cannot keep pattern databases in {folder} ({error}), so each run builds its own: set PLYWOOD_CACHE \
                 to another folder"
            );
            tell(watch, Progress::Warning(&warning))
        };
        let _lock = match lock(folder, &path, watch)? {
            Ok(lock) => lock,
            Err(error) => return warn_of_folder(watch, error).and_then(|()| build(watch)),
        };
        // Whoever had the lock may have built it.
        match read(&path, key) {
            Ok(database) => return Ok(database),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => {
                let warning = format!("cannot use {} ({error}): building it again", path.display());
                tell(watch, Progress::Warning(&warning))?;
            }
        }
        let built = build(watch)?;
        write(&path, key, built.entries())
            .and_then(|()| read(&path, key))
            .or_else(|error| warn_of_folder(watch, error).map(|()| built))
    }
}

fn header(key: u128, entries: &[u8]) -> Vec<u8> {
    let [version, count, checksum] = [FORMAT_VERSION, entries.len() as u64, xxh3_64(entries)].map(u64::to_le_bytes);
    [&MAGIC[..], &version, &key.to_le_bytes(), &count, &checksum].concat()
}

fn read(path: &Path, key: u128) -> io::Result<Database> {
    let database = Database::map(&File::open(path)?, HEADER_BYTES)?;
    let is_sound = database.header() == header(key, database.entries());
    if is_sound { Ok(database) } else { Err(io::Error::new(ErrorKind::InvalidData, "it is damaged")) }
}

fn write(path: &Path, key: u128, entries: &[u8]) -> io::Result<()> {
    // One name will do under the lock, and what a killed process left there is written over.
    let partial = path.with_extension("partial");
    File::create(&partial)
        .and_then(|mut file| file.write_all(&header(key, entries)).and_then(|()| file.write_all(entries)))
        .and_then(|()| fs::rename(&partial, path))
        .inspect_err(|_| drop(fs::remove_file(&partial)))
}

/// Waits for a database's lock, which the system releases if its holder dies.
fn lock(folder: &Path, database: &Path, watch: &mut Watch<'_>) -> Result<io::Result<File>, BuildError> {
    let file = match fs::create_dir_all(folder).and_then(|()| File::create(database.with_extension("lock"))) {
        Ok(file) => file,
        failed => return Ok(failed),
    };
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Ok(file)),
            Err(TryLockError::Error(error)) => return Ok(Err(error)),
            Err(TryLockError::WouldBlock) => tell(watch, Progress::Waiting)?,
        }
        std::thread::sleep(LOCK_INTERVAL);
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use super::*;
    use crate::memory::zeroed;

    const KEY: u128 = 7;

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
        let database = Cache::at(folder).fetch(KEY, &mut watch, |_| nines().inspect(|_| was_built = true));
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
        let resized = [0, 20, HEADER_BYTES, sound.len() - 1].map(|length| sound[..length].to_vec());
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
        let cache = Cache::at(folder.path());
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
}
