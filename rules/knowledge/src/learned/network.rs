//! The weights, and what they make of a position.
//!
//! A position's *sum* has a weight for what stands on each tuple, and one for the number of moves. In a game of points it
//! is the mover's final score. Otherwise it is squashed to between a loss at -1 and a win at 1.

use std::cell::RefCell;
use std::sync::Arc;

use plywood_game::{Fault, Knowledge, Move, Payoff, Role, Ruleset, State};

use super::tuples::{LANES, Tuples};
use super::weights::Weight;
use crate::bitboards::{Processor, mover};

/// More moves than this share one weight.
const MOBILITIES: usize = 64;
/// A sum of 1 is worth this much in a rank, and in the evaluation of a game that is won or lost.
const UNIT: f32 = 1024.0;
/// A proof must answer every reply. This is what their square root costs a move's rank: in a game that is won or
/// lost, and as a share of the usual score in a game of points.
const COST_OF_REPLIES: [f32; 2] = [0.3, 1.5];
/// The usual score follows the last games, about so many.
const REMEMBERED_GAMES: f32 = 256.0;

/// An evaluation and an order of moves for one game.
#[derive(Clone)]
pub struct Network {
    pub(super) game: Arc<dyn Ruleset>,
    pub(super) has_points: bool,
    tuples: Arc<Tuples>,
    processor: Processor,
    /// The size of the usual score, and then each player's weights.
    pub(super) weights: Arc<[Weight]>,
}

impl Network {
    /// One that knows nothing.
    pub(super) fn new(game: Arc<dyn Ruleset>, tuples: Arc<Tuples>) -> Self {
        let weights = vec![Weight::default(); 1 + 2 * (MOBILITIES + tuples.blocks() * tuples.block_size())];
        weights[0].add(1.0);
        Self {
            has_points: game.profile().has_points,
            weights: weights.into(),
            processor: Processor::detect(),
            game,
            tuples,
        }
    }

    /// A copy that does not learn what this one does from now on.
    pub fn snapshot(&self) -> Self {
        Self { weights: self.weights.to_vec().into(), ..self.clone() }
    }

    /// The weight for so many moves, and those of the tuples.
    #[inline(always)]
    fn weights_for(&self, state: State<'_>, moves: usize) -> (&Weight, &[Weight]) {
        let (mobilities, blocks) = self.weights[1 + mover(state) * (self.weights.len() / 2)..].split_at(MOBILITIES);
        (&mobilities[moves.min(MOBILITIES - 1)], blocks)
    }

    fn sum(&self, state: State<'_>, moves: usize) -> f32 {
        self.processor.run(
            #[inline(always)]
            || {
                // With one sum, each addition would wait for the last.
                let ((mobility, blocks), mut sums) = (self.weights_for(state, moves), [0.0; 4]);
                self.tuples.each(
                    state,
                    #[inline(always)]
                    |block, places| {
                        let weights = &blocks[block * self.tuples.block_size()..];
                        for lane in 0..LANES {
                            sums[lane % 4] += weights[usize::from(places[lane])].get();
                        }
                    },
                );
                mobility.get() + sums[0] + sums[1] + (sums[2] + sums[3])
            },
        )
    }

    /// For the mover, in a position that has so many moves.
    #[inline]
    pub(super) fn value(&self, state: State<'_>, moves: usize) -> Result<f32, Fault> {
        if moves > 0 {
            let sum = self.sum(state, moves);
            return Ok(if self.has_points { sum } else { sum / (1.0 + sum.abs()) });
        }
        let win = if self.has_points { 4.0 * self.usual_score() } else { 1.0 };
        Ok(match self.game.payoff(state, state.mover().unwrap_or(Role(0)))? {
            Payoff::Win => win,
            Payoff::Loss => -win,
            Payoff::Draw => 0.0,
            Payoff::Points(points) => points.into(),
        })
    }

    /// Moves a position's sum by about this much.
    pub(super) fn adjust(&self, state: State<'_>, moves: usize, change: f32) {
        let ((mobility, blocks), step) =
            (self.weights_for(state, moves), change / (LANES * self.tuples.blocks() + 1) as f32);
        mobility.add(step);
        self.tuples.each(state, |block, places| {
            let weights = &blocks[block * self.tuples.block_size()..];
            places.into_iter().for_each(|place| weights[usize::from(place)].add(step));
        });
    }

    pub(super) fn note_score(&self, points: i16) {
        self.weights[0].add((f32::from(points).abs().max(1.0) - self.usual_score()) / REMEMBERED_GAMES);
    }

    /// A fault in the rules is left for the search to report.
    pub(super) fn rank_with(&self, parent: State<'_>, child: State<'_>, trust: f32) -> i32 {
        let moves = self.count_moves(child).unwrap_or(0);
        let sum = if moves == 0 { UNIT * self.value(child, 0).unwrap_or(0.0) } else { trust * self.sum(child, moves) };
        let replies = COST_OF_REPLIES[usize::from(self.has_points)] * (moves as f32).sqrt();
        let worth = if child.mover() == parent.mover() {
            sum / self.usual_score()
        } else {
            -sum / self.usual_score() - replies
        };
        (UNIT * worth) as i32
    }

    fn usual_score(&self) -> f32 {
        self.weights[0].get()
    }

    fn count_moves(&self, state: State<'_>) -> Result<usize, Fault> {
        thread_local! {
            static SCRATCH: RefCell<Vec<Move>> = const { RefCell::new(Vec::new()) };
        }
        SCRATCH.with_borrow_mut(|scratch| self.game.count_moves(state, scratch))
    }
}

impl Knowledge for Network {
    fn evaluate(&self, state: State<'_>) -> Result<i32, Fault> {
        let value = self.value(state, self.count_moves(state)?)?;
        Ok(if self.has_points { value.round() } else { UNIT * value } as i32)
    }

    fn rank(&self, parent: State<'_>, child: State<'_>) -> i32 {
        self.rank_with(parent, child, 1.0)
    }
}
