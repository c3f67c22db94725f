//! GDL text to sentences, and back.

mod ast;

pub use ast::{Condition, Effect, Form, Notation, Sentence, Sheet, Tree};
