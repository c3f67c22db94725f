//! How much of a depth-first search is left, by Knuth's estimate: the children to come are like those so far.

use plywood_table::Keyed;
use serde::{Deserialize, Serialize};

use super::node_type::NodeType;

/// The nodes of one subtree that is being searched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Forecast {
    pub(crate) done: u64,
    pub(crate) left: u64,
    /// The children of its root that are not settled.
    pub(crate) open_moves: u16,
}

/// An unfinished node.
pub(crate) struct Level {
    /// Without one, its parent's decides.
    pub expects: Option<NodeType>,
    /// Those of its settled children.
    pub nodes: u64,
    pub settled: u16,
    pub waiting: usize,
    /// The child that is being searched has another mover.
    pub flips: bool,
}

/// How a kernel stands.
#[derive(Default)]
pub(crate) struct Stack {
    /// From the task's own node down.
    pub levels: Vec<Level>,
    /// Entries that would lead a new search down the same moves.
    pub hints: Vec<Keyed>,
}

impl Level {
    /// Given the forecasts of the children that are being searched.
    pub fn forecast(&self, expects: NodeType, children: &[Forecast]) -> Forecast {
        let begun =
            || children.iter().filter(|child| child.done > 0).map(|child| [child.done as f64, child.left as f64]);
        let done = self.nodes as f64 + begun().map(|[done, _]| done).sum::<f64>();
        let (left, count) = (begun().map(|[_, left]| left).sum::<f64>(), begun().count());
        let known = f64::from(self.settled) + begun().map(|[done, left]| done / (done + left)).sum::<f64>();
        // Less than a whole child is no measure of the others: the error would multiply at every level above.
        let typical = done / (known.max(1.0) + expects.weight_of_eldest() as f64 - 1.0);
        let unbegun = (self.waiting + children.len() - count) as f64;
        let left = match (expects, self.settled) {
            (NodeType::Cut, 0) => left + 0.05 * unbegun * typical,
            // One of the children that are left is likely to cut it off.
            (NodeType::Cut, _) => left / (count as f64).sqrt().max(1.0) + 0.4 * unbegun * typical,
            _ => left + unbegun * typical,
        };
        Forecast { done: done as u64, left: left as u64, open_moves: (self.waiting + children.len()) as u16 }
    }
}

impl Forecast {
    /// Of a kernel's stack, whose lowest node is expected to be of this type.
    pub(crate) fn of(levels: &[Level], expects: NodeType) -> Self {
        let Some((level, deeper)) = levels.split_first() else { return Self::default() };
        let expects = level.expects.unwrap_or(expects);
        level.forecast(expects, &[Self::of(deeper, expects.of_child(level.settled == 0, level.flips))])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uniform_tree_is_forecast_exactly() {
        // Two levels of ten children over subtrees of 100 nodes, with 3 and then 4 of them done.
        let level = |nodes, settled: u16| Level {
            expects: Some(NodeType::Independent),
            waiting: 9 - usize::from(settled),
            flips: false,
            nodes,
            settled,
        };
        let forecast = Forecast::of(&[level(3000, 3), level(400, 4)], NodeType::Cut);
        assert_eq!((forecast.done, (forecast.left + 5) / 10, forecast.open_moves), (3400, 660, 7));
    }
}
