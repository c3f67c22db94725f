//! The bundled knowledge. None of it decides what is legal: it only judges positions.

mod checkers;
mod chess;
mod common;
mod connect_four;
mod databases;
mod eight_by_eight;
mod general;
mod linear_conflict;
mod manhattan;
mod othello;

pub use checkers::Checkers;
pub use chess::Chess;
pub use connect_four::ConnectFour;
pub use databases::{Abstraction, PDB, SIZES};
pub use general::{Fitted, HEURISTICS};
pub use linear_conflict::LinearConflict;
pub use manhattan::Manhattan;
pub use othello::Othello;
