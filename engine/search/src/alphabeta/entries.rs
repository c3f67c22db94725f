//! What alpha-beta stores in the table, and what it believes of an entry.

use plywood_game::State;
use plywood_table::{Entry, StoredBound};

use crate::context::{Context, Key};
use crate::score::Window;
use crate::{Bound, Depth, NodeType, Score, Value};

/// What an entry says of a node, if that settles it.
#[inline]
pub(super) fn cutoff(
    context: &Context,
    stored: Entry,
    state: State<'_>,
    depth: Depth,
    window: Window,
) -> Option<Value> {
    let guesses_will_do = stored.depth >= depth.plies() && !window.wants_proof();
    let clock = if context.clock_decides(state, depth) { 0 } else { state.clock() };
    // `sense` is 1 for a floor and -1 for a ceiling.
    let usable = |stored: Option<StoredBound>, sense: i16| {
        let StoredBound { score, proven } = stored?;
        let score = Score::from(score);
        if !proven {
            return guesses_will_do.then_some(Bound::guessed(score));
        }
        let has_time =
            |limit: u16| clock == 0 || score.distance().is_some_and(|plies| clock.saturating_add(plies) <= limit);
        (sense * score.get() <= 0 || context.draws.clock.is_none_or(has_time)).then_some(Bound::certain(score))
    };
    let floor = usable(stored.floor, 1).filter(|floor| floor.score >= window.beta && !wants_whole_lines(context));
    let ceiling = || usable(stored.ceiling, -1).filter(|ceiling| ceiling.score <= window.alpha);
    floor.map(Value::at_least).or_else(|| ceiling().map(Value::at_most))
}

/// A game of one role is searched with null windows alone, and one that succeeds must give its whole line.
#[inline]
pub(super) fn wants_whole_lines(context: &Context) -> bool {
    context.roles == 1
}

/// The table entry for a finished node.
#[inline]
pub(super) fn entry(value: Value, depth: Depth, best: Option<u16>, nodes: u64) -> Entry {
    let stored = |bound: Bound| {
        let says_something = bound.score.get().abs() != Score::INFINITY.get() && !(bound.proven && bound.reach > 0);
        says_something.then_some(StoredBound { score: bound.score.get(), proven: bound.proven })
    };
    Entry { best, ..Entry::new(stored(value.floor), stored(value.ceiling), depth.plies(), nodes) }
}

/// An entry that only says which move to try first.
pub(super) fn hint(key: Key, depth: Depth, place: u16, nodes: u64) -> Entry {
    Entry { best: key.stored_best(place), ..Entry::new(None, None, depth.plies(), nodes) }
}

/// What a node's window, or an earlier search of it, suggests that it will turn out as.
pub(super) fn expected_type(stored: Option<Entry>, window: Window) -> Option<NodeType> {
    match stored {
        _ if window.is_wide() => Some(NodeType::Principal),
        Some(Entry { floor: Some(floor), .. }) if floor.score >= window.beta.get() => Some(NodeType::Cut),
        Some(Entry { ceiling: Some(ceiling), .. }) if ceiling.score <= window.alpha.get() => Some(NodeType::All),
        _ => None,
    }
}
