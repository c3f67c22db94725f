//! The checker: looks up every name, and refuses rules that cannot mean anything or that pass a limit.

mod calls;
mod declarations;
mod names;
mod passes;
mod statements;
