//! Finds the cheap test that spares most of a shape's candidates their check.

use super::graph::{Effect, Graph, Node, NodeId};
use crate::rules::{Action, Op, Pattern, Stmt};

const MOST_STATEMENTS: usize = 500;

#[derive(Clone, Debug)]
pub enum Shortcut {
    /// After `effects`, all that can reject the move is that `threat` has a way, as an attack on the king has. It has
    /// none if it had none before the move, and the move put nothing that it looks for on a field that it looked at.
    Unthreatened { effects: Vec<Effect>, threat: Stmt },
    /// Unless `test` holds, as when a jump can go on, there is exactly one way, from `rest`.
    Unless { test: Stmt, rest: NodeId },
}

impl Shortcut {
    /// The shortcut for a shape that goes on at `rest`.
    pub fn find(graph: &Graph, rest: NodeId) -> Option<Self> {
        match graph.node(rest) {
            _ if graph.is_single(rest) => unthreatened(graph, rest),
            Node::Branch { test, fail, .. } if graph.is_single(*fail) && graph.is_total(*fail) => {
                Some(Self::Unless { test: test.clone(), rest: *fail })
            }
            _ => None,
        }
    }
}

fn unthreatened(graph: &Graph, mut node: NodeId) -> Option<Shortcut> {
    let mut effects = Vec::new();
    loop {
        node = match graph.node(node) {
            // Where it writes could depend on a variable that a diamond has set.
            Node::Do(Effect::Act(Action::PutAll(..), _), _) => return None,
            Node::Do(effect, next) => {
                effects.push(effect.clone());
                *next
            }
            Node::Branch { test, pass, fail: NodeId::FAIL } if graph.is_total(*pass) => {
                let Op::Not(threat) = test.op() else { return None };
                let is_simple =
                    threat.size() <= MOST_STATEMENTS && ignores_the_finger(threat) && only_looks_for_pieces(threat);
                return is_simple.then(|| Shortcut::Unthreatened { effects, threat: threat.clone() });
            }
            Node::Branch { pass, fail, .. } => graph.diamond(*pass, *fail)?.meeting,
            _ => return None,
        };
    }
}

fn ignores_the_finger(statement: &Stmt) -> bool {
    match statement.op() {
        Op::Find(_) => true,
        Op::Test(body) => ignores_the_finger(body),
        Op::Either(choices) => choices.iter().all(opens_with_find),
        _ => opens_with_find(statement),
    }
}

fn opens_with_find(statement: &Stmt) -> bool {
    let first = statement.parts().iter().find(|part| !matches!(part.op(), Op::Face(_) | Op::Rotate(_)));
    first.is_some_and(|first| matches!(first.op(), Op::Find(_)))
}

/// Whether a new way through the statement needs a field to come to match one of its patterns.
fn only_looks_for_pieces(statement: &Stmt) -> bool {
    let reads = statement.reads();
    match statement.op() {
        _ if reads.variables || reads.marks => false,
        _ if !reads.board => true,
        Op::Sequence(_) | Op::Either(_) | Op::Test(_) | Op::Repeat { .. } => {
            statement.op().children().into_iter().all(only_looks_for_pieces)
        }
        Op::Not(body) => matches!(body.op(), Op::PointsAt(Pattern::Pieces(_))),
        op => matches!(op, Op::Find(Pattern::Pieces(_)) | Op::PointsAt(Pattern::Pieces(_))),
    }
}
