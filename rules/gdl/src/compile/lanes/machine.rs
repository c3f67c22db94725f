//! Runs vector operations: as AVX-512 or AVX2 instructions, or anywhere in a loop.
//!
//! Generated code takes the address of the slots and touches nothing else, so it is safe on any bits.
#![allow(unsafe_code)]

use std::fmt;

use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, Register as X86};
use memmap2::{Mmap, MmapMut};

use super::registers::{Binary, Operand, Operation, Register};
use super::vector::Vector;
use crate::compile::budget::{Compiled, NotCompiled};
use crate::compile::tape::Slot;
use crate::compile::vectors::{REGISTERS, Vectors};

pub(super) struct Executable {
    form: Form,
    /// One more than the highest slot that it names.
    slots: usize,
}

enum Form {
    /// It handles a part of each vector, and is called for each of these offsets.
    Native(Mmap, &'static [usize]),
    Listed(Vec<Operation>),
}

impl Executable {
    /// Only AVX-512 may have ternary operations.
    pub fn new(operations: Vec<Operation>, vectors: Vectors) -> Compiled<Self> {
        let failed = |error: &dyn fmt::Display| NotCompiled::Machine(error.to_string());
        let slot = |operation: &Operation| match *operation {
            Operation::Store(slot, _)
            | Operation::Load(_, Operand::Memory(slot))
            | Operation::Binary(.., Operand::Memory(slot))
            | Operation::Ternary(.., Operand::Memory(slot)) => slot.index(),
            _ => 0,
        };
        let slots = 1 + operations.iter().map(slot).max().unwrap_or(0);
        if !vectors.is_available() {
            return Err(failed(&format_args!("this processor does not have {vectors}")));
        }
        let offsets: &[usize] = match vectors {
            Vectors::Avx512 => &[0],
            Vectors::Avx2 => &[0, 32],
            Vectors::Portable => return Ok(Self { form: Form::Listed(operations), slots }),
        };
        let bytes = encode(&operations, vectors == Vectors::Avx512).map_err(|error| failed(&error))?;
        let mut memory = MmapMut::map_anon(bytes.len()).map_err(|error| failed(&error))?;
        memory.copy_from_slice(&bytes);
        Ok(Self { form: Form::Native(memory.make_exec().map_err(|error| failed(&error))?, offsets), slots })
    }

    #[inline]
    pub fn run(&self, cells: &mut [Vector]) {
        let cells = &mut cells[..self.slots];
        match &self.form {
            Form::Listed(operations) => interpret(operations, cells),
            // SAFETY: the memory holds a function of the System V convention, in instructions that this processor has.
            // It reads and writes no further than the vector of its highest slot, which is in `cells` and aligned.
            Form::Native(memory, offsets) => unsafe {
                let function = std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut u8)>(memory.as_ptr());
                offsets.iter().for_each(|&offset| function(cells.as_mut_ptr().cast::<u8>().add(offset)));
            },
        }
    }
}

fn interpret(operations: &[Operation], cells: &mut [Vector]) {
    let mut registers = [Vector::ZEROS; REGISTERS];
    let at = |register: Register| usize::from(register.0) % REGISTERS;
    for &operation in operations {
        let read = |operand| match operand {
            Operand::Register(register) => registers[at(register)],
            Operand::Memory(slot) => cells[slot.index()],
        };
        match operation {
            Operation::Load(target, source) => registers[at(target)] = read(source),
            Operation::Store(slot, source) => cells[slot.index()] = registers[at(source)],
            Operation::Binary(kind, target, first, second) => {
                let (first, second) = (registers[at(first)], read(second));
                registers[at(target)] = match kind {
                    Binary::And => first & second,
                    Binary::NotAnd => !first & second,
                    Binary::Or => first | second,
                    Binary::Xor => first ^ second,
                };
            }
            Operation::Ternary(..) => unreachable!("only AVX-512 code has these"),
        }
    }
}

fn encode(operations: &[Operation], is_wide: bool) -> Result<Vec<u8>, IcedError> {
    let register = |register: Register| (if is_wide { X86::ZMM0 } else { X86::YMM0 }) + u32::from(register.0);
    let memory = |slot: Slot| MemoryOperand::with_base_displ(X86::RDI, (slot.index() * size_of::<Vector>()) as i64);
    let either = |wide, narrow| if is_wide { wide } else { narrow };
    let load = either(Code::EVEX_Vmovdqa64_zmm_k1z_zmmm512, Code::VEX_Vmovdqa_ymm_ymmm256);
    let store = either(Code::EVEX_Vmovdqa64_zmmm512_k1z_zmm, Code::VEX_Vmovdqa_ymmm256_ymm);
    let ternary = Code::EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8;
    let binary = |kind| match kind {
        Binary::And => either(Code::EVEX_Vpandq_zmm_k1z_zmm_zmmm512b64, Code::VEX_Vpand_ymm_ymm_ymmm256),
        Binary::NotAnd => either(Code::EVEX_Vpandnq_zmm_k1z_zmm_zmmm512b64, Code::VEX_Vpandn_ymm_ymm_ymmm256),
        Binary::Or => either(Code::EVEX_Vporq_zmm_k1z_zmm_zmmm512b64, Code::VEX_Vpor_ymm_ymm_ymmm256),
        Binary::Xor => either(Code::EVEX_Vpxorq_zmm_k1z_zmm_zmmm512b64, Code::VEX_Vpxor_ymm_ymm_ymmm256),
    };
    let mut encoder = Encoder::try_new(64)?;
    for &operation in operations {
        let instruction = match operation {
            Operation::Store(slot, source) => Instruction::with2(store, memory(slot), register(source)),
            Operation::Load(target, Operand::Register(source)) => {
                Instruction::with2(load, register(target), register(source))
            }
            Operation::Load(target, Operand::Memory(slot)) => Instruction::with2(load, register(target), memory(slot)),
            Operation::Binary(kind, target, first, Operand::Register(second)) => {
                Instruction::with3(binary(kind), register(target), register(first), register(second))
            }
            Operation::Binary(kind, target, first, Operand::Memory(slot)) => {
                Instruction::with3(binary(kind), register(target), register(first), memory(slot))
            }
            Operation::Ternary(truth, target, second, Operand::Register(third)) => {
                Instruction::with4(ternary, register(target), register(second), register(third), u32::from(truth))
            }
            Operation::Ternary(truth, target, second, Operand::Memory(slot)) => {
                Instruction::with4(ternary, register(target), register(second), memory(slot), u32::from(truth))
            }
        };
        encoder.encode(&instruction?, 0)?;
    }
    for last in [Code::VEX_Vzeroupper, Code::Retnq] {
        encoder.encode(&Instruction::with(last), 0)?;
    }
    Ok(encoder.take_buffer())
}
