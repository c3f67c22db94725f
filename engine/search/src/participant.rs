//! A machine as a participant in one analysis: its jobs, its processors and its peers.

use std::time::Duration;

use plywood_game::Kind;
use plywood_table::Keyed;

use crate::algorithm::Task;
use crate::crew::Peers;
use crate::host::Host;
use crate::jobs::Tree;
use crate::ledger::Ledger;
use crate::node_rate::NodeRate;
use crate::{Action, AnalysisId, Crew, Message, PeerId, Search, SearchMessage};

/// A child that takes this long is worth waking another processor for.
pub(crate) const WORTH_WAKING: Duration = Duration::from_micros(20);
const QUIET_AFTER: Duration = Duration::from_millis(2);

pub(crate) struct Participant {
    pub id: AnalysisId,
    /// Its number among those opened on this machine. An id can be opened again.
    pub serial: u64,
    pub search: Search,
    /// The machine that holds the root, unless it is this one.
    pub home: Option<PeerId>,
    pub peers: Peers,
    pub tree: Tree,
    pub ledger: Ledger,
    pub rate: NodeRate,
    /// Its jobs stay where they are, and nobody works on them.
    pub is_paused: bool,
    /// Since when there have been jobs to hand out without a break.
    pub work_since: Option<Duration>,
    /// When a processor, here or elsewhere, was last known to be idle.
    pub wanted_at: Duration,
}

impl Participant {
    pub fn new(
        id: AnalysisId,
        search: Search,
        home: Option<PeerId>,
        crew: Crew,
        now: Duration,
        host: &mut Host,
    ) -> Self {
        (host.now, host.opened) = (now, host.opened + 1);
        Self {
            serial: host.opened,
            peers: Peers::new(crew, host.linked.iter().map(|(&peer, &kind)| (peer, kind))),
            tree: Tree::new(search.0.context().clone()),
            ledger: Ledger::new(crew.processors_on(host.me, host.idle.len())),
            rate: NodeRate::default(),
            is_paused: false,
            work_since: None,
            wanted_at: host.now,
            id,
            search,
            home,
        }
    }

    pub fn kind(&self) -> Kind {
        self.search.game().profile().kind
    }

    /// The processors that take part are the machine's first so many.
    pub fn processors(&self) -> usize {
        self.ledger.work.len()
    }

    pub fn idle_processors(&self, host: &Host) -> usize {
        host.idle[..self.processors()].iter().filter(|&&idle| idle).count()
    }

    /// Whether a processor that checked in now would get a job.
    pub fn has_jobs(&self) -> bool {
        !self.is_paused && (self.tree.queued() > 0 || self.tree.best_source(self.rate.nodes_in(WORTH_WAKING)).is_some())
    }

    /// Whether any other processor could take work from this machine's.
    pub fn has_company(&self) -> bool {
        self.processors() > 1 || !self.peers.workers.is_empty()
    }

    /// Whether nobody has wanted work for a while.
    pub fn is_quiet(&self, host: &Host) -> bool {
        host.now >= self.wanted_at + QUIET_AFTER
    }

    pub fn entries_for(&self, task: &Task, host: &Host) -> Vec<Keyed> {
        self.search.0.entries_for(task, &host.table)
    }

    pub fn send(&mut self, to: PeerId, message: SearchMessage, host: &mut Host) {
        self.post(to, Message::Search(self.id, message), host);
    }

    pub fn post(&mut self, to: PeerId, message: Message, host: &mut Host) {
        self.ledger.count(&message);
        host.actions.push(Action::Send(to, message));
    }
}
