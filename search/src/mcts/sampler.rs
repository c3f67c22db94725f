//! One processor's trees, and its rounds of leaves and random games.

use std::sync::Arc;
use std::time::Duration;

use plywood_game::{Batch, Fault, Game, Goal, Outcomes, Playouts};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::counts::{ArmCount, Summary, UNITS};
use super::growth::{Growth, Leaf};
use super::tree::{NodeId, Tree, key};
use crate::{AnalysisId, Context, Work};

/// A leaf's value is the mean of several games in a batch, so less doubt is left to explore.
const EXPLORATION: f32 = 0.5;
const BATCH_EXPLORATION: f32 = 0.25;

/// A round fills the lanes this many times. It has a leaf for every so many visits to the root, within these bounds.
const FILLS: usize = 2;
const VISITS_PER_LEAF: usize = 16;
const FEWEST_LEAVES: usize = 16;
const MOST_LEAVES: usize = 128;

/// Analyses of different games take turns, and each keeps its tree meanwhile.
const MOST_TREES: usize = 4;

/// A processor's next stretch of sampling, and then what came of it.
pub(crate) struct Shift {
    pub analysis: AnalysisId,
    pub serial: u64,
    pub context: Arc<Context>,
    /// What its trees may take.
    pub bytes: usize,
    /// Without batches, the nodes to visit.
    pub stretch: u64,
    pub news: Vec<Arc<[ArmCount]>>,
    pub started_at: Duration,
    pub outcome: Result<Work, Fault>,
}

struct Plot {
    game: Arc<dyn Game>,
    tree: Tree,
    batch: Option<Box<dyn Batch>>,
    root: Option<NodeId>,
    /// The leaves since it became the root, and what they gave each role.
    totals: (u64, Vec<u64>),
}

pub(crate) struct Sampler {
    /// The one in use comes last.
    plots: Vec<Plot>,
    random: SmallRng,
    descents: u64,
}

impl Sampler {
    pub fn new(seed: u64) -> Self {
        Self { plots: Vec::new(), random: SmallRng::seed_from_u64(seed), descents: 0 }
    }

    pub fn run(&mut self, shift: &Shift) -> Result<Work, Fault> {
        let root = self.turn_to(&shift.context, shift.bytes)?;
        let Plot { game, tree, batch, totals, .. } = self.plots.last_mut().expect("it has turned to one");
        let (game, roles, start) = (&**game, game.profile().roles.len(), &shift.context.record);
        let mut batch = batch.as_mut().filter(|_| shift.context.options.batch);
        let mut playouts = batch.is_none().then(|| Playouts::new(game, self.random.random()));
        let exploration = if batch.is_some() { BATCH_EXPLORATION } else { EXPLORATION };
        let mut growth = Growth { game, tree, random: &mut self.random, exploration };
        shift.news.iter().flat_map(|news| &news[..]).try_for_each(|count| growth.learn(count))?;

        let (mut work, mut paths, mut leaves, mut points) = (Work::default(), Vec::new(), Vec::new(), vec![0; roles]);
        let mut count = |points: &[u64]| {
            totals.0 += 1;
            totals.1.iter_mut().zip(points).for_each(|(total, points)| *total += points);
        };
        while growth.tree[root].proof.is_none() && work.nodes < if batch.is_some() { 1 } else { shift.stretch } {
            let visits = growth.tree[root].visits as usize;
            let wanted = if batch.is_some() { (visits / VISITS_PER_LEAF).clamp(FEWEST_LEAVES, MOST_LEAVES) } else { 1 };
            for _ in 0..wanted {
                self.descents += 1;
                let first = paths.len();
                let leaf = growth.descend((root, start), self.descents, &mut paths)?;
                work.nodes += (paths.len() - first) as u64;
                match leaf {
                    Leaf::Open(record) => leaves.push((first..paths.len(), record)),
                    Leaf::Proven(proof) => {
                        growth.back_up(&paths[first..], Some(proof), &mut points);
                        count(&points);
                    }
                }
            }
            let mut outcomes = vec![Outcomes::new(roles); leaves.len()];
            if let Some(batch) = &mut batch {
                let starts: Vec<_> = leaves.iter().map(|leaf| leaf.1.state()).collect();
                let games = (FILLS * batch.lanes() / wanted).max(1);
                batch.play(&starts, games as u64, &mut outcomes)?;
            } else if let (Some(playouts), [(_, record)]) = (&mut playouts, &leaves[..]) {
                playouts.count(record, &mut outcomes[0])?;
            }
            for ((path, _), outcome) in leaves.drain(..).zip(outcomes) {
                // A game that does not end solves no puzzle, and is otherwise a draw.
                let given_up =
                    outcome.unfinished * u64::from(if roles == 1 { Goal::WORST } else { Goal::EVEN }.points());
                let games = outcome.finished + outcome.unfinished;
                points.iter_mut().zip(outcome.points).for_each(|(mean, sum)| *mean = (sum + given_up) * UNITS / games);
                growth.back_up(&paths[path], None, &mut points);
                count(&points);
                (work.nodes, work.evaluations) = (work.nodes + outcome.steps, work.evaluations + games);
            }
            paths.clear();
        }
        Ok(work)
    }

    /// Finds the game's tree and the root in it, and makes room.
    fn turn_to(&mut self, context: &Context, bytes: usize) -> Result<NodeId, Fault> {
        let game = context.rules();
        let known = self.plots.iter().position(|plot| Arc::ptr_eq(&plot.game, game));
        let mut plot = known.map(|place| self.plots.remove(place)).unwrap_or_else(|| {
            let batch = game.batch(self.random.random());
            Plot { game: game.clone(), tree: Tree::default(), batch, root: None, totals: (0, Vec::new()) }
        });
        let used = |plots: &[Plot]| plots.iter().map(|plot| plot.tree.bytes()).sum::<usize>();
        while self.plots.len() >= MOST_TREES
            || (!self.plots.is_empty() && used(&self.plots) + plot.tree.bytes() > bytes)
        {
            self.plots.remove(0);
        }
        let key = key(&context.record);
        if plot.root.is_none() || plot.root != plot.tree.find(key) {
            plot.totals = (0, vec![0; game.profile().roles.len()]);
        }
        if plot.tree.bytes() > bytes {
            plot.tree = plot.tree.pruned(plot.tree.find(key), bytes / 3);
        }
        let root = plot.tree.find(key).map_or_else(|| plot.tree.expand(&**game, &context.record), Ok)?;
        self.plots.push(Plot { root: Some(root), ..plot });
        Ok(root)
    }

    pub fn forget(&mut self) {
        self.plots.clear();
    }

    pub fn is_batched(&self, context: &Context) -> bool {
        context.options.batch && self.plots.last().is_some_and(|plot| plot.batch.is_some())
    }

    pub fn is_proven(&self) -> bool {
        self.plots.last().is_some_and(|plot| plot.root.is_some_and(|root| plot.tree[root].proof.is_some()))
    }

    /// Of the tree that it last worked on.
    pub fn summary(&self) -> Summary {
        let Some(Plot { tree, root: Some(root), totals, .. }) = self.plots.last() else { return Summary::default() };
        Summary {
            arms: tree.counts(*root),
            lines: vec![tree.best_line(*root)],
            means: totals.1.iter().map(|total| total / totals.0.max(1)).collect(),
            proof: tree[*root].proof.map(|proof| tree.proof(proof).clone()),
        }
    }

    pub fn take_untold(&mut self) -> Vec<ArmCount> {
        self.plots.last_mut().and_then(|plot| Some(plot.tree.take_untold(plot.root?))).unwrap_or_default()
    }
}
