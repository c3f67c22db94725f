//! Generates the functions that take one move or one position: check a candidate, play a move, end and evaluate.

use plywood_game::{Fault, MAX_MOVES, Role, Status};

use super::abi::{SHAPE_MASK, Slot, WAY_MASK, WAY_SHIFT, fault_code, field_shift};
use super::code::Word;
use super::function::Function;
use super::graph::{Node, NodeId};
use super::plan::Shape;
use super::registers::Registers;
use super::shortcut::Shortcut;
use super::straight::Arrivals;
use crate::geometry::Direction;
use crate::layout::FIELD_BITS;
use crate::rules::{Comparison, Stmt};

impl Function<'_, '_> {
    /// `(state, move) -> count`: how many legal moves a candidate stands for.
    pub fn ways_function(&mut self, shapes: &[Shape], state: Word, step: Word) {
        self.take_step();
        let mut arrivals = Arrivals::of_candidates();
        let count_ways = |f: &mut Self, shape: &Shape, registers| {
            if f.graph.is_single(shape.rest) {
                return f.go_on(shape.rest, registers, &mut arrivals);
            }
            let allowed = Word::Known(MAX_MOVES as u64);
            let (too_many, _) = f.walk_to_way(shape.rest, &registers, allowed);
            f.fault_if(too_many, Fault::TooManyMoves);
            let left = f.code.load(f.context, Slot::WaysToSkip as usize);
            let ways = f.code.subtract(allowed, left);
            f.code.emit_return(ways);
        };
        self.for_the_shape(shapes, |shape| shape.needs_check, state, step, count_ways);
        self.answer_whether_there_is_a_way(arrivals);
    }

    /// `(state) -> 0 or 1`: whether the mover's test, a single node, has a way.
    pub fn test_function(&mut self, tests: &[NodeId], state: Word) {
        let (registers, mut arrivals) = (self.load_state(state), Arrivals::of_candidates());
        self.leave_for_the_mover(&registers, |f, mover| {
            f.go_on(tests[mover.index()], registers.clone(), &mut arrivals)
        });
        self.answer_whether_there_is_a_way(arrivals);
    }

    /// `(state, move, next) -> 0`: plays a legal move, with its end-of-game test.
    pub fn play_function(&mut self, shapes: &[Shape], state: Word, step: Word, next: Word) {
        let complete = |f: &mut Self, mut registers: Registers| {
            f.finish_move(&mut registers);
            f.store_state(next, registers);
            f.code.emit_return(Word::ZERO);
        };
        let mut arrivals = Arrivals::of_legal_moves();
        let play = |f: &mut Self, shape: &Shape, registers| {
            if matches!(f.graph.node(shape.rest), Node::Done) {
                return complete(f, registers);
            }
            if f.graph.is_single(shape.rest) {
                return f.go_on(shape.rest, registers, &mut arrivals);
            }
            if let Some(Shortcut::Unless { test, rest }) = &shape.shortcut {
                f.go_on_unless(test, *rest, &registers, &mut arrivals);
            }
            let way = f.code.extract(step, WAY_SHIFT, WAY_MASK);
            let (found, address) = f.walk_to_way(shape.rest, &registers, way);
            let missing = f.code.compare(Comparison::Equal, found, Word::ZERO);
            f.fault_if(missing, Fault::IllegalMove);
            let registers = f.load_registers(address);
            complete(f, registers);
        };
        self.for_the_shape(shapes, |_| true, state, step, play);
        self.complete_moves(arrivals, complete);
    }

    /// `(state) -> note`: the bits of the ending that the mover's rule for having no move, a single node, declares.
    pub fn ending_function(&mut self, rules: &[NodeId], state: Word) {
        let (registers, mut arrivals) = (self.load_state(state), Arrivals::of_legal_moves());
        self.leave_for_the_mover(&registers, |f, mover| {
            let mut registers = registers.clone();
            f.begin_move(mover, &mut registers);
            f.go_on(rules[mover.index()], registers, &mut arrivals);
        });
        self.complete_moves(arrivals, |f, registers| {
            let note = f.code.extract(registers.status, Status::ENDING_SHIFT, 0xffff);
            f.code.emit_return(note);
        });
    }

    /// `(state, role, mobility) -> 0`: leaves one player's `evaluate` in the context.
    pub fn evaluate_function(&mut self, state: Word, role: Word, mobility: Word) {
        self.mobility = mobility;
        let registers = Registers { status: role, ..self.load_state(state) };
        self.for_the_mover(&registers, |f, role| {
            let expression = f.rules.sides[role.index()].evaluate.as_ref();
            let value = expression.map_or(Word::ZERO, |value| f.expression(value, Direction::NORTH, &registers));
            f.code.store(f.context, Slot::Output as usize, value);
        });
        self.code.emit_return(Word::ZERO);
    }

    pub fn for_the_mover(&mut self, registers: &Registers, body: impl Fn(&mut Self, Role)) {
        let is_second = self.second_is_to_move(registers);
        self.when(is_second, |f| body(f, Role(1)), |f| body(f, Role(0)));
    }

    /// Generates the ways that were gone on to. `complete` gets each finished move, and must end the block.
    pub fn complete_moves(&mut self, arrivals: Arrivals, complete: impl Fn(&mut Self, Registers)) {
        self.generate_arrivals(arrivals, |f, node, registers| {
            match f.graph.node(node) {
                Node::Done | Node::Found => complete(f, registers.clone()),
                Node::Fail => f.code.emit_return(Word::Known(fault_code(Fault::IllegalMove) as u64)),
                _ => return false,
            }
            true
        });
    }

    /// The registers after a shape's script, which takes its fields from `field`.
    pub fn run_script(
        &mut self,
        shape: &Shape,
        mut registers: Registers,
        field: impl Fn(&mut Self, usize) -> Word,
    ) -> Registers {
        self.begin_move(shape.mover, &mut registers);
        let mut fields = 0..;
        for instruction in &shape.script {
            if !self.is_too_large() {
                self.instruction(instruction, &mut registers, |f| field(f, fields.next().unwrap_or_default()));
            }
        }
        registers
    }

    fn second_is_to_move(&mut self, registers: &Registers) -> Word {
        self.code.and(registers.status, Word::Known(Status::MOVER & (self.rules.players.len() as u64 - 1)))
    }

    /// Like [`Function::for_the_mover`], for a body that ends the block.
    fn leave_for_the_mover(&mut self, registers: &Registers, mut body: impl FnMut(&mut Self, Role)) {
        let is_second = self.second_is_to_move(registers);
        if is_second != Word::ZERO {
            let (second, first) = self.code.branch(is_second);
            self.code.enter(second);
            body(self, Role(1));
            self.code.enter(first);
        }
        body(self, Role(0));
    }

    fn go_on_unless(&mut self, test: &Stmt, node: NodeId, registers: &Registers, arrivals: &mut Arrivals) {
        let holds = self.holds(test, Direction::NORTH, registers);
        let (then, otherwise) = self.code.branch(holds);
        self.code.enter(otherwise);
        self.go_on(node, registers.clone(), arrivals);
        self.code.enter(then);
    }

    fn answer_whether_there_is_a_way(&mut self, arrivals: Arrivals) {
        self.generate_arrivals(arrivals, |f, node, _| {
            let total = f.graph.is_total(node);
            let decided = total || matches!(f.graph.node(node), Node::Fail);
            if decided {
                f.code.emit_return(Word::Known(total.into()));
            }
            decided
        });
    }

    /// Jumps on the move's shape and runs its script. `finish` must end the block.
    fn for_the_shape(
        &mut self,
        shapes: &[Shape],
        wanted: fn(&Shape) -> bool,
        state: Word,
        step: Word,
        mut finish: impl FnMut(&mut Self, &Shape, Registers),
    ) {
        let illegal = self.code.block();
        let blocks: Vec<_> =
            shapes.iter().map(|shape| if wanted(shape) { self.code.block() } else { illegal }).collect();
        let loaded = self.load_state(state);
        let index = self.code.and(step, Word::Known(SHAPE_MASK));
        self.code.switch(index, &blocks, illegal);
        self.code.enter(illegal);
        self.code.emit_return(Word::Known(fault_code(Fault::IllegalMove) as u64));
        for (shape, block) in shapes.iter().zip(blocks).filter(|(shape, _)| wanted(shape)) {
            self.code.enter(block);
            let field = |f: &mut Self, index| f.code.extract(step, field_shift(index), (1 << FIELD_BITS) - 1);
            let registers = self.run_script(shape, loaded.clone(), field);
            finish(self, shape, registers);
        }
    }
}
