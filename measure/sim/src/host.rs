//! One simulated machine: the production code that it runs, and its cores.
//!
//! As in a real process, one thread handles the messages in turn. It has no core of its own, so when every processor is
//! searching, it delays one of them.

use std::sync::Arc;
use std::time::Duration;

use plywood_search::{Machine, PeerId, PeerKind, Processor, TableServer};
use plywood_table::Table;

use crate::{Model, Speed};

pub(crate) const COORDINATOR: PeerId = PeerId(0);

/// What stays the same when a machine is restarted.
#[derive(Clone)]
pub(crate) struct Hardware {
    pub kind: PeerKind,
    pub processors: usize,
    pub speed: Speed,
    pub table: Arc<Table>,
}

impl Hardware {
    /// What other machines learn of it.
    pub fn role(&self) -> (PeerKind, usize) {
        (self.kind, self.processors)
    }
}

/// What a machine knows of a link. Each link between two machines has a higher number than the one before.
#[derive(Clone, Copy, Default)]
pub(crate) struct LinkView {
    pub number: u32,
    pub is_up: bool,
}

pub(crate) enum Program {
    Search(Box<Machine>),
    Table(TableServer),
    Crashed,
}

pub(crate) struct Core {
    pub processor: Processor,
    /// It has a check-in coming.
    pub is_awake: bool,
    /// The time that messages have taken from its present slice.
    pub delay: Duration,
}

pub(crate) struct Host {
    pub program: Program,
    pub cores: Vec<Core>,
    pub hardware: Hardware,
    pub paused_until: Duration,
    /// The messages that have arrived and wait for the network thread.
    pub backlog: usize,
    /// The earliest tick that is scheduled.
    pub alarm: Option<Duration>,
    /// By peer.
    links: Vec<LinkView>,
    pub network_thread_busy_until: Duration,
    /// A check-in holds the machine's lock, so the next must wait for it.
    pub locked_until: Duration,
    next_to_delay: usize,
}

impl Host {
    pub fn new(me: PeerId, hardware: Hardware) -> Self {
        let core = |index| Core { processor: Processor::new(index), is_awake: false, delay: Duration::ZERO };
        Self {
            program: match hardware.kind {
                PeerKind::TableServer => Program::Table(TableServer::new(me, hardware.table.clone())),
                _ => Program::Search(Box::new(Machine::new(me, hardware.table.clone(), hardware.processors))),
            },
            cores: (0..hardware.processors).map(core).collect(),
            hardware,
            paused_until: Duration::ZERO,
            backlog: 0,
            alarm: None,
            links: Vec::new(),
            network_thread_busy_until: Duration::ZERO,
            locked_until: Duration::ZERO,
            next_to_delay: 0,
        }
    }

    pub fn is_running(&self) -> bool {
        !matches!(self.program, Program::Crashed)
    }

    pub fn link(&mut self, peer: PeerId) -> &mut LinkView {
        self.links.resize(self.links.len().max(peer.0 as usize + 1), LinkView::default());
        &mut self.links[peer.0 as usize]
    }

    /// Learns of a new link, which replaces any older one.
    pub fn gain_link(&mut self, peer: PeerId, (kind, processors): (PeerKind, usize), number: u32, now: Duration) {
        if number > self.link(peer).number {
            self.lose_link(peer, number, now);
            self.link(peer).is_up = true;
            match &mut self.program {
                Program::Search(machine) => {
                    machine.peer_linked(peer, kind, now);
                    if self.hardware.kind == PeerKind::Coordinator && kind == PeerKind::Worker {
                        machine.add_worker(peer, processors, now);
                    }
                }
                Program::Table(server) => server.peer_linked(peer, kind),
                Program::Crashed => {}
            }
        }
    }

    /// Learns that the links up to a number are down.
    pub fn lose_link(&mut self, peer: PeerId, number: u32, now: Duration) {
        let link = self.link(peer);
        if number >= link.number && std::mem::replace(link, LinkView { number, is_up: false }).is_up {
            match &mut self.program {
                Program::Search(machine) => machine.peer_lost(peer, now),
                Program::Table(server) => server.peer_lost(peer),
                Program::Crashed => {}
            }
        }
    }

    /// Has the network thread send or receive a message with so many entries. Gives the time at which it is done.
    pub fn handle(&mut self, model: &Model, entries: usize, now: Duration) -> Duration {
        let time = self.hardware.speed.time_for(model.message_time + model.entry_time * entries as u32);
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
