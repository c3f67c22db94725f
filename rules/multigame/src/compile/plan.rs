//! Splits the ways through `main` into *shapes*, and plans how to list the moves of each as a set.
//!
//! A shape is one path through the rules' choices, such as "a pawn steps ahead". A move is a shape and the fields that
//! the path chose. Listing filters a bitboard of fields for each shape; playing runs the shape's script unchecked.

use plywood_game::Role;

use super::abi::MOST_FIELDS;
use super::graph::{Effect, Graph, Node, NodeId, Spread};
use super::lookahead::{Changes, look_ahead};
use super::reach::{pieces_at_end, pieces_if_it_holds};
use super::shortcut::Shortcut;
use crate::geometry::{Direction, Field};
use crate::rules::{Op, PieceSet, Stmt};

/// How many paths one player's rules are split into before the rest is left to backtracking.
pub const MOST_FORKS: usize = 300;
/// The same for rules that make too much code with that many.
pub const FEW_FORKS: usize = 20;
const LONGEST_SCRIPT: usize = 200;

#[derive(Clone, Debug)]
pub enum Instruction {
    /// Puts the finger on the move's next field.
    Choose,
    Step(Direction),
    Do(Effect),
    /// One of these is under the finger.
    Know(PieceSet),
}

#[derive(Clone, Debug)]
pub struct Shape {
    pub mover: Role,
    pub script: Vec<Instruction>,
    /// Where the rules go on after the script.
    pub rest: NodeId,
    /// A listed move is only a candidate: `rest` may have no way, or several.
    pub needs_check: bool,
    pub shortcut: Option<Shortcut>,
}

#[derive(Clone, Copy, Debug)]
pub struct ShapeId(pub usize);

#[derive(Debug)]
pub enum Plan {
    All(Vec<Plan>),
    If(Stmt, Box<Plan>, Box<Plan>),
    Run(Vec<Instruction>, Box<Plan>),
    /// For each field of the spread that passes each filter, that filter's plan.
    Each(Spread, Vec<(Stmt, Plan)>),
    List(ShapeId),
}

#[derive(Clone, Default)]
struct Path {
    script: Vec<Instruction>,
    fields: usize,
    /// The loop heads and choices passed, so that a loop is not unrolled.
    passed: Vec<NodeId>,
}

impl Path {
    fn push(&mut self, instruction: Instruction) {
        if let Instruction::Do(Effect::Permute(second)) = &instruction
            && let Some(Instruction::Do(Effect::Permute(first))) = self.script.last_mut()
        {
            *first = compose(first, second).into();
        } else {
            self.script.push(instruction);
        }
    }
}

fn compose(first: &[(Field, Field)], second: &[(Field, Field)]) -> Vec<(Field, Field)> {
    let moved =
        |pairs: &[(Field, Field)], field| pairs.iter().find(|pair| pair.0 == field).map_or(field, |pair| pair.1);
    let sources: std::collections::BTreeSet<Field> = first.iter().chain(second).map(|pair| pair.0).collect();
    sources.into_iter().map(|from| (from, moved(second, moved(first, from)))).collect()
}

/// A path that is being followed for a whole set of fields at once.
#[derive(Clone, Default)]
struct SetPath {
    path: Path,
    /// The part of the script that comes after the fields were chosen.
    since_choice: Vec<Instruction>,
    filter: Vec<Stmt>,
    changes: Changes,
}

impl SetPath {
    fn push(&mut self, instruction: Instruction) {
        self.since_choice.push(instruction.clone());
        self.path.push(instruction);
    }
}

pub struct Planner<'a> {
    pub graph: &'a Graph,
    pub shapes: &'a mut Vec<Shape>,
    pub mover: Role,
    pub anything: PieceSet,
    pub forks_left: usize,
}

impl Planner<'_> {
    pub fn plan(mut self, main: NodeId) -> Plan {
        self.with_one_finger(main, Path::default())
    }

    fn may_fork(&mut self, ways: usize, node: NodeId, path: &mut Path) -> bool {
        if ways > self.forks_left || path.passed.contains(&node) {
            return false;
        }
        self.forks_left -= ways.saturating_sub(1);
        path.passed.push(node);
        true
    }

    /// A branch with a dead side is a filter. Any other is worth a fork only if it leads to a choice.
    fn may_branch(&mut self, node: NodeId, sides: [NodeId; 2], path: &mut Path) -> bool {
        sides.contains(&NodeId::FAIL) || (!self.graph.is_single(node) && self.may_fork(2, node, path))
    }

    fn list(&mut self, mut path: Path, mut rest: NodeId, needs_check: bool) -> Plan {
        // Effects in the script are compiled with all that the path knows about the pieces.
        while let Node::Do(effect, next) = self.graph.node(rest)
            && path.script.len() < LONGEST_SCRIPT
            && self.graph.height(rest).is_some()
        {
            path.push(Instruction::Do(effect.clone()));
            rest = *next;
        }
        let shortcut = Shortcut::find(self.graph, rest).filter(|_| needs_check);
        self.shapes.push(Shape { mover: self.mover, script: path.script, rest, needs_check, shortcut });
        Plan::List(ShapeId(self.shapes.len() - 1))
    }

    fn with_one_finger(&mut self, node: NodeId, mut path: Path) -> Plan {
        let graph = self.graph;
        let certain = graph.is_single(node) && graph.is_total(node);
        if certain || path.script.len() >= LONGEST_SCRIPT {
            return self.list(path, node, !certain);
        }
        match graph.node(node) {
            Node::Fail => Plan::All(Vec::new()),
            Node::Jump(next) if self.may_fork(1, node, &mut path) => self.with_one_finger(*next, path),
            Node::Do(effect, next) => self.run(Instruction::Do(effect.clone()), *next, path),
            Node::Step(direction, next) => {
                let stays_on_board = Stmt::from(Op::Step).facing(*direction);
                let then = self.run(Instruction::Step(*direction), *next, path);
                Plan::If(stays_on_board, Box::new(then), Box::new(Plan::All(Vec::new())))
            }
            Node::Branch { test, pass, fail } if self.may_branch(node, [*pass, *fail], &mut path) => {
                let then = self.run(Instruction::Know(pieces_if_it_holds(test, self.anything)), *pass, path.clone());
                Plan::If(test.clone(), Box::new(then), Box::new(self.with_one_finger(*fail, path)))
            }
            Node::Choice(choices) if self.may_fork(choices.len(), node, &mut path) => {
                Plan::All(choices.iter().map(|&choice| self.with_one_finger(choice, path.clone())).collect())
            }
            Node::Spread(spread, next) if path.fields < MOST_FIELDS => {
                path.fields += 1;
                path.push(Instruction::Choose);
                let mut set = SetPath { path, ..SetPath::default() };
                set.push(Instruction::Know(pieces_at_end(&spread.query, self.anything, self.anything)));
                let mut plans = Vec::new();
                self.with_a_set(*next, set, &mut plans);
                Plan::Each(spread.clone(), plans)
            }
            _ => self.list(path, node, true),
        }
    }

    fn run(&mut self, instruction: Instruction, next: NodeId, mut path: Path) -> Plan {
        path.push(instruction.clone());
        Plan::Run(vec![instruction], Box::new(self.with_one_finger(next, path)))
    }

    /// Follows the rules for as long as the fields can stay a set.
    fn with_a_set(&mut self, mut node: NodeId, mut set: SetPath, plans: &mut Vec<(Stmt, Plan)>) {
        let graph = self.graph;
        while set.path.script.len() < LONGEST_SCRIPT {
            node = match graph.node(node) {
                Node::Fail => return,
                Node::Jump(next) if self.may_fork(1, node, &mut set.path) => *next,
                Node::Step(direction, next) => {
                    set.filter.push(set.changes.step(*direction));
                    set.push(Instruction::Step(*direction));
                    *next
                }
                Node::Do(effect, next) if let Some(motion) = set.changes.follow(effect) => {
                    set.filter.push(motion);
                    set.push(Instruction::Do(effect.clone()));
                    *next
                }
                Node::Branch { test, pass, fail }
                    if !set.changes.affect(test) && self.may_branch(node, [*pass, *fail], &mut set.path) =>
                {
                    let mut failing = set.clone();
                    failing.filter.push(Op::Not(test.clone()).into());
                    failing.push(Instruction::Know(self.anything));
                    self.with_a_set(*fail, failing, plans);
                    set.filter.push(Op::Test(test.clone()).into());
                    set.push(Instruction::Know(pieces_if_it_holds(test, self.anything)));
                    *pass
                }
                Node::Choice(choices) if self.may_fork(choices.len(), node, &mut set.path) => {
                    return choices.iter().for_each(|&choice| self.with_a_set(choice, set.clone(), plans));
                }
                _ => break,
            };
        }
        let ahead = look_ahead(graph, node, &set.changes);
        let plan = if graph.is_single(node) || graph.height(node).is_none() {
            self.list(set.path, node, !(ahead.exact && graph.is_single(node)))
        } else {
            Plan::Run(set.since_choice, Box::new(self.with_one_finger(node, set.path)))
        };
        plans.push((Stmt::sequence(set.filter.into_iter().chain([ahead.test])), plan));
    }
}
