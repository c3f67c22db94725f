//! One simulated machine: the production code that it runs, and its cores.
//!
//! As in a real process, one thread handles the messages in turn. It has no core of its own, so when every processor is
//! searching, it delays one of them.

use std::collections::BTreeSet;
use std::time::Duration;

use plywood_search::{Machine, Message, PeerId, Processor, TableServer};

use crate::{Model, Speed};

pub(crate) enum Program {
    Search(Box<Machine>),
    Table(TableServer),
    Crashed,
}

pub(crate) struct Core {
    pub processor: Processor,
    /// It has a check-in coming.
    pub is_awake: bool,
    /// The time that messages have taken from its present stretch.
    pub delay: Duration,
}

pub(crate) struct Host {
    pub program: Program,
    pub cores: Vec<Core>,
    pub speed: Speed,
    /// The messages that have arrived and wait for the network thread.
    pub backlog: usize,
    /// The earliest tick that is scheduled.
    pub alarm: Option<Duration>,
    /// The machines whose links it knows to be down.
    pub lost: BTreeSet<PeerId>,
    pub network_thread_busy_until: Duration,
    next_to_delay: usize,
}

impl Host {
    pub fn new(program: Program, processors: usize, speed: Speed) -> Self {
        let core = |index| Core { processor: Processor::new(index), is_awake: false, delay: Duration::ZERO };
        Self {
            program,
            cores: (0..processors).map(core).collect(),
            speed,
            backlog: 0,
            alarm: None,
            lost: BTreeSet::new(),
            network_thread_busy_until: Duration::ZERO,
            next_to_delay: 0,
        }
    }

    /// Has the network thread send or receive a message. Gives the time at which it is done.
    pub fn handle(&mut self, model: &Model, message: &Message, now: Duration) -> Duration {
        let time = self.speed.time_for(model.message_time + model.entry_time * message.entries() as u32);
        if !self.cores.is_empty() && self.cores.iter().all(|core| core.is_awake) {
            self.next_to_delay = (self.next_to_delay + 1) % self.cores.len();
            self.cores[self.next_to_delay].delay += time;
        }
        if let Program::Search(machine) = &mut self.program {
            machine.charge(time);
        }
        self.network_thread_busy_until = self.network_thread_busy_until.max(now) + time;
        self.network_thread_busy_until
    }
}
