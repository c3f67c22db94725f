//! Checks compiled code against the prover.

use plywood_game::{Fault, Goal, InputError, Move, Role, RoleMoves, Ruleset, State, StateBuf};

use crate::backend::Lane;
use crate::game::Gdl;
use crate::term::Term;

fn agree<T: PartialEq + std::fmt::Debug>(
    what: &str,
    compiled: T,
    proved: T,
    at: impl FnOnce() -> String,
) -> Result<(), InputError> {
    if compiled == proved {
        return Ok(());
    }
    Err(InputError::new(format!("{what}: compiled code has {compiled:?} and the prover {proved:?}, in {}", at())))
}

fn goals(game: &dyn Ruleset, state: State<'_>) -> Result<Vec<Option<Goal>>, Fault> {
    (0..game.profile().roles.len() as u8).map(|role| game.goal(state, Role(role))).collect()
}

impl Gdl {
    /// Plays a bit-sliced game from each start for at most `steps` steps, and replays it move by move on the one-state
    /// code and on `prover`. It gives the steps that were checked, or the first thing that differs.
    pub fn audit(&self, prover: &Self, starts: &[State<'_>], steps: usize, seed: u64) -> Result<usize, InputError> {
        let (lanes, universe) = self.machine.backend.trace(starts, steps, seed)?;
        for (lane, start) in lanes.iter().zip(starts) {
            self.replay(&**prover.game(), start.to_buf(), lane, &universe, steps)?;
        }
        Ok(lanes.iter().map(|lane| lane.steps.len()).sum())
    }

    fn replay(
        &self,
        prover: &dyn Ruleset,
        mut state: StateBuf,
        lane: &Lane,
        universe: &[Term],
        steps: usize,
    ) -> Result<(), InputError> {
        let (game, mut lists) = (&**self.game(), [RoleMoves::default(), RoleMoves::default()]);
        let mut proved = prover.decode(&game.encode(state.as_state()))?;
        for index in 0..steps.min(lane.steps.len() + 1) {
            let (now, proved_now) = (state.as_state(), proved.as_state());
            let at = || game.position_text(now);
            game.role_moves(now, &mut lists[0])?;
            prover.role_moves(proved_now, &mut lists[1])?;
            for role in (0..game.profile().roles.len() as u8).map(Role) {
                agree("the moves", game.choices(now, role)?, prover.choices(proved_now, role)?, at)?;
            }
            let counts = lane.steps.get(index).iter().flat_map(|step| &step.choices).map(|choice| choice.1).collect();
            let proved_counts: Vec<_> = lists[1].iter().map(|role| role.1.len()).collect();
            agree("a lane's numbers of moves", counts, proved_counts, at)?;
            let Some(step) = lane.steps.get(index) else {
                let proved_goals = goals(prover, proved_now)?;
                let points = proved_goals.iter().map(|goal| goal.unwrap_or(Goal::WORST).points().into()).collect();
                agree("a lane's goals", &lane.points, &Some(points), at)?;
                return agree("the goals", goals(game, now)?, proved_goals, at);
            };
            let [own, provers] = lists.each_ref().map(|list| {
                let mut each = list.iter().zip(&step.choices);
                each.try_fold(Move::NONE, |joint, (role, choice)| Some(joint.join(*role.1.get(choice.0)?)))
                    .ok_or(Fault::IllegalMove)
            });
            let (next, proved_next) = (game.successor(now, own?)?, prover.successor(proved_now, provers?)?);
            let after = |game: &dyn Ruleset, next: &StateBuf| {
                (game.position_text(next.as_state()), next.as_state().fingerprint())
            };
            agree("the next state", after(game, &next), after(prover, &proved_next), at)?;
            let mut facts =
                [step.facts.iter().map(|&fact| universe[fact]).collect(), self.machine.backend.facts(next.as_state())];
            facts.iter_mut().for_each(|facts: &mut Vec<_>| facts.sort_unstable());
            agree("a lane's next state", &facts[0], &facts[1], at)?;
            (state, proved) = (next, proved_next);
        }
        Ok(())
    }
}
