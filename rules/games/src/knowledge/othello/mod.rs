//! Othello: mobility, corners, frontier and stability.

mod endgame;
mod evaluation;
mod last_field;
mod stability;

pub use evaluation::Othello;
