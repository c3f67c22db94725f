//! Databases on disk, one a file, and beside them what solves have learned.
//!
//! Invariants: a file gets its final name only when it is whole, and is never changed in place. It may be removed or
//! replaced at any time. A file is used only if its header is exactly the one that its entries call for,
//! so damage anywhere costs a build and never an answer.
//!
//! | Bytes | Header, little-endian |
//! |---|---|
//! | 0-7 | `PLYWDPDB` |
//! | 8-15 | the format's version |
//! | 16-31 | the key: a hash of the abstract puzzle that the database solves |
//! | 32-39 | the number of entries |
//! | 40-47 | their xxh3 |

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use bytesize::ByteSize;
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

use crate::BuildError;
use crate::memory::Database;

const MAGIC: &[u8; 8] = b"PLYWDPDB";
/// It is in the file's name too, so that two releases can share a folder.
const FORMAT_VERSION: u64 = 1;
const HEADER_BYTES: usize = 48;
const KEY_DIGITS: usize = 32;
const USUAL_SIZE: ByteSize = ByteSize::gib(4);
const BYTES_IN_A_WRITE: usize = 1 << 20;
/// A draft or a lock that has not changed for this long was left by a process that has ended.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// A hash of all that a database's entries depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DatabaseKey(pub u128);

/// Where databases are kept between runs.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: Option<PathBuf>,
    /// Beyond this, the databases that have gone unused for longest are removed.
    size: ByteSize,
}

/// One database's place in a cache.
pub(crate) struct Shelf<'c> {
    pub folder: &'c Path,
    pub key: DatabaseKey,
    pub path: PathBuf,
    cache: &'c Cache,
}

impl Cache {
    /// `PLYWOOD_CACHE`, or else `plywood` in `XDG_CACHE_HOME` or in `~/.cache`. Its size is `PLYWOOD_CACHE_SIZE`.
    pub fn of_user() -> Result<Self, BuildError> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let general = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let read = |size: PathBuf| size.to_str().filter(|it| it.ends_with(char::is_alphabetic))?.parse().ok();
        let size = variable("PLYWOOD_CACHE_SIZE").map_or(Some(USUAL_SIZE), read).ok_or(BuildError::CacheSize)?;
        Ok(Self { folder: variable("PLYWOOD_CACHE").or_else(|| Some(general()?.join("plywood"))), size })
    }

    /// This folder, which is made when it is needed.
    pub fn at(folder: &Path, size: ByteSize) -> Self {
        Self { folder: Some(folder.to_owned()), size }
    }

    /// Nowhere: every database is built in memory.
    pub fn none() -> Self {
        Self { folder: None, size: ByteSize(0) }
    }

    /// Its folder, if it has one.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// A part of a database's file, for another machine. It is shorter than asked for only at the end.
    pub fn piece(&self, key: DatabaseKey, offset: u64, bytes: u64) -> io::Result<Vec<u8>> {
        let (mut file, mut piece) = (File::open(self.shelf(key).ok_or(ErrorKind::NotFound)?.path)?, Vec::new());
        file.seek(SeekFrom::Start(offset))?;
        file.take(bytes).read_to_end(&mut piece).map(|_| piece)
    }

    pub(crate) fn shelf(&self, key: DatabaseKey) -> Option<Shelf<'_>> {
        let (folder, name) = (self.folder()?, format!("{:0KEY_DIGITS$x}.v{FORMAT_VERSION}.pdb", key.0));
        Some(Shelf { folder, key, path: folder.join(name), cache: self })
    }

    /// A small file that checks itself.
    pub(crate) fn read_file(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.folder()?.join(name)).ok()
    }

    pub(crate) fn write_file(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let Some(folder) = self.folder() else { return Ok(()) };
        fs::create_dir_all(folder)?;
        let (path, mut draft) = (folder.join(name), draft(folder, name.as_ref())?);
        draft.write_all(bytes)?;
        draft.persist(&path)?;
        self.make_room(folder, &path);
        Ok(())
    }

    /// Files that cannot be listed or removed are left to whoever can.
    fn make_room(&self, folder: &Path, newest: &Path) {
        let has_key = |name: &str| {
            name.split_once(".v")
                .is_some_and(|(key, _)| key.len() == KEY_DIGITS && u128::from_str_radix(key, 16).is_ok())
        };
        let own = fs::read_dir(folder).into_iter().flatten().flatten();
        let own = own.filter(|entry| entry.file_name().to_str().is_some_and(has_key));
        let mut files = Vec::from_iter(own.filter_map(|entry| {
            let about = entry.metadata().ok()?;
            Some((
                entry.path() != newest,
                about.modified().ok()?.elapsed().unwrap_or_default(),
                about.len(),
                entry.path(),
            ))
        }));
        files.sort();
        let mut total = 0;
        for (is_other, unused, bytes, path) in files {
            let is_whole = path.extension().is_some_and(|extension| extension == "pdb" || extension == "net");
            total += if is_whole { bytes } else { 0 };
            if is_other && if is_whole { total > self.size.as_u64() } else { unused > ABANDONED_AFTER } {
                let _ = fs::remove_file(path);
            }
        }
    }
}

/// A file of its own name, since another process may be writing the same one.
fn draft(folder: &Path, name: &OsStr) -> io::Result<NamedTempFile> {
    let everyone = PermissionsExt::from_mode(0o666);
    tempfile::Builder::new().prefix(name).suffix(".partial").permissions(everyone).tempfile_in(folder)
}

impl Shelf<'_> {
    pub fn is_filled(&self) -> bool {
        self.path.exists()
    }

    pub fn lock_path(&self) -> PathBuf {
        self.path.with_extension("lock")
    }

    pub fn read(&self) -> io::Result<Database> {
        let file = File::open(&self.path)?;
        // This is its last use. In another user's cache it cannot be set.
        let _ = file.set_modified(SystemTime::now());
        self.check(&file)
    }

    pub fn draft(&self) -> io::Result<NamedTempFile> {
        draft(self.folder, self.path.file_name().unwrap_or_default())
    }

    /// `beat` is called now and then.
    pub fn write(&self, entries: &[u8], beat: &mut dyn FnMut()) -> io::Result<Database> {
        let mut draft = self.draft()?;
        draft.write_all(&self.header(entries))?;
        entries.chunks(BYTES_IN_A_WRITE).try_for_each(|chunk| draft.write_all(chunk).map(|()| beat()))?;
        self.keep(draft)
    }

    /// Gives a draft its final name, if it is sound.
    pub fn keep(&self, draft: NamedTempFile) -> io::Result<Database> {
        let database = self.check(&draft.reopen()?)?;
        draft.persist(&self.path)?;
        self.cache.make_room(self.folder, &self.path);
        Ok(database)
    }

    fn check(&self, file: &File) -> io::Result<Database> {
        let database = Database::load(file, HEADER_BYTES)?;
        let is_sound = database.header() == self.header(database.entries());
        if is_sound { Ok(database) } else { Err(io::Error::new(ErrorKind::InvalidData, "it is damaged")) }
    }

    fn header(&self, entries: &[u8]) -> Vec<u8> {
        let [version, count, checksum] = [FORMAT_VERSION, entries.len() as u64, xxh3_64(entries)].map(u64::to_le_bytes);
        [&MAGIC[..], &version, &self.key.0.to_le_bytes(), &count, &checksum].concat()
    }
}
