//! Sliding puzzles: the Manhattan distance, and that with linear conflicts (Hansson, Mayer and Yung) and the last move
//! (Korf and Taylor). Both update from the parent's estimate.

use plywood_game::{Estimate, Fault, Knowledge, State};
use plywood_multigame::{Board, Field, Multigame, Piece};

use crate::notation::is_sliding_puzzle;

/// A column and a row.
type Place = [usize; 2];

pub struct Manhattan {
    board: Board,
    /// Indexed by field.
    places: Vec<Place>,
    /// Indexed by tile.
    goals: Vec<Place>,
    distances: Box<[[u8; 64]; 64]>,
}

/// The slide that one move made.
struct Slide {
    tile: usize,
    from: usize,
    to: usize,
}

impl Manhattan {
    pub fn new(game: &Multigame) -> Option<Self> {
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
        Some(Self { board, places, goals, distances })
    }

    fn tiles(&self, state: State<'_>) -> impl Iterator<Item = (usize, usize)> {
        (0..self.places.len()).map(move |field| (self.board.piece_at(state, Field(field as u16)).index(), field))
    }

    /// `None` if the move was not one tile going to the blank.
    #[inline]
    fn slide(&self, parent: State<'_>, child: State<'_>, blank: usize) -> Option<Slide> {
        let from = self.board.changes(parent, child) ^ 1 << (blank % 64);
        let tile = self.board.piece_at(child, Field(blank as u16));
        (from.is_power_of_two() && tile != Piece::NONE).then_some(Slide {
            tile: tile.index(),
            from: from.trailing_zeros() as usize,
            to: blank,
        })
    }

    #[inline]
    fn distance(&self, tile: usize, field: usize) -> u16 {
        self.distances[tile % 64][field % 64].into()
    }
}

/// The memo is the blank's field.
impl Knowledge for Manhattan {
    fn estimate(&self, state: State<'_>) -> Result<Estimate, Fault> {
        let blank = self.tiles(state).find(|&(tile, _)| tile == 0).map_or(0, |(_, field)| field);
        Ok(Estimate {
            moves: self.tiles(state).map(|(tile, field)| self.distance(tile, field)).sum(),
            memo: [blank as u64, 0, 0, 0],
        })
    }

    fn update_estimate(&self, parent: State<'_>, child: State<'_>, estimate: &mut Estimate) -> Result<(), Fault> {
        match self.slide(parent, child, estimate.memo[0] as usize) {
            Some(Slide { tile, from, to }) => {
                estimate.moves = estimate.moves + self.distance(tile, to) - self.distance(tile, from);
                estimate.memo[0] = from as u64;
            }
            None => *estimate = self.estimate(child)?,
        }
        Ok(())
    }
}

const LONGEST_LINE: usize = 5;
const DIGIT_BITS: usize = 3;

/// What [`LinearConflict`] keeps in an estimate's memo.
#[derive(Clone, Copy, Default)]
struct Memo {
    /// For each column and each row, a digit for each of its fields: 0, or 1 more than the place along the line where
    /// the tile there belongs, if it belongs in this line.
    lines: [[u16; LONGEST_LINE]; 2],
    blank: u16,
    /// The Manhattan distance plus the conflicts.
    moves: u16,
    /// Where the two tiles are that can make the last move.
    finishers: [u16; 2],
}

impl Memo {
    #[inline]
    fn unpack(words: [u64; 4]) -> Self {
        let half = |index: usize| (words[index / 4] >> (16 * (index % 4))) as u16;
        let lines = std::array::from_fn(|axis| std::array::from_fn(|line| half(LONGEST_LINE * axis + line)));
        Self { lines, blank: half(10), moves: half(11), finishers: [half(12), half(13)] }
    }

    #[inline]
    fn pack(self) -> [u64; 4] {
        let rest = [self.blank, self.moves, self.finishers[0], self.finishers[1], 0, 0];
        let half = |index: usize| {
            u64::from(if index < 10 {
                self.lines[index / LONGEST_LINE][index % LONGEST_LINE]
            } else {
                rest[index - 10]
            })
        };
        std::array::from_fn(|word| (0..4).fold(0, |all, part| all | half(4 * word + part) << (16 * part)))
    }
}

pub struct LinearConflict {
    manhattan: Manhattan,
    /// For a line's digits: two moves for each tile that must leave the line for the others to pass.
    conflicts: Vec<u8>,
    /// If the blank ends in a corner: the tile that ends in the next column, and the one that ends in the next row.
    finishers: Option<[usize; 2]>,
}

fn conflicts_in(line: usize) -> u8 {
    let digits: Vec<usize> =
        (0..LONGEST_LINE).map(|place| line >> (DIGIT_BITS * place) & 7).filter(|&digit| digit != 0).collect();
    let mut longest_rise = [0; LONGEST_LINE];
    for (index, digit) in digits.iter().enumerate() {
        longest_rise[index] = 1
            + (0..index)
                .filter(|&before| digits[before] < *digit)
                .map(|before| longest_rise[before])
                .max()
                .unwrap_or(0);
    }
    2 * (digits.len() as u8 - longest_rise.into_iter().max().unwrap_or(0))
}

impl LinearConflict {
    pub fn new(game: &Multigame) -> Option<Self> {
        let geometry = game.board().geometry();
        let manhattan = Manhattan::new(game).filter(|_| geometry.columns().max(geometry.rows()) <= LONGEST_LINE)?;
        let blank = manhattan.goals[0];
        let finisher = |axis: usize| {
            let is_next = |goal: &&Place| goal[1 - axis] == blank[1 - axis] && goal[axis].abs_diff(blank[axis]) == 1;
            let tile = manhattan.goals.iter().position(|goal| is_next(&goal))?;
            (manhattan.goals.iter().filter(is_next).count() == 1).then_some(tile)
        };
        let finishers = finisher(0).zip(finisher(1)).map(Into::into);
        Some(Self {
            conflicts: (0..1 << (DIGIT_BITS * LONGEST_LINE)).map(conflicts_in).collect(),
            manhattan,
            finishers,
        })
    }

    /// The digit, in its place, that a tile on a field adds to its goal's column (axis 0) or row (axis 1).
    #[inline]
    fn digit(&self, tile: usize, field: usize, axis: usize) -> u16 {
        let (goal, place) = (self.manhattan.goals[tile], self.manhattan.places[field]);
        u16::from(goal[axis] == place[axis]) * ((goal[1 - axis] as u16 + 1) << (DIGIT_BITS * place[1 - axis]))
    }

    #[inline]
    fn conflicts(&self, line: u16) -> u16 {
        self.conflicts[usize::from(line)].into()
    }

    /// Puts a tile on a field, after taking it off another if one is given.
    #[inline]
    fn place(&self, memo: &mut Memo, tile: usize, from: Option<usize>, to: usize) {
        memo.moves =
            memo.moves + self.manhattan.distance(tile, to) - from.map_or(0, |from| self.manhattan.distance(tile, from));
        for axis in 0..2 {
            let line = &mut memo.lines[axis][self.manhattan.goals[tile][axis]];
            let before = *line;
            *line ^= self.digit(tile, to, axis) ^ from.map_or(0, |from| self.digit(tile, from, axis));
            memo.moves = memo.moves + self.conflicts(*line) - self.conflicts(before);
            if self.finishers.is_some_and(|finishers| finishers[axis] == tile) {
                memo.finishers[axis] = to as u16;
            }
        }
    }

    /// One of two tiles must visit the blank's corner before the end. That takes it two moves out of its way, unless
    /// it is in the corner's line already, or had to leave its own line anyway.
    #[inline]
    fn finish(&self, memo: Memo) -> Estimate {
        let detour = |axis: usize, tile: usize| {
            let field = usize::from(memo.finishers[axis]);
            let line = memo.lines[axis][self.manhattan.goals[tile][axis]];
            let saved = self.conflicts(line) - self.conflicts(line ^ self.digit(tile, field, axis));
            if self.manhattan.places[field][axis] == self.manhattan.goals[0][axis] { 0 } else { 2 - saved }
        };
        let last_move =
            self.finishers.filter(|_| memo.moves > 0).map_or(0, |tiles| detour(0, tiles[0]).min(detour(1, tiles[1])));
        Estimate { moves: memo.moves + last_move, memo: memo.pack() }
    }
}

impl Knowledge for LinearConflict {
    fn estimate(&self, state: State<'_>) -> Result<Estimate, Fault> {
        let mut memo = Memo::default();
        for (tile, field) in self.manhattan.tiles(state) {
            if tile == 0 {
                memo.blank = field as u16;
            } else {
                self.place(&mut memo, tile, None, field);
            }
        }
        Ok(self.finish(memo))
    }

    fn update_estimate(&self, parent: State<'_>, child: State<'_>, estimate: &mut Estimate) -> Result<(), Fault> {
        let mut memo = Memo::unpack(estimate.memo);
        *estimate = match self.manhattan.slide(parent, child, memo.blank.into()) {
            Some(Slide { tile, from, to }) => {
                self.place(&mut memo, tile, Some(from), to);
                self.finish(Memo { blank: from as u16, ..memo })
            }
            None => self.estimate(child)?,
        };
        Ok(())
    }
}
