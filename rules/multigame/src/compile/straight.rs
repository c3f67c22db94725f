//! Generates the parts of the graph that have at most one way, as branches that meet again.

use std::collections::BTreeMap;

use cranelift_codegen::ir::Block;
use cranelift_codegen::ir::types::I64;

use super::code::Word;
use super::function::Function;
use super::graph::{Diamond, Effect, Node, NodeId};
use super::reach::pieces_if_it_holds;
use super::registers::Registers;
use crate::geometry::Direction;
use crate::rules::{Action, Op, Stmt};

/// The nodes that code has jumped to but that are not generated yet, by height: for each, empty blocks and the
/// registers that arrive there.
pub struct Arrivals {
    waiting: BTreeMap<(usize, NodeId), Vec<(Block, Registers)>>,
    /// The move is known to be legal, so a test that could only reject it is left out.
    is_legal: bool,
}

impl Arrivals {
    pub fn of_candidates() -> Self {
        Self { waiting: BTreeMap::new(), is_legal: false }
    }

    pub fn of_legal_moves() -> Self {
        Self { waiting: BTreeMap::new(), is_legal: true }
    }

    /// The answer of a test, if a legal move can only give one.
    fn known_answer(&self, pass: NodeId, fail: NodeId) -> Option<Word> {
        (self.is_legal && [pass, fail].contains(&NodeId::FAIL)).then_some(Word::Known((fail == NodeId::FAIL).into()))
    }
}

/// Whether an effect costs less than a branch around it could.
fn is_cheap(effect: &Effect) -> bool {
    matches!(effect, Effect::Act(Action::End(_) | Action::Irreversible | Action::NextMover(_), _))
}

impl Function<'_, '_> {
    /// Ends the current block by going on at a single node.
    pub fn go_on(&mut self, node: NodeId, registers: Registers, arrivals: &mut Arrivals) {
        let block = self.code.block();
        self.code.jump(block, &[]);
        self.arrive(node, block, registers, arrivals);
    }

    fn arrive(&self, node: NodeId, block: Block, registers: Registers, arrivals: &mut Arrivals) {
        let height = self.graph.height(node).expect("a single node leads to no loop");
        arrivals.waiting.entry((height, node)).or_default().push((block, registers));
    }

    /// Generates every node that was gone on to. `stop` sees each first, and says whether it has ended the block.
    pub fn generate_arrivals(&mut self, mut arrivals: Arrivals, stop: impl Fn(&mut Self, NodeId, &Registers) -> bool) {
        while let Some(((_, node), edges)) = arrivals.waiting.pop_last() {
            let mut registers = self.join(edges);
            if self.is_too_large() {
                self.code.emit_return(Word::ZERO);
                continue;
            }
            if stop(self, node, &registers) {
                continue;
            }
            let mut passing = registers.clone();
            let (condition, pass, fail) = match self.graph.node(node) {
                Node::Jump(next) => (Word::Known(1), *next, NodeId::FAIL),
                Node::Do(effect, next) => {
                    self.effect(effect, &mut passing);
                    (Word::Known(1), *next, NodeId::FAIL)
                }
                Node::Step(direction, next) => {
                    let step = Stmt::from(Op::Step).facing(*direction);
                    let stays_on_board =
                        if arrivals.is_legal { Word::Known(1) } else { self.holds(&step, *direction, &registers) };
                    self.step(*direction, &mut passing);
                    (stays_on_board, *next, NodeId::FAIL)
                }
                Node::Branch { test, pass, fail }
                    if let Some(diamond) = self.graph.diamond(*pass, *fail)
                        && diamond.passing.iter().chain(&diamond.failing).all(|effect| is_cheap(effect)) =>
                {
                    let holds = self.holds(test, Direction::NORTH, &registers);
                    self.take_without_branching(&diamond, holds, &mut passing);
                    (Word::Known(1), diamond.meeting, NodeId::FAIL)
                }
                Node::Branch { test, pass, fail } => {
                    passing.under_finger = pieces_if_it_holds(test, registers.under_finger);
                    registers.under_finger = pieces_if_it_holds(&Op::Not(test.clone()).into(), registers.under_finger);
                    let holds = arrivals.known_answer(*pass, *fail);
                    (holds.unwrap_or_else(|| self.holds(test, Direction::NORTH, &registers)), *pass, *fail)
                }
                Node::Probe { body, pass, fail } => {
                    (arrivals.known_answer(*pass, *fail).unwrap_or_else(|| self.probe(*body, &registers)), *pass, *fail)
                }
                _ => unreachable!("the node is single, and `stop` takes the ends"),
            };
            match condition {
                Word::ZERO => self.go_on(fail, registers, &mut arrivals),
                Word::Known(_) => self.go_on(pass, passing, &mut arrivals),
                _ => {
                    let (then, otherwise) = self.code.branch(condition);
                    self.arrive(pass, then, passing, &mut arrivals);
                    self.arrive(fail, otherwise, registers, &mut arrivals);
                }
            }
        }
    }

    fn take_without_branching(&mut self, diamond: &Diamond<'_>, holds: Word, registers: &mut Registers) {
        let [passing, failing] = [&diamond.passing, &diamond.failing].map(|effects| {
            let mut after = registers.clone();
            effects.iter().for_each(|effect| self.effect(effect, &mut after));
            after
        });
        registers.status = self.code.select(holds, passing.status, failing.status);
        registers.signature = self.code.select(holds, passing.signature, failing.signature);
    }

    /// Enters one block for all the edges. Only the registers in which they differ become its parameters.
    fn join(&mut self, mut edges: Vec<(Block, Registers)>) -> Registers {
        if edges.len() == 1 {
            let (block, registers) = edges.remove(0);
            self.code.enter(block);
            return registers;
        }
        let meeting = self.code.block();
        let each: Vec<Vec<Word>> = edges.iter().map(|(_, registers)| registers.words()).collect();
        let mut joined = edges[0].1.clone();
        let mut differing = Vec::new();
        for (index, word) in joined.words_mut().enumerate() {
            if each.iter().any(|words| words[index] != *word) {
                let may_be_set = each.iter().fold(0, |all, words| all | words[index].may_be_set());
                *word = Word::Live { value: self.code.builder.append_block_param(meeting, I64), may_be_set };
                differing.push(index);
            }
        }
        for ((block, registers), words) in edges.iter().zip(&each) {
            joined.under_finger.0 |= registers.under_finger.0;
            joined.in_hand.0 |= registers.in_hand.0;
            joined.descent.take_if(|descent| registers.descent.as_ref() != Some(descent));
            self.code.enter(*block);
            self.code.jump(meeting, &differing.iter().map(|&index| words[index]).collect::<Vec<_>>());
        }
        self.code.enter(meeting);
        joined
    }
}
