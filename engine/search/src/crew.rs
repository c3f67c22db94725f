//! Which of a cluster's machines search for an analysis.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{PeerId, PeerKind};

/// Machines, each with a number of its processors, which is never 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crew(BTreeMap<PeerId, u16>);

impl Crew {
    pub(crate) fn on(&self, machine: PeerId) -> usize {
        self.0.get(&machine).map_or(0, |&count| count.into())
    }

    /// In the order of the machines' ids.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (PeerId, usize)> {
        self.0.iter().map(|(&machine, &count)| (machine, count.into()))
    }

    pub(crate) fn processors(&self) -> usize {
        self.iter().map(|(_, count)| count).sum()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn set(&mut self, machine: PeerId, count: usize) {
        match count {
            0 => self.0.remove(&machine),
            _ => self.0.insert(machine, count.try_into().unwrap_or(u16::MAX)),
        };
    }
}

impl FromIterator<(PeerId, usize)> for Crew {
    fn from_iter<I: IntoIterator<Item = (PeerId, usize)>>(each: I) -> Self {
        let mut crew = Self::default();
        each.into_iter().for_each(|(machine, count)| crew.set(machine, count));
        crew
    }
}

/// The other machines of one analysis that can be reached, by what they do. Each list is in order.
#[derive(Default)]
pub(crate) struct Peers {
    /// Those of the crew.
    pub workers: Vec<PeerId>,
    pub table_servers: Vec<PeerId>,
    /// The coordinator and the workers.
    pub victims: Vec<PeerId>,
    /// Of the whole crew, this machine included.
    pub processors: usize,
}

impl Peers {
    pub fn new(crew: &Crew, linked: &BTreeMap<PeerId, PeerKind>) -> Self {
        let of_kind = |wanted| linked.iter().filter(move |(_, kind)| **kind == wanted).map(|(&peer, _)| peer);
        let workers = Vec::from_iter(of_kind(PeerKind::Worker).filter(|&worker| crew.on(worker) > 0));
        Self {
            victims: of_kind(PeerKind::Coordinator).chain(workers.iter().copied()).collect(),
            table_servers: of_kind(PeerKind::TableServer).collect(),
            processors: crew.processors(),
            workers,
        }
    }
}
