//! The Game Description Language in its three notations: KIF, infix and Epilog.

pub mod syntax;
