//! Identities that every machine computes alike.

use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

/// Identifies a game by its source text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(u128);

impl Digest {
    /// The digest of a game's source text.
    pub fn of(source: &str) -> Self {
        Self(xxh3_128(source.as_bytes()))
    }

    /// This game's Zobrist key for `feature`, such as a piece on a field or the text of a fact.
    pub fn key(self, feature: &[u8]) -> Signature {
        Signature(xxh3_64_with_seed(feature, (self.0 >> 64) as u64 ^ self.0 as u64))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// The Zobrist hash of a position: the exclusive or of the keys of its features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Signature(pub u64);

impl Signature {
    /// A signature unrelated to this one, for hashing something other than the position itself.
    #[inline]
    pub fn scrambled(self) -> Self {
        let wide = u128::from(self.0 ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
        Self((wide >> 64) as u64 ^ wide as u64)
    }
}

impl std::ops::BitXor for Signature {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}
