//! The machine that holds the root: it starts each pass, records what comes back, and replays what was recorded.

use plywood_game::{Fault, Fingerprint, Signature};

use super::status::{Phase, Status};
use crate::algorithm::{Root, Workspace};
use crate::history::History;
use crate::host::Host;
use crate::jobs::{Client, Tree};
use crate::participant::Participant;
use crate::work::Searcher;
use crate::{Action, Checkpoint, Payload, Progress, Search, SearchError, SearchMessage, Solved};

pub(crate) struct Home {
    root: Box<dyn Root>,
    pub(super) status: Status,
    failure: Option<SearchError>,
    /// What an earlier run of the coordinator found, and has not been used yet.
    past: Vec<Checkpoint>,
    /// The pass that is under way.
    pass: Signature,
    /// The node count at which it has used up its budget.
    give_up_at: Option<u64>,
    /// The root has a task that is not started.
    is_pass_due: bool,
}

impl Home {
    pub fn new(search: &Search, past: Vec<Checkpoint>) -> Result<Self, Fault> {
        let mut root = search.0.clone().root()?;
        if past.iter().any(|checkpoint| checkpoint.pass == Checkpoint::CHANGE_OF_PLAN) {
            root.change_plan()?;
        }
        let status = Status::new(search.options().limits, &past);
        Ok(Self { root, status, failure: None, past, pass: Signature(0), give_up_at: None, is_pass_due: false })
    }

    pub fn is_closing(&self) -> bool {
        matches!(self.status.phase, Phase::Closing(..))
    }

    /// Starts the search, or its next pass, if it is time to.
    pub fn advance(&mut self, history: &History, local: &mut Participant, host: &mut Host) -> Result<(), Fault> {
        if matches!(self.status.phase, Phase::Starting(_))
            && !local.is_paused
            && self.status.may_start(!host.idle.is_empty() || self.root.is_complete(), &local.peers.workers, host.now)
        {
            (self.status.phase, self.is_pass_due) = (Phase::Searching(host.now), true);
        }
        if self.give_up_at.is_some_and(|nodes| self.status.nodes(&local.ledger.work) >= nodes) {
            self.change_plan(local)?;
        }
        while std::mem::take(&mut self.is_pass_due) && !self.is_closing() {
            self.start_pass(history, local, host)?;
        }
        Ok(())
    }

    pub fn end_pass(&mut self, solved: Solved, local: &Participant, host: &mut Host) -> Result<(), Fault> {
        self.record(None, &solved, local, host);
        self.status.critical_path = self.status.critical_path.map(|nodes| nodes.saturating_add(solved.critical_path));
        self.absorb(solved, local, host)
    }

    /// Takes in that a search has met [`Fault::OtherSum`]. Its job stays unfinished until the pass is given up.
    pub fn meet_other_sum(&mut self, local: &mut Participant, host: &mut Host) -> Result<(), Fault> {
        if !self.is_closing() && self.change_plan(local)? {
            self.pass = Checkpoint::CHANGE_OF_PLAN;
            self.record(None, &Solved::default(), local, host);
        }
        Ok(())
    }

    /// True if the search goes on.
    pub fn take_summaries(
        &mut self,
        from: Searcher,
        summaries: &[Payload],
        local: &mut Participant,
        host: &mut Host,
    ) -> Result<bool, Fault> {
        self.root.take_summaries(from, summaries)?;
        if self.root.is_complete() {
            self.stop(local, host);
        }
        Ok(!self.is_closing())
    }

    /// Only a coordinator records, since only its jobs are all children of the root.
    pub fn record(&self, child: Option<Fingerprint>, solved: &Solved, local: &Participant, host: &mut Host) {
        if host.idle.is_empty() {
            let (elapsed, total_nodes) = (self.status.elapsed(host.now), self.status.nodes(&[]));
            let checkpoint = Checkpoint { pass: self.pass, child, solved: solved.clone(), elapsed, total_nodes };
            host.actions.push(Action::Checkpoint(local.id, checkpoint));
        }
    }

    pub fn announce_iteration(&self, local: &Participant, host: &mut Host) {
        host.actions.push(Action::Iteration(local.id, self.progress(local, host)));
    }

    pub fn fail(&mut self, error: SearchError, local: &mut Participant, host: &mut Host) {
        self.failure.get_or_insert(error);
        self.stop(local, host);
    }

    /// Ends the analysis with what it has found so far.
    pub fn stop(&mut self, local: &mut Participant, host: &mut Host) {
        if !self.is_closing() {
            let elapsed = self.status.elapsed(host.now);
            self.status.phase = Phase::Closing(host.now, elapsed);
            (self.status.timelines, self.give_up_at) = (local.ledger.close(elapsed, host.now), None);
            local.tree = Tree::new(local.search.0.context().clone());
            for peer in [&local.peers.workers[..], &local.peers.table_servers].concat() {
                local.send(peer, SearchMessage::Close(elapsed), host);
            }
        }
    }

    /// Stops at a limit, and gives the result once the workers have made their last reports. True if it has.
    pub fn finish_if_due(&mut self, local: &mut Participant, host: &mut Host) -> bool {
        if self.status.is_past_a_limit(&local.ledger.work, host.now) {
            self.stop(local, host);
        }
        let is_closed = self.status.is_closed(&local.peers.workers, host.now);
        if is_closed {
            let result = self.failure.take().map_or_else(|| Ok(self.progress(local, host)), Err);
            host.actions.push(Action::Finished(local.id, result));
        }
        is_closed
    }

    fn progress(&self, local: &Participant, host: &Host) -> Progress {
        self.status.progress(self.root.findings(), &local.ledger.work, host.now)
    }

    fn change_plan(&mut self, local: &mut Participant) -> Result<bool, Fault> {
        let has_changed = self.root.change_plan()?;
        if has_changed {
            local.tree.cancel_root();
            (self.is_pass_due, self.give_up_at) = (true, None);
        }
        Ok(has_changed)
    }

    fn absorb(&mut self, solved: Solved, local: &Participant, host: &mut Host) -> Result<(), Fault> {
        (self.is_pass_due, self.give_up_at) = (true, None);
        if self.root.absorb(solved)? {
            self.announce_iteration(local, host);
        }
        Ok(())
    }

    fn start_pass(&mut self, history: &History, local: &mut Participant, host: &mut Host) -> Result<(), Fault> {
        if self.root.is_complete() {
            self.stop(local, host);
        }
        let Some(task) = self.root.task() else { return Ok(()) };
        self.pass = Signature(task.state.as_state().fingerprint().0) ^ local.search.0.pass_key(&task);
        self.give_up_at =
            self.root.node_budget().map(|budget| self.status.nodes(&local.ledger.work).saturating_add(budget));
        let recorded: Vec<_> = self.past.extract_if(.., |checkpoint| checkpoint.pass == self.pass).collect();
        if let Some(whole) = recorded.iter().find(|checkpoint| checkpoint.child.is_none()) {
            return self.absorb(whole.solved.clone(), local, host);
        }
        if local.processors() != 1
            && let Some(top) = local.search.0.top_tree(&task, &host.table)?
        {
            self.status.critical_path = None;
            return local.tree.start_top_tree(task, top);
        }
        local.tree.queue(Client::Root, task);
        if host.idle.is_empty() { expand_root(recorded, history, local, host) } else { Ok(()) }
    }
}

/// A machine with no processors enters the root node itself, so that thieves can take its children.
fn expand_root(
    recorded: Vec<Checkpoint>,
    history: &History,
    local: &mut Participant,
    host: &Host,
) -> Result<(), Fault> {
    let (Participant { tree, search, .. }, mut recorded) = (local, recorded.into_iter());
    let Some(root) = tree.take_queued() else { return Ok(()) };
    let (mut kernel, mut space) = (search.0.kernel(), Workspace::new(search.0.context().clone(), &host.table));
    space.history.clone_from(history);
    kernel.start(&root.task)?;
    if let Some(solved) = kernel.run(&mut space, 1)? {
        tree.finish(root.job, solved);
    } else if let Some(handover) = kernel.hand_over(&mut space, 0)? {
        tree.split_job(root.job, handover, 0);
        tree.finish_if_exhausted(root.job);
    } else {
        // It has no children to take, so it waits for a thief to take it whole.
        tree.take_back(root.job);
    }
    recorded.try_for_each(|it| it.child.map_or(Ok(()), |child| tree.finish_waiting_child(root.job, child, it.solved)))
}
