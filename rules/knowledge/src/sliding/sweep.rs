//! IDA* on one array of tiles, which is changed in place.

use plywood_game::{Estimate, State, Sweep};
use plywood_multigame::set_bits;

use super::slides::{Slide, Slides, Tiles};
use crate::pattern::CELLS;

/// An estimate that follows the tiles slide by slide. It must be 0 in the target.
pub trait SlideBound {
    /// What it knows of the position that the sweep is in.
    type Known;
    /// The part of that which one slide changes.
    type Change: Copy;

    /// What it knows of a position, from scratch.
    fn start(&self, tiles: &Tiles) -> Self::Known;

    /// The estimate after a slide, and what would change.
    fn after(&self, known: &Self::Known, slide: Slide) -> (u16, Self::Change);

    /// Makes the change for a slide of `tile`, and gives the one that undoes it.
    fn apply(&self, known: &mut Self::Known, tile: usize, change: Self::Change) -> Self::Change;
}

struct Walk<'a, B: SlideBound> {
    sources: &'a [u64; CELLS],
    bound: &'a B,
    tiles: Tiles,
    known: B::Known,
    nodes_left: i64,
    /// The least by which an estimate has been over the moves left, minus one.
    least_excess: u32,
}

impl Slides {
    /// Does the work of a [`plywood_game::Sweeper`], with the estimates of `bound`.
    pub fn sweep<B: SlideBound>(
        &self,
        bound: &B,
        (parent, state): (State<'_>, State<'_>),
        moves: u16,
        most_nodes: u64,
    ) -> Sweep {
        let Some((tiles, gap)) = self.read(state).filter(|_| moves > 0) else {
            return Sweep { nodes: 0, shortest: None };
        };
        let was_gap = |&cell: &usize| self.board.piece_at(parent, self.fields[cell]).0 == tiles[gap];
        let back = set_bits(self.sources[gap]).find(was_gap).map_or(0, |cell| 1 << cell);
        let (known, budget) = (bound.start(&tiles), i64::try_from(most_nodes).unwrap_or(i64::MAX));
        let mut walk = Walk { sources: &self.sources, bound, tiles, known, nodes_left: budget, least_excess: u32::MAX };
        let is_settled = walk.children(gap, back, u32::from(moves) - 1);
        let shortest =
            u16::try_from(walk.least_excess.saturating_add(u32::from(moves) + 1)).unwrap_or(Estimate::HOPELESS);
        Sweep { nodes: budget.abs_diff(walk.nodes_left), shortest: is_settled.then_some(shortest) }
    }
}

impl<B: SlideBound> Walk<'_, B> {
    /// Searches the children of the present position, each with `moves` moves left. False if it gives up.
    fn children(&mut self, gap: usize, back: u64, moves: u32) -> bool {
        let to = gap % CELLS;
        // Whether a child is within the threshold is a coin toss, so they are all judged first, without branches. That
        // also lets their lookups overlap.
        let mut within = 0u64;
        for from in set_bits(self.sources[to] & !back) {
            let estimate = u32::from(self.bound.after(&self.known, self.slide(from, to)).0);
            within |= u64::from(estimate <= moves) << from;
            // For a child that is within, this wraps round to a large number.
            self.least_excess = self.least_excess.min(estimate.wrapping_sub(moves + 1));
            self.nodes_left -= 1;
        }
        for from in set_bits(within) {
            let slide = self.slide(from, to);
            let (estimate, change) = self.bound.after(&self.known, slide);
            if estimate == 0 || self.nodes_left < 0 {
                return false;
            }
            let undo = self.bound.apply(&mut self.known, slide.tile, change);
            self.tiles[to] = slide.tile as u8;
            if !self.children(from, 1 << to, moves - 1) {
                return false;
            }
            self.tiles[from % CELLS] = slide.tile as u8;
            self.bound.apply(&mut self.known, slide.tile, undo);
        }
        true
    }

    #[inline(always)]
    fn slide(&self, from: usize, to: usize) -> Slide {
        Slide { tile: usize::from(self.tiles[from % CELLS]) % CELLS, from: from % CELLS, to }
    }
}
