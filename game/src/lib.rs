//! The contract between a game's rules and everything that searches them.
//!
//! A front end turns rule text into a [`Game`]. Search sees nothing else: states are slices of words, moves are
//! opaque, and what is known about good play comes separately, as [`Knowledge`].
#![forbid(unsafe_code)]

mod batch;
mod contract;
mod digest;
mod endgame;
mod error;
mod knowledge;
mod perft;
mod picture;
mod playout;
mod record;
mod roles;
mod state;
mod sweep;

pub use batch::{Batch, Outcomes};
pub use contract::{
    DrawRules, Folded, Game, GoalSum, Kind, MAX_MOVES, MAX_POINTS, Move, Payoff, Profile, Reduction, Role, Signing,
    Solvability, play_each,
};
pub use digest::{Digest, Signature};
pub use endgame::{Bounds, Children, Endgame, Outlook, Worth};
pub use error::{Fault, InputError, MAX_FACTS, MAX_TERM_SYMBOLS};
pub use knowledge::{Advisor, Estimate, Knowledge, NoKnowledge, Quiescence};
pub use perft::{Leaves, perft};
pub use picture::{Cell, CellId, Grid, Mark, Picture, Route};
pub use playout::{MAX_PLAYOUT_STEPS, Playout, Playouts};
pub use record::{EndReason, Record};
pub use roles::{Goal, MAX_ROLES, RoleMoves};
pub use state::{Arena, Fingerprint, State, StateBuf, Status, Word};
pub use sweep::{Sweep, Sweeper};
