//! Word operations to native code, through Cranelift.
//!
//! A function takes the address of the slots and touches nothing else, so it is safe on any words.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;

use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlagsData, types::I64};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};
use rustc_hash::FxHashMap;

use super::align::Op;
use crate::compile::budget::{Compiled, Meter, NotCompiled};
use crate::compile::tape::{self, Flow, Instruction, Slot, Slots, Source, Stage, Value};

/// Cranelift's time grows faster than a function does, so code is cut into pieces this long.
const PIECE: usize = 600;

type Function = unsafe extern "C" fn(*mut u64);

fn failed(error: impl ToString) -> NotCompiled {
    NotCompiled::Machine(error.to_string())
}

/// Names a routine of a [`Library`]. They are added in this order.
#[derive(Clone, Copy)]
pub(super) enum Routine {
    List,
    Play,
    Score,
    Control,
}

/// Frees the code, also when compiling is given up.
struct Code(ManuallyDrop<JITModule>);

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: the module is not used again, and no call can be running, since each borrows the library.
        unsafe { ManuallyDrop::take(&mut self.0).free_memory() }
    }
}

pub(super) struct Assembler {
    code: Code,
    routines: Vec<Vec<Stage<Vec<FuncId>>>>,
    slots: usize,
}

pub(super) struct Library {
    routines: Vec<Vec<Stage<Vec<Function>>>>,
    slots: usize,
    _code: Code,
}

// SAFETY: the code never changes once linked, and the module is not touched again until it is dropped.
unsafe impl Sync for Library {}

impl Assembler {
    /// A `hasty` assembler allocates registers in one pass.
    pub fn new(hasty: bool) -> Compiled<Self> {
        let mut flags = settings::builder();
        let allocator = if hasty { "single_pass" } else { "backtracking" };
        for (name, value) in [("opt_level", "none"), ("enable_verifier", "false"), ("regalloc_algorithm", allocator)] {
            flags.set(name, value).map_err(failed)?;
        }
        let isa = cranelift_native::builder().map_err(failed)?.finish(settings::Flags::new(flags)).map_err(failed)?;
        let module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        Ok(Self { code: Code(ManuallyDrop::new(module)), routines: Vec::new(), slots: 0 })
    }

    /// `slots` has handed out every slot that the flow and the stages name.
    pub fn add(
        &mut self,
        flow: &Flow<Op>,
        stages: &[Stage<Vec<Instruction>>],
        mut slots: Slots,
        meter: Meter,
    ) -> Compiled<()> {
        // A value that another piece reads is passed in a slot.
        let (mut made_in, mut homes) = (FxHashMap::default(), FxHashMap::default());
        for (piece, instructions) in stages.iter().flat_map(|stage| stage.code.chunks(PIECE)).enumerate() {
            for instruction in instructions {
                if let Instruction::Compute(value) = instruction {
                    made_in.insert(*value, piece);
                }
                let read = flow.reads(instruction);
                let is_constant = |value: &Value| flow.values[value.index()].operands().is_empty();
                for value in read.iter().filter(|value| !is_constant(value) && made_in.get(*value) != Some(&piece)) {
                    homes.entry(*value).or_insert_with(|| slots.take());
                }
            }
        }
        let mut routine = Vec::new();
        for stage in stages {
            let pieces =
                stage.code.chunks(PIECE).map(|piece| meter.check(0).and_then(|()| self.function(flow, piece, &homes)));
            routine.push(stage.with(pieces.collect::<Compiled<_>>()?));
        }
        self.slots = self.slots.max(slots.0);
        self.routines.push(routine);
        Ok(())
    }

    fn function(&mut self, flow: &Flow<Op>, piece: &[Instruction], homes: &FxHashMap<Value, Slot>) -> Compiled<FuncId> {
        let module = &mut *self.code.0;
        let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
        context.func.signature.params.push(AbiParam::new(module.target_config().pointer_type()));
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        let block = builder.create_block();
        builder.append_block_params_for_function_params(block);
        builder.switch_to_block(block);
        builder.seal_block(block);
        let cells = builder.block_params(block)[0];
        let mut writer = Writer { builder, cells, flow, homes, known: FxHashMap::default() };
        piece.iter().for_each(|&instruction| writer.write(instruction));
        writer.builder.ins().return_(&[]);
        writer.builder.finalize(module.target_config());
        let id = module.declare_anonymous_function(&context.func.signature).map_err(failed)?;
        module.define_function(id, &mut context).map_err(failed)?;
        Ok(id)
    }

    pub fn link(mut self) -> Compiled<Library> {
        self.code.0.finalize_definitions().map_err(failed)?;
        // SAFETY: every function in the module has the signature of `Function`, in the platform's C convention.
        let function = |&id: &FuncId| unsafe {
            std::mem::transmute::<*const u8, Function>(self.code.0.get_finalized_function(id))
        };
        let stage = |stage: &Stage<Vec<FuncId>>| stage.with(stage.code.iter().map(function).collect());
        let routines = self.routines.iter().map(|stages| stages.iter().map(stage).collect()).collect();
        Ok(Library { routines, slots: self.slots, _code: self.code })
    }
}

impl Library {
    pub fn slots(&self) -> usize {
        self.slots
    }

    #[inline]
    pub fn run(&self, routine: Routine, cells: &mut [u64]) {
        tape::run(&self.routines[routine as usize], &mut cells[..self.slots], |functions, cells| {
            // SAFETY: the functions name no slot beyond `self.slots`.
            functions.iter().for_each(|function| unsafe { function(cells.as_mut_ptr()) });
        });
    }
}

struct Writer<'a> {
    builder: FunctionBuilder<'a>,
    cells: ir::Value,
    flow: &'a Flow<Op>,
    homes: &'a FxHashMap<Value, Slot>,
    known: FxHashMap<Value, ir::Value>,
}

impl Writer<'_> {
    /// Inputs and constants are fetched at each use, which is cheaper than keeping them.
    fn read(&mut self, value: Value) -> ir::Value {
        let slot = match (&self.flow.values[value.index()], self.known.get(&value)) {
            (_, Some(&known)) => return known,
            (Source::Computed(Op::Constant(constant), _), _) => {
                return self.builder.ins().iconst(I64, *constant as i64);
            }
            (Source::Input(slot), _) => *slot,
            _ => self.homes[&value],
        };
        self.builder.ins().load(I64, MemFlagsData::trusted(), self.cells, 8 * slot.0 as i32)
    }

    fn store(&mut self, slot: Slot, word: ir::Value) {
        self.builder.ins().store(MemFlagsData::trusted(), word, self.cells, 8 * slot.0 as i32);
    }

    fn write(&mut self, instruction: Instruction) {
        let value = match instruction {
            Instruction::Compute(value) => value,
            Instruction::Store(slot, value) => {
                let word = self.read(value);
                return self.store(slot, word);
            }
        };
        let Source::Computed(op, operands) = &self.flow.values[value.index()] else { return };
        let Some(first) = operands.first().map(|&operand| self.read(operand)) else { return };
        let second = operands.get(1).map_or(first, |&operand| self.read(operand));
        let builder = &mut self.builder;
        let mut by = |amount: u8| builder.ins().iconst(I64, i64::from(amount));
        let word = match *op {
            Op::Constant(_) => return,
            Op::And => builder.ins().band(first, second),
            Op::AndNot => builder.ins().band_not(first, second),
            Op::Or => builder.ins().bor(first, second),
            Op::Xor => builder.ins().bxor(first, second),
            Op::RotateLeft(distance) => {
                let distance = by(distance);
                builder.ins().rotl(first, distance)
            }
            Op::Spread(bit) => {
                let (up, down) = (by(63 - bit), by(63));
                let top = builder.ins().ishl(first, up);
                builder.ins().sshr(top, down)
            }
            Op::Any => builder.ins().bmask(I64, first),
        };
        self.known.insert(value, word);
        if let Some(&home) = self.homes.get(&value) {
            self.store(home, word);
        }
    }
}
