//! Checked integer expressions. Arithmetic wraps at 64 bits.

use std::sync::Arc;

use super::{Pattern, Stmt, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Rounds toward zero. The divisor is always a positive constant.
    Divide,
}

impl Operator {
    pub fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left / right,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    pub fn holds(self, left: i64, right: i64) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Constant(i64),
    Variable(VariableId),
    /// The finger's column, from 1.
    Column,
    /// The finger's row, from 1.
    Row,
    /// The number of moves of the player being evaluated.
    Mobility,
    /// The fields where a pure statement can end. If `directed`, a field counts once for each direction.
    Count {
        query: Stmt,
        directed: bool,
    },
    /// The sum of the weights, indexed by field, of the fields that match.
    Weights(Pattern, Arc<[i64]>),
    Binary(Operator, Box<Expr>, Box<Expr>),
}

impl Expr {
    /// Whether any operand passes `test`. Operands inside a counted statement are not looked at.
    pub fn any_operand(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        match self {
            Self::Binary(_, left, right) => left.any_operand(test) || right.any_operand(test),
            operand => test(operand),
        }
    }

    pub fn reads_finger(&self) -> bool {
        self.any_operand(&|operand| match operand {
            Self::Column | Self::Row => true,
            Self::Count { query, .. } => !matches!(query.op(), super::Op::Find(_)),
            _ => false,
        })
    }

    pub fn reads_direction(&self) -> bool {
        self.any_operand(&|operand| match operand {
            Self::Count { query, directed } => query.reads_direction() || (*directed && !query.sets_direction()),
            _ => false,
        })
    }

    /// The size when written out, and the nesting depth.
    pub fn extent(&self) -> (usize, usize) {
        match self {
            Self::Count { query, .. } => (query.size().saturating_add(1), query.depth() + 1),
            Self::Binary(_, left, right) => {
                let (left, right) = (left.extent(), right.extent());
                (left.0.saturating_add(right.0), left.1.max(right.1) + 1)
            }
            _ => (1, 1),
        }
    }
}
