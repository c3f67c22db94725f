//! The machine that an experiment is run from.

use std::num::NonZero;

/// This machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hardware {
    /// The processor's name, where the system says.
    pub cpu: Option<String>,
    /// The cores that this process may use, counting each hardware thread.
    pub cores: usize,
    /// The operating system and the architecture.
    pub system: String,
}

impl Hardware {
    /// Asks the system.
    pub fn detect() -> Self {
        let facts = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let name = facts.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        Self {
            cpu: name.map(|(_, name)| name.trim().to_owned()),
            cores: std::thread::available_parallelism().map_or(1, NonZero::get),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        }
    }
}
