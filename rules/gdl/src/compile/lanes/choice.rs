//! Picks, in each lane, the legal move of a given rank.
//!
//! Moves stand in a grid. The rank first picks a row by the rows' counts, and what is left of it picks a column among
//! that row's legal moves. That takes about three operations a move, where a tree over all moves takes eight.

use super::logic::{Logic, Number, width};
use crate::compile::circuit::Wire;

/// Partial sums over a list of counts.
struct Tree {
    count: Number,
    most: usize,
    halves: Option<Box<[Tree; 2]>>,
}

impl Tree {
    /// Each leaf is some wires to count. There is at least one.
    fn new(logic: &mut Logic, leaves: &[&[Wire]]) -> Self {
        if let [only] = leaves {
            return Self { count: logic.count(only), most: only.len(), halves: None };
        }
        let (left, right) = leaves.split_at(leaves.len() / 2);
        let halves = [Self::new(logic, left), Self::new(logic, right)];
        let most = halves[0].most + halves[1].most;
        let count = logic.plus(&halves[0].count, &halves[1].count, width(most));
        Self { count, most, halves: Some(Box::new(halves)) }
    }

    /// Appends, for each leaf, whether the rank falls in it and where.
    fn descend(&self, logic: &mut Logic, is_here: Wire, rank: &[Wire], leaves: &mut Vec<(Wire, Number)>) {
        let rank = &rank[..rank.len().min(width(self.most.saturating_sub(1)))];
        let Some([left, right]) = self.halves.as_deref() else { return leaves.push((is_here, rank.to_vec())) };
        let (rest, is_left) = logic.minus(rank, &left.count);
        let sides = [logic.and(is_here, is_left), logic.and(is_here, !is_left)];
        left.descend(logic, sides[0], rank, leaves);
        right.descend(logic, sides[1], &rest, leaves);
    }
}

/// One agent's choice.
pub(super) struct Choice {
    /// The number of legal moves.
    pub count: Number,
    rows: Vec<Wire>,
    columns: Vec<Wire>,
}

impl Choice {
    /// `rank` is below the number of legal moves.
    pub fn new(logic: &mut Logic, legal: &[Wire], rank: &[Wire]) -> Self {
        let legal = if legal.is_empty() { &[Wire::FALSE] } else { legal };
        let length = if legal.len() <= 12 { legal.len() } else { (2 * legal.len()).isqrt() };
        let (grid, mut rows, mut columns): (Vec<_>, _, _) = (legal.chunks(length).collect(), Vec::new(), Vec::new());
        let tree = Tree::new(logic, &grid);
        tree.descend(logic, Wire::TRUE, rank, &mut rows);
        let mut across = |wire_of: &dyn Fn(usize) -> Option<Wire>| {
            logic.pick(rows.iter().enumerate().filter_map(|(index, row)| Some((row.0, wire_of(index)?))))
        };
        let rest: Vec<_> = (0..width(length - 1)).map(|bit| across(&|row| rows[row].1.get(bit).copied())).collect();
        let row: Vec<_> = (0..length).map(|column| across(&|row| grid[row].get(column).copied())).collect();
        Tree::new(logic, &row.chunks(1).collect::<Vec<_>>()).descend(logic, Wire::TRUE, &rest, &mut columns);
        let chosen = |leaves: Vec<(Wire, Number)>| leaves.into_iter().map(|leaf| leaf.0).collect();
        Self { count: tree.count, rows: chosen(rows), columns: chosen(columns) }
    }

    /// Whether the chosen move is one of these, which are in order.
    pub fn is_among(&self, logic: &mut Logic, moves: &[u32]) -> Wire {
        let length = self.columns.len();
        let each_row = moves.chunk_by(|&one, &other| one as usize / length == other as usize / length).map(|run| {
            let listed = || run.iter().map(|&index| index as usize % length);
            let in_row = if 2 * run.len() <= length {
                logic.any(listed().map(|column| self.columns[column]))
            } else {
                !logic.any((0..length).filter(|column| !listed().any(|it| it == *column)).map(|it| self.columns[it]))
            };
            (self.rows[run[0] as usize / length], in_row)
        });
        let each_row: Vec<_> = each_row.collect();
        logic.pick(each_row)
    }
}
