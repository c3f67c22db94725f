//! GDL text to sentences, and back.

mod ast;
mod infix;
mod kif;
mod nesting;
mod print;
mod read;
mod walk;

pub use ast::{Condition, Effect, Form, Notation, Sentence, Sheet, Tree};
pub use read::looks_like_gdl;
pub(crate) use read::{read_goal, read_sheet, read_step, read_terms};
