//! Sliding puzzles: the sum of the tiles' distances from their goals.

use std::sync::Arc;

use plywood_game::{Estimate, Fault, Knowledge, State, Sweep, Sweeper};
use plywood_knowledge::{Slide, SlideBound, Slides, Tiles};
use plywood_multigame::{Board, Field, Multigame, Piece};

use super::databases::Abstraction;
use crate::notation::is_sliding_puzzle;

/// A column and a row.
pub type Place = [usize; 2];

pub struct Manhattan {
    board: Board,
    pub slides: Arc<Slides>,
    /// Indexed by field.
    pub places: Vec<Place>,
    /// Indexed by tile.
    pub goals: Vec<Place>,
    distances: Box<[[u8; 64]; 64]>,
}

impl Manhattan {
    pub fn new(game: &Multigame, abstraction: &Abstraction) -> Option<Self> {
        // With any other moves, as on a torus, the distance would be no bound.
        let slides = abstraction.puzzle().ok()?.slides().filter(|slides| slides.are_orthogonal_steps())?.clone();
        let (board, geometry) = (game.board().clone(), game.board().geometry());
        let target = game.rules().target().filter(|_| is_sliding_puzzle(game.rules()))?;
        let places: Vec<Place> =
            (0..target.len() as u16).map(|field| [geometry.column(Field(field)), geometry.row(Field(field))]).collect();
        let mut goals = places.clone();
        target.iter().zip(&places).for_each(|(tile, &place)| goals[tile.index()] = place);
        let mut distances = Box::new([[0; 64]; 64]);
        for (row, goal) in distances.iter_mut().zip(&goals).skip(1) {
            for (distance, place) in row.iter_mut().zip(&places) {
                *distance = (goal[0].abs_diff(place[0]) + goal[1].abs_diff(place[1])) as u8;
            }
        }
        Some(Self { board, slides, places, goals, distances })
    }

    /// Each tile, the blank included, with its field.
    pub fn tiles(&self, state: State<'_>) -> impl Iterator<Item = (usize, usize)> {
        (0..self.places.len()).map(move |field| (self.board.piece_at(state, Field(field as u16)).index(), field))
    }

    /// `None` if the move was not one tile going to the blank.
    #[inline(always)]
    pub fn slide(&self, parent: State<'_>, child: State<'_>, blank: usize) -> Option<Slide> {
        let from = self.board.changes(parent, child) ^ 1 << (blank % 64);
        let tile = self.board.piece_at(child, Field(blank as u16));
        let slide = Slide { tile: tile.index(), from: from.trailing_zeros() as usize, to: blank };
        (from.is_power_of_two() && tile != Piece::NONE).then_some(slide)
    }

    #[inline]
    pub fn distance(&self, tile: usize, field: usize) -> u16 {
        self.distances[tile % 64][field % 64].into()
    }
}

/// The memo is the blank's field.
impl Knowledge for Manhattan {
    fn is_admissible(&self) -> bool {
        true
    }

    fn estimate(&self, state: State<'_>) -> Result<Estimate, Fault> {
        let blank = self.tiles(state).find(|&(tile, _)| tile == 0).map_or(0, |(_, field)| field);
        let moves = self.tiles(state).map(|(tile, field)| self.distance(tile, field)).sum();
        Ok(Estimate { moves, memo: [blank as u64, 0, 0, 0] })
    }

    fn update_estimate(
        &self,
        parent: State<'_>,
        known: &Estimate,
        child: State<'_>,
        estimate: &mut Estimate,
    ) -> Result<(), Fault> {
        match self.slide(parent, child, known.memo[0] as usize) {
            Some(Slide { tile, from, to }) => {
                estimate.moves = known.moves + self.distance(tile, to) - self.distance(tile, from);
                estimate.memo = [from as u64, 0, 0, 0];
            }
            None => *estimate = self.estimate(child)?,
        }
        Ok(())
    }

    fn sweeper(&self) -> Option<&dyn Sweeper> {
        Some(self)
    }
}

impl Sweeper for Manhattan {
    fn sweep(&self, parent: State<'_>, state: State<'_>, moves: u16, most_nodes: u64) -> Sweep {
        self.slides.sweep(self, (parent, state), moves, most_nodes)
    }
}

impl SlideBound for Manhattan {
    type Known = u16;
    type Change = u16;

    fn start(&self, tiles: &Tiles) -> u16 {
        (0..self.places.len()).zip(tiles).map(|(field, &tile)| self.distance(tile.into(), field)).sum()
    }

    #[inline(always)]
    fn after(&self, known: &u16, Slide { tile, from, to }: Slide) -> (u16, u16) {
        let moves = known + self.distance(tile, to) - self.distance(tile, from);
        (moves, moves)
    }

    #[inline(always)]
    fn apply(&self, known: &mut u16, _tile: usize, change: u16) -> u16 {
        std::mem::replace(known, change)
    }
}
