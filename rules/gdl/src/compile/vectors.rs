//! The vector instruction sets.

use std::fmt;

/// The instructions that batched playouts run on. All give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vectors {
    /// 512 bits an instruction.
    Avx512,
    /// 256 bits an instruction.
    Avx2,
    /// A loop over a list of operations, on any processor.
    Portable,
}

impl Vectors {
    /// Each with the name that users give it.
    pub const NAMES: [(&str, Self); 3] = [("avx512", Self::Avx512), ("avx2", Self::Avx2), ("portable", Self::Portable)];

    /// The fastest that this processor has.
    pub fn best() -> Self {
        [Self::Avx512, Self::Avx2].into_iter().find(|vectors| vectors.is_available()).unwrap_or(Self::Portable)
    }

    /// Whether this processor has them.
    pub fn is_available(self) -> bool {
        match self {
            #[cfg(all(target_arch = "x86_64", unix))]
            Self::Avx512 => is_x86_feature_detected!("avx512f"),
            #[cfg(all(target_arch = "x86_64", unix))]
            Self::Avx2 => is_x86_feature_detected!("avx2"),
            other => other == Self::Portable,
        }
    }

    pub(super) fn registers(self) -> usize {
        if self == Self::Avx2 { 16 } else { REGISTERS }
    }
}

impl fmt::Display for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Avx512 => "AVX-512",
            Self::Avx2 => "AVX2",
            Self::Portable => "portable",
        })
    }
}

pub(super) const REGISTERS: usize = 32;
