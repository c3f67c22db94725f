//! When a processor was busy.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A recording has at most this many buckets, however long the search.
const MOST_BUCKETS: usize = 1024;
const FIRST_BUCKET: Duration = Duration::from_micros(16);

/// For each of [`Timeline::SLICES`] equal slices of the search time, the percentage in which one processor had a job.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timeline(pub Vec<u8>);

impl Timeline {
    /// The length of a timeline.
    pub const SLICES: u32 = 100;
}

/// The busy time in each bucket since the first spell. Buckets double in length as time goes by.
pub(crate) struct Recording {
    origin: Duration,
    bucket: Duration,
    busy: Vec<Duration>,
}

impl Default for Recording {
    fn default() -> Self {
        Self { origin: Duration::ZERO, bucket: FIRST_BUCKET, busy: Vec::new() }
    }
}

impl Recording {
    /// Spells come in order.
    pub fn add_spell(&mut self, from: Duration, to: Duration) {
        if self.busy.is_empty() {
            self.origin = from;
        }
        while to - self.origin >= self.bucket * MOST_BUCKETS as u32 {
            self.busy = self.busy.chunks(2).map(|pair| pair.iter().sum()).collect();
            self.bucket *= 2;
        }
        self.busy.resize(self.index(to) + 1, Duration::ZERO);
        for index in self.index(from)..self.busy.len() {
            let overlap = self.overlap(index, from, to);
            self.busy[index] += overlap;
        }
    }

    /// The slice of time that ends at `end`.
    pub fn timeline(&self, end: Duration, length: Duration) -> Timeline {
        let slice = length / Timeline::SLICES;
        let each = (0..Timeline::SLICES).rev().map(|later_slices| {
            let to = end.saturating_sub(slice * later_slices);
            let from = to.saturating_sub(slice);
            let buckets = self.busy.iter().enumerate().take(self.index(to) + 1).skip(self.index(from));
            let busy =
                buckets.map(|(index, busy)| busy.mul_f64(self.overlap(index, from, to).div_duration_f64(self.bucket)));
            (100.0 * busy.sum::<Duration>().div_duration_f64(slice)).round() as u8
        });
        Timeline(each.map(|percent| percent.min(100)).collect())
    }

    fn index(&self, time: Duration) -> usize {
        (time.saturating_sub(self.origin).as_nanos() / self.bucket.as_nanos()) as usize
    }

    fn overlap(&self, index: usize, from: Duration, to: Duration) -> Duration {
        let start = self.origin + self.bucket * index as u32;
        to.min(start + self.bucket).saturating_sub(from.max(start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_land_in_their_slices() {
        let (mut recording, second) = (Recording::default(), Duration::from_secs(1));
        recording.add_spell(second * 20, second * 30);
        recording.add_spell(second * 90, second * 110);
        let Timeline(slices) = recording.timeline(second * 110, second * 100);
        let expected = |slice| if (10..20).contains(&slice) || slice >= 80 { 100 } else { 0 };
        assert!(slices.iter().enumerate().all(|(slice, percent)| percent.abs_diff(expected(slice)) <= 5), "{slices:?}");
        assert_eq!(Recording::default().timeline(second, Duration::ZERO), Timeline(vec![0; 100]));
    }
}
