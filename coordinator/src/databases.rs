//! Which workers have each pattern database, and which one is building it.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use plywood_games::DatabaseKey;
use plywood_search::PeerId;

/// Workers that were invited together have this long to say that they have a database, before one is told to build it.
const ROLL_CALL: Duration = Duration::from_millis(200);

#[derive(Default)]
struct Whereabouts {
    /// The one to ask next comes first.
    holders: VecDeque<PeerId>,
    builder: Option<PeerId>,
    wanted_since: Option<Duration>,
}

#[derive(Default)]
pub struct Databases(BTreeMap<DatabaseKey, Whereabouts>);

impl Whereabouts {
    fn forget(&mut self, worker: PeerId) {
        self.holders.retain(|&holder| holder != worker);
        self.builder.take_if(|builder| *builder == worker);
    }
}

impl Databases {
    pub fn declare(&mut self, worker: PeerId, key: DatabaseKey, has_it: bool) {
        let known = self.0.entry(key).or_default();
        known.forget(worker);
        known.holders.extend(has_it.then_some(worker));
    }

    /// Where a worker is to get a database: from another, or from itself. `None` if it is to ask again.
    pub fn source_for(&mut self, worker: PeerId, key: DatabaseKey, now: Duration) -> Option<PeerId> {
        let known = self.0.entry(key).or_default();
        known.forget(worker);
        if let Some(holder) = known.holders.pop_front() {
            return Some(*known.holders.push_back_mut(holder));
        }
        let is_its_turn = known.builder.is_none() && now >= *known.wanted_since.get_or_insert(now) + ROLL_CALL;
        is_its_turn.then(|| *known.builder.insert(worker))
    }

    pub fn forget(&mut self, worker: PeerId) {
        self.0.retain(|_, known| {
            known.forget(worker);
            known.builder.is_some() || !known.holders.is_empty()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_worker_builds_and_another_takes_over_if_it_is_lost() {
        let (mut databases, key, [a, b, c]) = (Databases::default(), DatabaseKey(1), [1, 2, 3].map(PeerId));
        assert_eq!(databases.source_for(a, key, Duration::ZERO), None);
        assert_eq!([a, b].map(|it| databases.source_for(it, key, ROLL_CALL)), [Some(a), None]);
        databases.forget(a);
        assert_eq!([1, 2].map(|time| databases.source_for(b, key, time * ROLL_CALL)), [None, Some(b)]);
        databases.declare(b, key, true);
        assert_eq!(databases.source_for(c, key, 2 * ROLL_CALL), Some(b));
    }
}
