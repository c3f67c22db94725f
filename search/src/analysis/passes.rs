//! The searches of the root: starting each, recording what comes back, and replaying what was recorded.

use plywood_game::{Fault, Fingerprint};

use super::{Analysis, Role, Site};
use crate::kernel::Kernel;
use crate::node::Solved;
use crate::root::Phase;
use crate::tally::Tally;
use crate::tree::Client;
use crate::{Action, Checkpoint, SearchMessage, Window};

impl Analysis {
    pub(super) fn start_pass(&mut self, site: &mut Site) {
        while let Role::Home(home) = &mut self.role
            && home.failure.is_none()
        {
            if home.root.is_complete() {
                return self.stop(site);
            }
            let Some(task) = home.root.task() else { return };
            self.pass = Checkpoint::pass_of(&task);
            home.give_up_at =
                home.root.node_budget().map(|budget| home.nodes(&self.ledger.work).saturating_add(budget));
            let recorded: Vec<_> = home.past.extract_if(.., |checkpoint| checkpoint.pass == self.pass).collect();
            if let Some(whole) = recorded.iter().find(|checkpoint| checkpoint.child.is_none()) {
                self.absorb_pass(whole.clone().into_solved(), site);
                continue;
            }
            let started = if self.context.proves() && self.processors() != 1 {
                self.tree.spread_proof(task, &site.table)
            } else {
                self.tree.queue(Client::Root, task);
                if site.idle.is_empty() { self.expand_root(recorded, site) } else { Ok(()) }
            };
            if let Err(fault) = started {
                self.fail(fault.into(), site);
            }
            return;
        }
    }

    pub(super) fn end_pass(&mut self, solved: Solved, site: &mut Site) {
        self.record(None, &solved, site);
        self.absorb_pass(solved, site);
        self.start_pass(site);
    }

    pub(super) fn give_up_if_over_budget(&mut self, site: &mut Site) {
        if let Role::Home(home) = &mut self.role
            && matches!(home.phase, Phase::Searching(_))
            && home.give_up_at.is_some_and(|nodes| home.nodes(&self.ledger.work) >= nodes)
        {
            home.root.exceed_budget();
            self.tree.cancel_root();
            self.start_pass(site);
        }
    }

    /// The job that met the end stays unfinished, until the root cancels its pass and changes to max-n.
    pub(super) fn meet_other_sum(&mut self, site: &mut Site) {
        let home = match &mut self.role {
            &mut Role::Helper { home, .. } => return self.send(home, SearchMessage::Fault(Fault::OtherSum), site),
            Role::Home(home) if matches!(home.phase, Phase::Closing(..)) => return,
            Role::Home(home) => home,
        };
        match home.root.change_to_max_n() {
            Ok(true) => {
                self.tree.cancel_root();
                self.pass = Checkpoint::CHANGE_TO_MAX_N;
                let nothing =
                    Solved { value: Tally::new(Window::FULL).value(), line: Vec::new(), nodes: 0, prospect: None };
                self.record(None, &nothing, site);
                self.start_pass(site);
            }
            Ok(false) => {}
            Err(fault) => self.fail(fault.into(), site),
        }
    }

    /// Only a coordinator records, since only its jobs are all children of the root.
    pub(super) fn record(&self, child: Option<Fingerprint>, solved: &Solved, site: &mut Site) {
        if let Role::Home(home) = &self.role
            && site.idle.is_empty()
        {
            let (Solved { value, line, nodes, prospect }, elapsed) = (solved.clone(), home.elapsed(site.now));
            let checkpoint = Checkpoint {
                pass: self.pass,
                child,
                value,
                line,
                nodes,
                prospect,
                elapsed,
                total_nodes: home.nodes(&[]),
            };
            site.actions.push(Action::Checkpoint(self.id, checkpoint));
        }
    }

    fn absorb_pass(&mut self, solved: Solved, site: &mut Site) {
        let Role::Home(home) = &mut self.role else { return };
        match home.root.absorb(solved) {
            Ok(true) => site.actions.push(Action::Iteration(self.id, home.progress(&self.ledger.work, site.now))),
            Ok(false) => {}
            Err(fault) => self.fail(fault.into(), site),
        }
    }

    /// A machine with no processors enters the root node itself, so that thieves can take its children.
    fn expand_root(&mut self, recorded: Vec<Checkpoint>, site: &Site) -> Result<(), Fault> {
        let Some(assignment) = self.tree.take_queued() else { return Ok(()) };
        let mut kernel = Kernel::new(self.context.clone(), &site.table);
        kernel.around.history.clone_from(&self.history);
        kernel.start(&assignment.task);
        if let Some(solved) = kernel.run(1)? {
            self.tree.finish(assignment.job, solved);
        } else if let Some(handover) = kernel.hand_over(0)? {
            self.tree.split_job(assignment.job, handover, 0);
            self.tree.finish_if_exhausted(assignment.job);
        } else {
            // A long quiescence search has no children to take, so it waits for a thief to take it whole.
            self.tree.take_back(assignment.job);
        }
        for checkpoint in recorded {
            if let Some(child) = checkpoint.child {
                self.tree.finish_waiting_child(assignment.job, child, checkpoint.into_solved())?;
            }
        }
        Ok(())
    }
}
