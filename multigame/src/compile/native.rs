//! Calls generated code. This is the crate's only unsafe module.
//!
//! Generated code is safe on any words: it reads one state, writes one state or a bounded list, and masks every table
//! index. What it needs from its caller is that the slices are long enough, and that is checked here.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::sync::Arc;

use cranelift_module::FuncId;
use plywood_game::{Fault, MAX_MOVES, Move, Role, State, Word};

use super::abi::{Context, count_or_fault};
use super::entries::LIST_SLACK;
use super::moves::{NEEDS_CHECK, WAY_SHIFT};
use super::unit::Linked;
use crate::engine::Engine;
use crate::layout::Layout;
use crate::rules::Ending;

type Entry = unsafe extern "C" fn(*mut Context, *const Word, u64, u64) -> i64;

pub struct EntryPoints<F> {
    pub list: F,
    /// Present when no listed move needs a check.
    pub count: Option<F>,
    pub ways: F,
    pub play: F,
    pub evaluate: F,
}

pub struct SpecialMoves {
    pub no_moves: Move,
    pub dead_position: Move,
}

/// Compiled rules.
pub struct Native {
    entries: EntryPoints<Entry>,
    state_words: usize,
    special: Vec<SpecialMoves>,
    linked: ManuallyDrop<Linked>,
    /// The code reads its Zobrist keys.
    _layout: Arc<Layout>,
}

// SAFETY: the code and its tables never change once linked, and the module is not touched again until it is dropped.
unsafe impl Sync for Native {}

impl Drop for Native {
    fn drop(&mut self) {
        // SAFETY: `linked` is not used again, and no call can be running, since each borrows `self`.
        unsafe {
            let Linked { module, tables } = ManuallyDrop::take(&mut self.linked);
            module.free_memory();
            drop(tables);
        }
    }
}

impl Native {
    pub(super) fn new(
        linked: Linked,
        functions: &EntryPoints<FuncId>,
        special: Vec<SpecialMoves>,
        layout: Arc<Layout>,
    ) -> Self {
        // SAFETY: every function in the module has the signature of `Entry`, in the platform's C convention.
        let entry = |id| unsafe { std::mem::transmute::<*const u8, Entry>(linked.module.get_finalized_function(id)) };
        let entries = EntryPoints {
            list: entry(functions.list),
            count: functions.count.map(entry),
            ways: entry(functions.ways),
            play: entry(functions.play),
            evaluate: entry(functions.evaluate),
        };
        Self { entries, state_words: layout.state_words, special, linked: ManuallyDrop::new(linked), _layout: layout }
    }

    #[inline(always)]
    fn address(&self, state: State<'_>) -> *const Word {
        state.first_words(self.state_words).as_ptr()
    }

    /// Calls `count`, `ways` or `evaluate`, which write nothing but the context.
    #[inline(always)]
    fn ask(&self, entry: Entry, context: &mut Context, state: State<'_>, arguments: [u64; 2]) -> Result<usize, Fault> {
        // SAFETY: these entries read `state_words` words, and take no other address.
        count_or_fault(unsafe { entry(context, self.address(state), arguments[0], arguments[1]) })
    }

    #[inline(always)]
    fn list_candidates(&self, context: &mut Context, state: State<'_>, out: &mut Vec<Move>) -> Result<(), Fault> {
        out.reserve(MAX_MOVES + LIST_SLACK);
        let room = out.spare_capacity_mut().as_mut_ptr();
        // SAFETY: `list` writes fewer moves than were just reserved, and returns how many of them are valid.
        unsafe {
            let count = count_or_fault((self.entries.list)(context, self.address(state), room as u64, 0))?;
            out.set_len(out.len() + count);
        }
        Ok(())
    }

    #[inline(always)]
    fn ways(&self, context: &mut Context, state: State<'_>, candidate: Move) -> Result<usize, Fault> {
        if candidate.0 & NEEDS_CHECK == 0 {
            Ok(1)
        } else {
            self.ask(self.entries.ways, context, state, [candidate.0, 0])
        }
    }

    /// Replaces the candidates from `start` on by the legal moves that they stand for.
    fn check_candidates(
        &self,
        context: &mut Context,
        state: State<'_>,
        out: &mut Vec<Move>,
        start: usize,
    ) -> Result<(), Fault> {
        let (mut kept, end) = (start, out.len());
        for index in start..end {
            let candidate = out[index];
            let ways = self.ways(context, state, candidate)?;
            out[kept] = candidate;
            kept += usize::from(ways > 0);
            if ways > 1 {
                out.extend((1..ways as u64).map(|way| Move(candidate.0 | way << WAY_SHIFT)));
                if out.len() - start > 2 * MAX_MOVES {
                    return Err(Fault::TooManyMoves);
                }
            }
        }
        if kept < end {
            out.drain(kept..end);
        }
        if out.len() - start > MAX_MOVES { Err(Fault::TooManyMoves) } else { Ok(()) }
    }

    fn special(&self, state: State<'_>) -> &SpecialMoves {
        &self.special[state.mover().map_or(0, Role::index)]
    }
}

impl Engine for Native {
    #[inline]
    fn moves(&self, state: State<'_>, out: &mut Vec<Move>) -> Result<(), Fault> {
        let (mut context, start) = (Context::new(), out.len());
        self.list_candidates(&mut context, state, out)?;
        if self.entries.count.is_some() { Ok(()) } else { self.check_candidates(&mut context, state, out, start) }
    }

    #[inline]
    fn count_moves(&self, state: State<'_>, scratch: &mut Vec<Move>) -> Result<usize, Fault> {
        if let Some(count) = self.entries.count {
            return self.ask(count, &mut Context::new(), state, [0, 0]);
        }
        let start = scratch.len();
        self.moves(state, scratch)?;
        Ok(scratch.drain(start..).len())
    }

    #[inline]
    fn has_move(&self, state: State<'_>, scratch: &mut Vec<Move>) -> Result<bool, Fault> {
        if self.entries.count.is_some() {
            return Ok(self.count_moves(state, scratch)? > 0);
        }
        let (mut context, start) = (Context::new(), scratch.len());
        self.list_candidates(&mut context, state, scratch)?;
        for candidate in scratch.drain(start..) {
            if self.ways(&mut context, state, candidate)? > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline]
    fn play(&self, state: State<'_>, step: Move, next: &mut [Word]) -> Result<(), Fault> {
        let next = next[..self.state_words].as_mut_ptr();
        // SAFETY: `play` reads and writes `state_words` words, and both slices were just cut to that length.
        count_or_fault(unsafe { (self.entries.play)(&mut Context::new(), self.address(state), step.0, next as u64) })
            .map(drop)
    }

    fn ending_without_moves(&self, state: State<'_>) -> Result<Ending, Fault> {
        let mut small = [0; 16];
        let mut large = Vec::new();
        let next = small.get_mut(..self.state_words).unwrap_or_else(|| {
            large.resize(self.state_words, 0);
            &mut large
        });
        self.play(state, self.special(state).no_moves, next)?;
        Ok(State::new(next).ending().map_or(Ending::DRAW, Ending))
    }

    fn is_dead(&self, state: State<'_>) -> Result<bool, Fault> {
        Ok(self.ask(self.entries.ways, &mut Context::new(), state, [self.special(state).dead_position.0, 0])? > 0)
    }

    fn evaluate(&self, state: State<'_>, role: Role, mobility: i64) -> Result<i64, Fault> {
        let mut context = Context::new();
        self.ask(self.entries.evaluate, &mut context, state, [role.0.into(), mobility as u64])?;
        Ok(context.output())
    }
}
