//! Tells the author of a rule file what the compiler made of it.

use plywood_diagnostic::{Diagnostic, Problem, Severity};

use crate::compile::{Findings, SlowReason};
use crate::game::Multigame;

/// How rules were compiled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The paths through `main` that moves are sorted into, counting each player's.
    pub shapes: usize,
    /// The shapes whose moves are listed as sets, with no check of single moves.
    pub exact_shapes: usize,
    /// The size of the generated code, before it is optimised.
    pub instructions: usize,
    /// The statements that did not become set operations, each with the reason, in the order of the file.
    pub notes: Vec<Diagnostic>,
}

impl Multigame {
    /// How the rules were compiled, or `None` if they are interpreted.
    pub fn explain(&self) -> Option<Explanation> {
        let (rules, &Findings { shapes, exact_shapes, instructions, ref slow }) =
            (self.rules(), self.findings.as_ref()?);
        let notes = slow.iter().map(|&(span, reason)| {
            let (message, hint) = wording(reason);
            Problem::new(span, message, hint).locate(&rules.file, &rules.source, Severity::Note)
        });
        Some(Explanation { shapes, exact_shapes, instructions, notes: notes.collect() })
    }
}

fn wording(reason: SlowReason) -> (&'static str, &'static str) {
    match reason {
        SlowReason::FieldByField => (
            "these fields are taken one at a time, because each goes on to choices of its own",
            "that is usual for pieces that slide or leap; what follows is still a set for each field",
        ),
        SlowReason::CheckedByMove => (
            "this is checked for each candidate move, because it may look at what the move has changed",
            "if it means the same before the first change to the board or the variables, put it there",
        ),
        SlowReason::CheckedWhenInDoubt => (
            "this is checked for single moves, because it looks at the board that the move has changed",
            "only moves that touch a field it looks at pay for it, so there is little to gain",
        ),
        SlowReason::Looping => (
            "this loop runs by backtracking for each candidate move, because it is recursive or changes the board",
            "a `repeat` that only moves the finger and looks is a set operation, and `replace all` changes a whole set",
        ),
        SlowReason::Probing => (
            "this test runs by backtracking, because it is recursive or long, or looks at what it has changed itself",
            "write it with statements that only move the finger and look",
        ),
        SlowReason::TooManyFields => (
            "this choice runs by backtracking, because the move has already chosen three fields",
            "split the turn into several moves with `move again`",
        ),
        SlowReason::TooManyPaths => (
            "this choice runs by backtracking, because `main` has too many paths, or too long ones, to list each as a set",
            "use fewer `either`s and directions in a row after the first change to the board",
        ),
        SlowReason::Flood => (
            "the `repeat` of this loops until it reaches nothing new, because its rounds are not one fixed step",
            "each round is still a set operation; a `repeat` in one direction needs no loop",
        ),
        SlowReason::ComparedByField => (
            "this is compared one field at a time, because its value depends on where the finger is",
            "a region, a `test`, or `column` or `row` alone on the left is a set operation",
        ),
    }
}
