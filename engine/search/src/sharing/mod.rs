//! What machines share: table entries, and the history heuristic.
//!
//! A message costs about a thousand nodes. So every machine has a local table in front of the remote ones, only large
//! subtrees are shared, they go in batches, and a remote read is a prefetch that nobody waits for.
//!
//! Replicas are relayed, so that a worker's messages grow only with the square root of the cluster. The workers stand in
//! a grid. Each sends to its row, and to one machine in every other row, which passes the entries on to that row. Where
//! there are table servers, they do the relaying.

mod batches;
mod entries;
mod history;
mod routes;
mod server;
mod threshold;

pub(crate) use batches::adopt;
pub(crate) use entries::SharedTable;
pub(crate) use history::SharedHistory;
pub use server::TableServer;
