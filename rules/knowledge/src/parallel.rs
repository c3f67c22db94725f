//! Shares a level of a breadth-first search among threads.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};

use crate::progress::{BuildError, Progress, Watch, tell};

/// Does each piece on one of the threads, and gives the results in any order. `watch` hears between pieces.
pub(crate) fn in_parallel<Piece: Send, Done: Send>(
    threads: NonZero<usize>,
    mut pieces: Vec<Piece>,
    (watch, share_done): (&mut Watch<'_>, f64),
    work: impl Fn(Piece) -> Done + Sync,
) -> Result<Vec<Done>, BuildError> {
    pieces.reverse();
    let (helpers, waiting) = (threads.get().min(pieces.len()).saturating_sub(1), Mutex::new(pieces));
    let lock = || waiting.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || lock().pop();
    std::thread::scope(|scope| {
        let help = || Vec::from_iter(std::iter::from_fn(next).map(&work));
        // A thread that cannot be started leaves its pieces to the others.
        let helpers = Vec::from_iter((0..helpers).flat_map(|_| std::thread::Builder::new().spawn_scoped(scope, help)));
        let own = std::iter::from_fn(next).map(|it| tell(watch, Progress::Building(share_done)).map(|()| work(it)));
        let mut done = own.collect::<Result<Vec<_>, _>>().inspect_err(|_| lock().clear())?;
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        Ok(done)
    })
}
