//! Which analysis has the cluster.
//!
//! One runs at a time, since several at once would each have a worse speedup. Users get equal time. Within a user's
//! time, an analysis that has not used up its first turn goes first, and the others go round.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use plywood_search::AnalysisId;

pub const TURN: Duration = Duration::from_millis(500);

struct Waiting {
    id: AnalysisId,
    user: String,
    is_fresh: bool,
}

#[derive(Default)]
pub struct Turns {
    line: VecDeque<Waiting>,
    /// The time that each user has had, give or take what they had before they last came.
    served: BTreeMap<String, Duration>,
    /// Whose turn it is, since when, and up to when its user has been charged.
    current: Option<(AnalysisId, Duration, Duration)>,
}

impl Turns {
    pub fn add(&mut self, id: AnalysisId, user: &str, now: Duration) {
        self.charge(now);
        // Time that a user did not ask for is not saved up.
        let least =
            self.line.iter().map(|waiting| self.served[&waiting.user]).min().map(|least| least.saturating_sub(TURN));
        self.served.retain(|_, served| least.is_some_and(|least| *served >= least));
        self.served.entry(user.to_owned()).or_insert(least.unwrap_or_default());
        self.line.push_back(Waiting { id, user: user.to_owned(), is_fresh: true });
    }

    pub fn remove(&mut self, id: AnalysisId, now: Duration) {
        self.charge(now);
        self.line.retain(|waiting| waiting.id != id);
        self.current = self.current.filter(|current| current.0 != id);
    }

    /// When the turn is over, if anybody else is waiting.
    pub fn deadline(&self) -> Option<Duration> {
        self.current.filter(|_| self.line.len() > 1).map(|(_, since, _)| since + TURN)
    }

    /// Whose turn it is now, among those that may run.
    pub fn pick(&mut self, may_run: impl Fn(AnalysisId) -> bool, now: Duration) -> Option<AnalysisId> {
        self.charge(now);
        if let Some((id, ..)) = self.current.take_if(|(_, since, _)| now >= *since + TURN) {
            let ended = self.line.iter().position(|waiting| waiting.id == id).and_then(|place| self.line.remove(place));
            self.line.extend(ended.map(|waiting| Waiting { is_fresh: false, ..waiting }));
        }
        let rank = |waiting: &&Waiting| (self.served[&waiting.user].as_nanos() / TURN.as_nanos(), !waiting.is_fresh);
        let id = self.line.iter().filter(|waiting| may_run(waiting.id)).min_by_key(rank)?.id;
        self.current = self.current.filter(|current| current.0 == id).or(Some((id, now, now)));
        Some(id)
    }

    fn charge(&mut self, now: Duration) {
        let Some((id, _, charged)) = &mut self.current else { return };
        let user =
            self.line.iter().find(|waiting| waiting.id == *id).and_then(|waiting| self.served.get_mut(&waiting.user));
        user.into_iter().for_each(|served| *served += now - *charged);
        *charged = now;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_get_equal_time_however_many_analyses_they_have() {
        let mut turns = Turns::default();
        (1..=4).for_each(|id| turns.add(AnalysisId(id), if id == 4 { "second" } else { "first" }, Duration::ZERO));
        let picks: Vec<_> = (0..12).map(|turn| turns.pick(|_| true, TURN * turn).unwrap().0).collect();
        assert_eq!([1, 2, 3, 4].map(|id| picks.iter().filter(|&&pick| pick == id).count()), [2, 2, 2, 6]);
    }

    #[test]
    fn a_newcomer_goes_before_a_long_analysis() {
        for user in ["first", "second"] {
            let (mut turns, later) = (Turns::default(), TURN * 1000);
            turns.add(AnalysisId(1), "first", Duration::ZERO);
            turns.pick(|_| true, Duration::ZERO);
            turns.add(AnalysisId(2), user, later);
            assert_eq!(turns.pick(|_| true, later), Some(AnalysisId(2)));
            assert!((1..4).any(|turn| turns.pick(|_| true, later + TURN * turn) == Some(AnalysisId(1))));
        }
    }
}
