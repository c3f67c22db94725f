//! What tells two pieces of knowledge with the same name apart.

use std::fmt;
use std::sync::OnceLock;

use xxhash_rust::xxh3::xxh3_64;

/// The code that some knowledge comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    /// It comes with Plywood. This is a hash of its source, which is the same in every program that is made from it.
    Bundled(u64),
    /// A user's program adds it. This is a hash of the executable.
    Program(u64),
}

impl Build {
    pub(crate) const BUNDLED: Self = match u64::from_str_radix(env!("PLYWOOD_SOURCE_HASH"), 16) {
        Ok(hash) => Self::Bundled(hash),
        Err(_) => panic!("the build script writes the hash in hexadecimal"),
    };

    /// The executable is read when this is first asked.
    pub(crate) fn of_this_program() -> Result<Self, String> {
        static BUILD: OnceLock<Result<Build, String>> = OnceLock::new();
        let read = || {
            // Linux's link leads to the running program even once a new build has taken its path.
            let path = if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() };
            path.and_then(std::fs::read).map(|bytes| Self::Program(xxh3_64(&bytes))).map_err(|error| error.to_string())
        };
        BUILD.get_or_init(read).clone()
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bundled(hash) => write!(f, "bundled build {hash:016x}"),
            Self::Program(hash) => write!(f, "program build {hash:016x}"),
        }
    }
}
