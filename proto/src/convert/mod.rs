//! Between the wire's types and the search's. Whatever comes from the network is validated here.

mod analysis;
mod journal;
mod mesh;
mod samples;

pub use analysis::report_to_wire;
pub(crate) use analysis::{report_from_wire, vitals_to_wire};
pub(crate) use mesh::{message_from_wire, message_to_wire};
