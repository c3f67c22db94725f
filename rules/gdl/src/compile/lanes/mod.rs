//! Bit-sliced playouts: each fact is a vector, and each of its bits a game of its own.

mod choice;
mod logic;
mod machine;
mod mapping;
mod playouts;
mod registers;
mod sliced;
mod vector;

pub(super) use playouts::Playouts;
pub(crate) use sliced::Sliced;
pub(super) use vector::LANES;
