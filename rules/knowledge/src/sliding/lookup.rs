//! A sliding puzzle's estimate from its databases.
//!
//! Where the puzzle is symmetric, a position is as far from the target as its mirror image, whose tiles fall into
//! other patterns. Both views are looked up, and the larger sum counts.

use std::sync::Arc;

use plywood_game::{Estimate, Fault, Knowledge, State, Sweep, Sweeper};

use super::slides::{Slide, Slides, Tiles};
use super::sweep::SlideBound;
use crate::memory::{Database, NEVER};
use crate::pattern::{CELLS, Pattern};

const VIEWS: usize = 2;

/// What a tile is in one view.
#[derive(Clone, Copy, Default)]
struct Digit {
    pattern: u8,
    /// 0 for the gap.
    unit: u32,
}

pub(crate) struct SlidingLookup {
    slides: Arc<Slides>,
    databases: Vec<Database>,
    /// For each tile and view.
    digits: [[Digit; VIEWS]; CELLS],
    /// For each cell and view.
    images: [[u32; VIEWS]; CELLS],
}

/// A pattern's placement, and its entry.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reading {
    placement: u32,
    moves: u16,
}

pub(crate) struct Readings {
    /// For each view and pattern.
    each: [[Reading; CELLS]; VIEWS],
    sums: [u16; VIEWS],
}

impl SlidingLookup {
    pub fn new(slides: Arc<Slides>, databases: Vec<(Pattern, Database)>) -> Self {
        let mut by_home = [Digit::default(); CELLS];
        for (index, (pattern, _)) in databases.iter().enumerate() {
            for (group, unit) in pattern.0.iter().zip(pattern.units()) {
                by_home[group.home.ilog2() as usize] = Digit { pattern: index as u8, unit: unit as u32 };
            }
        }
        let mirror = slides.symmetry().unwrap_or_else(|| (0..slides.fields.len()).collect());
        let (mut digits, mut images) = ([[Digit::default(); VIEWS]; CELLS], [[0; VIEWS]; CELLS]);
        for (cell, image) in mirror.into_iter().enumerate() {
            digits[usize::from(slides.target[cell])] = [by_home[cell], by_home[image]];
            images[cell] = [cell as u32, image as u32];
        }
        Self { slides, databases: databases.into_iter().map(|(_, database)| database).collect(), digits, images }
    }

    #[inline(always)]
    fn reading(&self, pattern: usize, placement: u32) -> Reading {
        Reading { placement, moves: self.databases[pattern].entries()[placement as usize].into() }
    }
}

impl SlideBound for SlidingLookup {
    type Known = Readings;
    type Change = [Reading; VIEWS];

    fn start(&self, tiles: &Tiles) -> Readings {
        let mut known = Readings { each: [[Reading::default(); CELLS]; VIEWS], sums: [0; VIEWS] };
        for (view, (each, sum)) in known.each.iter_mut().zip(&mut known.sums).enumerate() {
            for (&tile, images) in tiles[..self.slides.fields.len()].iter().zip(&self.images) {
                let Digit { pattern, unit } = self.digits[usize::from(tile) % CELLS][view];
                each[usize::from(pattern) % CELLS].placement += unit * images[view];
            }
            for (pattern, reading) in each[..self.databases.len()].iter_mut().enumerate() {
                *reading = self.reading(pattern, reading.placement);
                *sum += reading.moves;
            }
        }
        known
    }

    #[inline(always)]
    fn after(&self, known: &Readings, Slide { tile, from, to }: Slide) -> (u16, Self::Change) {
        let (mut estimate, mut change) = (0, Self::Change::default());
        for (view, after) in change.iter_mut().enumerate() {
            let Digit { pattern, unit } = self.digits[tile][view];
            let before = known.each[view][usize::from(pattern) % CELLS];
            let placement = before.placement - unit * self.images[from][view] + unit * self.images[to][view];
            *after = self.reading(pattern.into(), placement);
            estimate = estimate.max(known.sums[view] - before.moves + after.moves);
        }
        (estimate, change)
    }

    #[inline(always)]
    fn apply(&self, known: &mut Readings, tile: usize, mut change: Self::Change) -> Self::Change {
        for (view, other) in change.iter_mut().enumerate() {
            let reading = &mut known.each[view][usize::from(self.digits[tile][view].pattern) % CELLS];
            known.sums[view] = known.sums[view] - reading.moves + other.moves;
            std::mem::swap(reading, other);
        }
        change
    }
}

impl Knowledge for SlidingLookup {
    fn is_admissible(&self) -> bool {
        true
    }

    fn estimate(&self, state: State<'_>) -> Result<Estimate, Fault> {
        let Some((tiles, _)) = self.slides.read(state) else { return Ok(Estimate::default()) };
        let Readings { each, sums } = self.start(&tiles);
        // A sweep just adds these entries up, which is beyond any threshold too.
        let is_hopeless = each.iter().flat_map(|each| &each[..self.databases.len()]).any(|it| it.moves == NEVER.into());
        let moves = if is_hopeless { Estimate::HOPELESS } else { sums.into_iter().max().unwrap_or(0) };
        Ok(Estimate { moves, ..Estimate::default() })
    }

    fn sweeper(&self) -> Option<&dyn Sweeper> {
        Some(self)
    }
}

impl Sweeper for SlidingLookup {
    fn sweep(&self, parent: State<'_>, state: State<'_>, moves: u16, most_nodes: u64) -> Sweep {
        self.slides.sweep(self, (parent, state), moves, most_nodes)
    }
}
