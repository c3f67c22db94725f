//! The last few moves of a game: a recursive null-window search with no table, no signatures and no frames.
//!
//! It cannot pause, so it gives up on a subtree that turns out to be large, and leaves that to the frames.

use plywood_game::{Children, Endgame, Fault, Game, Move, Outlook, Signing, State, Word};

use crate::context::Context;
use crate::score::Window;
use crate::{Bound, Depth, Score, Value, Work};

/// With at most this many moves left, the table costs more than it saves.
pub(super) const MOST_MOVES_LEFT: u16 = 7;
/// With fewer moves left than this, so does ranking them.
const LEAST_RANKED: u16 = 3;
/// With fewer than this, so does asking for bounds, until the last move.
const LEAST_BOUNDED: u16 = 4;
const MOST_NODES: u64 = 8192;
/// Passes make a game last longer than the moves that are left.
const MOST_PLIES: usize = 24;

/// With more moves to choose from, it does not. The solver has no history heuristic, so that depends on the facts' order.
#[inline]
pub(super) fn most_choices(is_ranked: bool) -> usize {
    if is_ranked { MOST_MOVES_LEFT.into() } else { 4 }
}

#[derive(Clone)]
struct Ply {
    moves: Vec<Move>,
    children: Vec<Word>,
    outlooks: Vec<Outlook>,
}

pub(super) struct EndgameSolver(Vec<Ply>);

struct Run<'a> {
    game: &'a dyn Game,
    endgame: Option<&'a dyn Endgame>,
    state_words: usize,
    nodes: u64,
    evaluations: u64,
    fault: Option<Fault>,
}

impl EndgameSolver {
    pub fn new() -> Self {
        Self(vec![Ply { moves: Vec::new(), children: Vec::new(), outlooks: Vec::new() }; MOST_PLIES])
    }

    /// Proves on which side of a null window a state is, unless that takes too many nodes or too much depth.
    pub fn test(
        &mut self,
        (context, work): (&Context, &mut Work),
        state: State<'_>,
        (depth, window): (Depth, Window),
        moves_left: u16,
    ) -> Result<Option<Value>, Fault> {
        let (game, endgame) = (&*context.game, context.facts.endgame());
        let mut run =
            Run { game, endgame, state_words: game.profile().state_words, nodes: 0, evaluations: 0, fault: None };
        let score = run.test(state, window, moves_left, &mut self.0[..MOST_PLIES.min(depth.plies().into())]);
        // The caller has counted the first node.
        work.nodes += run.nodes - 1;
        work.evaluations += run.evaluations;
        let side = |score| if score >= window.beta { Value::at_least } else { Value::at_most };
        run.fault.map_or_else(|| Ok(score.map(|score| side(score)(Bound::certain(score)))), Err)
    }
}

/// The place of the highest rank, which is then marked as tried.
#[inline]
fn take_best(outlooks: &mut [Outlook]) -> usize {
    let keys = outlooks.iter().zip(0..).map(|(outlook, place): (_, i64)| i64::from(outlook.rank) << 32 | place);
    let place = keys.fold(i64::MIN, i64::max) as u32 as usize;
    outlooks[place].rank = i32::MIN;
    place
}

impl Run<'_> {
    /// A floor if it is at least beta, and otherwise a ceiling.
    #[inline(always)]
    fn test(&mut self, state: State<'_>, window: Window, moves_left: u16, plies: &mut [Ply]) -> Option<Score> {
        self.nodes += 1;
        if state.has_ended() {
            return self.final_score(state);
        }
        if let Some(endgame) = self.endgame.filter(|_| moves_left <= 1 || moves_left >= LEAST_BOUNDED) {
            let known = Value::within(endgame.bounds(state, window.alpha.worth()));
            if known.settles(window) {
                self.evaluations += 1;
                return Some(if known.floor.score >= window.beta { known.floor.score } else { known.ceiling.score });
            }
        }
        self.test_children(state, window, moves_left, plies)
    }

    fn test_children(&mut self, state: State<'_>, window: Window, moves_left: u16, plies: &mut [Ply]) -> Option<Score> {
        let (ply, deeper) = plies.split_first_mut()?;
        ply.moves.clear();
        self.noting(self.game.expand(state, Signing::Unsigned, &mut ply.moves, &mut ply.children, 0))?;
        let count = ply.moves.len();
        if count == 0 {
            return self.final_score(state);
        }
        let children = Children::new(&ply.children[..count * self.state_words], self.state_words);
        let mut best = -Score::INFINITY;
        if count == 1 || moves_left < LEAST_RANKED {
            for place in 0..count {
                best = best.max(self.test_child(state, children.get(place), window, moves_left, deeper)?);
                if best >= window.beta {
                    break;
                }
            }
            return Some(best);
        }
        ply.outlooks.clear();
        ply.outlooks.resize(count, Outlook::default());
        self.noting(self.rank(state, children, &mut ply.outlooks, &mut ply.moves))?;
        for _ in 0..count {
            let place = take_best(&mut ply.outlooks);
            best = best.max(self.test_child(state, children.get(place), window, moves_left, deeper)?);
            if best >= window.beta {
                break;
            }
        }
        Some(best)
    }

    /// Without knowledge, the fewest replies go first. The least rank is kept for the moves that have been tried.
    #[inline]
    fn rank(
        &self,
        parent: State<'_>,
        children: Children<'_>,
        outlooks: &mut [Outlook],
        scratch: &mut Vec<Move>,
    ) -> Result<(), Fault> {
        if let Some(endgame) = self.endgame.filter(|endgame| endgame.has_ranks()) {
            endgame.survey(parent, children, outlooks)?;
            outlooks.iter_mut().for_each(|outlook| outlook.rank = outlook.rank.max(i32::MIN + 1));
            return Ok(());
        }
        for (child, outlook) in children.iter().zip(outlooks) {
            outlook.rank = -(self.game.count_moves(child, scratch)? as i32);
        }
        Ok(())
    }

    #[inline(always)]
    fn test_child(
        &mut self,
        parent: State<'_>,
        child: State<'_>,
        window: Window,
        moves_left: u16,
        plies: &mut [Ply],
    ) -> Option<Score> {
        let flips = child.mover() != parent.mover();
        if self.nodes >= MOST_NODES {
            return None;
        }
        Some(self.test(child, window.for_child(flips), moves_left.saturating_sub(1), plies)?.for_parent(flips))
    }

    #[inline]
    fn final_score(&mut self, state: State<'_>) -> Option<Score> {
        self.evaluations += 1;
        self.noting(Score::at_end(self.game, state))
    }

    /// Keeps a fault aside, so that every call returns in a register.
    #[inline]
    fn noting<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.fault = Some(fault)).ok()
    }
}
