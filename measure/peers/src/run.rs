//! What one program did on one piece of work.

use std::fmt;

/// Mean lengths may differ by this share: they are samples, and programs call a long game drawn by different rules.
const LENGTH_TOLERANCE: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub answer: Answer,
    /// Leaves, playouts or nodes, if the program tells.
    pub count: Option<u64>,
    /// Without the time to load and compile.
    pub seconds: f64,
}

impl Run {
    pub fn perft(leaves: u64, seconds: f64) -> Self {
        Self { answer: Answer::Leaves(leaves), count: Some(leaves), seconds }
    }

    pub fn playouts(playouts: u64, states: u64, seconds: f64) -> Self {
        Self { answer: Answer::MeanLength(states as f64 / playouts as f64), count: Some(playouts), seconds }
    }
}

/// A run, with the time that it took to get from the rules to something that plays.
#[derive(Clone, Debug, PartialEq)]
pub struct Built {
    pub run: Run,
    pub build_seconds: f64,
    /// False if Plywood gave up on compiling, and its prover played.
    pub is_compiled: bool,
}

/// What shows that two programs did the same work.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Leaves(u64),
    /// Of a puzzle's shortest solution.
    Length(u32),
    /// One for each position, for the side to move.
    Scores(Vec<i32>),
    /// Of random games, which have no exact answer.
    MeanLength(f64),
}

impl Answer {
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::MeanLength(one), Self::MeanLength(other)) => (one / other - 1.0).abs() <= LENGTH_TOLERANCE,
            _ => self == other,
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Leaves(leaves) => write!(f, "{leaves} leaves"),
            Self::Length(moves) => write!(f, "{moves} moves"),
            Self::Scores(scores) => write!(f, "the scores {scores:?}"),
            Self::MeanLength(moves) => write!(f, "{moves:.1} moves a game"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Answer::*;

    #[test]
    fn only_mean_lengths_may_differ() {
        assert!(MeanLength(60.0).agrees_with(&MeanLength(61.0)));
        assert!(!MeanLength(60.0).agrees_with(&MeanLength(80.0)));
        assert!(!MeanLength(f64::NAN).agrees_with(&MeanLength(60.0)));
        assert!(!Leaves(1_000_000).agrees_with(&Leaves(1_000_001)));
        assert!(!Scores(vec![2, 0]).agrees_with(&Scores(vec![2])));
    }
}
