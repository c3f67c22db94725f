//! A solve that turns out long learns its order of moves, on a share of its time.
//!
//! The processors of a machine share one student. The share is counted in positions and not timed, so a search on one
//! thread can be repeated.

mod trust;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use plywood_game::{Fault, State, Student};

use crate::context::Context;
use crate::{Depth, Work};
use trust::{Experiments, Results};

/// A processor turns to learning after each so many positions of search.
const BETWEEN_LESSONS: u64 = 1 << 14;
/// A machine that has searched fewer does not learn.
const LEAST: u64 = 1 << 20;
/// The search has so many positions for each that learning has: at first, and after [`TRAINED`] of them or while
/// the student does not help.
const SHARES: [u64; 2] = [4, 16];
const TRAINED: u64 = 1 << 29;

/// One machine's.
#[derive(Default)]
pub(crate) struct Learning {
    student: OnceLock<Arc<dyn Student>>,
    searched: AtomicU64,
    results: Mutex<Results>,
}

/// One processor's part in that.
#[derive(Default)]
pub(crate) struct Lessons {
    pub machine: Arc<Learning>,
    /// The children that it has ranked since the last lesson.
    pub ranked: u64,
    nodes_at_last: u64,
    /// Present once it has had a lesson.
    student: Option<Arc<dyn Student>>,
    experiments: Experiments,
}

impl Lessons {
    /// `None` unless there is a student to trust.
    #[inline]
    pub fn rank(&self, parent: State<'_>, child: State<'_>) -> Option<i32> {
        let trust = self.experiments.trust();
        self.student.as_ref().filter(|_| trust > 0.0).map(|student| student.rank(parent, child, trust))
    }

    /// A node is expanded.
    #[inline]
    pub fn enter(&mut self, depth: Depth) {
        if self.student.is_some() && depth.is_to_the_end() {
            self.experiments.enter(depth);
        }
    }

    /// A node is finished.
    #[inline]
    pub fn leave(&mut self, depth: Depth) {
        if self.student.is_some() && depth.is_to_the_end() {
            self.experiments.leave(depth);
        }
    }

    /// A move in a game of practice counts as a node.
    pub fn take_if_due(&mut self, context: &Context, work: &mut Work) -> Result<(), Fault> {
        // A node that ranks nothing takes about half as long as ranking one child.
        let searched = self.ranked + (work.nodes - self.nodes_at_last) / 2;
        let Some(tutor) = context.tutor.as_ref().filter(|_| searched >= BETWEEN_LESSONS && self.ranked > 0) else {
            return Ok(());
        };
        let total = self.machine.searched.fetch_add(searched, Relaxed);
        if total >= LEAST {
            let is_fresh = context.options.fresh || context.options.clear_tables;
            let student = self.student.insert(self.machine.student.get_or_init(|| tutor.enrol(is_fresh)).clone());
            self.experiments.report(&mut self.machine.results.lock().unwrap_or_else(PoisonError::into_inner));
            let positions =
                searched.min(LEAST) / SHARES[usize::from(total >= TRAINED || self.experiments.is_distrusted())];
            let practice = student.practise(context.record.state(), positions)?;
            work.nodes += practice.plies;
            work.evaluations += practice.positions;
        }
        (self.ranked, self.nodes_at_last) = (0, work.nodes);
        Ok(())
    }
}
