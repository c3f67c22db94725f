//! Plywood's search core. It does no I/O, reads no clock and starts no thread, so every driver runs the same code.
//!
//! There are two tiers. A [`Processor`] searches one subtree at a time in a private kernel, which is where the time
//! goes. A node whose subtree turns out to be large is handed to its [`Machine`], whose tree of jobs the machine's other
//! processors, and other machines, steal from. A driver feeds the machine events and the time, carries out its
//! [`Action`]s, and calls [`Processor::run`] between [`Machine::check_in`]s.
#![forbid(unsafe_code)]

mod analysis;
mod checkpoint;
mod context;
mod crew;
mod folding;
mod general;
mod history;
mod kernel;
mod machine;
mod mcts;
mod message;
mod node;
mod options;
mod processor;
mod proof;
mod report;
mod root;
mod score;
mod sequential;
mod server;
mod sharing;
mod stealing;
mod tally;
mod timeline;
mod tree;
mod vitals;
mod work;

pub use checkpoint::Checkpoint;
pub use context::{Context, SearchError};
pub use crew::Crew;
pub use general::Prospect;
pub use machine::{Action, Machine};
pub use mcts::{ArmCount, Proof, Summary};
pub use message::{
    AnalysisId, Audience, JobId, JobOrder, JobResult, Keyed, Lease, Message, PeerId, PeerKind, SearchMessage,
    TableMessage,
};
pub use node::Heuristic;
pub use options::{Algorithm, Limits, Options, TableStrategy};
pub use processor::Processor;
pub use report::{Claim, Outcome, Progress, Report, Verdict};
pub use score::{Bound, Depth, Score, Value, Window};
pub use sequential::search_sequentially;
pub use server::TableServer;
pub use timeline::Timeline;
pub use vitals::{Idleness, Vitals};
use work::Searcher;
pub use work::Work;
