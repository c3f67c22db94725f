//! How large IDA*'s subtrees are, by their slack: the moves that they have to spare over the estimate.
//!
//! A kernel hands large subtrees over before they end, so it sees only small ones whole. Larger sizes are extrapolated.

use std::num::NonZero;

/// The table is used only where subtrees have about this many nodes: a probe costs as much as several.
const WORTH_A_PROBE: u32 = 48;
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
}

fn is_large(sum: u32) -> bool {
    sum >= MEMORY * WORTH_A_PROBE
}

fn index(slack: u16) -> usize {
    usize::from(slack).min(SLACKS - 1)
}

impl Default for Sizes {
    fn default() -> Self {
        Self { sums: [0; SLACKS], first_large: SLACKS }
    }
}

impl Sizes {
    #[inline]
    pub fn observe(&mut self, slack: u16, nodes: u64) {
        let sum = &mut self.sums[index(slack)];
        let was_large = is_large(*sum);
        *sum = *sum - *sum / MEMORY + nodes.min(1 << 20) as u32;
        if is_large(*sum) != was_large {
            self.first_large = self.sums.iter().position(|&sum| is_large(sum)).unwrap_or(SLACKS);
        }
    }

    #[inline]
    pub fn is_worth_a_probe(&self, slack: u16) -> bool {
        index(slack) >= self.first_large
    }

    pub fn expected_nodes(&self, slack: u16) -> NonZero<u32> {
        let known = self.sums[..=index(slack).min(self.first_large)].iter().rposition(|&sum| sum > 0).unwrap_or(0);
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
        assert!(sizes.expected_nodes(10).get() > 10_000);
    }
}
