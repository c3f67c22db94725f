//! Faster ways for sliding puzzles: those with one gap, whose tiles all differ and move into it one at a time.
//!
//! Which cells a tile can go between comes from the rules, so tori, holes and knight's moves are all the same here.

mod flood;
mod lookup;
mod slides;
mod sweep;

pub(crate) use flood::{can_flood, flood};
pub(crate) use lookup::SlidingLookup;
pub use slides::{Slide, Slides, Tiles};
pub use sweep::SlideBound;
