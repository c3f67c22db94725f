//! The steps that answer one kind of call by one rule.

use plywood_diagnostic::Span;

use crate::builtins::{Function, Test};
use crate::program::{Aggregate, Pattern, Variable};
use crate::term::Term;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct GoalId(pub usize);

/// Takes a term apart.
pub(super) enum Matcher {
    Bind(Variable),
    Equal(Variable),
    Constant(Term),
    Compound(Term, Box<[Matcher]>),
}

pub(super) enum Step {
    Match(Pattern, Matcher),
    Join { goal: GoalId, key: Box<[Pattern]>, columns: Box<[Matcher]> },
    Absent { goal: GoalId, key: Box<[Pattern]> },
    Test(Test, Box<[Pattern]>),
    Apply(Function, Box<[Pattern]>, Matcher),
    Member { list: Pattern, item: Matcher },
    Aggregate { aggregate: Aggregate, goal: GoalId, key: Box<[Pattern]>, result: Matcher },
    Fail,
}

impl Step {
    pub fn goal(&self) -> Option<GoalId> {
        match *self {
            Self::Join { goal, .. } | Self::Absent { goal, .. } | Self::Aggregate { goal, .. } => Some(goal),
            _ => None,
        }
    }
}

pub(super) struct Plan {
    /// One for each term of the key.
    pub entry: Box<[Matcher]>,
    pub steps: Box<[Step]>,
    /// From this step on the answer is known, so one proof is enough.
    pub decided_at: usize,
    pub answer: Box<[Pattern]>,
    pub registers: usize,
    pub span: Span,
    pub estimate: Estimate,
}

#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub answers: f32,
    /// Every variable is bound by the time it is needed. Some rules are safe only for some calls.
    pub is_safe: bool,
}
