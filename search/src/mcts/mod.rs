//! Monte Carlo tree search, for any number of roles.
//!
//! Each processor grows a [tree](tree::Tree) of its own, which outlives the analysis and so serves the next move too.
//! Processors tell each other what they have counted near the root, and tell the root's machine how things stand.
//! Counts are advice, so one that is lost or late does no harm, and a proof is true wherever it was found.

mod counts;
mod growth;
mod poll;
mod proofs;
mod sampler;
mod tree;

pub use counts::{ArmCount, Proof, Summary};
pub(crate) use poll::Poll;
pub(crate) use sampler::{Sampler, Shift};

use plywood_game::{Move, Role, RoleMoves};

/// The roles that choose, with their moves. Where nobody has a choice, the step is still somebody's move.
fn choosers(lists: &RoleMoves) -> impl Iterator<Item = (Role, &[Move])> {
    let has_choice = lists.iter().any(|(_, moves)| moves.len() > 1);
    let each = lists.iter().filter(move |(_, moves)| moves.len() > 1 || !has_choice);
    each.take(if has_choice { usize::MAX } else { 1 })
}

/// The moves of the other roles.
fn forced_part(lists: &RoleMoves) -> Move {
    let forced = lists.iter().filter(|&(role, _)| choosers(lists).all(|chooser| chooser.0 != role));
    forced.fold(Move::NONE, |step, (_, moves)| step.join(moves[0]))
}
