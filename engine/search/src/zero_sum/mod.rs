//! What alpha-beta and proof-number search share: the root of a game of two in which one's gain is the other's loss.

mod driver;
mod root;

pub(crate) use driver::{Certainty, Driver, Finding, Nature, ZeroSum};
pub(crate) use root::ZeroSumRoot;
