//! How idle machines find work.
//!
//! Most of the time in a large cluster, few machines are busy and they are on the critical path, so they must not pay
//! for refusals. A request for work is therefore a lease. A busy victim keeps it without answering, and sends a job the
//! moment it has one. Leases follow the work: they go along with jobs and results, and an idle machine passes them to
//! the thieves that it is waiting for. Only a machine with nothing at all refuses.
//!
//! A thief has a lease out for each idle processor, and asks elsewhere when one runs out. A lease that is lost costs only time, and
//! a job for which its thief has no room is declined. Busy machines send [`bids`] for better work.

mod bids;
mod exchange;
mod leases;
mod policies;
mod policy;
mod random;
mod ring;
mod thief;

pub(crate) use exchange::Exchange;
