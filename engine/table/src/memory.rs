//! The table's memory. This is the crate's only unsafe module.
#![allow(unsafe_code)]

use std::io;
use std::sync::atomic::AtomicU64;

use memmap2::{MmapOptions, MmapRaw};

const PAGE_BYTES: usize = 4096;

/// The signature exclusive-ored with the entry, and the entry.
pub type Slot = [AtomicU64; 2];
/// One cache line.
pub type Bucket = [Slot; 4];

/// Zeroed buckets.
pub struct Buckets(MmapRaw);

impl Buckets {
    /// Only the first `taken` use memory at once.
    pub fn new(count: usize, taken: usize) -> io::Result<Self> {
        let mut map = MmapOptions::new().len(count * size_of::<Bucket>()).map_anon()?;
        // Huge pages only make probes faster, so a system without them is no error.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        // Taking the pages now keeps their faults out of the search time.
        map[..taken * size_of::<Bucket>()]
            .chunks_mut(PAGE_BYTES)
            .for_each(|page| *std::hint::black_box(&mut page[0]) = 0);
        Ok(Self(map.into()))
    }

    #[inline]
    pub fn as_slice(&self) -> &[Bucket] {
        // SAFETY: the mapping is page-aligned, lives as long as `self` and is reached only through these atomics, for
        // which every bit pattern is valid.
        unsafe { std::slice::from_raw_parts(self.0.as_mut_ptr().cast(), self.0.len() / size_of::<Bucket>()) }
    }
}

/// Starts to bring a bucket into the cache.
#[inline]
pub fn prefetch(bucket: &Bucket) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes nothing, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(bucket.as_ptr().cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = bucket;
}
