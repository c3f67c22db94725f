//! What machines share: table entries, and the history heuristic.
//!
//! A message costs about a thousand nodes. So every machine has a local table in front of the remote ones, only large
//! subtrees are shared, they go in batches, and a remote read is a prefetch that nobody waits for.
//!
//! Replicas are kept up through hubs, so that a worker's messages do not grow with the cluster. A member sends to its
//! hub, which passes the entries on to its other members and to the other hubs. The hubs are the table servers or, with
//! none, about the square root of the workers. In a small cluster every worker is a hub.

mod batches;
mod entries;
mod history;
mod server;

pub(crate) use batches::adopt;
pub(crate) use entries::SharedTable;
pub(crate) use history::SharedHistory;
pub use server::TableServer;
