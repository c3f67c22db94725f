//! What happens when a processor checks in: results, cancellation, new windows, splitting, and its next job.

use std::time::Duration;

use plywood_game::Fault;

use super::{Analysis, Role, Site, WORTH_WAKING};
use crate::kernel::Kernel;
use crate::processor::{Processor, Seat};
use crate::tree::Assignment;
use crate::{JobId, Work};

/// A subtree that takes this long is handed over by its kernel, so that others can help.
const WORTH_SPLITTING: Duration = Duration::from_micros(100);
/// While nobody is asking for work, a puzzle's must take this many times longer. Its frames have few children, so each
/// one that is handed over soon costs a check-in.
const CALM_PUZZLE_SPLITTING: u32 = 10;
const CALM_AFTER: Duration = Duration::from_millis(2);
const LOCAL_HISTORY_INTERVAL: Duration = Duration::from_millis(20);

impl Analysis {
    /// Takes in the stretch that a processor has just searched. If its job is then gone, it gets the next one nearby.
    pub fn take_stretch(&mut self, processor: &mut Processor, site: &mut Site) {
        let Some(seat) = processor.seat.as_mut() else { return };
        let work = seat.take_work();
        self.ledger.work[processor.index] += work;
        self.tree.searched += work.nodes;
        site.work += Work { busy: seat.job.map_or(Duration::ZERO, |_| site.now - seat.started_at), ..work };
        self.ledger.end_stretch(processor.index, site.now);
        self.sharing.add(seat.kernel.around.to_share.drain(..));
        if work.nodes >= seat.stretch {
            processor.pace.observe(work.nodes, site.now.saturating_sub(seat.started_at));
            self.pace = processor.pace;
        }
        let nearby = self.follow_up(seat, processor.index, site).and_then(|node| {
            let Some(node) = node else { return Ok(None) };
            self.prefetch_children(node, site);
            // A job that was stolen for this processor must not wait behind a whole subtree.
            let stays =
                !self.is_paused && self.tree.has_free_child(node) && self.tree.queued() <= self.idle_processors(site);
            if stays { self.tree.take_child(node, None) } else { Ok(None) }
        });
        match nearby {
            Ok(Some(assignment)) => self.assign(assignment, false, processor, site),
            Ok(None) => {}
            Err(fault) => {
                seat.job = None;
                self.fail(fault.into(), site);
            }
        }
        self.carry_out_consequences(site);
    }

    /// Gives an idle processor a job, if there is one.
    pub fn find_job(&mut self, processor: &mut Processor, site: &mut Site) {
        if processor.index >= self.processors() || self.is_paused {
            return;
        }
        if self.wants_samples() {
            return self.give_shift(processor, site);
        }
        let found = self.tree.take_queued().map(Ok).or_else(|| {
            let node = self.tree.best_node(self.pace.nodes_in(WORTH_WAKING))?;
            self.tree.take_child(node, None).transpose()
        });
        match found {
            Some(Ok(assignment)) => {
                let is_helper = self.home().is_some();
                let is_steal = assignment.origin.map_or(is_helper, |origin| origin != processor.index);
                self.assign(assignment, is_steal, processor, site);
            }
            Some(Err(fault)) => self.fail(fault.into(), site),
            None => {}
        }
    }

    /// Readies a processor that has a job here for its next stretch.
    pub fn prepare_stretch(&mut self, processor: &mut Processor, site: &Site) {
        let Some(seat) = processor.seat.as_mut() else { return };
        let nodes_left = if let Role::Home(home) = &self.role { home.nodes_left(&self.ledger.work) } else { u64::MAX };
        (seat.stretch, seat.started_at) = (processor.pace.stretch(self.is_calm(site)).min(nodes_left), site.now);
        self.ledger.begin_stretch(processor.index, self.work_since.unwrap_or(site.now), site.now);
        seat.kernel.around.worth_sharing = self.worth_sharing().map_or(u64::MAX, |time| processor.pace.nodes_in(time));
        if site.now >= seat.exchanged.1 + LOCAL_HISTORY_INTERVAL && self.has_company() {
            let gains = seat.kernel.around.history.gains_since(&seat.exchanged.0);
            self.history.add(&gains);
            self.unsent_history.gains.add(&gains);
            seat.kernel.around.history.clone_from(&self.history);
            seat.exchanged = (self.history.clone(), site.now);
        }
    }

    /// Acts on the state of a processor's job. If that leaves it without one, gives the node that it was last under.
    fn follow_up(&mut self, seat: &mut Seat, index: usize, site: &Site) -> Result<Option<JobId>, Fault> {
        let outcome = std::mem::replace(&mut seat.outcome, Ok(None));
        let Some((job, retargeted)) = seat.job.take().and_then(|job| Some((job, self.tree.is_retargeted(job)?))) else {
            return Ok(None);
        };
        if let Some(solved) = outcome? {
            return Ok(self.tree.finish(job, solved));
        }
        // A new window can change every frame, so the whole stack comes out, and the tree passes the window down. It
        // comes out for a pause too, so that the processor is free and no work is lost.
        let least_nodes = match retargeted || self.is_paused {
            true => 0,
            false if !self.has_company() => u64::MAX,
            false if self.context.is_puzzle && self.is_calm(site) => {
                self.pace.nodes_in(WORTH_SPLITTING * CALM_PUZZLE_SPLITTING)
            }
            false => self.pace.nodes_in(WORTH_SPLITTING),
        };
        let mut last = job;
        seat.job = Some(job);
        while let Some(current) = seat.job
            && let Some(handover) = seat.kernel.hand_over(least_nodes)?
        {
            (last, seat.job) = (current, self.tree.split_job(current, handover, index));
        }
        if retargeted {
            self.tree.settle_split(job);
        }
        Ok(if seat.job.is_none() { self.tree.finish_if_exhausted(last) } else { None })
    }

    fn assign(&mut self, assignment: Assignment, is_steal: bool, processor: &mut Processor, site: &Site) {
        processor.turn_to(&self.context);
        let seat = match &mut processor.seat {
            Some(seat) if seat.analysis == self.id => seat,
            other => other.insert(self.seat(site)),
        };
        seat.kernel.around.work.steals += u64::from(is_steal);
        seat.kernel.start(&assignment.task);
        seat.job = Some(assignment.job);
    }

    fn seat(&self, site: &Site) -> Seat {
        let mut kernel = Kernel::new(self.context.clone(), &site.table);
        kernel.around.history.clone_from(&self.history);
        Seat {
            analysis: self.id,
            serial: self.serial,
            kernel,
            job: None,
            outcome: Ok(None),
            stretch: 1,
            started_at: site.now,
            reported: Work::default(),
            exchanged: (self.history.clone(), site.now),
        }
    }

    /// Whether nobody has wanted work for a while.
    fn is_calm(&self, site: &Site) -> bool {
        site.now >= self.wanted_at + CALM_AFTER
    }

    /// Whether any other processor could take work from this machine's.
    pub(super) fn has_company(&self) -> bool {
        self.processors() > 1 || !self.peers.workers.is_empty()
    }
}
