//! Even shares of processors, and of time when there are too few to go round.

use std::collections::BTreeMap;
use std::time::Duration;

/// Whoever goes without a processor waits about this long for one.
pub(super) const TURN: Duration = Duration::from_millis(500);

/// Divides processors as evenly as the wants allow. The earlier get the odd ones.
pub(super) fn divide(mut processors: usize, wants: &[usize]) -> Vec<usize> {
    let mut shares = vec![0; wants.len()];
    while processors > 0
        && let open @ 1.. = shares.iter().zip(wants).filter(|(share, want)| share < want).count()
    {
        let each = (processors / open).max(1);
        for (share, want) in shares.iter_mut().zip(wants) {
            let more = each.min(want - *share).min(processors);
            (*share, processors) = (*share + more, processors - more);
        }
    }
    shares
}

/// The processor time that each claimant has had, give or take what it had before it last came.
pub(super) struct Served<K>(BTreeMap<K, Duration>);

impl<K> Default for Served<K> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord + Clone> Served<K> {
    pub fn charge(&mut self, claimant: &K, time: Duration) {
        self.0.get_mut(claimant).into_iter().for_each(|served| *served += time);
    }

    /// Sorts the present claimants, the least served first. Time that one did not ask for is not saved up, but a
    /// newcomer goes first.
    pub fn sort<T>(&mut self, claimants: &mut [(K, T)]) {
        let least = claimants.iter().filter_map(|(claimant, _)| self.0.get(claimant)).min().copied();
        let newcomer = least.map_or(TURN, |least| least.saturating_sub(TURN));
        let served = |claimant: &K| self.0.get(claimant).copied().unwrap_or(newcomer);
        self.0 = claimants.iter().map(|(claimant, _)| (claimant.clone(), served(claimant))).collect();
        claimants.sort_by_key(|(claimant, _)| self.0[claimant].as_nanos() / TURN.as_nanos());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_one_does_not_want_goes_to_the_others() {
        assert_eq!(divide(10, &[usize::MAX, 1, usize::MAX]), [5, 1, 4]);
        assert_eq!(divide(2, &[9, 0, 9, 9]), [1, 0, 1, 0]);
        assert_eq!(divide(9, &[2, 3]), [2, 3]);
    }

    #[test]
    fn a_newcomer_goes_first_and_then_takes_turns() {
        let mut served = Served::default();
        let mut turn = |present: &[char]| {
            let mut claimants = Vec::from_iter(present.iter().map(|&name| (name, ())));
            served.sort(&mut claimants);
            served.charge(&claimants[0].0, TURN);
            claimants[0].0
        };
        assert!((0..1000).all(|_| turn(&['a']) == 'a'));
        assert_eq!(String::from_iter((0..6).map(|_| turn(&['a', 'b']))), "bababa");
    }
}
