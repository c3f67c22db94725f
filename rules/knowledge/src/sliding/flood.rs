//! Builds a sliding puzzle's database, with all the places of the gap at once.
//!
//! It is a breadth-first search backward from the target, in which a placement has a bit for each cell that the gap
//! could be on. Moves of other tiles are free, so they flood that set. Each level is a pass through the placements in
//! order, which makes its writes a few sequential streams.

use plywood_multigame::set_bits;

use super::slides::Slides;
use crate::memory::{Database, FAR, NEVER, zeroed};
use crate::pattern::Pattern;
use crate::progress::{BuildError, Progress, Watch, tell};

type Cells = u32;

const ROWS_BETWEEN_REPORTS: usize = 1 << 13;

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

pub(crate) fn flood(slides: &Slides, pattern: &Pattern, watch: &mut Watch<'_>) -> Result<Database, BuildError> {
    let (cells, size, backward_steps) =
        (slides.fields.len(), pattern.placements() as usize, BackwardSteps::new(slides));
    let mut distances = zeroed(size)?;
    distances.fill(NEVER);
    let mut memory = zeroed(3 * size * size_of::<Cells>())?;
    let (seen, levels) = bytemuck::cast_slice_mut::<u8, Cells>(&mut memory).split_at_mut(size);
    let (mut level, mut next_level) = levels.split_at_mut(size);
    level[pattern.home() as usize] = 1 << slides.gap;

    // Each tile's unit and cell. Along a row of placements, only the first tile's cell changes.
    let mut tiles: Vec<(usize, usize)> = pattern.units().into_iter().map(|unit| (unit as usize, 0)).collect();
    let placements: f64 = (0..tiles.len()).map(|earlier| (cells - earlier) as f64).product();
    let mut reached = 0;
    for distance in 0..FAR {
        let mut is_exhausted = true;
        for (row, arrivals) in level.chunks_exact_mut(cells).enumerate() {
            if row % ROWS_BETWEEN_REPORTS == 0 {
                tell(watch, Progress::Building(reached as f64 / placements))?;
            }
            if arrivals.iter().fold(0, |any, gaps| any | gaps) == 0 {
                continue;
            }
            let seen = &mut seen[row * cells..][..cells];
            let is_new = |(first, (gaps, seen)): (usize, (&Cells, &Cells))| u64::from(gaps & !seen != 0) << first;
            let fresh: u64 = arrivals.iter().zip(&*seen).enumerate().map(is_new).sum();
            let (mut digits, mut taken) = (row as u32, 0);
            for (_, cell) in &mut tiles[1..] {
                (digits, *cell) = (digits / cells as u32, (digits % cells as u32) as usize);
                taken |= 1 << *cell;
            }
            for first in set_bits(fresh) {
                let (placement, open) = (row * cells + first, !(taken | 1 << first | seen[first]));
                let gaps = backward_steps.spread(arrivals[first] & open, open);
                if seen[first] == 0 {
                    distances[placement] = distance;
                    reached += 1;
                }
                seen[first] |= gaps;
                tiles[0].1 = first;
                for &(unit, to) in &tiles {
                    for from in set_bits(slides.sources[to] & u64::from(gaps)) {
                        next_level[placement - to * unit + from * unit] |= 1 << to;
                    }
                }
                is_exhausted = false;
            }
            arrivals.fill(0);
        }
        if is_exhausted {
            return Database::in_memory(distances);
        }
        std::mem::swap(&mut level, &mut next_level);
    }
    distances.iter_mut().for_each(|distance| *distance = FAR.min(*distance));
    Database::in_memory(distances)
}
