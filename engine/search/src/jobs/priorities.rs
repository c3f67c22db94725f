//! Keeps each job's doubt up to date, and picks the next job by it.

use super::doubt::{Brother, Doubt, MOST_FAILURES};
use super::free_nodes::Need;
use super::job::{Client, Job, Parent, Place, Source};
use super::tree::Tree;
use crate::{JobId, NodeType, PeerId};

/// Who wants a job.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    /// A smaller child is not worth handing out, unless nobody is working under its node.
    pub least_nodes: u64,
    /// What it costs to hand one out, in nodes.
    pub cost: u64,
    /// For a processor that has other work: a job's doubt, with that cost counted in, must be less than this.
    pub limit: Option<Doubt>,
}

impl Tree {
    /// Where to take the job from that makes the largest share of a processor's time useful.
    pub fn best_source(&self, Demand { least_nodes, cost, limit }: Demand) -> Option<Source> {
        if self.top.is_some() {
            return limit.is_none().then_some(Source::TopTree);
        }
        let (mut best, mut to_beat) = (None, limit);
        for (doubt, need, id) in self.free.iter() {
            if to_beat.is_some_and(|to_beat| doubt >= to_beat) {
                break;
            }
            let split = self.split(id)?;
            let nodes = split.typical_child(self.searched);
            let doubt = match split.expects {
                // Everything above it waits, so any child is worth an idle processor.
                _ if need == Need::Certain && limit.is_none() => doubt,
                _ if nodes < least_nodes => continue,
                // These are listed by size already.
                NodeType::Independent => doubt,
                _ => doubt + Doubt::of_chance(nodes as f32 / nodes.saturating_add(cost) as f32),
            };
            if to_beat.is_none_or(|to_beat| doubt < to_beat) {
                (best, to_beat) = (Some(Source::Node(id)), Some(doubt));
            }
        }
        best
    }

    pub fn doubt(&self, id: JobId) -> Doubt {
        self.jobs.get(&id).map_or_else(Doubt::default, |job| job.doubt)
    }

    /// That of a node's next child, if it has a free one.
    pub fn doubt_of_free_child(&self, node: JobId) -> Option<Doubt> {
        self.split(node)?.listed.map(|urgency| urgency.doubt.0)
    }

    /// Gives a job a new doubt, which reaches everything under it.
    pub fn set_doubt(&mut self, id: JobId, doubt: Doubt) {
        if self.jobs.get_mut(&id).is_some_and(|job| std::mem::replace(&mut job.doubt, doubt) != doubt) {
            self.relist(id);
        }
    }

    pub fn set_failures(&mut self, id: JobId, failures: u8) {
        let Some(job) = self.jobs.get_mut(&id) else { return };
        if std::mem::replace(&mut job.failures, failures) != failures
            && let Parent::Node(parent, ..) = job.parent
        {
            self.relist(parent);
        }
    }

    /// The stolen jobs whose doubt has moved by this much since their thieves were told.
    pub fn take_new_doubts(&mut self, least: Doubt) -> Vec<(PeerId, JobId, Doubt)> {
        let each = self.stolen.iter().filter_map(|(id, &thief)| {
            let job = self.jobs.get_mut(id).filter(|job| job.doubt.distance(job.told_doubt) >= least)?;
            job.told_doubt = job.doubt;
            Some((thief, *id, job.doubt))
        });
        each.collect()
    }

    /// The jobs from other machines that have had failures since their owners were told.
    pub fn take_new_failures(&mut self) -> Vec<(PeerId, JobId, u8)> {
        let each = self.clients.iter().filter_map(|(client, id)| {
            let job = self.jobs.get_mut(id).filter(|job| job.failures != job.told_failures)?;
            job.told_failures = job.failures;
            if let Client::Owner(owner, id) = *client { Some((owner, id, job.failures)) } else { None }
        });
        each.collect()
    }

    /// Brings the doubts under a node and its place among the free nodes up to date, after it has changed.
    pub(super) fn relist(&mut self, id: JobId) {
        let Some(Job { place: Place::Split(split), doubt, .. }) = self.jobs.get(&id) else { return };
        let (doubt, parent, mut cast) = (*doubt, split.expects, Doubt::default());
        for index in 0..split.children.len() {
            let Some(child) = self.split(id).map(|split| split.children[index]) else { return };
            self.set_doubt(child, doubt + cast);
            let Job { rank, failures, .. } = self.jobs[&child];
            cast = cast + self.odds.cast_by(Brother { parent, rank, failures });
        }
        if let Some(Job { place: Place::Split(split), .. }) = self.jobs.get_mut(&id) {
            let urgency = split.urgency(doubt, cast);
            self.free.update(id, &mut split.listed, urgency);
        }
    }

    /// Passes on that children of a node have failed, if one was expected to cut it off.
    pub(super) fn count_failures(&mut self, id: JobId) {
        if let Some(split) = self.split(id).filter(|split| split.expects == NodeType::Cut) {
            self.set_failures(id, split.node.settled.min(MOST_FAILURES.into()) as u8);
        }
    }
}
