//! Which processors search which position. The machine that holds the roots decides it.
//!
//! The coarsest parallelism is the cheapest, so a batch's positions run side by side. Each starts as a
//! [trial](crate::trials): one processor searches it alone, root and all. One that outlasts its trial is *promoted* to an
//! analysis, which goes on from there with a crew that grows as the rest of the batch runs out.
//!
//! Invariants: a position is in one place, which is unstarted, with one tester, or promoted. A trial that is lost with
//! its tester starts again. No machine is given more crews and seats than it has processors.

mod batch;
mod placement;
mod queue;
mod shares;
mod testers;

pub use batch::Terms;
pub use queue::Admission;
pub(crate) use queue::Queue;
