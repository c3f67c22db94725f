//! The tabled prover: the definition of what rules mean.
//!
//! It works top-down. Each kind of call gets a plan for every rule and a table of answers, which stand until a fact or a
//! move that they depend on changes. Facts are indexed by the same tables, so by whatever the callers know.

mod allowance;
mod call;
mod plan;
mod planner;
mod solve;
mod state;
mod table;

pub(crate) use allowance::{Allowance, Halt};
pub(crate) use call::{Call, Row, Scope, build};
pub(crate) use state::Prover;
pub(crate) use table::Rows;
