//! The iterations of one position, whichever algorithm searches it.

use plywood_game::{Fault, Fingerprint, State};

use crate::algorithm::{SearchAlgorithm, with_later_passes};
use crate::{Depth, Payload, Score, Solved};

/// How far a finding can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    /// It rests on evaluations.
    Guess,
    /// The score's sign is proven.
    Outcome,
    Exact,
}

/// What one finished iteration found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    /// Its depth, or its round.
    pub iteration: u32,
    pub score: Score,
    pub certainty: Certainty,
    pub line: Vec<Fingerprint>,
}

pub(crate) trait Driver: Send {
    /// What to ask next, or `None` when there is no more to find out within the depth limit.
    fn query(&self) -> Option<Payload>;

    /// As [`crate::algorithm::Root::node_budget`].
    fn node_budget(&self) -> Option<u64> {
        None
    }

    /// Takes in the answer. Gives a finding if it ends an iteration.
    fn absorb(&mut self, solved: Solved) -> Result<Option<Finding>, Fault>;

    /// As [`crate::algorithm::Root::nodes_left`].
    fn nodes_left(&self, done: f64, left: f64) -> f64 {
        with_later_passes(done, left)
    }

    /// As [`crate::algorithm::Root::is_open_ended`].
    fn is_open_ended(&self) -> bool {
        false
    }

    /// The floor and the ceiling that its searches have proven, finished iteration or not.
    fn proven_bounds(&self) -> (Score, Score) {
        (-Score::INFINITY, Score::INFINITY)
    }
}

/// What the root knows of a game, besides its facts.
#[derive(Clone, Copy)]
pub(crate) struct Nature {
    /// Scores are wins and losses at some distance, or a draw.
    pub is_won_or_lost: bool,
    /// The longest of some random games.
    pub sampled_length: Option<u16>,
}

/// An algorithm for games of two.
pub(crate) trait ZeroSum: SearchAlgorithm {
    /// The driver for a state, from a first depth to a last.
    fn driver(&self, state: State<'_>, depths: (Depth, Depth), nature: Nature) -> Box<dyn Driver>;

    /// The root's score until the first iteration ends.
    fn first_guess(&self) -> Result<Score, Fault> {
        Ok(Score::default())
    }

    /// A driver whose finding is exact if the root has no quicker win than this one.
    fn confirm_quickest(&self, _win: Score) -> Option<Box<dyn Driver>> {
        None
    }
}
