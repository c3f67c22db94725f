//! Sentences to a [`Program`].

mod clause;
mod conditions;
mod epilog;
mod expressions;
mod lowerer;
mod sheet;

pub(crate) use lowerer::Lowerer;
