//! Gives vector values registers. When none is free, the one whose next use is furthest away goes to memory.

use smallvec::SmallVec;

use super::mapping::Truth;
use crate::compile::tape::{Flow, Instruction, Slot, Slots, Source, Stage, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Register(pub u8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Register),
    Memory(Slot),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binary {
    And,
    /// Not the first, and the second.
    NotAnd,
    Or,
    Xor,
}

/// The target comes first.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    Load(Register, Operand),
    Store(Slot, Register),
    Binary(Binary, Register, Register, Operand),
    /// The target is an operand too. The truth table is in the processor's order, with the last operand lowest.
    Ternary(u8, Register, Register, Operand),
}

/// The instruction for a function of two, and whether it takes its operands the other way round.
fn binary(truth: Truth) -> Option<(Binary, bool)> {
    let [first, second, _] = Truth::OPERANDS;
    let known = [
        (first & second, Binary::And, false),
        (first | second, Binary::Or, false),
        (first ^ second, Binary::Xor, false),
        (!first & second, Binary::NotAnd, false),
        (first & !second, Binary::NotAnd, true),
    ];
    known.into_iter().find(|known| known.0 == truth.0).map(|known| (known.1, known.2))
}

const NEVER: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Location {
    register: Option<Register>,
    home: Option<Slot>,
    next_use: u32,
    /// Its slot stays taken to the end of the code, since a loop reads it again.
    is_pinned: bool,
}

struct Allocator<'a> {
    flow: &'a Flow<Truth>,
    values: Vec<Location>,
    held: Vec<Option<Value>>,
    spare: Vec<Slot>,
    slots: &'a mut Slots,
    code: Vec<Operation>,
}

/// No register outlives a stage.
pub(super) fn allocate(
    flow: &Flow<Truth>,
    stages: &[Stage<Vec<Instruction>>],
    registers: usize,
    slots: &mut Slots,
) -> Vec<Stage<Vec<Operation>>> {
    let start = |source: &Source<Truth>| {
        let home = if let Source::Input(slot) = source { Some(*slot) } else { None };
        Location { register: None, home, next_use: NEVER, is_pinned: home.is_some() }
    };
    let mut values: Vec<_> = flow.values.iter().map(start).collect();
    // For each instruction from the last, the following use of each value that it reads.
    let (mut following, mut time) = (Vec::new(), stages.iter().map(|stage| stage.code.len() as u32).sum::<u32>());
    for instruction in stages.iter().rev().flat_map(|stage| stage.code.iter().rev()) {
        time -= 1;
        let each =
            flow.reads(instruction).iter().map(|value| std::mem::replace(&mut values[value.index()].next_use, time));
        following.push(each.collect::<SmallVec<[u32; 3]>>());
    }
    let mut allocator =
        Allocator { flow, values, held: vec![None; registers], spare: Vec::new(), slots, code: Vec::new() };
    let each = stages.iter().map(|stage| {
        for value in stage.code.iter().filter(|_| !stage.feedback.is_empty()).flat_map(|each| flow.reads(each)) {
            let value = &mut allocator.values[value.index()];
            value.is_pinned |= value.home.is_some();
        }
        for instruction in &stage.code {
            let read = flow.reads(instruction);
            let uses = following.pop().unwrap_or_default();
            read.iter().zip(uses).for_each(|(value, next_use)| allocator.values[value.index()].next_use = next_use);
            allocator.translate(*instruction, read);
        }
        (0..registers as u8).for_each(|register| allocator.vacate(Register(register)));
        stage.with(std::mem::take(&mut allocator.code))
    });
    each.collect()
}

impl Allocator<'_> {
    fn of(&self, value: Value) -> Location {
        self.values[value.index()]
    }

    fn operand(&self, value: Value) -> Operand {
        let Location { register, home, .. } = self.of(value);
        register.map(Operand::Register).or(home.map(Operand::Memory)).expect("a value is kept until its last use")
    }

    fn vacate(&mut self, register: Register) {
        let Some(value) = self.held[usize::from(register.0)].take() else { return };
        let value = &mut self.values[value.index()];
        value.register = None;
        if value.home.is_none() && value.next_use != NEVER {
            let home = *value.home.insert(self.spare.pop().unwrap_or_else(|| self.slots.take()));
            self.code.push(Operation::Store(home, register));
        }
    }

    /// Frees a register that holds none of `busy`.
    fn free(&mut self, busy: &[Value]) -> Register {
        let distance = |held: &Option<Value>| match held {
            Some(value) if busy.contains(value) => 0,
            Some(value) => self.of(*value).next_use,
            None => NEVER,
        };
        let furthest = self.held.iter().position(Option::is_none);
        let furthest = furthest.or_else(|| (0..self.held.len()).max_by_key(|&index| distance(&self.held[index])));
        let register = Register(furthest.unwrap_or(0) as u8);
        self.vacate(register);
        register
    }

    fn hold(&mut self, value: Value, register: Register) {
        self.held[usize::from(register.0)] = Some(value);
        self.values[value.index()].register = Some(register);
    }

    fn in_register(&mut self, value: Value, busy: &[Value]) -> Register {
        self.of(value).register.unwrap_or_else(|| {
            let register = self.free(busy);
            self.code.push(Operation::Load(register, self.operand(value)));
            self.hold(value, register);
            register
        })
    }

    fn release_finished(&mut self, read: &[Value]) {
        for value in read {
            let value = &mut self.values[value.index()];
            if value.next_use == NEVER {
                value.register.take().into_iter().for_each(|register| self.held[usize::from(register.0)] = None);
                self.spare.extend(value.home.take_if(|_| !value.is_pinned));
            }
        }
    }

    fn translate(&mut self, instruction: Instruction, read: &[Value]) {
        match instruction {
            Instruction::Store(slot, value) => {
                let register = self.in_register(value, read);
                self.code.push(Operation::Store(slot, register));
                self.release_finished(read);
            }
            Instruction::Compute(value) => {
                let Source::Computed(truth, _) = self.flow.values[value.index()] else { return };
                let target = match (binary(truth), read) {
                    (Some((kind, is_swapped)), [first, second, ..]) => {
                        self.binary(kind, if is_swapped { [*second, *first] } else { [*first, *second] }, read)
                    }
                    _ => self.ternary(truth, read),
                };
                self.release_finished(read);
                self.hold(value, target);
            }
        }
    }

    /// The operand that is best left in memory sorts last.
    fn wish_for_memory(&self, value: Value) -> (bool, u32) {
        (self.of(value).register.is_none(), self.of(value).next_use)
    }

    fn dying_register(&self, value: Value) -> Option<Register> {
        self.of(value).register.filter(|_| self.of(value).next_use == NEVER)
    }

    fn binary(&mut self, kind: Binary, mut operands: [Value; 2], read: &[Value]) -> Register {
        if kind != Binary::NotAnd {
            operands.sort_by_key(|&value| self.wish_for_memory(value));
        }
        let first = self.in_register(operands[0], read);
        let target = read.iter().find_map(|&value| self.dying_register(value)).unwrap_or_else(|| self.free(read));
        self.code.push(Operation::Binary(kind, target, first, self.operand(operands[1])));
        target
    }

    fn ternary(&mut self, truth: Truth, read: &[Value]) -> Register {
        let mut order: SmallVec<[Value; 3]> = read.into();
        order.sort_by_key(|&value| self.wish_for_memory(value));
        // The target is overwritten: best a register that is done with, and else a load that is needed anyway.
        let in_memory = order.iter().filter(|&&value| self.of(value).register.is_none()).count();
        let dying = order.iter().position(|&value| self.dying_register(value).is_some());
        let overwritten = order.remove(dying.unwrap_or(if in_memory >= 2 { order.len() - 2 } else { 0 }));
        let (second, third) = (*order.first().unwrap_or(&overwritten), *order.last().unwrap_or(&overwritten));
        let middle = self.in_register(second, read);
        let target = self.dying_register(overwritten).unwrap_or_else(|| {
            let register = self.free(read);
            self.code.push(Operation::Load(register, self.operand(overwritten)));
            register
        });
        let place = |value: &Value| [third, second, overwritten].iter().position(|other| other == value).unwrap_or(0);
        let Truth(truth) = truth.of(read.iter().map(|value| Truth::OPERANDS[place(value)]));
        self.code.push(Operation::Ternary(truth, target, middle, self.operand(third)));
        target
    }
}
