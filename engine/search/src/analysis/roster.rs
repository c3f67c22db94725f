//! Which of the machines that an analysis has been allotted are in its crew.
//!
//! A machine comes in once it has compiled the game. Beyond the first few, machines come in only while the others are
//! kept busy: thieves that find nothing only slow down those that have work.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crate::{Crew, PeerId};

/// How long the first machine that is ready waits for the others, at the start and later.
const START_PATIENCE: Duration = Duration::from_secs(2);
const LATER_PATIENCE: Duration = Duration::from_millis(50);
const FIRST_PROCESSORS: usize = 64;
/// The crew doubles when it has been this busy.
const BUSY_ENOUGH: f64 = 0.75;
/// A load is measured over this long at least.
const LOAD_WINDOW: Duration = Duration::from_millis(80);

#[derive(Default)]
struct Load {
    /// When it was last measured, and the machine's busy time then.
    since: (Duration, Duration),
    /// The processors that were busy, as a mean.
    busy: f64,
}

pub(super) struct Roster {
    pub allotted: Crew,
    /// Table servers too.
    pub invited: BTreeSet<PeerId>,
    /// The machines that have been in the crew, and so may hold nodes.
    pub veterans: BTreeSet<PeerId>,
    ready: BTreeMap<PeerId, Load>,
    most_processors: usize,
    /// When the crew is to be made up again.
    pub due: Option<Duration>,
}

impl Roster {
    /// Sampling keeps any number of processors busy.
    pub fn new(samples: bool) -> Self {
        let (allotted, invited, veterans, ready) = Default::default();
        let most_processors = if samples { usize::MAX } else { FIRST_PROCESSORS };
        Self { allotted, invited, veterans, ready, most_processors, due: None }
    }

    pub fn allot(&mut self, allotted: Crew, crew: &Crew, now: Duration) {
        if allotted != self.allotted {
            self.allotted = allotted;
            self.plan(now);
            self.due = if crew.iter().any(|(machine, count)| self.allotted.on(machine) < count) {
                Some(now)
            } else {
                self.due
            };
        }
    }

    /// Takes in a machine's busy time so far. Its first report says that it is ready.
    pub fn hear_from(&mut self, machine: PeerId, busy: Duration, crew: &Crew, now: Duration) {
        let Some(load) = self.ready.get_mut(&machine) else {
            self.ready.insert(machine, Load { since: (now, busy), busy: 0.0 });
            return self.plan(now);
        };
        if now < load.since.0 + LOAD_WINDOW || self.allotted.processors() <= self.most_processors {
            return;
        }
        *load =
            Load { busy: busy.saturating_sub(load.since.1).div_duration_f64(now - load.since.0), since: (now, busy) };
        let busy: f64 = crew.iter().filter_map(|(machine, _)| self.ready.get(&machine)).map(|load| load.busy).sum();
        if busy >= BUSY_ENOUGH * crew.processors().max(self.most_processors) as f64 {
            (self.most_processors, self.due) = (2 * crew.processors(), Some(now));
        }
    }

    pub fn forget(&mut self, machine: PeerId) {
        self.invited.remove(&machine);
        self.veterans.remove(&machine);
        self.ready.remove(&machine);
    }

    /// The crew as it should be now, if it is time to look.
    pub fn take_due(&mut self, now: Duration) -> Option<Crew> {
        self.due.take_if(|due| *due <= now)?;
        let mut processors = 0;
        let ready = self.allotted.iter().filter(|(machine, _)| self.ready.contains_key(machine));
        let has_room = |&(_, count): &(PeerId, usize)| {
            processors += count;
            processors - count < self.most_processors
        };
        Some(ready.take_while(has_room).collect())
    }

    fn plan(&mut self, now: Duration) {
        let ready = self.allotted.iter().filter(|(machine, _)| self.ready.contains_key(machine)).count();
        let patience = if self.veterans.is_empty() { START_PATIENCE } else { LATER_PATIENCE };
        if ready == self.allotted.iter().len() {
            self.due = Some(now);
        } else if ready > 0 {
            self.due.get_or_insert(now + patience);
        }
    }
}
