//! A look at all of a node's children before any is searched.
//!
//! A child that the table or the endgame knowledge already settles may cut the node off (an enhanced transposition
//! cutoff), or need no search. The others are ranked.

use plywood_game::{Children, Fault, Move, Outlook, Signature, State, Word};

use super::Surroundings;
use super::alphabeta::final_score;
use super::ordering::{Killers, Promise, Ranked};
use super::solver::MOST_MOVES_LEFT;
use crate::tally::{Attempt, Ruling, Tally};
use crate::{Bound, Depth, Value};

/// The node to survey.
pub(super) struct Subject<'a> {
    pub state: State<'a>,
    /// It ends with the node.
    pub trail: &'a [Signature],
    pub moves: &'a [Move],
    pub depth: Depth,
    /// If the search sees the end of the game.
    pub moves_left: Option<u16>,
    pub hint: Option<u16>,
    pub killers: &'a Killers,
}

#[derive(Default)]
pub(super) struct Survey {
    /// The node's children, which the caller writes.
    pub children: Vec<Word>,
    outlooks: Vec<Outlook>,
    keys: Vec<Signature>,
    scratch: Vec<Move>,
}

impl Survey {
    /// Appends the moves that need a search to `order`, unsorted, until the tally is cut.
    #[inline]
    pub fn run(
        &mut self,
        around: &mut Surroundings,
        node: &Subject<'_>,
        tally: &mut Tally,
        order: &mut Vec<Ranked>,
    ) -> Result<(), Fault> {
        let (context, words) = (&*around.context, around.context.game.profile().state_words);
        let children = Children::new(&self.children[..node.moves.len() * words], words);
        // A wide window is always searched, to get its line.
        let (foresees, depth) = (!tally.window.is_wide(), node.depth.less_one());
        let are_stored = node.moves_left.is_none_or(|left| left > MOST_MOVES_LEFT + 1);
        self.keys.clear();
        if let Some(table) = around.table.as_ref().filter(|_| foresees && are_stored) {
            self.keys.extend(children.iter().map(|child| context.key(child, node.trail, depth)));
            self.keys.iter().for_each(|&key| table.prefetch(key));
        }
        self.outlooks.clear();
        if let Some(endgame) = node.moves_left.and_then(|_| context.endgame()) {
            self.outlooks.resize(node.moves.len(), Outlook::default());
            endgame.survey(node.state, children, &mut self.outlooks)?;
        }
        for (place, (&step, child)) in node.moves.iter().zip(children.iter()).enumerate() {
            let outlook = self.outlooks.get(place);
            if foresees {
                let attempt =
                    Attempt { flips: child.mover() != node.state.mover(), ..Attempt::test(step, place as u16) };
                let window = tally.child_window(attempt);
                let mut known =
                    outlook.map(|outlook| Value::within(outlook.bounds)).filter(|known| known.settles(window));
                if child.has_ended() {
                    known = Some(Value::exactly(Bound::certain(final_score(&*around.context.game, child)?)));
                } else if known.is_none()
                    && let Some(stored) = self.keys.get(place).and_then(|&key| around.probe(key))
                    && around.context.draw(child, node.trail, depth)?.is_none()
                {
                    known = around.context.cutoff(stored, child, depth, window);
                }
                match known.map(|known| tally.foresee(attempt, known)) {
                    Some(Ruling::Cutoff) => return Ok(()),
                    Some(Ruling::Refuted) => continue,
                    _ => {}
                }
            }
            let promise = match outlook {
                _ if node.hint == Some(place as u16) => Promise::GREATEST,
                Some(outlook) => Promise(outlook.rank),
                None => {
                    Promise::of(&around.context, (node.state, child), (node.depth, tally.window), &mut self.scratch)?
                }
            };
            order.push(Ranked::new(promise, node.killers.credit(&around.history, node.depth, step), place));
        }
        Ok(())
    }
}
