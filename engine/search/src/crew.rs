//! Which of a cluster's machines take part in an analysis.

use std::num::NonZero;

use crate::{PeerId, PeerKind};

/// The processors that search: all those of the workers before `last`, and some of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crew {
    /// The last worker that takes part.
    pub last: PeerId,
    /// How many of its processors do.
    pub processors_on_last: usize,
}

impl Crew {
    /// Every processor, also of workers that join later.
    pub const ALL: Self = Self { last: PeerId(u64::MAX), processors_on_last: usize::MAX };

    /// The first processors of these workers, which come in order with their counts. `None` if there are too few.
    pub fn first(count: NonZero<usize>, workers: impl IntoIterator<Item = (PeerId, usize)>) -> Option<Self> {
        let mut wanted = count.get();
        workers.into_iter().find_map(|(last, processors)| {
            let processors_on_last = wanted;
            wanted = wanted.saturating_sub(processors);
            (wanted == 0).then_some(Self { last, processors_on_last })
        })
    }

    /// Whether a machine takes part. Those that are not workers always do.
    pub fn includes(self, peer: PeerId, kind: PeerKind) -> bool {
        kind != PeerKind::Worker || peer <= self.last
    }

    pub(crate) fn processors_on(self, worker: PeerId, it_has: usize) -> usize {
        if worker == self.last { it_has.min(self.processors_on_last) } else { it_has }
    }
}

/// The other machines of one analysis, by what they do. Each list is in order.
pub(crate) struct Peers {
    crew: Crew,
    pub workers: Vec<PeerId>,
    pub table_servers: Vec<PeerId>,
    /// The coordinator and the workers.
    pub victims: Vec<PeerId>,
}

impl Peers {
    pub fn new(crew: Crew, linked: impl IntoIterator<Item = (PeerId, PeerKind)>) -> Self {
        let mut peers = Self { crew, workers: Vec::new(), table_servers: Vec::new(), victims: Vec::new() };
        linked.into_iter().for_each(|(peer, kind)| peers.add(peer, kind));
        peers
    }

    pub fn add(&mut self, peer: PeerId, kind: PeerKind) {
        let insert =
            |list: &mut Vec<PeerId>| list.binary_search(&peer).map_or_else(|place| list.insert(place, peer), drop);
        match kind {
            _ if !self.crew.includes(peer, kind) => {}
            PeerKind::Coordinator => insert(&mut self.victims),
            PeerKind::Worker => [&mut self.workers, &mut self.victims].into_iter().for_each(insert),
            PeerKind::TableServer => insert(&mut self.table_servers),
        }
    }

    pub fn remove(&mut self, peer: PeerId) {
        [&mut self.workers, &mut self.table_servers, &mut self.victims]
            .into_iter()
            .for_each(|list| list.retain(|&other| other != peer));
    }

    pub fn is_worker(&self, peer: PeerId) -> bool {
        self.workers.binary_search(&peer).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_processors_may_end_inside_a_worker() {
        let first = |count| Crew::first(NonZero::new(count).unwrap(), [(PeerId(1), 2), (PeerId(4), 4)]);
        assert_eq!(first(2), Some(Crew { last: PeerId(1), processors_on_last: 2 }));
        assert_eq!(first(3), Some(Crew { last: PeerId(4), processors_on_last: 1 }));
        assert_eq!(first(7), None);
    }
}
