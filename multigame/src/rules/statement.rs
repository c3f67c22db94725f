//! Checked statements.

use std::sync::Arc;

use plywood_game::Role;

use super::facts::{Facts, Reads};
use super::{Comparison, Ending, Expr, Mark, Piece, PieceSet, RuleId, VariableId};
use crate::geometry::{Directions, Field, Fields};
use plywood_diagnostic::Span;

/// A set of fields that may depend on the position.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pattern {
    Pieces(PieceSet),
    Region(Arc<Fields>),
    Mark(Mark),
    /// Pieces that stand where the target has something else.
    Misplaced,
}

impl Pattern {
    /// Whether it always matches exactly one field.
    pub fn is_one_field(&self) -> bool {
        matches!(self, Self::Mark(_)) || matches!(self, Self::Region(fields) if fields.len() == 1)
    }
}

/// A change that always succeeds, and leaves the finger where it is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Put(Piece),
    /// Puts the piece on every field where a pure statement can end.
    PutAll(Stmt, Piece),
    /// Moves what is on each field to the next, and the last to the first.
    Cycle(Arc<[Field]>),
    Remember(Mark),
    /// The checker has put a range test before it.
    Assign(VariableId, Expr),
    End(Ending),
    Score(Role, Expr),
    Irreversible,
    NextMover(Role),
    Say(Arc<str>),
}

impl Action {
    /// Whether it leaves the board, the variables and the remembered fields alone.
    pub fn only_changes_status(&self) -> bool {
        matches!(self, Self::End(_) | Self::Score(..) | Self::Irreversible | Self::NextMover(_))
    }

    pub fn changes_board(&self) -> bool {
        matches!(self, Self::Put(_) | Self::PutAll(..) | Self::Cycle(_))
    }
}

#[derive(Debug, PartialEq)]
pub(crate) enum Op {
    Sequence(Vec<Stmt>),
    Either(Vec<Stmt>),
    Try(Stmt, Stmt),
    Test(Stmt),
    Not(Stmt),
    /// With a pure body, it continues once from each field and direction that it can reach.
    Repeat {
        body: Stmt,
        least: u16,
        most: Option<u16>,
    },
    Call(RuleId),
    Find(Pattern),
    PointsAt(Pattern),
    Compare(Comparison, Expr, Expr),
    Face(Directions),
    Rotate(u8),
    Step,
    Pickup,
    Putdown,
    Act(Action),
}

/// A shared, immutable statement.
#[derive(Clone, Debug)]
pub(crate) struct Stmt(Arc<Node>);

#[derive(Debug)]
struct Node {
    op: Op,
    facts: Facts,
    span: Option<Span>,
}

impl From<Op> for Stmt {
    fn from(op: Op) -> Self {
        Self(Arc::new(Node { facts: Facts::of(&op), span: op.children().into_iter().find_map(Self::span), op }))
    }
}

impl PartialEq for Stmt {
    /// What a statement says only names a move, so it does not count.
    fn eq(&self, other: &Self) -> bool {
        let says = |statement: &Self| matches!(statement.op(), Op::Act(Action::Say(_)));
        Arc::ptr_eq(&self.0, &other.0) || (says(self) && says(other)) || self.op() == other.op()
    }
}

impl Stmt {
    /// A statement as the rule text has it at `span`.
    pub fn written(op: Op, span: Span) -> Self {
        Self(Arc::new(Node { facts: Facts::of(&op), span: Some(span), op }))
    }

    /// Where it is written. One that was put together has the place of its first written part.
    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    /// The statement that does nothing, and succeeds.
    pub fn nothing() -> Self {
        Op::Sequence(Vec::new()).into()
    }

    /// The statement with no way through.
    pub fn never() -> Self {
        Op::Either(Vec::new()).into()
    }

    /// A sequence, with the sequences in it spliced in.
    pub fn sequence(parts: impl IntoIterator<Item = Stmt>) -> Self {
        let mut flat: Vec<Stmt> = parts.into_iter().flat_map(|part| part.parts().to_vec()).collect();
        if flat.len() == 1 { flat.remove(0) } else { Op::Sequence(flat).into() }
    }

    pub fn op(&self) -> &Op {
        &self.0.op
    }

    /// The members of a sequence, or else the statement itself.
    pub fn parts(&self) -> &[Stmt] {
        match self.op() {
            Op::Sequence(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// Tells this statement from every other that is alive.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// It only moves and turns the finger and looks at the position, without recursion.
    pub fn is_pure(&self) -> bool {
        self.0.facts.pure
    }

    /// It has at most one way, which changes nothing at all.
    pub fn is_filter(&self) -> bool {
        self.0.facts.filter
    }

    /// It has at least one way, in every position.
    pub fn is_total(&self) -> bool {
        self.0.facts.total
    }

    /// It has at most one way, in every position.
    pub fn is_decisive(&self) -> bool {
        self.0.facts.decisive
    }

    /// It may change the board.
    pub fn changes_board(&self) -> bool {
        self.0.facts.changes_board
    }

    /// The direction it starts in may matter to it.
    pub fn reads_direction(&self) -> bool {
        self.0.facts.reads_direction
    }

    /// Every way through it chooses a direction afresh.
    pub fn sets_direction(&self) -> bool {
        self.0.facts.sets_direction
    }

    pub fn reads(&self) -> Reads {
        self.0.facts.reads
    }

    /// The directions it may end in.
    pub fn exits(&self, entries: Directions) -> Directions {
        entries.iter().fold(Directions::default(), |all, entry| all | self.0.facts.exits[entry.index()])
    }

    /// The number of statements when it is written out.
    pub fn size(&self) -> usize {
        self.0.facts.size
    }

    pub fn depth(&self) -> usize {
        self.0.facts.depth
    }
}
