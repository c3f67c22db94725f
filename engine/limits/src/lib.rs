//! Limits on work whose length a user's rules decide: cancelling, time and memory.
//!
//! Whoever starts such work opens a scope, with [`StopToken::run`] or [`within`]. Every loop that the rules can make long
//! calls [`checkpoint`], which unwinds to a scope that is due. An error would not do: a caller could take it for an answer,
//! and cache it.
//!
//! ```
//! use plywood_limits::{Stopped, checkpoint, within};
//!
//! let endless = || loop { checkpoint() };
//! assert_eq!(within(std::time::Duration::from_millis(1), endless).err(), Some(Stopped::OutOfTime));
//! ```
#![forbid(unsafe_code)]

mod memory;
mod stop;

pub use memory::{Room, can_double};
pub use stop::{StopToken, Stopped, checkpoint, is_due, run_out_of_memory, thread_time, within};
