//! How large a subtree must be for its entry to be shared: as small as the network can carry.

use std::time::Duration;

/// The flow of entries is measured over this long.
const WINDOW: Duration = Duration::from_millis(4);
/// Processors fall idle for moments only, so the threshold falls by no more than this factor in a window.
const SLOWEST_FALL: f64 = 0.95;
const FASTEST_RISE: f64 = 2.0;
const LONGEST: Duration = Duration::from_secs(1);

/// Every replica sees the same flow, so all machines settle on about the same threshold.
pub(super) struct Threshold {
    pub subtree: Duration,
    shortest: Duration,
    /// The entries since the window began.
    flow: usize,
    since: Duration,
}

impl Threshold {
    /// It stays near enough to the first guess that a cluster which starts up after a pause does not flood its ports.
    pub fn around(guess: Duration, shortest: Duration) -> Self {
        Self { subtree: guess.max(shortest), shortest: shortest.max(guess / 2), flow: 0, since: Duration::ZERO }
    }

    pub fn count(&mut self, entries: usize) {
        self.flow += entries;
    }

    /// Half the threshold gives about twice the entries.
    pub fn adjust(&mut self, entries_a_second: f64, now: Duration) {
        if now >= self.since + WINDOW {
            let load = std::mem::take(&mut self.flow) as f64 / (now - self.since).as_secs_f64() / entries_a_second;
            self.subtree = self.subtree.mul_f64(load.clamp(SLOWEST_FALL, FASTEST_RISE)).clamp(self.shortest, LONGEST);
            self.since = now;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_settles_where_the_flow_fits_and_falls_when_processors_go() {
        let mut threshold = Threshold::around(Duration::ZERO, Duration::from_micros(4));
        let mut windows = (1..).map(|count| WINDOW * count);
        for (processors, expected) in [(1.0, 4), (256.0, 256), (16.0, 16)] {
            for now in windows.by_ref().take(200) {
                threshold.count((processors * WINDOW.div_duration_f64(threshold.subtree)) as usize);
                threshold.adjust(1e6, now);
            }
            assert_eq!((threshold.subtree.as_secs_f64() * 1e6).round() as u32, expected);
        }
    }
}
