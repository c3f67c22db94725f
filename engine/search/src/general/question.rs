//! What a search of a general game asks. It is part of every state, so a job or a table entry says what it is about.

use plywood_game::{Goal, Payoff, Role};

use crate::Score;

/// Who has the benefit of the doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    /// The others: they see the role's move before they choose, and an end with another sum counts as they like it.
    Floor,
    /// The role.
    Ceiling,
}

/// How the ends of a game are scored when one role plays against all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scoring {
    pub role: Role,
    /// In a game of two: what the goals seem to add up to. Without it, only the role's own goal counts.
    pub sum: Option<u8>,
    /// The best goal is a win and the worst a loss, so that the plies to them count.
    pub is_won_or_lost: bool,
    /// An end with another sum has no value: it stops the search with [`plywood_game::Fault::OtherSum`]. So no table
    /// entry or checkpoint rests on such an end, and none can hide it from a later search.
    pub insists_on_sum: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    /// The goal of the only role.
    Puzzle,
    /// Every role's goal, when each plays for its own.
    MaxN,
    /// One side of what a role gets against all others.
    Paranoid(Scoring, Side),
}

pub(crate) const BEST: i32 = 100;
const NO_SUM: u8 = u8::MAX;

/// What an end of a puzzle scores. The horizon scores 0, which is less than any end.
pub(crate) fn puzzle_score(goal: Goal) -> Score {
    Score::points(i32::from(goal.points()) + 1)
}

impl Scoring {
    /// Twice the points at which neither side is ahead.
    pub fn total(self) -> i32 {
        self.sum.map_or(BEST, i32::from)
    }

    /// What the role gets from an end where it has so many points.
    pub fn payoff(self, points: i32) -> Payoff {
        match points {
            BEST if self.is_won_or_lost => Payoff::Win,
            0 if self.is_won_or_lost => Payoff::Loss,
            _ => Payoff::Points((2 * points - self.total()) as i16),
        }
    }

    /// The points that a score for the role stands for.
    pub fn points(self, score: Score) -> i32 {
        match score.distance() {
            Some(_) if score > Score::default() => BEST,
            Some(_) => 0,
            None => (i32::from(score.get()) + self.total()).div_euclid(2),
        }
    }
}

impl Question {
    /// The role that chooses first, of those whose bits are set.
    pub fn chooser(self, waiting: u64) -> Role {
        let first = match self {
            Self::Paranoid(scoring, Side::Floor) => waiting & 1 << scoring.role.0,
            Self::Paranoid(scoring, Side::Ceiling) => waiting & !(1 << scoring.role.0),
            Self::Puzzle | Self::MaxN => waiting,
        };
        Role(if first == 0 { waiting } else { first }.trailing_zeros() as u8)
    }

    /// Who moves for a role. In a paranoid search the first player is the role in question, and the second all others.
    pub fn player(self, role: Role) -> Role {
        if let Self::Paranoid(scoring, _) = self { Role((role != scoring.role).into()) } else { role }
    }

    pub fn to_bytes(self) -> [u8; 4] {
        match self {
            Self::Puzzle => [0; 4],
            Self::MaxN => [1, 0, 0, 0],
            Self::Paranoid(Scoring { role, sum, is_won_or_lost, insists_on_sum }, side) => [
                2 + side as u8,
                role.0,
                sum.unwrap_or(NO_SUM),
                u8::from(is_won_or_lost) | u8::from(insists_on_sum) << 1,
            ],
        }
    }

    /// `None` unless the bytes are a question about a game with so many roles.
    pub fn from_bytes([kind, role, sum, flags]: [u8; 4], roles: usize) -> Option<Self> {
        let scoring = Scoring {
            role: Role(role),
            sum: (sum != NO_SUM).then_some(sum),
            is_won_or_lost: flags & 1 != 0,
            insists_on_sum: flags & 2 != 0,
        };
        let fits = scoring.role.index() < roles && (scoring.sum.is_none() || roles == 2);
        match kind {
            0 => Some(Self::Puzzle),
            1 => Some(Self::MaxN),
            2 => fits.then_some(Self::Paranoid(scoring, Side::Floor)),
            3 => fits.then_some(Self::Paranoid(scoring, Side::Ceiling)),
            _ => None,
        }
    }
}
