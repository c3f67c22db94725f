//! What can be told about a rulesheet without playing it.
//!
//! An error is a mistake that leaves the rules without a meaning. Whatever still has one is a warning.

mod epilog;
mod findings;
mod keywords;
mod limits;
mod outline;
mod passes;
mod recursion;
mod relations;
mod safety;
mod strata;

pub(crate) use findings::Findings;
pub(crate) use passes::{check, check_goal};
