//! One processor's trees, and its rounds of leaves and random games.

use std::sync::Arc;

use plywood_game::{Batch, Fault, Game, Goal, Outcomes, Playouts, Record};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::counts::{ArmCount, Summary, UNITS};
use super::descent::{Descent, Leaf};
use super::tree::{NodeId, Tree, key};
use crate::Work;
use crate::algorithm::Round;
use crate::context::Context;
use crate::general::GeneralGame;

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

struct GameTree {
    game: Arc<dyn Game>,
    tree: Tree,
    batch: Option<Box<dyn Batch>>,
    root: Option<NodeId>,
    /// The leaves since it became the root, and what they gave each role.
    totals: (u64, Vec<u64>),
}

pub(super) struct Forest {
    /// The one in use comes last.
    trees: Vec<GameTree>,
    random: SmallRng,
    descents: u64,
}

impl Forest {
    pub fn new(seed: u64) -> Self {
        Self { trees: Vec::new(), random: SmallRng::seed_from_u64(seed), descents: 0 }
    }

    pub fn run(&mut self, rules: &GeneralGame, context: &Context, round: &Round) -> Result<Work, Fault> {
        let root = self.turn_to(rules, &context.record, round.bytes)?;
        let GameTree { game, tree, batch, totals, .. } = self.trees.last_mut().expect("it has turned to one");
        let (game, roles, start) = (&**game, game.profile().roles.len(), &context.record);
        let mut batch = batch.as_mut().filter(|_| context.options.batch);
        let mut playouts = batch.is_none().then(|| Playouts::new(game, self.random.random()));
        let exploration = if batch.is_some() { BATCH_EXPLORATION } else { EXPLORATION };
        let mut descent = Descent { game, tree, random: &mut self.random, exploration };
        for counts in &round.counts {
            counts.read::<Vec<ArmCount>>()?.iter().try_for_each(|count| descent.learn(count))?;
        }

        let (mut work, mut paths, mut leaves, mut points) = (Work::default(), Vec::new(), Vec::new(), vec![0; roles]);
        let mut count = |points: &[u64]| {
            totals.0 += 1;
            totals.1.iter_mut().zip(points).for_each(|(total, points)| *total += points);
        };
        while descent.tree[root].proof.is_none() && work.nodes < if batch.is_some() { 1 } else { round.nodes } {
            let visits = descent.tree[root].visits as usize;
            let wanted = if batch.is_some() { (visits / VISITS_PER_LEAF).clamp(FEWEST_LEAVES, MOST_LEAVES) } else { 1 };
            for _ in 0..wanted {
                self.descents += 1;
                let first = paths.len();
                let leaf = descent.descend((root, start), self.descents, &mut paths)?;
                work.nodes += (paths.len() - first) as u64;
                match leaf {
                    Leaf::Open(record) => leaves.push((first..paths.len(), record)),
                    Leaf::Proven(proof) => {
                        descent.back_up(&paths[first..], Some(proof), &mut points);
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
                descent.back_up(&paths[path], None, &mut points);
                count(&points);
                (work.nodes, work.evaluations) = (work.nodes + outcome.steps, work.evaluations + games);
            }
            paths.clear();
        }
        Ok(work)
    }

    /// Finds the game's tree and the root in it, and makes room.
    fn turn_to(
        &mut self,
        GeneralGame { rules: game, whole, .. }: &GeneralGame,
        record: &Record,
        bytes: usize,
    ) -> Result<NodeId, Fault> {
        let known = self.trees.iter().position(|kept| Arc::ptr_eq(&kept.game, game));
        let mut kept = known.map(|place| self.trees.remove(place)).unwrap_or_else(|| {
            let batch = whole.batch(self.random.random());
            GameTree { game: game.clone(), tree: Tree::default(), batch, root: None, totals: (0, Vec::new()) }
        });
        let used = |trees: &[GameTree]| trees.iter().map(|kept| kept.tree.bytes()).sum::<usize>();
        while self.trees.len() >= MOST_TREES
            || (!self.trees.is_empty() && used(&self.trees) + kept.tree.bytes() > bytes)
        {
            self.trees.remove(0);
        }
        let key = key(record);
        if kept.root.is_none() || kept.root != kept.tree.find(key) {
            kept.totals = (0, vec![0; game.profile().roles.len()]);
        }
        if kept.tree.bytes() > bytes {
            kept.tree = kept.tree.pruned(kept.tree.find(key), bytes / 3);
        }
        let root = kept.tree.find(key).map_or_else(|| kept.tree.expand(&**game, record), Ok)?;
        self.trees.push(GameTree { root: Some(root), ..kept });
        Ok(root)
    }

    pub fn is_batched(&self, context: &Context) -> bool {
        context.options.batch && self.trees.last().is_some_and(|kept| kept.batch.is_some())
    }

    pub fn is_proven(&self) -> bool {
        self.trees.last().is_some_and(|kept| kept.root.is_some_and(|root| kept.tree[root].proof.is_some()))
    }

    /// Of the tree that it last worked on.
    pub fn summary(&self) -> Summary {
        let Some(GameTree { tree, root: Some(root), totals, .. }) = self.trees.last() else {
            return Summary::default();
        };
        Summary {
            arms: tree.counts(*root),
            lines: vec![tree.best_line(*root)],
            means: totals.1.iter().map(|total| total / totals.0.max(1)).collect(),
            proof: tree[*root].proof.map(|proof| tree.proof(proof).clone()),
        }
    }

    pub fn take_unsent(&mut self) -> Vec<ArmCount> {
        self.trees.last_mut().and_then(|kept| Some(kept.tree.take_unsent(kept.root?))).unwrap_or_default()
    }
}
