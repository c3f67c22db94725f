//! Scopes, and unwinding to them.
//!
//! Invariant: a scope that is due stays due.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

const NEVER: u64 = u64::MAX;
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

thread_local! {
    /// The outermost first.
    static SCOPES: RefCell<Vec<Scope>> = const { RefCell::new(Vec::new()) };
}

/// Why work was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    /// Its [`StopToken`] was told to stop.
    #[error("it was stopped while the rules were running")]
    Cancelled,
    /// It took longer than [`within`] allowed.
    #[error("the rules took too long")]
    OutOfTime,
    /// It needed more than the process can get.
    #[error("the machine has too little memory for these rules")]
    OutOfMemory,
}

/// Stops work on other threads. Its clones are the same token.
#[derive(Clone, Debug)]
pub struct StopToken {
    /// Since [`EPOCH`].
    due_nanoseconds: Arc<AtomicU64>,
}

enum Scope {
    Token(StopToken),
    /// In the thread's processor time, so that a busy or a sleeping machine does not use it up.
    Deadline(Duration),
}

struct Unwinding {
    scope: usize,
    cause: Stopped,
}

impl Default for StopToken {
    fn default() -> Self {
        Self { due_nanoseconds: Arc::new(AtomicU64::new(NEVER)) }
    }
}

impl StopToken {
    /// Stops the work at its next checkpoint.
    pub fn stop(&self) {
        self.stop_in(Duration::ZERO);
    }

    /// The same, unless it ends by itself within this time.
    pub fn stop_in(&self, grace: Duration) {
        self.due_nanoseconds.fetch_min((EPOCH.elapsed() + grace).as_nanos() as u64, Relaxed);
    }

    /// Whether the work is to stop by now.
    pub fn is_stopped(&self) -> bool {
        let due = self.due_nanoseconds.load(Relaxed);
        due != NEVER && EPOCH.elapsed().as_nanos() as u64 >= due
    }

    /// Does work on this thread. If it is stopped, what it was changing may be left half changed.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, Stopped> {
        Scope::Token(self.clone()).enter(work)
    }
}

impl Scope {
    fn enter<T>(self, work: impl FnOnce() -> T) -> Result<T, Stopped> {
        let own = SCOPES.with_borrow_mut(|scopes| {
            scopes.push(self);
            scopes.len() - 1
        });
        let outcome = catch_unwind(AssertUnwindSafe(work));
        SCOPES.with_borrow_mut(|scopes| scopes.truncate(own));
        outcome.map_err(|payload| match payload.downcast_ref() {
            Some(&Unwinding { scope, cause }) if scope == own => cause,
            _ => resume_unwind(payload),
        })
    }

    fn due(&self) -> Option<Stopped> {
        match self {
            Self::Token(token) => token.is_stopped().then_some(Stopped::Cancelled),
            Self::Deadline(deadline) => (thread_time() >= *deadline).then_some(Stopped::OutOfTime),
        }
    }
}

/// Does work, unless that takes more than this much of the thread's processor time.
pub fn within<T>(time: Duration, work: impl FnOnce() -> T) -> Result<T, Stopped> {
    Scope::Deadline(thread_time().saturating_add(time)).enter(work)
}

/// The processor time that the calling thread has used.
pub fn thread_time() -> Duration {
    cpu_time::ThreadTime::try_now().map(|time| time.as_duration()).unwrap_or_default()
}

/// A program that is built to abort on a panic cannot unwind, so its work runs to the end.
fn due() -> Option<Unwinding> {
    let unwinding = |(index, scope): (usize, &Scope)| Some(Unwinding { scope: index, cause: scope.due()? });
    SCOPES.with_borrow(|scopes| scopes.iter().enumerate().find_map(unwinding)).filter(|_| cfg!(panic = "unwind"))
}

/// Whether [`checkpoint`] would unwind, for work that must tidy up first.
pub fn is_due() -> bool {
    due().is_some()
}

/// Unwinds to the outermost scope that is due, if one is. Call it every few microseconds at most.
#[inline(never)]
pub fn checkpoint() {
    if let Some(unwinding) = due() {
        resume_unwind(Box::new(unwinding));
    }
}

/// Unwinds to the outermost scope, if there is one.
pub fn run_out_of_memory() {
    if cfg!(panic = "unwind") && SCOPES.with_borrow(|scopes| !scopes.is_empty()) {
        resume_unwind(Box::new(Unwinding { scope: 0, cause: Stopped::OutOfMemory }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endless() {
        loop {
            checkpoint();
        }
    }

    #[test]
    fn work_unwinds_to_the_scope_that_is_due_and_no_further() {
        let (token, hour) = (StopToken::default(), Duration::from_secs(3600));
        assert_eq!(token.run(|| within(Duration::ZERO, endless)), Ok(Err(Stopped::OutOfTime)));
        assert_eq!(token.run(|| within(hour, run_out_of_memory)), Err(Stopped::OutOfMemory));
        token.stop_in(hour);
        assert_eq!(token.run(checkpoint), Ok(()));
        token.stop();
        assert_eq!(token.run(|| within(hour, endless)), Err(Stopped::Cancelled));
        assert!(!is_due());
    }

    #[test]
    fn a_panic_passes_through() {
        let work = || StopToken::default().run(|| resume_unwind(Box::new("other")));
        assert!(catch_unwind(work).is_err_and(|payload| payload.is::<&str>()));
    }
}
