//! What compiling may use, and why it can fail.

use std::time::{Duration, Instant};

use plywood_game::Fault;
use plywood_limits::{Room, can_double, checkpoint, run_out_of_memory};

use super::vectors::Vectors;
use crate::prover::{Allowance, Halt};

const LEAST_TIME: Duration = Duration::from_millis(500);

/// What compiling may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The time.
    pub time: Duration,
    /// The memory. Compiling also takes no more than half of what is free.
    pub bytes: u64,
    /// The instructions that batched playouts run on.
    pub vectors: Vectors,
}

impl Default for Budget {
    fn default() -> Self {
        Self { time: Duration::from_secs(10), bytes: 2 << 30, vectors: Vectors::best() }
    }
}

impl Budget {
    /// A budget whose compiling takes no longer than the search that it is for, unless that is very short.
    pub fn for_search(self, time: Duration) -> Self {
        Self { time: self.time.min(time.max(LEAST_TIME)), ..self }
    }
}

/// Why a game stays on the prover.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotCompiled {
    /// The time ran out in this part of the work.
    #[error("the time ran out while {0}")]
    OutOfTime(&'static str),
    /// The memory ran out in this part of the work.
    #[error("the memory ran out while {0}")]
    OutOfMemory(&'static str),
    /// The rules do something that a circuit cannot.
    #[error("{0}")]
    Unsupported(&'static str),
    /// The rules misbehave for some mix of facts, which play may never reach.
    #[error("grounding does not end well: {0}")]
    Fault(#[from] Fault),
    /// This machine cannot make or run the code.
    #[error("no native code can be made: {0}")]
    Machine(String),
}

pub(crate) type Compiled<T> = Result<T, NotCompiled>;

/// What is left of a budget, in one part of the work.
#[derive(Clone, Copy)]
pub(crate) struct Meter {
    deadline: Option<Instant>,
    steps: u64,
    bytes: usize,
    activity: &'static str,
}

impl Meter {
    pub fn start(budget: &Budget) -> Self {
        let bytes = budget.bytes.min(Room::now().free / 2).try_into().unwrap_or(usize::MAX);
        Self { deadline: Instant::now().checked_add(budget.time), steps: u64::MAX, bytes, activity: "starting" }
    }

    /// One that counts the prover's steps in place of time, and so runs out alike on every machine.
    pub fn counting(steps: u64) -> Self {
        Self { deadline: None, steps, bytes: 512 << 20, activity: "grounding" }
    }

    pub fn check_steps(&self, steps: u64) -> Compiled<()> {
        if steps > self.steps { Err(self.explain(Halt::OutOfTime)) } else { Ok(()) }
    }

    pub fn during(self, activity: &'static str) -> Self {
        Self { activity, ..self }
    }

    /// `bytes` counts what is stored. Vectors that double and earlier results take as much again, and more.
    pub fn check(&self, bytes: usize) -> Compiled<()> {
        checkpoint();
        if !can_double(bytes) {
            run_out_of_memory();
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(self.explain(Halt::OutOfTime));
        }
        if bytes > self.bytes / 3 { Err(self.explain(Halt::OutOfMemory)) } else { Ok(()) }
    }

    /// Like [`Meter::check`], but only now and then as `count` rises by ones.
    #[inline]
    pub fn tick(&self, count: usize, bytes: impl FnOnce() -> usize) -> Compiled<()> {
        if count % 1024 == 1023 { self.check(bytes()) } else { Ok(()) }
    }

    pub fn allowance(&self) -> Allowance {
        Allowance { steps: self.steps, bytes: self.bytes / 4, deadline: self.deadline }
    }

    pub fn explain(&self, halt: Halt) -> NotCompiled {
        match halt {
            Halt::Fault(fault) => fault.into(),
            Halt::OutOfTime => NotCompiled::OutOfTime(self.activity),
            Halt::OutOfMemory | Halt::NoRoom => NotCompiled::OutOfMemory(self.activity),
        }
    }
}
