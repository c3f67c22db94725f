//! Which moves of a position are arms.

use plywood_game::{Move, Role, RoleMoves};

/// The roles that choose, with their moves. Where nobody has a choice, the step is still somebody's move.
pub(super) fn choosers(lists: &RoleMoves) -> impl Iterator<Item = (Role, &[Move])> {
    let has_choice = lists.iter().any(|(_, moves)| moves.len() > 1);
    let each = lists.iter().filter(move |(_, moves)| moves.len() > 1 || !has_choice);
    each.take(if has_choice { usize::MAX } else { 1 })
}

/// The moves of the other roles.
pub(super) fn forced_part(lists: &RoleMoves) -> Move {
    let forced = lists.iter().filter(|&(role, _)| choosers(lists).all(|chooser| chooser.0 != role));
    forced.fold(Move::NONE, |step, (_, moves)| step.join(moves[0]))
}
