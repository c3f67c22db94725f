//! Sliding puzzles: the Manhattan distance with linear conflicts (Hansson, Mayer and Yung) and the last move (Korf and
//! Taylor).
//!
//! Each column and row is a number with a digit for each of its fields: 0, or 1 more than the place along the line
//! where the tile there belongs, if it belongs in this line. A table gives the conflicts for each such number.
//!
//! The memo's first three words are the lines, 16 bits each. Its last is four more such numbers: the blank's field,
//! the estimate without the last move, and the fields of the two tiles that can make the last move.

use plywood_game::{Estimate, Fault, Knowledge, State, Sweep, Sweeper};
use plywood_knowledge::{Slide, SlideBound, Tiles};
use plywood_multigame::Multigame;

use super::databases::Abstraction;
use super::manhattan::{Manhattan, Place};

const LONGEST_LINE: usize = 5;
const DIGIT_BITS: usize = 3;
/// The tiles, or the fields, of the largest board fit in a table of this side.
const SIDE: usize = 32;

const BLANK: usize = 12;
const MOVES: usize = 13;
const FINISHERS: usize = 14;

#[inline(always)]
fn get(memo: &[u64; 4], index: usize) -> u16 {
    (memo[index / 4 % 4] >> (16 * (index % 4))) as u16
}

#[inline(always)]
fn toggle(memo: &mut [u64; 4], index: usize, bits: u16) {
    memo[index / 4 % 4] ^= u64::from(bits) << (16 * (index % 4));
}

#[inline(always)]
fn set(memo: &mut [u64; 4], index: usize, value: u16) {
    toggle(memo, index, get(memo, index) ^ value);
}

/// What is looked up for one axis: the columns, or the rows.
struct Axis {
    /// For each tile, where the memo has the line that it belongs in.
    lines: [u8; SIDE],
    /// For each tile and field, the digit in its place that the tile there adds to its line.
    digits: [[u16; SIDE]; SIDE],
    /// The tile that ends next to the blank's corner along this axis. 0 if the blank does not end in a corner.
    finisher: usize,
    /// The fields in the line of the blank's corner.
    corner_line: u32,
}

pub struct LinearConflict {
    manhattan: Manhattan,
    axes: [Axis; 2],
    /// For a line's number: two moves for each tile that must leave the line for the others to pass.
    conflicts: Box<[u8; 1 << 16]>,
}

fn conflicts_in(line: usize) -> u8 {
    let digits = (0..LONGEST_LINE).map(|place| line >> (DIGIT_BITS * place) & 7).filter(|&digit| digit != 0);
    // For each digit, the longest rising run of the digits so far that ends in it.
    let (mut longest_rise, mut count) = ([0; 8], 0);
    for digit in digits {
        longest_rise[digit] = 1 + longest_rise[..digit].iter().max().unwrap_or(&0);
        count += 1;
    }
    2 * (count - longest_rise.iter().max().unwrap_or(&0))
}

impl Axis {
    fn new(Manhattan { goals, places, .. }: &Manhattan, axis: usize) -> Self {
        let (blank, across) = (goals[0], 1 - axis);
        let neighbours = |axis: usize| {
            let is_next =
                move |goal: &Place| goal[1 - axis] == blank[1 - axis] && goal[axis].abs_diff(blank[axis]) == 1;
            (0..goals.len()).filter(|&tile| is_next(&goals[tile])).collect::<Vec<_>>()
        };
        let digit = |tile: usize, field: usize| {
            let (goal, place) =
                goals.get(tile).zip(places.get(field)).filter(|(goal, place)| goal[axis] == place[axis])?;
            Some((goal[across] as u16 + 1) << (DIGIT_BITS * place[across]))
        };
        Self {
            lines: std::array::from_fn(|tile| goals.get(tile).map_or(0, |goal| LONGEST_LINE * axis + goal[axis]) as u8),
            digits: std::array::from_fn(|tile| std::array::from_fn(|field| digit(tile, field).unwrap_or(0))),
            finisher: if let ([tile], [_]) = (&neighbours(axis)[..], &neighbours(across)[..]) { *tile } else { 0 },
            corner_line: (0..places.len()).map(|field| u32::from(places[field][axis] == blank[axis]) << field).sum(),
        }
    }
}

impl LinearConflict {
    pub fn new(game: &Multigame, abstraction: &Abstraction) -> Option<Self> {
        let geometry = game.board().geometry();
        let manhattan =
            Manhattan::new(game, abstraction).filter(|_| geometry.columns().max(geometry.rows()) <= LONGEST_LINE)?;
        let mut conflicts = Box::new([0; 1 << 16]);
        (0..1 << (DIGIT_BITS * LONGEST_LINE)).for_each(|line| conflicts[line] = conflicts_in(line));
        Some(Self { axes: [0, 1].map(|axis| Axis::new(&manhattan, axis)), manhattan, conflicts })
    }

    #[inline(always)]
    fn conflicts(&self, line: u16) -> u16 {
        self.conflicts[usize::from(line)].into()
    }

    /// The memo for these tiles, each with its field.
    fn memo(&self, tiles: impl Iterator<Item = (usize, usize)>) -> [u64; 4] {
        let mut memo = [0; 4];
        for (tile, field) in tiles {
            if tile == 0 {
                set(&mut memo, BLANK, field as u16);
            } else {
                self.place(&mut memo, tile, None, field);
            }
        }
        memo
    }

    /// Puts a tile on a field, after taking it off another if one is given.
    #[inline(always)]
    fn place(&self, memo: &mut [u64; 4], tile: usize, from: Option<usize>, to: usize) {
        let mut moves = get(memo, MOVES) + self.manhattan.distance(tile, to)
            - from.map_or(0, |from| self.manhattan.distance(tile, from));
        for (index, axis) in self.axes.iter().enumerate() {
            let (line, digits) = (usize::from(axis.lines[tile % SIDE]), &axis.digits[tile % SIDE]);
            let (before, change) = (get(memo, line), digits[to % SIDE] ^ from.map_or(0, |from| digits[from % SIDE]));
            toggle(memo, line, change);
            moves = moves + self.conflicts(before ^ change) - self.conflicts(before);
            set(memo, FINISHERS + index, if tile == axis.finisher { to as u16 } else { get(memo, FINISHERS + index) });
        }
        set(memo, MOVES, moves);
    }

    /// One of two tiles must visit the blank's corner before the end. That takes it two moves out of its way, unless
    /// it is in the corner's line already, or had to leave its own line anyway.
    #[inline(always)]
    fn with_last_move(&self, memo: &[u64; 4]) -> u16 {
        let moves = get(memo, MOVES);
        if moves == 0 || self.axes[0].finisher == 0 {
            return moves;
        }
        let mut detour = 2;
        for (index, axis) in self.axes.iter().enumerate() {
            let (tile, field) = (axis.finisher % SIDE, usize::from(get(memo, FINISHERS + index)) % SIDE);
            let line = get(memo, axis.lines[tile].into());
            let saved = self.conflicts(line) - self.conflicts(line ^ axis.digits[tile][field]);
            detour = detour.min((2 - saved) * (!axis.corner_line >> field & 1) as u16);
        }
        moves + detour
    }
}

impl Knowledge for LinearConflict {
    fn is_admissible(&self) -> bool {
        true
    }

    fn estimate(&self, state: State<'_>) -> Result<Estimate, Fault> {
        let memo = self.memo(self.manhattan.tiles(state));
        Ok(Estimate { moves: self.with_last_move(&memo), memo })
    }

    fn update_estimate(
        &self,
        parent: State<'_>,
        known: &Estimate,
        child: State<'_>,
        estimate: &mut Estimate,
    ) -> Result<(), Fault> {
        let Some(Slide { tile, from, to }) = self.manhattan.slide(parent, child, get(&known.memo, BLANK).into()) else {
            *estimate = self.estimate(child)?;
            return Ok(());
        };
        estimate.memo = known.memo;
        self.place(&mut estimate.memo, tile, Some(from), to);
        set(&mut estimate.memo, BLANK, from as u16);
        estimate.moves = self.with_last_move(&estimate.memo);
        Ok(())
    }

    fn sweeper(&self) -> Option<&dyn Sweeper> {
        Some(self)
    }
}

impl Sweeper for LinearConflict {
    fn sweep(&self, parent: State<'_>, state: State<'_>, moves: u16, most_nodes: u64) -> Sweep {
        self.manhattan.slides.sweep(self, (parent, state), moves, most_nodes)
    }
}

impl SlideBound for LinearConflict {
    type Known = [u64; 4];
    type Change = [u64; 4];

    fn start(&self, tiles: &Tiles) -> [u64; 4] {
        self.memo(tiles.iter().map(|&tile| tile.into()).zip(0..self.manhattan.places.len()))
    }

    #[inline(always)]
    fn after(&self, known: &[u64; 4], Slide { tile, from, to }: Slide) -> (u16, [u64; 4]) {
        let mut memo = *known;
        self.place(&mut memo, tile, Some(from), to);
        (self.with_last_move(&memo), memo)
    }

    #[inline(always)]
    fn apply(&self, known: &mut [u64; 4], _tile: usize, change: [u64; 4]) -> [u64; 4] {
        std::mem::replace(known, change)
    }
}
