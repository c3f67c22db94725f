//! Stealing between machines: asking for jobs, granting them, and sending their results back.

use std::time::Duration;

use super::{Analysis, Site};
use crate::node::{Solved, Task};
use crate::sharing::adopt;
use crate::tree::{Assignment, Client};
use crate::{JobId, JobOrder, JobResult, Lease, PeerId, SearchError, SearchMessage};

/// A child that takes this long is worth the messages of a steal.
const WORTH_STEALING: Duration = Duration::from_micros(250);

impl Analysis {
    /// Sends what is due: jobs for the leases here, results, the leases that are better off elsewhere, and a request.
    pub(super) fn trade(&mut self, site: &mut Site) {
        if self.is_paused || self.sampling.is_some() {
            let results = std::mem::take(&mut self.results).into_iter();
            return results.for_each(|(owner, result)| self.send(owner, SearchMessage::Result(result), site));
        }
        let is_hungry = self.idle_processors(site) > 0 && !self.has_work();
        let is_idle = self.idle_processors(site) == self.processors() && (self.processors() == 0 || !self.has_work());
        if self.idle_processors(site) > 0 || self.leases.count(site.now) > 0 {
            self.wanted_at = site.now;
        }
        self.grant_jobs(is_idle, site);
        for (owner, mut result) in std::mem::take(&mut self.results) {
            if is_idle && self.tree.thieves().is_empty() {
                result.leases = self.leases.take_share(1, site.now);
            }
            // The owner may be a coordinator, which can do nothing without a lease.
            if is_hungry && (site.now >= self.thief.resume_at() || result.leases.is_empty()) {
                result.leases.push(self.thief.ask(owner, self.peers.workers.len(), self.pace.node_time(), site.now));
            }
            self.send(owner, SearchMessage::Result(result), site);
        }
        if is_idle && self.leases.count(site.now) > 0 {
            self.pass_leases_on(site);
        }
        if let Some(home) = self.home().filter(|_| is_hungry)
            && let Some(victim) = self.thief.victim(&self.peers.workers, home, site.now)
        {
            let lease = self.thief.ask(victim, self.peers.workers.len(), self.pace.node_time(), site.now);
            self.send(victim, SearchMessage::Steal(vec![lease]), site);
        }
    }

    pub(super) fn hold(&mut self, leases: Vec<Lease>, site: &Site) {
        for lease in leases.into_iter().filter(|lease| self.peers.is_worker(lease.thief)) {
            self.leases.add(lease, site.now);
        }
    }

    pub(super) fn accept(&mut self, owner: PeerId, order: JobOrder, site: &mut Site) {
        let JobOrder { job, state, trail, depth, window, heuristic, entries, leases, on_offer } = order;
        let state = match self.context.game.decode(&state) {
            Ok(state) => state,
            Err(error) => return self.fail(SearchError::Remote(format!("a job's state is not valid: {error}")), site),
        };
        self.hold(leases, site);
        if self.is_paused || self.idle_processors(site) <= self.tree.queued() {
            return self.send(owner, SearchMessage::Decline(job), site);
        }
        self.thief.granted();
        if self.idle_processors(site) > 1 {
            self.thief.tip(owner);
        }
        self.work_since = Some(site.now.saturating_sub(on_offer));
        adopt(&site.table, &entries);
        let task = Task { state, trail, depth, window, heuristic };
        self.prefetch_under(&task, site);
        self.tree.queue(Client::Owner(owner, job), task);
    }

    /// The result waits for [`Analysis::trade`], which knows whether to ask for more in the same message.
    pub(super) fn return_result(&mut self, owner: PeerId, job: JobId, task: &Task, solved: Solved, site: &Site) {
        let (Solved { value, line, nodes, prospect }, entries) = (solved, self.entries_along(task, site));
        self.results.push((owner, JobResult { job, value, line, nodes, prospect, entries, leases: Vec::new() }));
    }

    /// The node that a thief would get a child of. The processors here come first. A slow thief gets only large jobs,
    /// with which others can help it: on a small one it would keep them waiting.
    fn loot(&self, lease: Lease, site: &Site) -> Option<JobId> {
        let least_nodes = if self.processors() == 0 {
            0
        } else {
            self.pace.nodes_in(WORTH_STEALING) * lease.slowness(self.pace.node_time()).pow(4)
        };
        self.tree.best_node(least_nodes).filter(|_| self.idle_processors(site) == 0)
    }

    /// The leases that are left over are divided among the jobs, and this machine if it is busy.
    fn grant_jobs(&mut self, is_idle: bool, site: &mut Site) {
        let mut grants = Vec::new();
        if self.processors() == 0
            && self.leases.count(site.now) > 0
            && let Some(Lease { thief, .. }) = self.leases.best()
            && let Some(assignment) = self.tree.lend_queued(thief)
        {
            self.leases.forget(thief);
            grants.push((thief, assignment));
        }
        while self.leases.count(site.now) > 0
            && let Some(lease @ Lease { thief, .. }) = self.leases.best()
            && let Some(node) = self.loot(lease, site)
        {
            match self.tree.take_child(node, Some(thief)) {
                Ok(Some(assignment)) => {
                    self.leases.forget(thief);
                    grants.push((thief, assignment));
                }
                Ok(None) => break,
                Err(fault) => return self.fail(fault.into(), site),
            }
        }
        let shares = grants.len() + usize::from(!is_idle);
        let on_offer = self.work_since.map_or(Duration::ZERO, |since| site.now - since);
        for (served, (thief, Assignment { job, task, .. })) in grants.into_iter().enumerate() {
            let (entries, leases) =
                (self.entries_along(&task, site), self.leases.take_share(shares - served, site.now));
            let (state, Task { trail, depth, window, heuristic, .. }) =
                (self.context.game.encode(task.state.as_state()), task);
            let order = JobOrder { job, state, trail, depth, window, heuristic, entries, leases, on_offer };
            self.send(thief, SearchMessage::Grant(order), site);
        }
    }

    fn pass_leases_on(&mut self, site: &mut Site) {
        let mut thieves = self.tree.thieves();
        if thieves.is_empty() && self.home().is_some() {
            while let Some(Lease { thief, .. }) = self.leases.best() {
                self.leases.forget(thief);
                self.send(thief, SearchMessage::Refuse, site);
            }
        }
        self.turn += 1;
        let first = self.turn % thieves.len().max(1);
        thieves.rotate_left(first);
        for (served, &thief) in thieves.iter().enumerate() {
            let leases = self.leases.take_share(thieves.len() - served, site.now);
            if !leases.is_empty() {
                self.send(thief, SearchMessage::Steal(leases), site);
            }
        }
    }
}
