//! The compiler: rules to a ground circuit, and that to native code for one state and for 512 at once.

mod backend;
mod budget;
mod circuit;
mod ground;
mod lanes;
mod layout;
mod pipeline;
mod reach;
mod tape;
mod vectors;
mod words;

pub use budget::{Budget, NotCompiled};
pub(crate) use circuit::{Circuit, Node, Product, Wire};
pub(crate) use ground::Propnet;
pub use pipeline::Compilation;
pub(crate) use pipeline::{compile, plain_propnet};
pub use vectors::Vectors;
pub(crate) use words::each_bit;
