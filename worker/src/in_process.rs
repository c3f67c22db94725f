//! Analysis on the threads of one process, with no network.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::time::Duration;

use crossbeam::channel::{Receiver, unbounded};
use plywood_search::{Action, AnalysisId, Crew, PeerId, Report, Search, SearchError, Vitals};
use plywood_table::Table;

use crate::threads::Threads;
use crate::throttle::{CoreShare, CpuLimits};

const WAITING_INTERVAL: Duration = Duration::from_millis(20);

/// Search threads and their table, which last from one analysis to the next.
pub struct InProcess {
    threads: Threads,
    actions: Receiver<Action>,
    analyses: u64,
}

impl InProcess {
    /// Starts the threads.
    pub fn new(threads: NonZero<usize>, table: Table) -> std::io::Result<Self> {
        let (sender, actions) = unbounded();
        let threads = Threads::start(
            PeerId(0),
            table,
            threads,
            CpuLimits { share: CoreShare::WHOLE, niceness: 0 },
            move |action| drop(sender.send(action)),
        )?;
        Ok(Self { threads, actions, analyses: 0 })
    }

    /// The work of all analyses so far, and how full the table is.
    pub fn vitals(&self) -> Vitals {
        self.threads.tell(|machine, _| machine.vitals())
    }

    /// Analyses a position. `watch` gets each iteration, and `None` every few milliseconds between them.
    /// If it breaks, the search stops and gives its last finished iteration.
    pub fn analyze(
        &mut self,
        search: &Search,
        mut watch: impl FnMut(Option<&Report>) -> ControlFlow<()>,
    ) -> Result<Report, SearchError> {
        // If the last caller's `watch` panicked, its analysis is still here, and must not answer for this one.
        self.threads.tell(|machine, now| machine.stop(AnalysisId(self.analyses), now));
        self.actions.try_iter().for_each(drop);
        self.analyses += 1;
        let id = AnalysisId(self.analyses);
        self.threads.tell(|machine, now| machine.submit(id, search.clone(), Crew::ALL, now));
        loop {
            let verdict = match self.actions.recv_timeout(WAITING_INTERVAL) {
                Ok(Action::Finished(_, result)) => return Ok(result?.report()?),
                // If the moves cannot be named, the final report says so.
                Ok(Action::Iteration(_, progress)) => {
                    progress.report().map_or(ControlFlow::Break(()), |report| watch(Some(&report)))
                }
                Ok(Action::Send(..) | Action::Checkpoint(..)) => continue,
                Err(_) => {
                    assert!(!self.threads.has_died(), "a search thread has panicked");
                    watch(None)
                }
            };
            if verdict.is_break() {
                self.threads.tell(|machine, now| machine.stop(id, now));
            }
        }
    }
}
