//! What generated code and its caller agree on.
//!
//! Every generated function takes the address of a [`Context`] and three more words, and returns a count or, if
//! negative, a fault.

use plywood_game::{Fault, Word};

/// Steps that the loops and the backtracking of one call may take.
const STEPS: i64 = 20_000_000;
/// Bytes of the caller's stack that backtracking may use. Rust gives a new thread 2 MiB.
const STACK_BYTES: usize = 512 << 10;

/// The words of a [`Context`].
#[derive(Clone, Copy)]
pub enum Slot {
    StepsLeft,
    StackFloor,
    /// Backtracking stops at the way that finds this zero.
    WaysToSkip,
    /// Where backtracking leaves the registers of that way; or the value of an evaluation.
    Output,
    /// Expanding gives up once its next child would start past this address.
    ChildrenEnd,
}

#[repr(C)]
pub struct Context([i64; 5]);

impl Context {
    #[inline(always)]
    pub fn new() -> Self {
        Self::with_children_end(std::ptr::null())
    }

    #[inline(always)]
    pub fn with_children_end(end: *const Word) -> Self {
        let here = 0u8;
        Self([STEPS, (&raw const here).addr().wrapping_sub(STACK_BYTES) as i64, 0, 0, end.addr() as i64])
    }

    pub fn output(&self) -> i64 {
        self.0[Slot::Output as usize]
    }
}

pub fn fault_code(fault: Fault) -> i64 {
    match fault {
        Fault::Endless => -1,
        Fault::TooManyMoves => -2,
        _ => -3,
    }
}

#[inline]
pub fn count_or_fault(result: i64) -> Result<usize, Fault> {
    if result >= 0 { Ok(result as usize) } else { Err(fault(result)) }
}

#[cold]
#[inline(never)]
fn fault(code: i64) -> Fault {
    [Fault::Endless, Fault::TooManyMoves]
        .into_iter()
        .find(|&fault| fault_code(fault) == code)
        .unwrap_or(Fault::IllegalMove)
}
