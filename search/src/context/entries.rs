//! How nodes use the table: their keys, draws, and what is stored and believed.
//!
//! # Proofs and history
//!
//! Draws by repetition or by the clock make a value depend on the path. A history can only move a value toward the
//! draw, which gives three rules:
//!
//! - A proven bound that rests on such a draw above its node (see [`Bound::reach`]) is not stored.
//! - A stored proof of a win or a loss is used only if the clock leaves time for it.
//! - Positions from before the root that would end the game by recurring are mixed into every key.
//!
//! Under the first rule, proving a draw takes exponential time. But a shortest win repeats nothing, so a move clock alone
//! gives the same values. Where the search is deep enough to see the clock run out, it therefore ignores repetitions
//! and puts the clock into the key, and its proofs hold on any path.

use plywood_game::{DrawRules, Fault, Record, Signature, State};
use plywood_table::{Entry, StoredBound};

use super::Context;
use crate::folding::Key;
use crate::{Bound, Depth, Score, Value, Window};

impl Context {
    /// The signature of [`Context::locate`].
    #[inline]
    pub(crate) fn key(&self, state: State<'_>, trail: &[Signature], depth: Depth) -> Signature {
        self.locate(state, trail, depth).signature
    }

    /// A node's key in the table. `trail` ends with its parent.
    #[inline]
    pub(crate) fn locate(&self, state: State<'_>, trail: &[Signature], depth: Depth) -> Key {
        let Key { signature: key, orientation } = self.position_key(state);
        let signature = if self.clock_decides(state, depth) && state.clock() > 0 {
            key ^ Signature(state.clock().into()).scrambled()
        } else if !self.options.reproducible || self.is_puzzle {
            key
        } else {
            let circumstances = Signature(u64::from(state.clock()) << 8 | u64::from(depth.plies())).scrambled();
            self.repeatable(state, trail).iter().fold(key ^ circumstances, |key, earlier| key ^ earlier.scrambled())
        };
        Key { signature, orientation }
    }

    /// The part of a key that does not depend on the path.
    #[inline]
    pub(crate) fn position_key(&self, state: State<'_>) -> Key {
        if !self.folds {
            return Key { signature: state.signature() ^ self.salt, orientation: None };
        }
        let folded = self.game.fold(state);
        Key { signature: folded.signature ^ self.salt, orientation: Some(folded.orientation) }
    }

    /// Whether every reversible line from a node reaches the move clock's limit before the horizon.
    #[inline]
    pub(crate) fn clock_decides(&self, state: State<'_>, depth: Depth) -> bool {
        self.draws.clock.is_some_and(|limit| state.clock().saturating_add(depth.plies().into()) >= limit)
            && !self.options.reproducible
    }

    /// The part of the trail that a state could repeat. For a puzzle, that is taken to be the parent alone.
    #[inline]
    pub(crate) fn repeatable<'t>(&self, state: State<'_>, trail: &'t [Signature]) -> &'t [Signature] {
        &trail[trail.len().saturating_sub(if self.is_puzzle { 1 } else { state.clock().into() })..]
    }

    /// The draw that history or material makes of a state, if it still has moves.
    ///
    /// Within the search one repetition is a draw: whoever could do better the second time could have done so the first.
    #[inline]
    pub(crate) fn draw(&self, state: State<'_>, trail: &[Signature], depth: Depth) -> Result<Option<Bound>, Fault> {
        self.draw_given(state, trail, self.clock_decides(state, depth))
    }

    /// The same for a search with no horizon.
    #[inline]
    pub(crate) fn draw_at_any_depth(&self, state: State<'_>, trail: &[Signature]) -> Result<Option<Bound>, Fault> {
        self.draw_given(state, trail, self.draws.clock.is_some())
    }

    #[inline]
    fn draw_given(&self, state: State<'_>, trail: &[Signature], clock_decides: bool) -> Result<Option<Bound>, Fault> {
        let reaching = |plies: usize| {
            Ok(Some(Bound { reach: plies.min(u8::MAX.into()) as u8, ..Bound::certain(Score::default()) }))
        };
        if self.draws.repetitions.is_some() && state.clock() > 0 {
            if !clock_decides
                && let Some(back) =
                    self.repeatable(state, trail).iter().rev().position(|&earlier| earlier == state.signature())
            {
                return reaching(back + 1);
            }
            if self.last_chances.contains(&state.signature()) {
                return reaching(0);
            }
        }
        if self.draws.clock.is_some_and(|limit| state.clock() >= limit) {
            return reaching(if clock_decides { 0 } else { state.clock().into() });
        }
        if self.draws.dead_positions && self.game.is_dead(state)? { reaching(0) } else { Ok(None) }
    }

    /// What an entry says of a node, if that settles it.
    #[inline]
    pub(crate) fn cutoff(&self, stored: Entry, state: State<'_>, depth: Depth, window: Window) -> Option<Value> {
        let guesses_will_do = stored.depth >= depth.plies() && !window.wants_proof();
        let unkeyed_clock = if self.clock_decides(state, depth) { 0 } else { state.clock() };
        let usable = |bound, sense| self.usable(bound, sense, guesses_will_do, unkeyed_clock);
        let floor = usable(stored.floor, 1).filter(|floor| floor.score >= window.beta && !self.is_solitaire);
        let ceiling = || usable(stored.ceiling, -1).filter(|ceiling| ceiling.score <= window.alpha);
        floor.map(Value::at_least).or_else(|| ceiling().map(Value::at_most))
    }

    /// A stored bound, if it can stand in for a search. `sense` is 1 for a floor and -1 for a ceiling.
    #[inline]
    pub(crate) fn usable(
        &self,
        stored: Option<StoredBound>,
        sense: i16,
        guesses_will_do: bool,
        clock: u16,
    ) -> Option<Bound> {
        let StoredBound { score, proven } = stored?;
        let score = Score::new(score.into());
        if !proven {
            return guesses_will_do.then_some(Bound::guessed(score));
        }
        let has_time =
            |limit: u16| clock == 0 || score.distance().is_some_and(|plies| clock.saturating_add(plies) <= limit);
        (sense * score.get() <= 0 || self.draws.clock.is_none_or(has_time)).then_some(Bound::certain(score))
    }
}

/// The size of a subtree, as [`Entry::work`] has it.
#[inline]
pub(crate) fn work_bits(nodes: u64) -> u8 {
    (u64::BITS - nodes.leading_zeros()) as u8
}

/// The table entry for a finished node.
#[inline]
pub(crate) fn entry(value: Value, depth: Depth, best: Option<u16>, nodes: u64) -> Entry {
    let stored = |bound: Bound| {
        let says_something = bound.score.get().abs() != Score::INFINITY.get() && !(bound.proven && bound.reach > 0);
        says_something.then_some(StoredBound { score: bound.score.get(), proven: bound.proven })
    };
    Entry {
        floor: stored(value.floor),
        ceiling: stored(value.ceiling),
        depth: depth.plies(),
        best,
        work: work_bits(nodes),
        foreign: false,
    }
}

/// When every move is searched as a root of its own, the position itself is part of the past.
pub(super) fn last_chances(record: &Record, draws: DrawRules, includes_current: bool) -> Vec<Signature> {
    let mut past = record.earlier().to_vec();
    past.extend(includes_current.then(|| record.state().signature()));
    past.sort();
    let is_due = |run: &&[Signature]| draws.repetitions.is_some_and(|limit| run.len() + 1 >= limit.into());
    past.chunk_by(|one, other| one == other).filter(is_due).map(|run| run[0]).collect()
}
