//! Max-n (Luckhardt and Irani): every role picks the child that is best for itself. There are no windows, and only a
//! child that gives the mover everything cuts a node off. In parallel it waits for the eldest brother, as alpha-beta does.

mod deepening;
mod kernel;
mod node;

pub(crate) use deepening::MaxNDeepening;
pub(crate) use kernel::MaxNKernel;
