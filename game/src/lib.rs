//! The contract between a game's rules and everything that searches them.
//!
//! A front end turns rule text into a [`Game`]. Search sees nothing else: states are slices of words, moves are
//! opaque, and what is known about good play comes separately, as [`Knowledge`].
#![forbid(unsafe_code)]

mod contract;
mod digest;
mod endgame;
mod error;
mod knowledge;
mod perft;
mod playout;
mod record;
mod state;
mod sweep;

pub use contract::*;
pub use digest::{Digest, Signature};
pub use endgame::*;
pub use error::{Fault, InputError};
pub use knowledge::*;
pub use perft::*;
pub use playout::*;
pub use record::{EndReason, Record};
pub use state::*;
pub use sweep::*;
