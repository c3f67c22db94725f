//! The Game Description Language in its three notations: KIF, infix and Epilog.

mod audit;
mod backend;
mod boards;
mod builtins;
mod check;
mod compile;
mod convert;
mod game;
mod graph;
mod lower;
mod metagame;
mod naming;
mod per_thread;
mod picture;
mod playtest;
mod program;
mod prover;
mod prover_backend;
mod query;
mod rules;
mod split;
mod stack;
mod state_machine;
mod syntax;
mod term;
mod text;
mod theory;
mod vocabulary;

pub use compile::{Budget, Compilation, NotCompiled, Vectors};
pub use convert::Conversion;
pub use game::Gdl;
pub use metagame::Metagame;
pub use query::{Answer, Proof};
pub use rules::{MOST_BYTES, Rules};
pub use syntax::{Notation, looks_like_gdl};
