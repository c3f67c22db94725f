//! The Game Description Language in its three notations: KIF, infix and Epilog.

mod audit;
mod backend;
mod boards;
mod builtins;
mod check;
mod compile;
mod components;
mod convert;
mod game;
mod lower;
mod metagame;
mod naming;
mod picture;
mod playing;
mod program;
mod prover;
mod proving;
mod query;
mod rules;
mod split;
mod syntax;
mod term;
mod text;
mod theory;
mod trial;
mod vocabulary;

pub use compile::{Budget, Compilation, NotCompiled, Vectors};
pub use convert::Conversion;
pub use game::Gdl;
pub use metagame::Metagame;
pub use query::{Answer, Proof};
pub use rules::Rules;
pub use syntax::{Notation, looks_like_gdl};

/// Runs one level of a recursion whose depth the rules decide, on a new stretch of stack if this one is nearly used up.
#[inline]
fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
