//! What has been learned, as it is stored and sent.
//!
//! | Bytes | Contents, little-endian |
//! |---|---|
//! | 0-7 | `PLYWDNET` |
//! | 8-15 | the format's version |
//! | 16-23 | the xxh3 of all that follows |
//! | 24-55 | the digest of the rules, in hexadecimal |
//! | 56-63 | the length of the rules' name |
//! | then | that name, and the weights as 32-bit floating-point numbers |

use std::fmt;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::network::Network;
use super::weights::Weight;

const MAGIC: &[u8; 8] = b"PLYWDNET";
pub(super) const FORMAT_VERSION: u64 = 1;
const DIGEST_BYTES: usize = 32;

/// A network's weights, and the rules that they are for.
#[derive(Clone)]
pub struct Learned {
    bytes: Arc<[u8]>,
    checksum: u64,
    pub(super) digest: String,
    pub(super) name: String,
    pub(super) weights: Arc<[Weight]>,
}

/// Why learned knowledge cannot be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LearnedError {
    /// It is some other file.
    #[error("it is not a file that `plywood learn` wrote")]
    OtherFile,
    /// A later release wrote it.
    #[error("it has format {0}, and this release reads format {FORMAT_VERSION}: upgrade Plywood")]
    Version(u64),
    /// It is cut short or changed.
    #[error("it is damaged")]
    Damaged,
    /// It is for other rules.
    #[error("it was learned from other rules, called `{:.200}`; any change to their text counts", .0.escape_debug().to_string())]
    OtherRules(String),
    /// Nothing can be learned about this game.
    #[error("learning needs a Multigame game of two, with at most 64 fields and 7 different pieces")]
    Unfit,
}

impl Learned {
    /// No game's file is larger.
    pub const MOST_BYTES: u64 = 8 << 20;

    /// What a network knows by now, about rules with this name.
    pub fn of(network: &Network, name: &str) -> Self {
        let digest = network.game.profile().digest.to_string();
        let mut body = [digest.as_bytes(), &(name.len() as u64).to_le_bytes(), name.as_bytes()].concat();
        let weights = network.snapshot().weights;
        body.extend(weights.iter().flat_map(|weight| weight.get().to_le_bytes()));
        let checksum = xxh3_64(&body);
        let bytes = [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &checksum.to_le_bytes(), &body].concat().into();
        Self { bytes, checksum, digest, name: name.to_owned(), weights }
    }

    /// Reads what [`Learned::bytes`] gave.
    pub fn read(bytes: &[u8]) -> Result<Self, LearnedError> {
        let mut rest = bytes.strip_prefix(MAGIC).ok_or(LearnedError::OtherFile)?;
        let number = |rest: &mut &[u8]| {
            let bytes = rest.split_off(..8).and_then(<[u8]>::first_chunk);
            bytes.map(|&bytes| u64::from_le_bytes(bytes)).ok_or(LearnedError::Damaged)
        };
        let text = |rest: &mut &[u8], length: usize| {
            rest.split_off(..length)
                .and_then(|bytes| String::from_utf8(bytes.to_vec()).ok())
                .ok_or(LearnedError::Damaged)
        };
        let (version, checksum) = (number(&mut rest)?, number(&mut rest)?);
        if version != FORMAT_VERSION {
            return Err(LearnedError::Version(version));
        } else if checksum != xxh3_64(rest) {
            return Err(LearnedError::Damaged);
        }
        let (digest, length) = (text(&mut rest, DIGEST_BYTES)?, number(&mut rest)?);
        let name = text(&mut rest, usize::try_from(length).unwrap_or(usize::MAX))?;
        let weights = rest.as_chunks().0.iter().map(|&bytes| Weight::new(f32::from_le_bytes(bytes))).collect();
        Ok(Self { bytes: bytes.into(), checksum, digest, name, weights })
    }

    /// The file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl PartialEq for Learned {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Eq for Learned {}

/// It tells one file from another.
impl fmt::Debug for Learned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "learned {:016x}", self.checksum)
    }
}
