//! Rule text to a syntax tree.

pub mod ast;
mod declarations;
mod expressions;
mod statements;
mod tokens;

pub use declarations::parse;
pub use statements::{is_reserved, statement_words};
pub use tokens::too_deep;
