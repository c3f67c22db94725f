//! The memory that databases live in. This is the crate's only unsafe module.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;

use memmap2::{Mmap, MmapMut, MmapOptions};

use crate::progress::BuildError;

/// The entry of a placement that cannot get home.
pub(crate) const NEVER: u8 = u8::MAX;
/// A build stops at this distance. If it had further to go, all that is left gets this entry.
pub(crate) const FAR: u8 = NEVER - 1;

/// One database: a byte for each entry.
pub(crate) struct Database {
    map: Mmap,
    header_bytes: usize,
}

/// Zeroed memory. Unlike a vector's, it can be refused without ending the process.
pub(crate) fn zeroed(bytes: usize) -> Result<MmapMut, BuildError> {
    let map = MmapOptions::new().len(bytes).map_anon().map_err(|_| BuildError::Memory(bytes))?;
    // Huge pages only make it faster, so a system without them is no error.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Ok(map)
}

impl Database {
    pub fn in_memory(entries: MmapMut) -> Result<Self, BuildError> {
        let bytes = entries.len();
        Ok(Self { map: entries.make_read_only().map_err(|_| BuildError::Memory(bytes))?, header_bytes: 0 })
    }

    /// Maps a file read-only, so that a machine's processes share one copy.
    pub fn map(file: &File, header_bytes: usize) -> io::Result<Self> {
        // SAFETY: the cache never changes a file that has its final name. It renames a new one over it.
        let map = unsafe { Mmap::map(file)? };
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self { header_bytes: header_bytes.min(map.len()), map })
    }

    pub fn header(&self) -> &[u8] {
        &self.map[..self.header_bytes]
    }

    #[inline]
    pub fn entries(&self) -> &[u8] {
        &self.map[self.header_bytes..]
    }
}
