//! A seat in one analysis: its kernel, and what becomes of the kernel's job when it checks in.

use std::time::Duration;

use plywood_game::{Fault, Kind};
use plywood_limits::StopToken;

use crate::algorithm::{Kernel, Workspace};
use crate::history::History;
use crate::host::Host;
use crate::participant::Participant;
use crate::sharing::SharedHistory;
use crate::{AnalysisId, JobId, Solved, Work};

/// A subtree that takes this long is handed over by its kernel, so that others can help.
const WORTH_SPLITTING: Duration = Duration::from_micros(100);
/// While nobody is asking for work, a puzzle's must take this many times longer. Its frames have few children, so each
/// one that is handed over soon costs a check-in.
const QUIET_PUZZLE_SPLITTING: u32 = 10;
const HISTORY_INTERVAL: Duration = Duration::from_millis(20);

/// A slice is cancelled only when nobody is left to read its outcome, so any other stop is for memory.
pub(crate) fn run_slice<T>(stop: &StopToken, slice: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    stop.run(slice).unwrap_or(Err(Fault::OutOfMemory))
}

pub(crate) struct Runner {
    pub analysis: AnalysisId,
    pub serial: u64,
    pub seat: usize,
    pub kernel: Box<dyn Kernel>,
    pub space: Workspace,
    pub job: Option<JobId>,
    pub outcome: Result<Option<Solved>, Fault>,
    /// The nodes to search before the next check-in.
    pub slice: u64,
    pub started_at: Duration,
    stop: StopToken,
    /// The part of the kernel's work that the machine has been told of.
    reported: Work,
    /// The kernel's history when it was last exchanged, and when that was.
    exchanged: (History, Duration),
}

impl Runner {
    pub fn new(local: &Participant, seat: usize, history: &History, host: &Host) -> Self {
        let mut space = Workspace::new(local.search.0.context().clone(), &host.table);
        space.history.clone_from(history);
        space.lessons.machine = local.learning.clone();
        Self {
            analysis: local.id,
            serial: local.serial,
            seat,
            kernel: local.search.0.kernel(),
            space,
            job: None,
            outcome: Ok(None),
            slice: 1,
            started_at: host.now,
            stop: local.stop.0.clone(),
            reported: Work::default(),
            exchanged: (history.clone(), host.now),
        }
    }

    /// Gives the number of nodes.
    pub fn run(&mut self) -> u64 {
        let before = self.space.work.nodes;
        let pause_at = before.saturating_add(self.slice.max(1));
        self.outcome = run_slice(&self.stop, || self.kernel.run(&mut self.space, pause_at));
        self.space.grow_table();
        self.space.work.nodes - before
    }

    /// The work done since this was last called.
    pub fn take_work(&mut self) -> Work {
        let (now, before) = (self.space.work, std::mem::replace(&mut self.reported, self.space.work));
        Work {
            nodes: now.nodes - before.nodes,
            evaluations: now.evaluations - before.evaluations,
            steals: now.steals - before.steals,
            table_probes: now.table_probes - before.table_probes,
            table_hits: now.table_hits - before.table_hits,
            shared_hits: now.shared_hits - before.shared_hits,
            ..Work::default()
        }
    }

    pub fn exchange_history(&mut self, shared: &mut SharedHistory, now: Duration) {
        if now >= self.exchanged.1 + HISTORY_INTERVAL {
            shared.exchange(&mut self.space.history, &mut self.exchanged.0);
            self.exchanged.1 = now;
        }
    }

    /// Acts on the state of the job. If that leaves the processor without one, gives the node that it was last under.
    pub fn follow_up(&mut self, local: &mut Participant, host: &Host) -> Result<Option<JobId>, Fault> {
        let outcome = std::mem::replace(&mut self.outcome, Ok(None));
        let Some((job, retargeted)) = self.job.take().and_then(|job| Some((job, local.tree.is_retargeted(job)?)))
        else {
            return Ok(None);
        };
        if let Some(solved) = outcome? {
            return Ok(local.tree.finish(job, solved));
        }
        // A new window can change every frame, so the whole stack comes out, and the tree passes the window down. It
        // comes out when the seat is gone too, so that the processor is free and no work is lost.
        let least_nodes = match retargeted || self.seat >= local.seats {
            true => 0,
            false if !local.has_company() => u64::MAX,
            false if local.kind() == Kind::Puzzle && local.is_quiet(host) => {
                local.rate.nodes_in(WORTH_SPLITTING * QUIET_PUZZLE_SPLITTING)
            }
            false => local.rate.nodes_in(WORTH_SPLITTING * local.grain()),
        };
        let (mut last, mut current) = (job, Some(job));
        while let Some(job) = current
            && let Some(handover) = self.kernel.hand_over(&mut self.space, least_nodes)?
        {
            (last, current) = (job, local.tree.split_job(job, handover, self.seat));
        }
        if retargeted {
            local.tree.retarget_node(job);
        }
        self.job = current;
        Ok(if current.is_none() { local.tree.finish_if_exhausted(last) } else { None })
    }
}
