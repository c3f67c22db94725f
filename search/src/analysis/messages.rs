//! Stealing between machines, and the other messages about an analysis.

use plywood_game::Signature;

use super::{Analysis, Role, Site, WORTH_STEALING};
use crate::node::{Solved, Task};
use crate::tree::{Assignment, Client};
use crate::{JobId, JobOrder, JobResult, PeerId, SearchError, SearchMessage, TableStrategy};

impl Analysis {
    pub fn receive(&mut self, from: PeerId, message: SearchMessage, site: &mut Site) {
        match message {
            SearchMessage::Steal => self.answer_thief(from, site),
            SearchMessage::Grant(order) => self.accept(from, order, site),
            SearchMessage::Refuse => self.thief.refused(from, site.peers.victims.len(), site.now),
            SearchMessage::Offer => self.thief.tip(from),
            SearchMessage::Decline(job) if self.tree.is_stolen_by(job, from) => self.tree.take_back(job),
            SearchMessage::Result(JobResult { job, value, line, nodes }) if self.tree.is_stolen_by(job, from) => {
                self.tree.finish(job, Solved { value, line, nodes });
            }
            SearchMessage::Decline(_) | SearchMessage::Result(_) => {}
            SearchMessage::Cancel(job) => {
                self.tree.stolen_from(from, job).into_iter().for_each(|job| self.tree.cancel(job))
            }
            SearchMessage::Retarget(job, window) => {
                self.tree.stolen_from(from, job).into_iter().for_each(|job| self.tree.retarget(job, window));
            }
            SearchMessage::History(gains) => self.history.add(&gains),
            SearchMessage::Work { work, is_last } => {
                if let Role::Home(home) = &mut self.role {
                    home.take_report(from, work, is_last, site.now);
                }
            }
            SearchMessage::Close => {
                if matches!(self.role, Role::Helper { home, .. } if home == from) {
                    self.share(true, site);
                    self.report(true, site);
                    self.is_over = true;
                }
            }
            SearchMessage::Fault(fault) => self.fail(fault.into(), site),
            SearchMessage::Failed(reason) => self.fail(SearchError::Remote(reason), site),
        }
    }

    /// Asks for a job if a processor here has none and can get none.
    pub(super) fn steal(&mut self, site: &mut Site) {
        if site.idle_processors() > 0
            && !self.has_work()
            && let Some(victim) = self.thief.ask(&site.peers.victims, site.now)
        {
            self.send(victim, SearchMessage::Steal, site);
        }
    }

    /// Tells one of the thieves that were refused that there is work now.
    pub(super) fn offer(&mut self, site: &mut Site) {
        if !self.hungry.is_empty()
            && self.loot(site).is_some()
            && let Some(thief) = self.hungry.pop_front()
        {
            self.send(thief, SearchMessage::Offer, site);
        }
    }

    /// The node that a thief would get a child of. The processors here come first.
    fn loot(&self, site: &Site) -> Option<JobId> {
        let least_nodes = if site.idle.is_empty() { 0 } else { self.pace.nodes_in(WORTH_STEALING) };
        self.tree.best_node(least_nodes).filter(|_| site.idle_processors() == 0)
    }

    fn answer_thief(&mut self, thief: PeerId, site: &mut Site) {
        self.hungry.retain(|&other| other != thief);
        match self.loot(site).map_or(Ok(None), |node| self.tree.take_child(node, Some(thief))) {
            Ok(Some(Assignment { job, task: Task { state, trail, depth, window }, .. })) => {
                let state = self.context.game.encode(state.as_state());
                self.send(thief, SearchMessage::Grant(JobOrder { job, state, trail, depth, window }), site);
            }
            Ok(None) => {
                self.hungry.push_back(thief);
                self.send(thief, SearchMessage::Refuse, site);
            }
            Err(fault) => self.fail(fault.into(), site),
        }
    }

    fn accept(&mut self, owner: PeerId, order: JobOrder, site: &mut Site) {
        self.thief.granted(owner);
        if site.idle_processors() <= self.tree.queued() {
            return self.send(owner, SearchMessage::Decline(order.job), site);
        }
        let JobOrder { job, state, trail, depth, window } = order;
        match self.context.game.decode(&state) {
            Ok(state) => {
                let task = Task { state, trail, depth, window };
                if self.context.options.table == Some(TableStrategy::Partitioned) && self.shares(site) {
                    self.fetch(self.keys_under(&task), site);
                }
                self.tree.queue(Client::Owner(owner, job), task);
            }
            Err(error) => self.fail(SearchError::Remote(format!("a job's state is not valid: {error}")), site),
        }
    }

    /// The keys of a task's children. A fault in the rules is left for the search to report.
    fn keys_under(&self, task: &Task) -> Vec<Signature> {
        let (game, state) = (&*self.context.game, task.state.as_state());
        let (mut moves, trail) = (Vec::new(), [&task.trail[..], &[state.signature()]].concat());
        let children = game
            .moves(state, &mut moves)
            .into_iter()
            .flat_map(|()| &moves)
            .filter_map(|&step| game.successor(state, step).ok());
        children.map(|child| self.context.key(child.as_state(), &trail, task.depth.less_one())).collect()
    }
}
