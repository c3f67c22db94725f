//! What a question may use, and why it can go unanswered.

use std::time::Instant;

use plywood_game::Fault;

/// Why a question has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Fault(Fault),
    OutOfTime,
    OutOfMemory,
    /// It is within its allowance, but the process can get no more memory.
    NoRoom,
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Halt> for Fault {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Fault(fault) => fault,
            Halt::OutOfTime | Halt::OutOfMemory => Self::Endless,
            Halt::NoRoom => Self::OutOfMemory,
        }
    }
}

/// What one question may use.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub steps: u64,
    pub bytes: usize,
    pub deadline: Option<Instant>,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { steps: 100_000_000, bytes: 256 << 20, deadline: None }
    }
}
