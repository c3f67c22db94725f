//! Connect Four: threats, the rows they are on, and the lines through each disc.

use plywood_game::{Fault, Knowledge, State};
use plywood_knowledge::mover;
use plywood_multigame::{Board, Multigame, Selection, set_bits};

use super::common::count;

const THREAT: i32 = 12;
/// With best play the board fills so that the first player gets the odd rows, and the second the even ones.
const THREAT_ON_OWN_ROWS: i32 = 25;
const ABOUT_TO_WIN: i32 = 500;

/// Works on bitboards with a spare column, so that no line runs over the edge.
pub struct ConnectFour {
    board: Board,
    discs: [Selection; 2],
    empty: Selection,
    columns: usize,
    rows: usize,
    fields: u64,
    odd_rows: u64,
    /// How many lines of four pass through each field.
    lines: [i32; 64],
}

impl ConnectFour {
    pub fn new(game: &Multigame) -> Option<Self> {
        let board = game.board().clone();
        let (columns, rows) = (board.geometry().columns(), board.geometry().rows());
        if (columns + 1) * rows > 64 || columns > 16 {
            return None;
        }
        let row = |row: usize| ((1u64 << columns) - 1) << (row * (columns + 1));
        let (fields, odd_rows) = ((0..rows).map(row).sum(), (0..rows).step_by(2).map(row).sum());
        let mut lines = [0; 64];
        for step in [1, columns, columns + 1, columns + 2] {
            let starts = (1..4).fold(fields, |starts, distance| starts & fields >> (distance * step));
            set_bits(starts).for_each(|start| (0..4).for_each(|distance| lines[start + distance * step] += 1));
        }
        let discs = [board.select("X")?, board.select("O")?];
        Some(Self { discs, empty: board.select(".")?, board, columns, rows, fields, odd_rows, lines })
    }

    /// The mover's discs and the opponent's.
    #[inline]
    fn discs(&self, state: State<'_>) -> [u64; 2] {
        [mover(state), 1 - mover(state)].map(|side| {
            let packed = self.board.bitboard(state, &self.discs[side]);
            (0..self.rows).fold(0, |all, row| all | (packed & ((1 << self.columns) - 1) << (row * self.columns)) << row)
        })
    }

    /// The empty fields that would complete a line.
    #[inline]
    fn threats(&self, discs: u64, empty: u64) -> u64 {
        let along = |step: usize| {
            let (before, after) = (discs << step & discs << (2 * step), discs >> step & discs >> (2 * step));
            before & (discs << (3 * step) | discs >> step) | after & (discs >> (3 * step) | discs << step)
        };
        empty & (along(1) | along(self.columns) | along(self.columns + 1) | along(self.columns + 2))
    }

    fn playable(&self, empty: u64) -> u64 {
        empty & !(empty << (self.columns + 1))
    }
}

impl Knowledge for ConnectFour {
    fn evaluate(&self, state: State<'_>) -> Result<i32, Fault> {
        let [own, other] = self.discs(state);
        let empty = self.fields & !(own | other);
        let (own_threats, other_threats) = (self.threats(own, empty), self.threats(other, empty));
        if own_threats & self.playable(empty) != 0 {
            return Ok(ABOUT_TO_WIN);
        }
        if count(other_threats & self.playable(empty)) > 1 {
            return Ok(-ABOUT_TO_WIN);
        }
        let own_rows = if mover(state) == 0 { self.odd_rows } else { !self.odd_rows };
        let worth = |discs, threats, rows: u64| {
            set_bits(discs).map(|field| self.lines[field]).sum::<i32>()
                + THREAT * count(threats)
                + THREAT_ON_OWN_ROWS * count(threats & rows)
        };
        Ok(worth(own, own_threats, own_rows) - worth(other, other_threats, !own_rows))
    }

    /// Never leave a win open; otherwise make threats, near the middle.
    fn rank(&self, parent: State<'_>, child: State<'_>) -> i32 {
        let [other, own] = self.discs(child);
        let empty = self.fields & !(own | other);
        if self.threats(other, empty) & self.playable(empty) != 0 {
            return -ABOUT_TO_WIN;
        }
        let column = self.board.changes(parent, child).trailing_zeros() as usize % self.columns;
        16 * count(self.threats(own, empty)) + column.min(self.columns - 1 - column) as i32
    }

    fn moves_left(&self, state: State<'_>) -> Option<u16> {
        Some(self.board.bitboard(state, &self.empty).count_ones() as u16)
    }
}
