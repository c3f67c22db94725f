//! What is known about a statement without running it. [`Stmt`] says what each fact means.

use super::{Action, Expr, Op, Pattern, Stmt};
use crate::geometry::{Direction, Directions};

/// What a pure statement looks at.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reads {
    pub board: bool,
    pub variables: bool,
    pub marks: bool,
    /// It may look at fields other than the finger's.
    pub afar: bool,
}

impl Reads {
    fn and(self, other: Self) -> Self {
        Self {
            board: self.board || other.board,
            variables: self.variables || other.variables,
            marks: self.marks || other.marks,
            afar: self.afar || other.afar,
        }
    }

    fn of_pattern(pattern: &Pattern, afar: bool) -> Self {
        let board = matches!(pattern, Pattern::Pieces(_) | Pattern::Misplaced);
        Self { board, variables: false, marks: matches!(pattern, Pattern::Mark(_)), afar }
    }

    fn of_expression(expression: &Expr) -> Self {
        match expression {
            Expr::Variable(_) => Self { variables: true, ..Self::default() },
            Expr::Count { query, .. } => query.reads(),
            Expr::Weights(pattern, _) => Self::of_pattern(pattern, true),
            Expr::Binary(_, left, right) => Self::of_expression(left).and(Self::of_expression(right)),
            _ => Self::default(),
        }
    }

    fn of(op: &Op) -> Self {
        let own = match op {
            Op::Find(pattern) => Self::of_pattern(pattern, true),
            Op::PointsAt(pattern) => Self::of_pattern(pattern, false),
            Op::Compare(_, left, right) => Self::of_expression(left).and(Self::of_expression(right)),
            _ => Self { afar: matches!(op, Op::Step), ..Self::default() },
        };
        op.children().iter().fold(own, |all, child| all.and(child.reads()))
    }
}

#[derive(Debug)]
pub(super) struct Facts {
    pub pure: bool,
    pub filter: bool,
    pub total: bool,
    pub decisive: bool,
    pub changes_board: bool,
    pub reads_direction: bool,
    pub sets_direction: bool,
    pub reads: Reads,
    pub exits: [Directions; 8],
    pub size: usize,
    pub depth: usize,
}

impl Op {
    /// The statements directly inside this one, other than those in expressions.
    pub fn children(&self) -> Vec<&Stmt> {
        match self {
            Self::Sequence(parts) | Self::Either(parts) => parts.iter().collect(),
            Self::Try(attempt, otherwise) => vec![attempt, otherwise],
            Self::Test(body) | Self::Not(body) | Self::Repeat { body, .. } | Self::Act(Action::PutAll(body, _)) => {
                vec![body]
            }
            _ => Vec::new(),
        }
    }

    fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Compare(_, left, right) => vec![left, right],
            Self::Act(Action::Assign(_, value) | Action::Score(_, value)) => vec![value],
            _ => Vec::new(),
        }
    }

    fn exits(&self, entry: Direction) -> Directions {
        let entries = Directions::from(entry);
        match self {
            Self::Sequence(parts) => parts.iter().fold(entries, |now, part| part.exits(now)),
            Self::Either(_) | Self::Try(..) => {
                self.children().iter().fold(Directions::default(), |all, child| all | child.exits(entries))
            }
            Self::Repeat { body, least, most } => {
                let required = (0..*least).fold(entries, |now, _| body.exits(now));
                let optional = most.map_or(8, |most| (most - least).min(8));
                (0..optional).fold(required, |all, _| all | body.exits(all))
            }
            Self::Call(_) => Directions::ALL,
            Self::Face(directions) => *directions,
            Self::Rotate(eighths) => entry.rotated(*eighths).into(),
            _ => entries,
        }
    }
}

impl Facts {
    pub fn of(op: &Op) -> Self {
        let children = op.children();
        let all = |fact: fn(&Stmt) -> bool| children.iter().all(|child| fact(child));
        let any = |fact: fn(&Stmt) -> bool| children.iter().any(|child| fact(child));
        let extents = children.iter().map(|child| (child.size(), child.depth()));
        let extents = extents.chain(op.expressions().into_iter().map(Expr::extent));
        let (size, depth) = extents.fold((0usize, 0), |all, one| (all.0.saturating_add(one.0), all.1.max(one.1)));
        let copies = if let Op::Repeat { least, most, .. } = op { most.unwrap_or(least + 1).max(1) } else { 1 };
        let looks = matches!(op, Op::Test(_) | Op::Not(_) | Op::PointsAt(_) | Op::Compare(..));
        Self {
            pure: all(Stmt::is_pure) && !matches!(op, Op::Call(_) | Op::Pickup | Op::Putdown | Op::Act(_)),
            filter: looks || (matches!(op, Op::Sequence(_)) && all(Stmt::is_filter)),
            total: match op {
                Op::Sequence(_) | Op::Test(_) => all(Stmt::is_total),
                Op::Either(_) | Op::Try(..) => any(Stmt::is_total),
                Op::Repeat { body, least, .. } => *least == 0 || body.is_total(),
                Op::Find(pattern) => pattern.is_one_field(),
                _ => matches!(op, Op::Face(_) | Op::Rotate(_) | Op::Act(_)),
            },
            decisive: match op {
                Op::Sequence(_) | Op::Try(..) => all(Stmt::is_decisive),
                Op::Repeat { body, least, most } => *most == Some(*least) && body.is_decisive(),
                Op::Find(pattern) => pattern.is_one_field(),
                Op::Face(directions) => directions.len() == 1,
                _ => !matches!(op, Op::Either(_) | Op::Call(_)),
            },
            changes_board: match op {
                Op::Act(action) => action.changes_board(),
                _ => !looks && (any(Stmt::changes_board) || matches!(op, Op::Call(_) | Op::Pickup | Op::Putdown)),
            },
            reads_direction: match op {
                Op::Sequence(parts) => {
                    let first = parts.iter().find(|part| part.reads_direction() || part.sets_direction());
                    first.is_some_and(Stmt::reads_direction)
                }
                // A pure repeat tells its ends apart by direction, so their number can depend on the first one.
                Op::Repeat { .. } | Op::Call(_) | Op::Rotate(_) | Op::Step => true,
                _ => any(Stmt::reads_direction) || op.expressions().into_iter().any(Expr::reads_direction),
            },
            sets_direction: match op {
                Op::Sequence(_) => any(Stmt::sets_direction),
                Op::Either(_) | Op::Try(..) => all(Stmt::sets_direction),
                _ => matches!(op, Op::Face(_)),
            },
            reads: Reads::of(op),
            exits: std::array::from_fn(|index| op.exits(Direction::NORTH.rotated(index as u8))),
            size: size.saturating_mul(copies.into()).saturating_add(1),
            depth: depth + 1,
        }
    }
}
