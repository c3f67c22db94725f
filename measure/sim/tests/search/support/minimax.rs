//! Plain minimax, written apart from the search: no pruning, no table and no ordering.

use plywood_game::{Payoff, Quiescence, Record, Role, Signature, StateBuf};

use super::Subject;

pub const WIN: i32 = 32_000;
const OPTIONAL_PLIES: u32 = 8;

pub fn one_move_later(score: i32, mover_changes: bool) -> i32 {
    let later = if score.abs() > 31_000 { score - score.signum() } else { score };
    if mover_changes { -later } else { later }
}

impl Subject {
    /// The value to this depth. A position that occurs twice from the root on is a draw, if the game has repetitions.
    pub fn minimax(&self, record: &Record, depth: u32) -> i32 {
        self.value(record, depth, &mut Vec::new())
    }

    fn value(&self, record: &Record, depth: u32, path: &mut Vec<Signature>) -> i32 {
        let (game, state) = (&*self.game, record.state());
        if let Some(payoff) = record.payoff(game, state.mover().unwrap_or(Role(0))).unwrap() {
            return match payoff {
                Payoff::Win => WIN,
                Payoff::Loss => -WIN,
                Payoff::Draw => 0,
                Payoff::Points(points) => points.into(),
            };
        }
        if game.profile().draws.repetitions.is_some() && path.contains(&state.signature()) {
            return 0;
        }
        if depth == 0 {
            return self.quiet_value(&state.to_buf(), 0);
        }
        let mut moves = Vec::new();
        game.moves(state, &mut moves).unwrap();
        path.push(state.signature());
        let each = moves.into_iter().map(|step| {
            let mut child = record.clone();
            child.play(game, step).unwrap();
            one_move_later(self.value(&child, depth - 1, path), child.state().mover() != state.mover())
        });
        let best = each.max().unwrap();
        path.pop();
        best
    }

    fn quiet_value(&self, state: &StateBuf, ply: u32) -> i32 {
        let (game, state) = (&*self.game, state.as_state());
        let record = Record::new(state.to_buf());
        if game.is_over(state, &mut Vec::new()).unwrap() || game.is_dead(state).unwrap() {
            return self.value(&record, 0, &mut Vec::new());
        }
        let (calm, standing) =
            (self.advisor.knowledge.quiescence(state), self.advisor.knowledge.evaluate(state).unwrap());
        if calm == Quiescence::Quiet || (calm == Quiescence::Optional && ply >= OPTIONAL_PLIES) {
            return standing;
        }
        let mut moves = Vec::new();
        game.moves(state, &mut moves).unwrap();
        let children = moves.into_iter().map(|step| game.successor(state, step).unwrap());
        let followed = children
            .filter(|child| calm == Quiescence::Forced || self.advisor.knowledge.is_noisy(state, child.as_state()));
        let scores = followed
            .map(|child| one_move_later(self.quiet_value(&child, ply + 1), child.as_state().mover() != state.mover()));
        scores.chain((calm == Quiescence::Optional).then_some(standing)).max().unwrap()
    }
}
