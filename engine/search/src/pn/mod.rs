//! Proof-number search (Allis), which finds who wins but not how soon. One processor runs it depth-first, as df-pn
//! (Nagai), and several share a best-first tree whose leaves are jobs (Wu and others).
//!
//! A proof answers one question, its [target](job::Target). Each node has [proof numbers](numbers): about how much work
//! it would take to answer yes, and to answer no. The search always goes where an answer looks cheapest.
//!
//! Only the answers are trusted, and the numbers merely guide. In a game with a move clock, the clock is part of the
//! key and repetitions are ignored, so every answer holds on any path (see [`crate::context::Context`]). In a game with
//! repetitions alone, an answer that rests on the path above its node is not stored.

mod algorithm;
mod branches;
mod job;
mod kernel;
mod numbers;
mod rounds;
mod top_tree;

pub(crate) use algorithm::DEFINITION;
