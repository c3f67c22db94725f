//! The symmetries that a rule file declares. Proofs rest on those that search folds, so only proven ones are folded.

mod fold;
mod proof;
mod reflection;

use plywood_game::{Fault, Signature};

use crate::diagnostic::Problem;
use crate::interpreter::Interpreter;
use crate::position::Position;
use crate::rules::Rules;
use crate::text::Text;
pub use fold::Folding;
use reflection::Reflection;

/// Positions that are tried for a counterexample. The interpreter is slow.
const TRIED_POSITIONS: u64 = 60;

pub struct Symmetries {
    /// Present if any is proven.
    pub folding: Option<Folding>,
    /// A warning for each that is neither proven nor refuted.
    pub doubts: Vec<Problem>,
}

impl Symmetries {
    /// Fails if a position contradicts a declared symmetry.
    pub fn verify(text: &Text) -> Result<Self, Problem> {
        let rules = &*text.rules;
        let (mut proven, mut doubts) = (Vec::new(), Vec::new());
        for declared in &rules.symmetries {
            if proof::is_proven(rules, declared.value.into()) {
                proven.push(declared.value);
            } else if let Ok(Some(position)) = counterexample(rules, declared.value.into()) {
                let position = text.write_position(text.layout.pack(rules, &position).as_state());
                let message = format!("the rules are not symmetric this way in `{position}`");
                return Err(Problem::new(declared.span, message, "remove this symmetry"));
            } else {
                let hint =
                    "give each direction and region its mirror image as an alternative, and avoid `column` and `row`";
                doubts.push(Problem::new(
                    declared.span,
                    "this symmetry could not be proven, so search does not use it",
                    hint,
                ));
            }
        }
        let reflections = Reflection::generated_by(&proven);
        let folding = (!proven.is_empty()).then(|| Folding::new(&rules.geometry, text.layout.clone(), &reflections));
        Ok(Self { folding, doubts })
    }
}

/// A position of a random game whose mirror image does not have the mirror images of its moves.
fn counterexample(rules: &Rules, reflection: Reflection) -> Result<Option<Position>, Fault> {
    let mirrored = |position: &Position| Position {
        cells: reflection.cells(&rules.geometry, &position.cells),
        ..position.clone()
    };
    let successors = |position: &Position| {
        Ok::<Vec<_>, Fault>(Interpreter::new(rules).moves(position)?.into_iter().map(|way| way.position).collect())
    };
    let sorted = |positions: Vec<Position>| {
        let mut encoded: Vec<_> = positions.iter().map(|position| position.encode(rules)).collect();
        encoded.sort();
        encoded
    };
    let mut position = Position::initial(rules);
    for ply in 0..TRIED_POSITIONS {
        let mut next = successors(&position)?;
        if sorted(next.iter().map(mirrored).collect()) != sorted(successors(&mirrored(&position))?) {
            return Ok(Some(position));
        }
        // The choice owes nothing to the digest, or a comment could decide whether a file loads.
        let choice = Signature(ply).scrambled().0 as usize;
        position = if next.is_empty() { Position::initial(rules) } else { next.swap_remove(choice % next.len()) };
    }
    Ok(None)
}
