//! Builds any pattern's database, by breadth-first search backward from the target.

use plywood_multigame::{Skeleton, set_bits};

use crate::memory::{Database, FAR, NEVER, zeroed};
use crate::pattern::{CELLS, Pattern};
use crate::progress::{BuildError, Progress, Watch, tell};

const STATES_BETWEEN_REPORTS: usize = 1 << 14;

/// How the estimates of a puzzle's databases combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combination {
    /// Each counts only the moves of its own tokens. It has an entry for each placement: the least of any arrangement.
    Sum,
    /// Each counts every move. It has an entry for each placement in each arrangement.
    Maximum,
}

/// A move, backward.
struct Undo {
    arrangement: usize,
    /// The cells that the move put tokens on.
    arrivals: u64,
    /// For each of those, where the token was before.
    origins: [u8; CELLS],
}

/// For each arrangement, the moves that lead to it.
fn undos(skeleton: &Skeleton) -> Vec<Vec<Undo>> {
    let mut undos: Vec<Vec<Undo>> = skeleton.moves.iter().map(|_| Vec::new()).collect();
    for (arrangement, moves) in skeleton.moves.iter().enumerate() {
        for step in moves {
            let undo = undos[step.next].push_mut(Undo { arrangement, arrivals: 0, origins: [0; CELLS] });
            for &(from, to) in &step.shifts {
                undo.arrivals |= 1 << to;
                undo.origins[usize::from(to)] = from;
            }
        }
    }
    undos
}

/// A state of the search is a placement and an arrangement. Their number must fit in 32 bits.
pub(crate) fn build(
    skeleton: &Skeleton,
    pattern: &Pattern,
    combination: Combination,
    watch: &mut Watch<'_>,
) -> Result<Database, BuildError> {
    let (undos, units, arrangements) = (undos(skeleton), pattern.units(), skeleton.arrangements.len());
    let mut distances = zeroed(pattern.placements() as usize * arrangements)?;
    distances.fill(NEVER);
    let goal = pattern.home() as usize * arrangements + skeleton.arrangement(&skeleton.target).unwrap_or(0);
    distances[goal] = 0;
    let (mut level, mut next_level, mut expanded) = (vec![goal as u32], Vec::new(), 0);
    let mut placed = Vec::new();
    for distance in 0..FAR {
        while let Some(state) = level.pop().map(|state| state as usize) {
            // A free move has reached it sooner since it was queued.
            if distances[state] != distance {
                continue;
            }
            if expanded % STATES_BETWEEN_REPORTS == 0 {
                tell(watch, Progress::Building(expanded as f64 / distances.len() as f64))?;
            }
            expanded += 1;
            let placement = (state / arrangements) as u64;
            placed.clear();
            placed.extend(pattern.0.iter().zip(&units).map(|(group, &unit)| {
                let rank = placement / unit % group.placements();
                (group, unit, rank, group.unrank(rank))
            }));
            for undo in &undos[state % arrangements] {
                let (mut earlier, mut is_free) = (placement, combination == Combination::Sum);
                for &(group, unit, rank, cells) in placed.iter().filter(|(.., cells)| cells & undo.arrivals != 0) {
                    let origins: u64 = set_bits(cells & undo.arrivals).map(|cell| 1 << undo.origins[cell]).sum();
                    earlier = earlier - rank * unit + group.rank(cells & !undo.arrivals | origins) * unit;
                    is_free = false;
                }
                let earlier = earlier as usize * arrangements + undo.arrangement;
                let (queue, through_here) =
                    if is_free { (&mut level, distance) } else { (&mut next_level, distance + 1) };
                if through_here < distances[earlier] {
                    distances[earlier] = through_here;
                    queue.push(earlier as u32);
                }
            }
        }
        std::mem::swap(&mut level, &mut next_level);
    }
    if !level.is_empty() {
        distances.iter_mut().for_each(|distance| *distance = FAR.min(*distance));
    }
    if combination == Combination::Maximum {
        return Database::in_memory(distances);
    }
    let mut least = zeroed(pattern.placements() as usize)?;
    for (entry, each) in least.iter_mut().zip(distances.chunks(arrangements)) {
        *entry = each.iter().copied().min().unwrap_or(NEVER);
    }
    Database::in_memory(least)
}
