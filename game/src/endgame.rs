//! What a solver can be told about the end of a game of two.

use crate::{Fault, State, Word};

/// What a position is worth to the side to move, when both sides play perfectly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worth {
    /// The game is lost, and ends after this many moves.
    LossIn(u8),
    /// The final score. A draw is 0.
    Points(i16),
    /// The game is won, and ends after this many moves.
    WinIn(u8),
}

/// What is certain about a position's [`Worth`] without a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// It is worth at least this.
    pub floor: Option<Worth>,
    /// It is worth at most this.
    pub ceiling: Option<Worth>,
}

/// The states that a position's moves lead to, side by side.
#[derive(Clone, Copy, Debug)]
pub struct Children<'a> {
    words: &'a [Word],
    state_words: usize,
}

impl<'a> Children<'a> {
    /// Views `words` as states of `state_words` words each.
    #[inline]
    pub fn new(words: &'a [Word], state_words: usize) -> Self {
        Self { words, state_words }
    }

    /// The states, in the order of the moves.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = State<'a>> {
        self.words.chunks_exact(self.state_words).map(State::new)
    }
}

/// Facts about the end of a game. Unlike an evaluation, a wrong one makes proven answers wrong.
///
/// The states that it is shown may lack their signatures.
pub trait Endgame: Send + Sync {
    /// What is certain about a position that the last move did not end. It may have no moves left.
    ///
    /// The search wants to know whether the worth is above `threshold`, so a bound that cannot tell may be left out.
    fn bounds(&self, state: State<'_>, threshold: Worth) -> Bounds;

    /// Ranks every child for a search to the end: higher ranks go first. `ranks` has a place for each.
    fn rank_all(&self, parent: State<'_>, children: Children<'_>, ranks: &mut [i32]) -> Result<(), Fault>;
}
