//! Builds a sliding puzzle's database, with all the places of the gap at once.
//!
//! It is a breadth-first search backward from the target, in which a placement has a bit for each cell that the gap
//! could be on. Moves of other tiles are free, so they flood that set. Each level is a pass through the placements in
//! order, which makes its writes a few sequential streams.

use std::num::NonZero;

use plywood_multigame::set_bits;

use super::slides::Slides;
use crate::memory::{Database, FAR, NEVER, zeroed};
use crate::parallel::in_parallel;
use crate::pattern::Pattern;
use crate::progress::{BuildError, Watch};

type Cells = u32;

pub(crate) fn can_flood(slides: &Slides) -> bool {
    slides.fields.len() <= Cells::BITS as usize
}

/// The gap's steps back in time, as rotations of a set of cells, each with the cells that it applies to.
struct BackwardSteps(Vec<(u32, Cells)>);

impl BackwardSteps {
    fn new(slides: &Slides) -> Self {
        let mut starts = [0; Cells::BITS as usize];
        for to in 0..slides.fields.len() {
            set_bits(slides.sources[to]).for_each(|from| starts[to.wrapping_sub(from) % starts.len()] |= 1 << from);
        }
        Self((0..).zip(starts).filter(|&(_, cells)| cells != 0).collect())
    }

    /// Where the gap can have come from without leaving the `open` cells.
    #[inline]
    fn spread(&self, mut gaps: Cells, open: Cells) -> Cells {
        loop {
            let step = |gaps: Cells, &(turn, starts): &(u32, Cells)| gaps | (gaps & starts).rotate_left(turn) & open;
            let wider = self.0.iter().fold(gaps, step);
            if wider == std::mem::replace(&mut gaps, wider) {
                return gaps;
            }
        }
    }
}

/// The placements with the last tile on one cell. Only that tile's moves lead out of it.
struct Block<'m> {
    index: usize,
    distances: &'m mut [u8],
    seen: &'m mut [Cells],
    level: &'m mut [Cells],
    next_level: &'m mut [Cells],
}

/// What one level has done in one block.
struct Expanded {
    block: usize,
    /// The placements that had not been reached before.
    reached: usize,
    is_exhausted: bool,
    /// For each other block, the places in it that the last tile's moves lead to.
    leaving: Vec<Vec<u32>>,
}

struct Flood<'a> {
    slides: &'a Slides,
    backward_steps: BackwardSteps,
    units: Vec<usize>,
}

impl Flood<'_> {
    fn expand(&self, block: Block<'_>, distance: u8, earlier: &[Expanded]) -> Expanded {
        let (Block { index, distances, seen, level, next_level }, cells) = (block, self.slides.fields.len());
        for other in earlier {
            other.leaving[index].iter().for_each(|&place| level[place as usize] |= 1 << other.block);
        }
        let mut done = Expanded { block: index, reached: 0, is_exhausted: true, leaving: vec![Vec::new(); cells] };
        // Each tile's unit and cell. Along a row of placements, only the first tile's cell changes.
        let mut tiles = Vec::from_iter(self.units.iter().map(|&unit| (unit, 0)));
        let (first_row, staying) = (index * level.len() / cells, (tiles.len() - 1).max(1));
        for (row, arrivals) in level.chunks_exact_mut(cells).enumerate() {
            if arrivals.iter().fold(0, |any, gaps| any | gaps) == 0 {
                continue;
            }
            let seen = &mut seen[row * cells..][..cells];
            let is_new = |(first, (gaps, seen)): (usize, (&Cells, &Cells))| u64::from(gaps & !seen != 0) << first;
            let fresh: u64 = arrivals.iter().zip(&*seen).enumerate().map(is_new).sum();
            let (mut digits, mut taken) = ((first_row + row) as u32, 0);
            for (_, cell) in &mut tiles[1..] {
                (digits, *cell) = (digits / cells as u32, (digits % cells as u32) as usize);
                taken |= 1 << *cell;
            }
            for first in set_bits(fresh) {
                let (place, open) = (row * cells + first, !(taken | 1 << first | seen[first]));
                let gaps = self.backward_steps.spread(arrivals[first] & open, open);
                if seen[first] == 0 {
                    distances[place] = distance;
                    done.reached += 1;
                }
                seen[first] |= gaps;
                tiles[0].1 = first;
                let origins = |to: usize| set_bits(self.slides.sources[to] & u64::from(gaps));
                for &(unit, to) in &tiles[..staying] {
                    origins(to).for_each(|from| next_level[place - to * unit + from * unit] |= 1 << to);
                }
                for &(_, to) in &tiles[staying..] {
                    origins(to).for_each(|from| done.leaving[from].push(place as u32));
                }
                done.is_exhausted = false;
            }
            arrivals.fill(0);
        }
        done
    }
}

pub(crate) fn flood(
    slides: &Slides,
    pattern: &Pattern,
    threads: NonZero<usize>,
    watch: &mut Watch<'_>,
) -> Result<Database, BuildError> {
    let (cells, size) = (slides.fields.len(), pattern.placements() as usize);
    let mut distances = zeroed(size)?;
    distances.fill(NEVER);
    let mut memory = zeroed(3 * size * size_of::<Cells>())?;
    let (seen, levels) = bytemuck::cast_slice_mut::<u8, Cells>(&mut memory).split_at_mut(size);
    let (mut level, mut next_level) = levels.split_at_mut(size);
    level[pattern.home() as usize] = 1 << slides.gap;

    let units = Vec::from_iter(pattern.units().into_iter().map(|unit| unit as usize));
    let placements: f64 = (0..units.len()).map(|earlier| (cells - earlier) as f64).product();
    let length = if units.len() > 1 { size / cells } else { size };
    let flood = Flood { slides, backward_steps: BackwardSteps::new(slides), units };
    let (mut reached, mut expanded) = (0, Vec::new());
    for distance in 0..FAR {
        let known = distances.chunks_mut(length).zip(seen.chunks_mut(length));
        let blocks = known.zip(level.chunks_mut(length).zip(next_level.chunks_mut(length))).enumerate();
        let blocks = blocks.map(|(index, ((distances, seen), (level, next_level)))| Block {
            index,
            distances,
            seen,
            level,
            next_level,
        });
        let progress = (&mut *watch, reached as f64 / placements);
        expanded = in_parallel(threads, blocks.collect(), progress, |block| flood.expand(block, distance, &expanded))?;
        if expanded.iter().all(|block| block.is_exhausted) {
            return Database::in_memory(distances);
        }
        reached += expanded.iter().map(|block| block.reached).sum::<usize>();
        std::mem::swap(&mut level, &mut next_level);
    }
    distances.iter_mut().for_each(|distance| *distance = FAR.min(*distance));
    Database::in_memory(distances)
}
