//! How long a node would take with a processor for every child and free messages (Kuszmaul's critical path).

use crate::algorithm::{Attempt, Effect};

/// Its times are in nodes, from when the node was entered.
pub(super) struct CriticalPath {
    /// When a child can start.
    free_at: u64,
    /// The places of the children to search again, and when each search can start.
    again: Vec<(u16, u64)>,
    pub length: u64,
}

impl CriticalPath {
    /// For a node under which one kernel has searched so many nodes already.
    pub fn after(nodes: u64) -> Self {
        Self { free_at: nodes, again: Vec::new(), length: nodes }
    }

    /// Takes in a child's own critical path. `is_awaited` is whether its brothers could not start without it.
    pub fn add(&mut self, attempt: Attempt, nodes: u64, effect: Effect, is_awaited: bool) {
        let earlier = self.again.extract_if(.., |again| again.0 == attempt.place).next();
        let end = earlier.map_or(self.free_at, |again| again.1).saturating_add(nodes);
        // A cutoff does not wait for the brothers.
        self.length = if effect == Effect::Cutoff { end } else { self.length.max(end) };
        match effect {
            Effect::Again { .. } => self.again.push((attempt.place, end)),
            _ if is_awaited => self.free_at = end,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use plywood_game::Move;

    use super::*;

    /// Of children that come as their place, their nodes and their effect. The first is awaited.
    fn length(children: &[(u16, u64, Effect)]) -> u64 {
        let mut path = CriticalPath::after(1);
        for &(place, nodes, effect) in children {
            path.add(Attempt::test(Move(0), place), nodes, effect, place == 0);
        }
        path.length
    }

    #[test]
    fn young_brothers_run_side_by_side_after_the_eldest() {
        let (eldest, long) = ((0, 100, Effect::Best), (1, 30, Effect::Refuted));
        assert_eq!(length(&[eldest, long, (2, 20, Effect::Refuted)]), 131);
        assert_eq!(length(&[eldest, long, (2, 20, Effect::Cutoff)]), 121);
        assert_eq!(length(&[eldest, (2, 20, Effect::Again { wide: true }), long, (2, 40, Effect::Best)]), 161);
    }
}
