//! Generates the functions that Rust calls: list, count, check and play moves, and evaluate.

use cranelift_codegen::ir::{InstBuilder, JumpTableData, types};
use cranelift_frontend::Variable;
use plywood_game::{Fault, MAX_MOVES, Role, Status};

use super::abi::{Slot, fault_code};
use super::code::{Code, Word};
use super::function::{Bits, Function};
use super::graph::Node;
use super::moves::{NEEDS_CHECK, SHAPE_MASK, WAY_MASK, WAY_SHIFT, field_shift};
use super::plan::{Plan, Shape, ShapeId};
use super::registers::Registers;
use super::straight::Arrivals;
use crate::geometry::Direction;
use crate::layout::FIELD_BITS;
use crate::rules::Comparison;

/// Listing may write this far past [`MAX_MOVES`] before it notices: a set of every field, and one more.
pub const LIST_SLACK: usize = 1 << FIELD_BITS;

/// Where the moves go.
#[derive(Clone, Copy)]
struct Listing<'s> {
    shapes: &'s [Shape],
    count: Variable,
    /// The address of the list, or `None` to count only.
    list: Option<Word>,
}

/// The fields that a move has chosen so far, in their bits.
#[derive(Clone, Copy)]
struct Chosen {
    bits: Word,
    fields: usize,
}

impl Function<'_, '_> {
    /// `(state, list) -> count`: the moves of an unfinished game, some of them only candidates.
    pub fn list_function(&mut self, plans: &[Plan], shapes: &[Shape], state: Word, list: Option<Word>) {
        let registers = self.load_state(state);
        let listing = Listing { shapes, count: self.code.variable(Word::ZERO), list };
        self.for_the_mover(&registers, |f, mover| {
            f.list_plan(&plans[mover.index()], registers.clone(), Chosen { bits: Word::ZERO, fields: 0 }, listing);
        });
        let count = self.code.get(listing.count);
        self.require_room(count);
        self.code.give_back(count);
    }

    /// `(state, move) -> count`: how many legal moves a candidate stands for.
    pub fn ways_function(&mut self, shapes: &[Shape], state: Word, step: Word) {
        let mut arrivals = Arrivals::default();
        self.for_the_shape(
            shapes,
            |shape| shape.needs_check,
            state,
            step,
            |f, shape, registers| {
                if f.graph.is_single(shape.rest) {
                    return f.go_on(shape.rest, registers, &mut arrivals);
                }
                let allowed = Word::Known(MAX_MOVES as u64);
                let (too_many, _) = f.walk_to_way(shape.rest, &registers, allowed);
                f.fault_if(too_many, Fault::TooManyMoves);
                let left = f.code.load(f.context, Slot::WaysToSkip as usize);
                let ways = f.code.subtract(allowed, left);
                f.code.give_back(ways);
            },
        );
        self.generate_arrivals(arrivals, |f, node, _| {
            let total = f.graph.is_total(node);
            let decided = total || matches!(f.graph.node(node), Node::Fail);
            if decided {
                f.code.give_back(Word::Known(total.into()));
            }
            decided
        });
    }

    /// `(state, move, next) -> 0`: plays a move, with its signature and its end-of-game test.
    pub fn play_function(&mut self, shapes: &[Shape], state: Word, step: Word, next: Word) {
        let complete = |f: &mut Self, mut registers: Registers| {
            f.finish_move(&mut registers);
            f.store_state(next, registers);
            f.code.give_back(Word::ZERO);
        };
        let mut arrivals = Arrivals::default();
        self.for_the_shape(
            shapes,
            |_| true,
            state,
            step,
            |f, shape, registers| {
                if matches!(f.graph.node(shape.rest), Node::Done) {
                    return complete(f, registers);
                }
                if f.graph.is_single(shape.rest) {
                    return f.go_on(shape.rest, registers, &mut arrivals);
                }
                let way = f.code.extract(step, WAY_SHIFT, WAY_MASK);
                let (found, address) = f.walk_to_way(shape.rest, &registers, way);
                let missing = f.code.compare(Comparison::Equal, found, Word::ZERO);
                f.fault_if(missing, Fault::IllegalMove);
                let registers = f.load_registers(address);
                complete(f, registers);
            },
        );
        self.generate_arrivals(arrivals, |f, node, registers| {
            match f.graph.node(node) {
                Node::Done | Node::Found => complete(f, registers.clone()),
                Node::Fail => f.code.give_back(Word::Known(fault_code(Fault::IllegalMove) as u64)),
                _ => return false,
            }
            true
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
        self.code.give_back(Word::ZERO);
    }

    fn for_the_mover(&mut self, registers: &Registers, body: impl Fn(&mut Self, Role)) {
        let is_second =
            self.code.and(registers.status, Word::Known(Status::MOVER & (self.rules.players.len() as u64 - 1)));
        self.when(is_second, |f| body(f, Role(1)), |f| body(f, Role(0)));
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
        let index = self.code.value(index);
        let builder = &mut self.code.builder;
        let index = builder.ins().ireduce(types::I32, index);
        let calls: Vec<_> =
            [illegal].iter().chain(&blocks).map(|&block| builder.func.dfg.block_call(block, &[])).collect();
        let table = builder.create_jump_table(JumpTableData::new(calls[0], &calls[1..]));
        builder.ins().br_table(index, table);
        self.code.enter(illegal);
        self.code.give_back(Word::Known(fault_code(Fault::IllegalMove) as u64));
        for (shape, block) in shapes.iter().zip(blocks).filter(|(shape, _)| wanted(shape)) {
            self.code.enter(block);
            let mut registers = loaded.clone();
            self.begin_move(shape.mover, &mut registers);
            let mut fields = (0..).map(field_shift);
            for instruction in shape.script.iter() {
                if !self.is_too_large() {
                    let field =
                        |f: &mut Self| f.code.extract(step, fields.next().unwrap_or_default(), (1 << FIELD_BITS) - 1);
                    self.instruction(instruction, &mut registers, field);
                }
            }
            finish(self, shape, registers);
        }
    }

    fn list_plan(&mut self, plan: &Plan, mut registers: Registers, chosen: Chosen, listing: Listing<'_>) {
        if self.is_too_large() {
            return;
        }
        match plan {
            Plan::All(plans) => plans.iter().for_each(|plan| self.list_plan(plan, registers.clone(), chosen, listing)),
            Plan::If(test, then, otherwise) => {
                let (holds, passing) = (self.holds(test, Direction::NORTH, &registers), registers.clone());
                self.when(
                    holds,
                    |f| f.list_plan(then, passing, chosen, listing),
                    |f| f.list_plan(otherwise, registers, chosen, listing),
                );
            }
            Plan::Run(script, then) => {
                script.iter().for_each(|instruction| self.instruction(instruction, &mut registers, |_| Word::ZERO));
                self.list_plan(then, registers, chosen, listing);
            }
            Plan::Each(spread, plans) => {
                let found = self.ends(&spread.query, Direction::NORTH, spread.exits, &registers);
                for (filter, plan) in plans {
                    let fields = self.starts(filter, Direction::NORTH, &found, &registers);
                    if let Plan::List(shape) = plan {
                        self.list_set(*shape, &fields, chosen, listing);
                        continue;
                    }
                    self.for_each_field(&fields, |f, field| {
                        if chosen.fields > 0 {
                            f.take_step();
                        }
                        let (mut registers, chosen) = (registers.clone(), f.choose(chosen, field));
                        f.point_at(field, &mut registers);
                        f.list_plan(plan, registers, chosen, listing);
                    });
                }
            }
            Plan::List(shape) => {
                let count = self.code.get(listing.count);
                self.require_room(count);
                self.append(*shape, chosen, Word::Known(1), listing);
            }
        }
    }

    fn choose(&mut self, chosen: Chosen, field: Word) -> Chosen {
        let field = self.code.shift(field, field_shift(chosen.fields) as i32);
        Chosen { bits: self.code.or(chosen.bits, field), fields: chosen.fields + 1 }
    }

    /// A move of one shape for each field of a set.
    fn list_set(&mut self, shape: ShapeId, fields: &Bits, chosen: Chosen, listing: Listing<'_>) {
        if listing.list.is_none() {
            let size = self.size(fields);
            return self.code.update(listing.count, Code::add, size);
        }
        let count = self.code.get(listing.count);
        self.require_room(count);
        let mut fields = fields.clone();
        if let [word] = &mut fields[..] {
            // Most sets hold one field or none, so the first is written without a branch.
            let (first, present) =
                (self.code.lowest_bit(*word), self.code.compare(Comparison::Unequal, *word, Word::ZERO));
            let first = self.choose(chosen, first);
            self.append(shape, first, present, listing);
            *word = self.code.without_lowest_bit(*word);
        }
        self.for_each_field(&fields, |f, field| {
            let chosen = f.choose(chosen, field);
            f.append(shape, chosen, Word::Known(1), listing);
        });
    }

    /// Writes a move at the end of the list, and keeps it if `kept` is 1.
    fn append(&mut self, shape: ShapeId, chosen: Chosen, kept: Word, listing: Listing<'_>) {
        if let Some(list) = listing.list {
            let flag = if listing.shapes[shape.0].needs_check { NEEDS_CHECK } else { 0 };
            let step = self.code.or(chosen.bits, Word::Known(shape.0 as u64 | flag));
            let count = self.code.get(listing.count);
            let offset = self.code.shift(count, 3);
            let address = self.code.add(list, offset);
            self.code.store(address, 0, step);
        }
        self.code.update(listing.count, Code::add, kept);
    }

    fn require_room(&mut self, count: Word) {
        let full = self.code.compare(Comparison::Greater, count, Word::Known(MAX_MOVES as u64));
        self.fault_if(full, Fault::TooManyMoves);
    }
}
