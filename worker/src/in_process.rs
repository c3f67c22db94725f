//! Analysis on the threads of one process, with no network.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use crossbeam::channel::{Receiver, unbounded};
use plywood_search::{Action, AnalysisId, Context, Crew, PeerId, Progress, Report, SearchError, Vitals};
use plywood_table::Table;

use crate::threads::Threads;
use crate::{CoreShare, Manners};

const WAITING_INTERVAL: Duration = Duration::from_millis(20);

/// Search threads and their table, which last from one analysis to the next.
pub struct InProcess {
    threads: Threads,
    actions: Receiver<Action>,
    analyses: u64,
}

/// What the caller of [`InProcess::analyze`] is told meanwhile.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Update<'a> {
    /// An iteration has finished.
    Iteration(&'a Report),
    /// Nothing has happened for some milliseconds.
    Waiting,
}

impl InProcess {
    /// Starts the threads.
    pub fn new(threads: NonZero<usize>, table: Table) -> std::io::Result<Self> {
        let (sender, actions) = unbounded();
        let threads = Threads::start(
            PeerId(0),
            table,
            threads,
            Manners { share: CoreShare::WHOLE, niceness: 0 },
            move |action| drop(sender.send(action)),
        )?;
        Ok(Self { threads, actions, analyses: 0 })
    }

    /// The work of all analyses so far, and how full the table is.
    pub fn vitals(&self) -> Vitals {
        self.threads.tell(|machine, _| machine.vitals())
    }

    /// Analyses a position. If `watch` breaks, the search stops and gives its last finished iteration.
    pub fn analyze(
        &mut self,
        context: &Arc<Context>,
        mut watch: impl FnMut(Update<'_>) -> ControlFlow<()>,
    ) -> Result<Report, SearchError> {
        self.analyses += 1;
        let id = AnalysisId(self.analyses);
        let report = |progress: Progress| progress.report(context);
        self.threads.tell(|machine, now| machine.submit(id, context.clone(), Crew::ALL, now));
        loop {
            let verdict = match self.actions.recv_timeout(WAITING_INTERVAL) {
                Ok(Action::Finished(_, result)) => return Ok(report(result?)?),
                // If the moves cannot be named, the final report says so.
                Ok(Action::Iteration(_, progress)) => {
                    report(progress).map_or(ControlFlow::Break(()), |report| watch(Update::Iteration(&report)))
                }
                Ok(Action::Send(..) | Action::Checkpoint(..)) => continue,
                Err(_) => {
                    assert!(!self.threads.has_died(), "a search thread has panicked");
                    watch(Update::Waiting)
                }
            };
            if verdict.is_break() {
                self.threads.tell(|machine, now| machine.stop(id, now));
            }
        }
    }
}
