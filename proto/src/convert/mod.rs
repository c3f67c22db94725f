//! Between the wire's types and the search's. Whatever comes from the network is validated here.

pub(crate) mod analysis;
mod journal;
pub(crate) mod mesh;
