//! What is derived or learned from a game's rules: [`Theorems`] and a [`Network`] for a game of two, and for a puzzle
//! pattern databases (Culberson and Schaeffer; Korf and Felner).
//!
//! A *pattern* is a few of the puzzle's tokens. Its database has, for each way that they can stand, the fewest moves
//! that bring them home when all other tokens look alike. Where each move displaces one token, a database counts only
//! the moves of its own, and the estimates add up. Otherwise the largest counts.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use plywood_multigame::{Backend, Generic, Multigame, Rules};
//! use plywood_knowledge::{Cache, Puzzle, Size, Supply};
//!
//! let text = r#"dimensions (2, 2)  pieces { tile "123" }  layout { "13" ".2" }  target { ".1" "23" }
//!     main = find any tile, pickup, orthogonal, step, points at empty field, putdown."#;
//! let game = Multigame::new(Rules::parse("tiles.mg", text)?, Box::new(Generic), Backend::Interpreter)?;
//! let supply = Supply::new(Cache::none());
//! let knowledge = Puzzle::new(&game)?.databases(Size::Usual, &supply, &mut |_| ControlFlow::Continue(()))?;
//! assert_eq!(knowledge.estimate(game.game().initial().as_state())?.moves, 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bitboards;
mod cache;
mod derived;
mod learned;
mod lock;
mod lookup;
mod memory;
mod parallel;
mod partition;
mod pattern;
mod progress;
mod puzzle;
mod retrograde;
mod sliding;
mod supply;

pub use bitboards::{Processor, mover};
pub use cache::{Cache, DatabaseKey};
pub use derived::Theorems;
pub use learned::{Learned, LearnedError, Network, School};
pub use progress::{BuildError, Progress, Watch};
pub use puzzle::{Puzzle, Size};
pub use sliding::{Slide, SlideBound, Slides, Tiles};
pub use supply::{Lender, Supply};
