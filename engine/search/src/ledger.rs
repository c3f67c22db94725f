//! Where the time of one machine's processors goes in one analysis.

use std::time::Duration;

use crate::timeline::Recording;
use crate::{Message, Timeline, Work};

#[derive(Default)]
struct Clock {
    is_busy: bool,
    /// When it last began or ended a slice.
    since: Option<Duration>,
    recording: Recording,
}

#[derive(Default)]
pub(crate) struct Ledger {
    /// For each seat. The machine's messages count toward the first.
    pub work: Vec<Work>,
    clocks: Vec<Clock>,
}

impl Ledger {
    pub fn make_room(&mut self, seats: usize) {
        self.work.resize(self.work.len().max(seats), Work::default());
        self.clocks.resize_with(self.work.len(), Clock::default);
    }

    /// If the processor was idle, then until `work_since` there was no job for it. That is synchronisation.
    pub fn begin_slice(&mut self, processor: usize, work_since: Duration, now: Duration) {
        let clock = &mut self.clocks[processor];
        self.work[processor].synchronising += work_since.saturating_sub(clock.since.unwrap_or(now));
        (clock.is_busy, clock.since) = (true, Some(now));
    }

    pub fn end_slice(&mut self, processor: usize, now: Duration) {
        let clock = &mut self.clocks[processor];
        if let Some(since) = clock.since.filter(|_| clock.is_busy) {
            self.work[processor].busy += now - since;
            clock.recording.add_spell(since, now);
            (clock.is_busy, clock.since) = (false, Some(now));
        }
    }

    pub fn count(&mut self, message: &Message) {
        if let Some(work) = self.work.first_mut() {
            work.messages += 1;
            work.bytes += message.bytes() as u64;
        }
    }

    pub fn charge(&mut self, communicating: Duration) {
        self.work.iter_mut().take(1).for_each(|work| work.communicating += communicating);
    }

    /// Ends every spell. Gives each processor's timeline of the search, which took `elapsed`.
    pub fn close(&mut self, elapsed: Duration, now: Duration) -> Vec<Timeline> {
        (0..self.clocks.len()).for_each(|processor| self.end_slice(processor, now));
        self.clocks.iter().map(|clock| clock.recording.timeline(now, elapsed)).collect()
    }
}
