//! Null-window drivers: where to test next, given the scores that the value is known to lie between.

use crate::{Depth, Score, Value};

#[derive(Clone)]
pub(super) struct Interval {
    floor: Score,
    ceiling: Score,
    test: Score,
    plan: Plan,
}

#[derive(Clone)]
enum Plan {
    /// MTD(f). Steps grow while the tests fail the same way, and then the interval is halved.
    Stepping { stride: i32 },
    /// For a game that is won or lost within this many moves. Tests for quick wins and losses are shallow, and leave
    /// their proofs in the table, so they come before the tests near a draw.
    Distances { moves_left: i32 },
}

/// A score on a scale of the moves to spare: 0 is a draw, and 1 a win with the last move.
fn spare(score: Score, moves_left: i32) -> i32 {
    let plies = score.distance().map_or(moves_left, i32::from);
    i32::from(score.get().signum()) * (moves_left + 1 - plies).max(1)
}

impl Interval {
    pub fn from_guess(guess: Score) -> Self {
        Self { floor: -Score::INFINITY, ceiling: Score::INFINITY, test: guess, plan: Plan::Stepping { stride: 0 } }
    }

    pub fn of_distances(moves_left: Depth) -> Self {
        let moves_left = moves_left.plies().into();
        let mut interval = Self { plan: Plan::Distances { moves_left }, ..Self::from_guess(Score::default()) };
        interval.test = interval.distance_test(moves_left);
        interval
    }

    /// The next search asks whether the value is at least this.
    pub fn test(&self) -> Score {
        self.test
    }

    /// About the nodes until the value is known, from those of the earlier tests and the forecast of this one.
    pub fn nodes_left(&self, earlier: f64, done: f64, left: f64) -> f64 {
        // A test is seldom as near its end as it looks. One of points is seldom much cheaper than those before it together.
        let (left, later_share) = match self.plan {
            Plan::Stepping { .. } => {
                (left.max((earlier - done) / 2.0), if self.ceiling > self.floor.plus(8) { 0.4 } else { 0.0 })
            }
            Plan::Distances { moves_left } => {
                let width = spare(self.ceiling, moves_left) - spare(self.floor, moves_left);
                (0.7 * left, 0.1 * f64::from(width.max(1)).log2())
            }
        };
        let left = left.max(done / 4.0);
        left + later_share * (earlier + done + left)
    }

    /// Takes in that search's result. Gives the value once it is known.
    pub fn absorb(&mut self, value: Value) -> Option<Score> {
        let rose = value.floor.score >= self.test;
        if rose {
            self.floor = value.floor.score;
        } else {
            self.ceiling = value.ceiling.score;
        }
        if self.floor >= self.ceiling {
            return Some(if rose { self.floor } else { self.ceiling });
        }
        self.test = match &mut self.plan {
            Plan::Stepping { stride } => {
                let half = (i32::from(self.ceiling.get()) - i32::from(self.floor.get()) - 1) / 2;
                let step = (*stride / 2).min(half);
                *stride = (*stride + 1 + *stride / 2).min(1 << 16);
                if rose { self.floor.plus(1 + step) } else { self.ceiling.plus(-step) }
            }
            &mut Plan::Distances { moves_left } => self.distance_test(moves_left),
        };
        None
    }

    fn distance_test(&self, moves_left: i32) -> Score {
        let (low, high) = (spare(self.floor, moves_left), spare(self.ceiling, moves_left));
        let middle = (low + high + 1).div_euclid(2);
        let target = if middle <= 0 { middle.min(low / 2) } else { middle.max((high + 1) / 2) };
        let test = match target {
            0 | 1 => Score::points(target),
            _ if target > 0 => Score::win_in((moves_left + 1 - target).max(0) as u16),
            _ => -Score::win_in((moves_left + 1 + target).max(0) as u16),
        };
        test.clamp(self.floor.plus(1), self.ceiling)
    }
}
