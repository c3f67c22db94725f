//! Whether the game is over in a position that is given as a board.
//!
//! A board has no last move, so its result is inferred from the rules. Where they leave it open, the text must state it.

mod inference;
mod outline;
mod stated;

pub(crate) use inference::{Inferred, infer, stored_result};
pub use stated::STORED;
pub(crate) use stated::Stated;
