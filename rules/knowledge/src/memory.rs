//! The memory that databases live in. This is the crate's only unsafe module.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read};
use std::sync::atomic::AtomicU8;

use memmap2::{Mmap, MmapMut, MmapOptions};
use plywood_limits::Room;

use crate::progress::BuildError;

/// The entry of a placement that cannot get home.
pub(crate) const NEVER: u8 = u8::MAX;
/// A build stops at this distance. If it had further to go, all that is left gets this entry.
pub(crate) const FAR: u8 = NEVER - 1;

/// Less than this is not worth asking the system about.
const SMALL_BYTES: usize = 4 << 20;
/// The types of ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs, from Linux's `statfs(2)` and OpenZFS.
const LOCAL_FILE_SYSTEMS: [u32; 7] =
    [0xef53, 0x5846_5342, 0x9123_683e, 0x2fc1_2fc1, 0xf2f5_2010, 0x0102_1994, 0x794c_7630];

/// One database: a byte for each entry.
pub(crate) struct Database {
    map: Mmap,
    header_bytes: usize,
}

/// Zeroed memory. Unlike a vector's, it can be refused without ending the process.
pub(crate) fn zeroed(bytes: usize) -> Result<MmapMut, BuildError> {
    if bytes > SMALL_BYTES && bytes as u64 > Room::now().free {
        return Err(BuildError::Memory(bytes));
    }
    let map = MmapOptions::new().len(bytes).map_anon().map_err(|_| BuildError::Memory(bytes))?;
    // Huge pages only make it faster, so a system without them is no error.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Ok(map)
}

/// The same bytes, for several threads to change.
pub(crate) fn shared(bytes: &mut [u8]) -> &[AtomicU8] {
    // SAFETY: the two types have the same layout, and the borrow keeps every other access away.
    unsafe { &*(std::ptr::from_mut(bytes) as *const [AtomicU8]) }
}

impl Database {
    pub fn in_memory(entries: MmapMut) -> Result<Self, BuildError> {
        let bytes = entries.len();
        Ok(Self { map: entries.make_read_only().map_err(|_| BuildError::Memory(bytes))?, header_bytes: 0 })
    }

    /// On a local disk, a machine's processes share one copy of the file. Elsewhere each reads its own: on NFS, another
    /// machine could remove a mapped file, and the process would end with SIGBUS.
    pub fn load(file: &File, header_bytes: usize) -> io::Result<Self> {
        let is_local = LOCAL_FILE_SYSTEMS.contains(&(rustix::fs::fstatfs(file)?.f_type as u32));
        if is_local { Self::map(file, header_bytes) } else { Self::copy(file, header_bytes) }
    }

    fn copy(mut file: &File, header_bytes: usize) -> io::Result<Self> {
        let mut bytes = zeroed(file.metadata()?.len() as usize).map_err(io::Error::other)?;
        file.read_exact(&mut bytes)?;
        Ok(Self { header_bytes: header_bytes.min(bytes.len()), map: bytes.make_read_only()? })
    }

    fn map(file: &File, header_bytes: usize) -> io::Result<Self> {
        // SAFETY: the cache never changes a file once it is whole. It removes it, or renames a new one over it.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_outlasts_the_contents_of_its_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, [7; 10_000]).unwrap();
        let copy = Database::copy(&file.reopen().unwrap(), 4).unwrap();
        // To a mapping, this is what a removal by another NFS client looks like.
        file.as_file().set_len(0).unwrap();
        assert_eq!((copy.header(), copy.entries()), (&[7; 4][..], &[7; 9996][..]));
    }
}
