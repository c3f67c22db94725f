//! How far a solve follows what it has learned.
//!
//! In some games a network learns nothing but noise, and the fewest replies are the better guide. So small subtrees of the
//! search itself take turns with each degree of trust, and the one whose subtrees are smallest is used for the rest.

use plywood_game::Signature;

use crate::Depth;

/// The weights that the student's values can have beside the replies. With the first, it is not asked at all.
const TRUSTS: [f32; 3] = [0.0, 0.125, 1.0];
/// Experiments are made at the depth where subtrees expand about so many nodes.
const USUAL_NODES: u64 = 256;
/// One that gets larger than this is broken off.
const MOST_NODES: u64 = 16 * USUAL_NODES;
/// The mean sizes follow about so many of the last subtrees.
const MEMORY: f32 = 2048.0;
/// The student knows more than the replies do about what lies further off than these subtrees reach, so less trust must save
/// this factor.
const HANDICAPS: [f32; 3] = [1.1, 1.1, 1.0];
/// Once the means are known, one subtree in so many is an experiment.
const LATER_INTERVAL: u64 = 4;

/// One machine's results.
#[derive(Default)]
pub(super) struct Results {
    mean_nodes: [f32; TRUSTS.len()],
    counts: [f32; TRUSTS.len()],
}

impl Results {
    fn add(&mut self, trust: usize, nodes: u64) {
        self.counts[trust] = (self.counts[trust] + 1.0).min(MEMORY);
        self.mean_nodes[trust] += (nodes.min(MOST_NODES) as f32 - self.mean_nodes[trust]) / self.counts[trust];
    }

    fn best(&self) -> usize {
        let cost = |trust: usize| self.mean_nodes[trust] * HANDICAPS[trust];
        (0..TRUSTS.len()).min_by(|&one, &other| cost(one).total_cmp(&cost(other))).unwrap_or(0)
    }
}

struct Experiment {
    trust: usize,
    depth: Depth,
}

/// One processor's experiments.
pub(super) struct Experiments {
    /// Those that it has expanded, and how many that was at the last one of each depth.
    nodes: u64,
    entered_at: [u64; 256],
    best: usize,
    is_known: bool,
    /// The depth of the usual subtree.
    depth: Option<f32>,
    subtrees: u64,
    current: Option<Experiment>,
    finished: Vec<(usize, u64)>,
}

impl Default for Experiments {
    fn default() -> Self {
        let (depth, current, finished) = Default::default();
        Self { nodes: 0, entered_at: [0; 256], best: 0, is_known: false, subtrees: 0, depth, current, finished }
    }
}

impl Experiments {
    #[inline]
    pub fn trust(&self) -> f32 {
        TRUSTS[self.current.as_ref().map_or(self.best, |experiment| experiment.trust)]
    }

    /// Whether they have shown that the student does not help, so far.
    pub fn is_distrusted(&self) -> bool {
        self.is_known && self.best == 0
    }

    /// A node is expanded.
    #[inline]
    pub fn enter(&mut self, depth: Depth) {
        self.nodes += 1;
        let nodes = self.nodes;
        self.entered_at[usize::from(depth.plies())] = nodes;
        // A node that is as high up means that the experiment's was handed over or cancelled.
        self.current.take_if(|it| depth >= it.depth);
        if let Some(it) = self.current.take_if(|it| nodes - self.entered_at[usize::from(it.depth.plies())] > MOST_NODES)
        {
            self.finished.push((it.trust, MOST_NODES));
        }
        if self.depth.is_some_and(|usual| usual.round() as u8 == depth.plies()) {
            self.subtrees += 1;
            let interval = if self.is_known { LATER_INTERVAL } else { 1 };
            // Taking strict turns would give a trust the eldest brothers more often than another.
            let trust = Signature(self.subtrees).scrambled().scrambled().0 % (interval * TRUSTS.len() as u64);
            self.current = Some(Experiment { trust: trust as usize, depth }).filter(|it| it.trust < TRUSTS.len());
        }
    }

    /// A node is finished.
    #[inline]
    pub fn leave(&mut self, depth: Depth) {
        let nodes = self.nodes + 1 - self.entered_at[usize::from(depth.plies())];
        if (USUAL_NODES / 2..2 * USUAL_NODES).contains(&nodes) {
            let plies = f32::from(depth.plies());
            self.depth = Some(self.depth.map_or(plies, |usual| usual + (plies - usual) / 64.0));
        }
        if let Some(it) = self.current.take_if(|it| it.depth == depth) {
            self.finished.push((it.trust, nodes));
        }
    }

    pub fn report(&mut self, results: &mut Results) {
        self.finished.drain(..).for_each(|(trust, nodes)| results.add(trust, nodes));
        (self.best, self.is_known) = (results.best(), results.counts.iter().all(|&count| count >= MEMORY / 2.0));
    }
}
