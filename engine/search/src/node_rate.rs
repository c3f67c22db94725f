//! How fast nodes go by, so that every threshold can be a time and suit any game.

use std::time::Duration;

/// How long a processor searches between check-ins. It bounds how late a cutoff or a new window reaches it.
const SLICE: Duration = Duration::from_micros(100);
/// While nobody is asking for work, check-ins are this much rarer.
const QUIET_SLICES: u32 = 3;
const REMEMBERED_SLICES: u8 = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct NodeRate {
    nanoseconds_per_node: f64,
    /// The slices that it rests on, up to [`REMEMBERED_SLICES`].
    samples: u8,
}

impl Default for NodeRate {
    fn default() -> Self {
        // It starts slow, so that a slow game's first slice is not far too long.
        Self { nanoseconds_per_node: 2000.0, samples: 0 }
    }
}

impl NodeRate {
    pub fn nodes_in(self, time: Duration) -> u64 {
        (time.as_nanos() as f64 / self.nanoseconds_per_node) as u64 + 1
    }

    /// The time of a node, or zero before that is known well.
    pub fn node_time(self) -> Duration {
        Duration::from_nanos(if self.samples < REMEMBERED_SLICES { 0 } else { self.nanoseconds_per_node as u64 })
    }

    pub fn slice(self, is_quiet: bool) -> u64 {
        self.nodes_in(if is_quiet { SLICE * QUIET_SLICES } else { SLICE })
    }

    /// Takes in a full slice. One that was interrupted by the system counts for little.
    pub fn observe(&mut self, nodes: u64, time: Duration) {
        let sample = (time.as_nanos() as f64 / nodes.max(1) as f64).clamp(1.0, 4.0 * self.nanoseconds_per_node);
        self.samples = REMEMBERED_SLICES.min(self.samples + 1);
        self.nanoseconds_per_node += (sample - self.nanoseconds_per_node) / f64::from(self.samples);
    }
}
