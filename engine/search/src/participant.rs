//! A machine as a participant in one analysis: its jobs, its processors and its peers.

use std::sync::Arc;
use std::time::Duration;

use plywood_game::Kind;
use plywood_limits::StopToken;
use plywood_table::{Generation, Keyed};

use crate::algorithm::Task;
use crate::crew::Peers;
use crate::host::Host;
use crate::jobs::{Demand, Source, Tree};
use crate::learning::Learning;
use crate::ledger::Ledger;
use crate::node_rate::NodeRate;
use crate::{AnalysisId, Crew, Doubt, JobId, Message, PeerId, Search, SearchMessage};

/// A child that takes this long is worth waking another processor for.
const WORTH_WAKING: Duration = Duration::from_micros(20);
/// What a processor loses by starting a job elsewhere in the tree.
const JOB_COST: Duration = Duration::from_micros(10);
/// It does so for a job whose doubt is less by this much.
const WORTH_LEAVING: Doubt = Doubt(10);
const QUIET_AFTER: Duration = Duration::from_millis(2);
const PROCESSORS_PER_GRAIN: usize = 16;
/// An ordinary slice ends within this time. One that is given up loses its sampler's trees.
const SLICE_GRACE: Duration = Duration::from_millis(200);

pub(crate) struct Participant {
    pub id: AnalysisId,
    /// Its number among those opened on this machine. An id can be opened again.
    pub serial: u64,
    pub search: Search,
    /// The machine that holds the root, unless it is this one.
    pub home: Option<PeerId>,
    pub crew: Crew,
    pub peers: Peers,
    /// The processors that it may use here. With none, it only holds its nodes for others to search.
    pub seats: usize,
    /// For each seat that it has ever had, whether a processor is in it.
    taken: Vec<bool>,
    /// For each seat, that of its last job.
    pub doubts: Vec<Doubt>,
    pub tree: Tree,
    pub ledger: Ledger,
    pub rate: NodeRate,
    pub learning: Arc<Learning>,
    /// Since when there have been jobs to hand out without a break.
    pub work_since: Option<Duration>,
    /// When a processor, here or elsewhere, was last known to be idle.
    pub wanted_at: Duration,
    pub stop: SliceStop,
    _generation: Generation,
}

/// Once it is dropped, a slice that is still under way is given up.
#[derive(Default)]
pub(crate) struct SliceStop(pub StopToken);

impl Drop for SliceStop {
    fn drop(&mut self) {
        self.0.stop_in(SLICE_GRACE);
    }
}

impl Participant {
    /// It has no crew yet.
    pub fn new(id: AnalysisId, search: Search, home: Option<PeerId>, host: &mut Host) -> Self {
        if search.options().clear_tables {
            host.table.clear();
        }
        let (crew, taken, doubts, ledger, rate) = Default::default();
        Self {
            serial: host.new_serial(),
            peers: Peers::new(&crew, &host.linked),
            seats: 0,
            tree: Tree::new(search.0.context().clone()),
            learning: Arc::default(),
            work_since: None,
            wanted_at: host.now,
            _generation: host.table.join_generation(),
            stop: SliceStop::default(),
            id,
            search,
            home,
            crew,
            taken,
            doubts,
            ledger,
            rate,
        }
    }

    pub fn set_crew(&mut self, crew: Crew, host: &Host) {
        self.seats = crew.on(host.me).min(host.idle.len());
        self.taken.resize(self.taken.len().max(self.seats), false);
        self.doubts.resize(self.taken.len(), Doubt::default());
        self.ledger.make_room(self.seats);
        (self.peers, self.crew) = (Peers::new(&crew, &host.linked), crew);
    }

    pub fn kind(&self) -> Kind {
        self.search.game().profile().kind
    }

    /// A seat for a processor: that of its own number, if it can.
    pub fn free_seat(&self, processor: usize) -> Option<usize> {
        [processor].into_iter().chain(0..self.seats).find(|&seat| seat < self.seats && !self.taken[seat])
    }

    pub fn set_taken(&mut self, seat: usize, is_taken: bool) {
        self.taken[seat] = is_taken;
    }

    /// Those that it could use.
    pub fn idle_processors(&self, host: &Host) -> usize {
        let free = self.taken[..self.seats].iter().filter(|&&is_taken| !is_taken).count();
        free.min(host.idle.iter().filter(|&&idle| idle).count())
    }

    /// Every job costs a turn at the machine's lock, so on a machine with very many processors they must be larger.
    pub fn grain(&self) -> u32 {
        self.seats.div_ceil(PROCESSORS_PER_GRAIN).max(1) as u32
    }

    /// Where a processor here would get its next job from, if none is queued.
    pub fn best_source(&self) -> Option<Source> {
        self.source_within(None)
    }

    /// Whether a processor that has finished a node's child should go on with the next, whose entries it has at hand.
    pub fn is_worth_staying_at(&self, node: JobId) -> bool {
        let limit = self.tree.doubt_of_free_child(node).map(|doubt| doubt.less(WORTH_LEAVING));
        limit.is_some() && self.source_within(limit).is_none()
    }

    fn source_within(&self, limit: Option<Doubt>) -> Option<Source> {
        let [least_nodes, cost] = [WORTH_WAKING * self.grain(), JOB_COST].map(|time| self.rate.nodes_in(time));
        self.tree.best_source(Demand { least_nodes, cost, limit })
    }

    /// The mean doubt of the jobs that its processors have.
    pub fn doubt_of_work(&self) -> Doubt {
        let sum: usize = self.doubts[..self.seats].iter().map(|doubt| usize::from(doubt.0)).sum();
        Doubt((sum / self.seats.max(1)) as u16)
    }

    /// Whether a processor in a free seat would get a job.
    pub fn has_jobs(&self) -> bool {
        self.tree.queued() > 0 || self.best_source().is_some()
    }

    /// Whether any other processor could take work from this machine's.
    pub fn has_company(&self) -> bool {
        self.peers.processors > 1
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
        host.send(to, message);
    }
}
