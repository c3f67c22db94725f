//! Simulated clusters whose size, speeds, delays and crashes a seed picks.
//!
//! Nodes are made to look slow, so that even a small search is split, stolen, cancelled and retargeted many times.

use std::collections::HashSet;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use plywood_search::{Context, Message, PeerId, Report};
use plywood_sim::{Crash, Model, Observer, Schedule, Simulator, Speed};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

/// No search here needs nearly so much virtual time.
const LONGEST_SEARCH: Duration = Duration::from_secs(3600);

/// Runs analyses, and keeps track of what the runs have exercised.
#[derive(Default)]
pub struct Schedules {
    pub count: usize,
    /// The kinds of message that were sent.
    seen: HashSet<String>,
}

impl Observer for Schedules {
    fn glance(&mut self, now: Duration) -> ControlFlow<()> {
        if now > LONGEST_SEARCH { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn sent(&mut self, _from: PeerId, _to: PeerId, message: &Message) {
        let text = match message {
            Message::Search(_, message) => format!("{message:?}"),
            Message::Table(_, message) => format!("{message:?}"),
        };
        self.seen.insert(text.chars().take_while(char::is_ascii_alphabetic).collect());
    }
}

impl Schedules {
    pub fn analyze(&mut self, context: &Arc<Context>, random: &mut SmallRng) -> Report {
        let (workers, threads) = (*[1, 2, 4, 8, 16].choose(random).unwrap(), random.random_range(1..=3));
        let mut model = Model::default();
        model.processors_per_machine = NonZero::new(threads).unwrap();
        model.table_servers = random.random_range(0..=2);
        model.node_time = Duration::from_micros(random.random_range(5..100));
        model.speeds = (0..workers).map(|_| Speed::new(random.random_range(0.2..2.0)).unwrap()).collect();
        model.latency = Duration::from_micros(random.random_range(1..300));
        model.jitter = Duration::from_micros(*[0, 1_000, 20_000].choose(random).unwrap());
        let mut schedule = Schedule::new(NonZero::new(workers * threads).unwrap(), random.random());
        if workers > 1 && random.random_bool(0.3) {
            let machine = random.random_range(1..=workers + model.table_servers);
            schedule.crashes.push(Crash { machine, at: Duration::from_micros(random.random_range(0..50_000)) });
        }
        self.count += 1;
        let result = Simulator::new(model.clone(), 1 << 17).analyze(context, &schedule, self);
        result.unwrap_or_else(|error| panic!("{error}: {model:?}, {schedule:?}"))
    }

    pub fn assert_seen(&self, kinds: &[&str]) {
        assert!(kinds.iter().all(|&kind| self.seen.contains(kind)), "{:?}", self.seen);
    }
}
