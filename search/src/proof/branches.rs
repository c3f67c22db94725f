//! A node's children: how each stands, and what they add up to.

use plywood_game::{Children, Fault, Fingerprint, Move, Signature, Signing, State, Word};

use super::{Effort, Goal, Standing};
use crate::kernel::{Surroundings, final_score};
use crate::node::Task;
use crate::{Bound, Context, Depth, Value};

/// A move, and how its parent's mover stands after it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch {
    pub step: Move,
    pub flips: bool,
    pub standing: Standing,
    /// The number of bits in the count of the nodes spent on it.
    pub work: u8,
}

/// One good move reaches the goal, and all must fail for it to be missed. There is at least one.
#[inline]
pub(crate) fn total(each: impl Iterator<Item = Standing>) -> Standing {
    let (mut cheapest, mut sum) = (Effort::ENDLESS, 0);
    let (mut success, mut failure): (Option<Standing>, _) = (None, Standing::answered(false));
    for standing in each {
        match standing.answer() {
            None => {
                cheapest = cheapest.min(standing.to_prove);
                sum += u64::from(standing.to_refute.0);
            }
            Some(true)
                if success.is_some_and(|best| (!best.is_sure, best.reach) <= (!standing.is_sure, standing.reach)) => {}
            Some(true) => success = Some(standing),
            Some(false) => {
                (failure.is_sure, failure.reach) =
                    (failure.is_sure && standing.is_sure, failure.reach.max(standing.reach));
            }
        }
    }
    match success {
        None if sum > 0 => Standing::open(cheapest, Effort::finite(sum)),
        answer => {
            let answer = answer.unwrap_or(failure);
            Standing { reach: answer.reach.saturating_sub(1), ..answer }
        }
    }
}

/// The keys of a task's node and its children, which is what whoever goes on with it needs first.
pub(crate) fn keys_around(context: &Context, task: &Task) -> Vec<Signature> {
    let (game, state, goal, mut moves) = (&*context.game, task.state.as_state(), Goal::of(task), Vec::new());
    // A fault in the rules is left for the search to report.
    let _ = game.moves(state, &mut moves);
    let children = moves.into_iter().filter_map(|step| game.successor(state, step).ok());
    let key = |child: State<'_>| goal.for_child(child.mover() != state.mover()).key(context, child);
    children.map(|child| key(child.as_state())).chain([goal.key(context, state)]).collect()
}

/// Room to look at nodes in.
#[derive(Default)]
pub(crate) struct Examiner {
    moves: Vec<Move>,
    scratch: Vec<Move>,
    children: Vec<Word>,
    keys: Vec<Signature>,
}

impl Examiner {
    /// The answer, if the game is over. `trail` ends with the state's parent.
    pub fn ending(
        &mut self,
        context: &Context,
        state: State<'_>,
        trail: &[Signature],
        goal: Goal,
    ) -> Result<Option<Standing>, Fault> {
        let end = if context.game.is_over(state, &mut self.scratch)? {
            Some(Bound::certain(final_score(&*context.game, state)?))
        } else if trail.is_empty() && state.fingerprint() == context.record.state().fingerprint() {
            None
        } else {
            context.draw_at_any_depth(state, trail)?
        };
        Ok(end.map(|end| Standing::from_bound(end, goal.window().beta)))
    }

    /// Appends the branches of a state where the game is not over. `trail` ends with that state.
    #[inline]
    pub fn branches(
        &mut self,
        around: &mut Surroundings,
        (state, trail): (State<'_>, &[Signature]),
        goal: Goal,
        out: &mut Vec<Branch>,
    ) -> Result<(), Fault> {
        let (context, words) = (&*around.context, around.context.game.profile().state_words);
        self.moves.clear();
        context.game.expand(state, Signing::Signed, &mut self.moves, &mut self.children, 0)?;
        let children = Children::new(&self.children[..self.moves.len() * words], words);
        let flips = |child: State<'_>| child.mover() != state.mover();
        self.keys.clear();
        self.keys.extend(children.iter().map(|child| goal.for_child(flips(child)).key(context, child)));
        self.keys.iter().for_each(|&key| around.prefetch(key));
        for ((&step, &key), child) in self.moves.iter().zip(&self.keys).zip(children.iter()) {
            let (flips, goal) = (flips(child), goal.for_child(flips(child)));
            let draw = if child.has_ended() { None } else { around.context.draw_at_any_depth(child, trail)? };
            let stored = if child.has_ended() || draw.is_some() { None } else { around.probe(key) };
            let standing = match stored.and_then(Standing::from_entry) {
                Some(standing) => standing,
                None => first_look(around, (child, trail), draw, goal, &mut self.scratch)?,
            };
            around.work.nodes += 1;
            out.push(Branch {
                step,
                flips,
                standing: standing.flipped(flips),
                work: stored.map_or(0, |stored| stored.work),
            });
        }
        Ok(())
    }

    /// The line of an answer from one of its node's branches on, as far as the table has it. The side that reaches its
    /// goal takes the simplest way, and the other the hardest.
    pub fn line(
        &mut self,
        around: &mut Surroundings,
        (state, trail): (State<'_>, &[Signature]),
        mut goal: Goal,
        branches: &[Branch],
    ) -> Result<Vec<Fingerprint>, Fault> {
        let (mut state, mut trail, mut branches) = (state.to_buf(), trail.to_vec(), branches.to_vec());
        let (mut line, work) = (Vec::new(), around.work);
        while let Some(&Branch { step, flips, .. }) = telling(&branches, |&branch| branch) {
            (state, goal) = (around.context.game.successor(state.as_state(), step)?, goal.for_child(flips));
            let state = state.as_state();
            line.push(state.fingerprint());
            if line.len() >= Depth::MAX.plies().into() || self.ending(&around.context, state, &trail, goal)?.is_some() {
                break;
            }
            trail.push(state.signature());
            branches.clear();
            self.branches(around, (state, &trail), goal, &mut branches)?;
        }
        around.work = work;
        Ok(line)
    }
}

/// The branch that the line of an answer goes through, if the branches give an answer.
pub(super) fn telling<T>(each: &[T], branch: impl Fn(&T) -> Branch) -> Option<&T> {
    let answer = |item: &T| branch(item).standing.answer();
    let good = each.iter().filter(|item| answer(item) == Some(true));
    let simplest = good.min_by_key(|item| (!branch(item).standing.is_sure, branch(item).work));
    simplest.or_else(|| {
        each.iter().max_by_key(|item| branch(item).work).filter(|_| each.iter().all(|item| answer(item).is_some()))
    })
}

/// The open branch that is nearest to reaching the goal.
pub(crate) fn most_promising(each: impl Iterator<Item = Branch>) -> Option<Move> {
    each.min_by_key(|branch| branch.standing.to_prove).map(|branch| branch.step)
}

/// How a state stands that the table does not know: to refute it, every one of its moves must be.
#[inline]
fn first_look(
    around: &mut Surroundings,
    (state, trail): (State<'_>, &[Signature]),
    draw: Option<Bound>,
    goal: Goal,
    scratch: &mut Vec<Move>,
) -> Result<Standing, Fault> {
    let (context, window) = (&*around.context, goal.window());
    around.work.evaluations += 1;
    let moves = if state.has_ended() { 0 } else { context.game.count_moves(state, scratch)? };
    let end = if moves == 0 { Some(Bound::certain(final_score(&*context.game, state)?)) } else { draw };
    if let Some(end) = end {
        return Ok(Standing::from_bound(end, window.beta));
    }
    let known = context.endgame().map(|endgame| Value::within(endgame.bounds(state, window.alpha.worth())));
    if let Some(known) = known.filter(|known| known.settles(window)) {
        return Ok(Standing::answered(known.floor.score >= window.beta));
    }
    let standing = Standing::open(Effort(1), Effort::finite(moves as u64));
    // Going round in a circle is no way to win.
    if context.draws.repetitions.is_some() && context.repeatable(state, trail).contains(&state.signature()) {
        return Ok(Standing::open(Effort::LARGEST, Effort(1)).flipped(goal == Goal::AtLeastDraw));
    }
    Ok(standing)
}
