//! What an algorithm gives the scheduler, which knows nothing else of it.
//!
//! An algorithm has two halves. Its [root](root::Root) decides which searches of the position to run, one after the
//! other, and what they add up to. Its [kernel](kernel::Kernel) runs one such search, or a part of one, on one processor.
//! They talk in [tasks and results](job), whose query and value are of the algorithm's own types. A kernel that can
//! [hand nodes over](split) is searched in parallel, on threads and machines alike.

mod definition;
mod forecast;
mod job;
mod kernel;
mod node_type;
mod root;
mod sampler;
mod split;
mod workspace;

pub(crate) use definition::{Definition, SearchAlgorithm, children, own_entry};
pub use forecast::Forecast;
pub(crate) use forecast::{Level, Stack};
pub(crate) use job::Task;
pub use job::{Payload, Solved};
pub(crate) use kernel::{Kernel, adopt_line};
pub use node_type::NodeType;
pub(crate) use root::{Findings, Root, next_turn, with_later_passes};
pub(crate) use sampler::{Memory, News, Round, Sampled, Sampler};
pub(crate) use split::{Attempt, Backup, BestFirst, Effect, Handover, LeafId, Node, TopTree};
pub(crate) use workspace::Workspace;
