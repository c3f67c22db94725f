//! Stealing between machines: asking for jobs, granting them, and sending their results back.

use std::time::Duration;

use plywood_game::Fault;

use super::leases::Leases;
use super::policies;
use super::thief::Thief;
use crate::algorithm::Task;
use crate::host::Host;
use crate::jobs::{Assignment, Client, Source};
use crate::participant::Participant;
use crate::sharing::adopt;
use crate::{JobId, JobOrder, JobResult, Lease, LeaseId, PeerId, SearchError, SearchMessage, Solved};

/// A child that takes this long is worth the messages of a steal.
const WORTH_STEALING: Duration = Duration::from_micros(250);
/// The most stolen jobs that wait on a machine for a processor to become free.
const MOST_WAITING_JOBS: usize = 8;

/// One machine as a thief and as a victim.
pub(crate) struct Exchange {
    thief: Thief,
    leases: Leases,
    /// Which of this machine's thieves is the first to be passed leases.
    turn: usize,
    /// Results that are about to be sent.
    results: Vec<(PeerId, JobResult)>,
}

fn new_thief(local: &Participant, host: &Host) -> Thief {
    let mut thief = Thief::new(host.me, local.processors(), policies::make(local.search.options().stealing, host.me));
    local.home.into_iter().for_each(|home| thief.prefer(home));
    thief
}

impl Exchange {
    pub fn new(local: &Participant, host: &Host) -> Self {
        Self { thief: new_thief(local, host), leases: Leases::default(), turn: 0, results: Vec::new() }
    }

    /// Forgets whom it has asked.
    pub fn start_afresh(&mut self, local: &Participant, host: &Host) {
        self.thief = new_thief(local, host);
    }

    /// When it next asks for work, if it is idle.
    pub fn deadline(&self, local: &Participant, host: &Host) -> Duration {
        self.thief.resume_at(local.idle_processors(host))
    }

    pub fn refused(&mut self, lease: LeaseId, by: PeerId, host: &Host) {
        self.thief.refused(lease, by, host.now);
    }

    pub fn forget(&mut self, peer: PeerId) {
        self.thief.forget(peer);
        self.leases.forget(peer);
    }

    /// Sends what is due: jobs for the leases here, results, the leases that are better off elsewhere, and requests.
    pub fn advance(&mut self, local: &mut Participant, host: &mut Host) -> Result<(), Fault> {
        if local.is_paused {
            self.results.drain(..).for_each(|(owner, result)| local.send(owner, SearchMessage::Result(result), host));
            return Ok(());
        }
        let (idle, processors) = (local.idle_processors(host), local.processors());
        let is_hungry = idle > 0 && !local.has_jobs();
        let is_idle = idle == processors && (processors == 0 || is_hungry);
        if idle > 0 || self.leases.count(host.now) > 0 {
            local.wanted_at = host.now;
        }
        self.grant_jobs(is_idle, local, host)?;
        let (workers, node_time) = (local.peers.workers.len(), local.rate.node_time());
        for (owner, mut result) in std::mem::take(&mut self.results) {
            if is_idle && local.tree.thieves().is_empty() {
                result.leases = self.leases.take_share(1, owner, host.now);
            }
            // The owner may be a coordinator, which can do nothing without a lease.
            let slot = self.thief.free_slot(idle, host.now).or(result.leases.is_empty().then_some(0));
            if let Some(slot) = slot.filter(|_| is_hungry) {
                result.leases.push(self.thief.ask(slot, owner, workers, node_time, host.now));
            }
            local.send(owner, SearchMessage::Result(result), host);
        }
        if is_idle && self.leases.count(host.now) > 0 {
            self.pass_leases_on(local, host);
        }
        while let Some(home) = local.home.filter(|_| is_hungry)
            && let Some(slot) = self.thief.free_slot(idle, host.now)
        {
            let victim = self.thief.victim(slot, &local.peers.workers, home);
            let lease = self.thief.ask(slot, victim, workers, node_time, host.now);
            local.send(victim, SearchMessage::Steal(vec![lease]), host);
        }
        Ok(())
    }

    pub fn hold(&mut self, leases: Vec<Lease>, local: &Participant, host: &Host) {
        for lease in leases.into_iter().filter(|lease| local.peers.is_worker(lease.thief)) {
            self.leases.add(lease, host.now);
        }
    }

    /// Queues a stolen job and gives its task, or else declines it.
    pub fn accept(
        &mut self,
        (owner, order): (PeerId, JobOrder),
        local: &mut Participant,
        host: &mut Host,
    ) -> Result<Option<Task>, SearchError> {
        let JobOrder { job, state, trail, query, entries, lease, leases, on_offer } = order;
        let state = local.search.0.context().game.decode(&state);
        let state = state.map_err(|error| SearchError::Remote(format!("a job's state is not valid: {error}")))?;
        self.hold(leases, local, host);
        // The processor that asked may have found work here meanwhile. Among several, another is soon free.
        let room = local.idle_processors(host) + local.processors().saturating_sub(1).min(MOST_WAITING_JOBS);
        if local.is_paused || room <= local.tree.queued() {
            local.send(owner, SearchMessage::Decline(job), host);
            return Ok(None);
        }
        self.thief.granted(lease);
        local.work_since = Some(host.now.saturating_sub(on_offer));
        adopt(&host.table, &entries);
        let task = Task { state, trail, query };
        local.tree.queue(Client::Owner(owner, job), task.clone());
        Ok(Some(task))
    }

    /// The result waits for [`Exchange::advance`], which knows whether to ask for more in the same message.
    pub fn return_result(
        &mut self,
        (owner, job): (PeerId, JobId),
        task: &Task,
        solved: Solved,
        local: &Participant,
        host: &Host,
    ) {
        self.results
            .push((owner, JobResult { job, solved, entries: local.entries_for(task, host), leases: Vec::new() }));
    }

    /// The leases that are left over are divided among the jobs, and this machine if it is busy.
    fn grant_jobs(&mut self, is_idle: bool, local: &mut Participant, host: &mut Host) -> Result<(), Fault> {
        let mut grants = Vec::new();
        while self.leases.count(host.now) > 0
            && let Some(lease @ Lease { thief, .. }) = self.leases.best()
        {
            let assignment = match source_for(lease, local, host) {
                Some(source) => local.tree.take_from(source, Some(thief))?,
                None if local.processors() == 0 => local.tree.lend_queued(thief),
                None => None,
            };
            let Some(assignment) = assignment else { break };
            self.leases.remove(lease);
            grants.push((lease, assignment));
        }
        let shares = grants.len() + usize::from(!is_idle);
        let on_offer = local.work_since.map_or(Duration::ZERO, |since| host.now - since);
        for (served, (Lease { thief, id: lease, .. }, Assignment { job, task, .. })) in grants.into_iter().enumerate() {
            let (entries, leases) =
                (local.entries_for(&task, host), self.leases.take_share(shares - served, thief, host.now));
            let state = local.search.0.context().game.encode(task.state.as_state());
            let order = JobOrder { job, state, trail: task.trail, query: task.query, entries, lease, leases, on_offer };
            local.send(thief, SearchMessage::Grant(order), host);
        }
        Ok(())
    }

    fn pass_leases_on(&mut self, local: &mut Participant, host: &mut Host) {
        let mut thieves = local.tree.thieves();
        if thieves.is_empty() && local.home.is_some() {
            while let Some(lease) = self.leases.best() {
                self.leases.remove(lease);
                local.send(lease.thief, SearchMessage::Refuse(lease.id), host);
            }
        }
        self.turn += 1;
        let first = self.turn % thieves.len().max(1);
        thieves.rotate_left(first);
        for (served, &thief) in thieves.iter().enumerate() {
            let leases = self.leases.take_share(thieves.len() - served, thief, host.now);
            if !leases.is_empty() {
                local.send(thief, SearchMessage::Steal(leases), host);
            }
        }
    }
}

/// Where a thief would get its job from. The processors here come first. A slow thief gets only large jobs, with which
/// others can help it: on a small one it would keep them waiting.
fn source_for(lease: Lease, local: &Participant, host: &Host) -> Option<Source> {
    let least_nodes = local.rate.nodes_in(WORTH_STEALING) * lease.slowness(local.rate.node_time()).pow(4);
    let least_nodes = if local.processors() == 0 { 0 } else { least_nodes };
    local.tree.best_source(least_nodes).filter(|_| local.idle_processors(host) == 0)
}
