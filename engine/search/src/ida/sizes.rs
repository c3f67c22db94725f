//! How large IDA*'s subtrees are, by their slack: the moves that they have to spare over the estimate.
//!
//! A kernel hands large subtrees over before they end, so it sees only small ones whole. Larger sizes are extrapolated.

use std::num::NonZero;

/// The table is used only where subtrees have about this many nodes: a probe costs as much as several.
const WORTH_A_PROBE: u32 = 48;
/// A sweep is used where subtrees have fewer nodes than this on average. Larger ones would miss more transpositions,
/// and smaller ones would spend their time on getting started.
const WORTH_A_FRAME: u32 = 1000;
/// A sweep cannot pause, so it gives up after this many nodes.
pub(super) const LONGEST_SWEEP: u64 = 16 * WORTH_A_FRAME as u64;
const SLACKS: usize = 32;
/// The running means remember about this many subtrees.
const MEMORY: u32 = 16;
/// For each further move of slack, as in the sliding puzzles. It only decides which job goes to a thief.
const GROWTH: f64 = 2.4;

pub(super) struct Sizes {
    /// For each slack, a running mean times [`MEMORY`].
    sums: [u32; SLACKS],
    /// The least slack whose subtrees are worth a probe.
    first_large: usize,
    /// The least slack whose subtrees are not known to be small enough for a sweep.
    first_unswept: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Unseen,
    Small,
    WorthAProbe,
    WorthAFrame,
}

fn class(sum: u32) -> Class {
    match sum / MEMORY {
        _ if sum == 0 => Class::Unseen,
        ..WORTH_A_PROBE => Class::Small,
        WORTH_A_PROBE..WORTH_A_FRAME => Class::WorthAProbe,
        WORTH_A_FRAME.. => Class::WorthAFrame,
    }
}

fn index(slack: u16) -> usize {
    usize::from(slack).min(SLACKS - 1)
}

impl Default for Sizes {
    fn default() -> Self {
        Self { sums: [0; SLACKS], first_large: SLACKS, first_unswept: 0 }
    }
}

impl Sizes {
    #[inline]
    pub fn observe(&mut self, slack: u16, nodes: u64) {
        let sum = &mut self.sums[index(slack)];
        let before = class(*sum);
        *sum = *sum - *sum / MEMORY + nodes.min(1 << 20) as u32;
        if class(*sum) != before {
            let first = |least: Class| self.sums.iter().position(|&sum| class(sum) >= least).unwrap_or(SLACKS);
            let last_swept = self.sums[..first(Class::WorthAFrame)].iter().rposition(|&sum| sum > 0);
            (self.first_large, self.first_unswept) = (first(Class::WorthAProbe), last_swept.map_or(0, |last| last + 1));
        }
    }

    #[inline]
    pub fn is_worth_a_sweep(&self, slack: u16) -> bool {
        usize::from(slack) < self.first_unswept
    }

    #[inline]
    pub fn is_worth_a_probe(&self, slack: u16) -> bool {
        index(slack) >= self.first_large
    }

    pub fn expected_nodes(&self, slack: u16) -> NonZero<u32> {
        let known = self.sums[..=index(slack).min(self.first_large.max(self.first_unswept))]
            .iter()
            .rposition(|&sum| sum > 0)
            .unwrap_or(0);
        let nodes = f64::from(self.sums[known] / MEMORY + 1) * GROWTH.powi(i32::from(slack) - known as i32);
        NonZero::new(nodes as u32).unwrap_or(NonZero::<u32>::MIN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slack_that_was_never_seen_whole_counts_as_large() {
        let mut sizes = Sizes::default();
        (0..100).for_each(|_| [(0, 5), (2, 100)].into_iter().for_each(|(slack, nodes)| sizes.observe(slack, nodes)));
        assert_eq!([0, 2, 10].map(|slack| sizes.is_worth_a_probe(slack)), [false, true, true]);
        assert_eq!([0, 2, 10].map(|slack| sizes.is_worth_a_sweep(slack)), [true, true, false]);
        assert!(sizes.expected_nodes(10).get() > 10_000);
    }
}
