//! Stealing between machines: asking for jobs, granting them, and sending their results back.

use std::time::Duration;

use plywood_game::{Fault, Signature};
use rustc_hash::FxHashMap;

use super::bids::Bids;
use super::leases::Leases;
use super::policies;
use super::thief::{Thief, USUAL_ROUND_TRIP};
use crate::algorithm::Task;
use crate::host::Host;
use crate::jobs::{Assignment, Client, Demand, Source};
use crate::participant::Participant;
use crate::sharing::adopt;
use crate::{Doubt, JobId, JobOrder, JobResult, Lease, LeaseId, PeerId, SearchError, SearchMessage, Solved};

/// A child that takes this long is worth the messages of a steal.
const WORTH_STEALING: Duration = Duration::from_micros(250);
/// One that a busy machine is to turn to must take this long.
const WORTH_A_BID: Duration = Duration::from_micros(500);
/// What a thief loses on a steal: a round trip.
const STEAL_COST: Duration = USUAL_ROUND_TRIP;
/// The most stolen jobs that wait on a machine for a processor to become free.
const MOST_WAITING_JOBS: usize = 8;

/// How often a machine that has left the crew tells one that has not about its jobs.
const OFFER_INTERVAL: Duration = Duration::from_millis(1);
const MOST_REMEMBERED_SUBTREES: usize = 1 << 15;

/// One machine as a thief and as a victim.
pub(crate) struct Exchange {
    thief: Thief,
    leases: Leases,
    bids: Bids,
    /// Which of this machine's thieves is the first to be passed leases.
    turn: usize,
    /// Results that are about to be sent.
    results: Vec<(PeerId, JobResult)>,
    /// Who last stole each subtree, and so has its small entries.
    last_thieves: FxHashMap<Signature, PeerId>,
    offered_at: Duration,
}

fn new_thief(local: &Participant, host: &Host) -> Thief {
    let mut thief = Thief::new(host.me, local.seats, policies::make(local.search.options().stealing, host.me));
    local.home.into_iter().for_each(|home| thief.prefer(home));
    thief
}

impl Exchange {
    pub fn new(local: &Participant, host: &Host) -> Self {
        let (leases, bids, results, last_thieves, offered_at) = Default::default();
        Self { thief: new_thief(local, host), leases, bids, turn: 0, results, last_thieves, offered_at }
    }

    /// Forgets whom it has asked.
    pub fn start_afresh(&mut self, local: &Participant, host: &Host) {
        self.thief = new_thief(local, host);
    }

    /// When it next asks for work, or offers some.
    pub fn deadline(&self, local: &Participant, host: &Host) -> Option<Duration> {
        match local.idle_processors(host) {
            0 => is_stranded(local).then(|| self.offered_at + OFFER_INTERVAL),
            idle => (!local.has_jobs()).then(|| self.thief.resume_at(idle)),
        }
    }

    pub fn refused(&mut self, leases: Vec<LeaseId>, by: PeerId, host: &Host) {
        leases.into_iter().for_each(|lease| self.thief.refused(lease, by, host.now));
    }

    pub fn take_offer(&mut self, from: PeerId) {
        self.thief.prefer(from);
    }

    pub fn forget(&mut self, peer: PeerId) {
        self.thief.forget(peer);
        self.leases.take_of(peer);
        self.bids.forget(peer);
    }

    /// Sends what is due: jobs for the leases here, results, the leases that are better off elsewhere, and requests.
    pub fn advance(&mut self, local: &mut Participant, host: &mut Host) -> Result<(), Fault> {
        let (idle, processors) = (local.idle_processors(host), local.seats);
        let is_hungry = idle > 0 && !local.has_jobs();
        let is_idle = idle == processors && (processors == 0 || is_hungry);
        if idle > 0 || self.leases.count(host.now) > 0 {
            local.wanted_at = host.now;
        }
        self.grant_jobs(is_idle, local, host)?;
        let (workers, node_time) = (local.peers.workers.len(), local.rate.node_time());
        for (owner, mut result) in std::mem::take(&mut self.results) {
            if is_idle && local.tree.thieves().len() == 0 {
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
        if is_stranded(local) && host.now >= self.offered_at + OFFER_INTERVAL {
            (self.offered_at, self.turn) = (host.now, self.turn + 1);
            local.send(local.peers.workers[self.turn % workers], SearchMessage::Offer, host);
        }
        if let Some(home) = local.home.filter(|_| is_hungry)
            && let Some(slot) = self.thief.free_slot(idle, host.now)
        {
            let has_all_jobs = local.search.0.best_first().is_some();
            let victim = if has_all_jobs { home } else { self.thief.victim(slot, &local.peers.workers, home) };
            let mut ask = || {
                self.thief.free_slot(idle, host.now).map(|it| self.thief.ask(it, victim, workers, node_time, host.now))
            };
            let leases = std::iter::from_fn(&mut ask).collect();
            local.send(victim, SearchMessage::Steal(leases), host);
        }
        self.bids.send_due(&mut self.thief, local, host);
        Ok(())
    }

    /// Gives a busy machine a job, if one here is enough likelier to be needed than its own.
    pub fn answer_bid(
        &mut self,
        (thief, limit): (PeerId, Doubt),
        local: &mut Participant,
        host: &mut Host,
    ) -> Result<(), Fault> {
        let [least_nodes, cost] = [WORTH_A_BID, STEAL_COST].map(|time| local.rate.nodes_in(time));
        let demand = Demand { least_nodes, cost, limit: Some(limit) };
        if let Some(source) = local.tree.best_source(demand).filter(|_| local.idle_processors(host) == 0)
            && let Some(assignment) = local.tree.take_from(source)?
        {
            local.tree.lend(assignment.job, thief);
            grant(assignment, (thief, None), Vec::new(), local, host);
        }
        Ok(())
    }

    pub fn hold(&mut self, leases: Vec<Lease>, host: &Host) {
        for lease in leases.into_iter().filter(|lease| host.linked.contains_key(&lease.thief)) {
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
        let JobOrder { job, state, trail, query, expects, doubt, entries, lease, leases, on_offer } = order;
        let state = local.search.0.context().game.decode(&state);
        let state = state.map_err(|error| SearchError::Remote(format!("a job's state is not valid: {error}")))?;
        self.hold(leases, host);
        // The processor that asked may have found work here meanwhile. Among several, another is soon free.
        let room = local.idle_processors(host) + local.seats.saturating_sub(1).min(MOST_WAITING_JOBS);
        let has_bid = lease.is_none() && local.seats > 0;
        if room + usize::from(has_bid) <= local.tree.queued() {
            local.send(owner, SearchMessage::Decline(job), host);
            return Ok(None);
        }
        match lease {
            Some(lease) => self.thief.granted(lease),
            None => self.bids.granted(owner),
        }
        local.work_since = Some(host.now.saturating_sub(on_offer));
        adopt(&host.table, &entries);
        let task = Task { state, trail, query };
        local.tree.queue(Client::Owner(owner, job), task.clone(), expects, doubt);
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
            && let Some(lease) = self.leases.best(None)
        {
            let assignment = match source_for(lease, local, host) {
                Some(source) => local.tree.take_from(source)?,
                None if local.seats == 0 => local.tree.take_queued(),
                None => None,
            };
            let Some(assignment) = assignment else { break };
            let subtree = assignment.task.state.as_state().signature();
            let lease = self.leases.best(self.last_thieves.get(&subtree).copied()).unwrap_or(lease);
            if self.last_thieves.len() >= MOST_REMEMBERED_SUBTREES {
                self.last_thieves.clear();
            }
            self.last_thieves.insert(subtree, lease.thief);
            local.tree.lend(assignment.job, lease.thief);
            self.leases.remove(lease);
            grants.push((lease, assignment));
        }
        let shares = grants.len() + usize::from(!is_idle);
        for (served, (Lease { thief, id, .. }, assignment)) in grants.into_iter().enumerate() {
            grant(assignment, (thief, Some(id)), self.leases.take_share(shares - served, thief, host.now), local, host);
        }
        Ok(())
    }

    fn pass_leases_on(&mut self, local: &mut Participant, host: &mut Host) {
        let mut thieves = Vec::from_iter(local.tree.thieves());
        if thieves.is_empty() && local.home.is_some() {
            while let Some(Lease { thief, .. }) = self.leases.best(None) {
                local.send(thief, SearchMessage::Refuse(self.leases.take_of(thief)), host);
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

fn grant(
    Assignment { job, task, expects, .. }: Assignment,
    (thief, lease): (PeerId, Option<LeaseId>),
    leases: Vec<Lease>,
    local: &mut Participant,
    host: &mut Host,
) {
    let on_offer = local.work_since.map_or(Duration::ZERO, |since| host.now - since);
    let (entries, doubt) = (local.entries_for(&task, host), local.tree.doubt(job));
    let state = local.search.0.context().game.encode(task.state.as_state());
    let Task { trail, query, .. } = task;
    let order = JobOrder { job, state, trail, query, expects, doubt, entries, lease, leases, on_offer };
    local.send(thief, SearchMessage::Grant(order), host);
}

/// Whether a worker has jobs and no seat, while others could search them.
fn is_stranded(local: &Participant) -> bool {
    local.seats == 0 && local.home.is_some() && !local.peers.workers.is_empty() && local.has_jobs()
}

/// Where a thief would get its job from. The processors here come first. A slow thief gets only large jobs, with which
/// others can help it: on a small one it would keep them waiting.
fn source_for(lease: Lease, local: &Participant, host: &Host) -> Option<Source> {
    let least_nodes = local.rate.nodes_in(WORTH_STEALING) * lease.slowness(local.rate.node_time()).pow(4);
    let least_nodes = if local.seats == 0 { 0 } else { least_nodes };
    let demand = Demand { least_nodes, cost: local.rate.nodes_in(STEAL_COST), limit: None };
    (local.idle_processors(host) == 0).then(|| local.tree.best_source(demand))?
}
