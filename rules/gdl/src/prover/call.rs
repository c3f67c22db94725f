//! Kinds of call: a relation, and which parts of its arguments the caller knows.

use plywood_game::Fault;
use smallvec::SmallVec;

use crate::program::{Pattern, Relation};
use crate::term::{Term, Terms};

/// A key or an answer.
pub(crate) type Row = SmallVec<[Term; 12]>;

/// An argument, or a part of one, as the callee sees it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Hole {
    /// The next term of the key.
    Given,
    /// The next term of each answer.
    Wanted,
    /// Any term will do.
    Ignored,
    Compound(Term, Box<[Hole]>),
}

impl Hole {
    fn count(&self, kind: &Self) -> usize {
        match self {
            Self::Compound(_, parts) => parts.iter().map(|part| part.count(kind)).sum(),
            _ => usize::from(self == kind),
        }
    }

    /// Deals a term's parts out to a key and an answer, if it has the hole's shape.
    #[inline]
    pub(super) fn deal(&self, terms: &Terms, term: Term, key: &mut Row, answer: &mut Row) -> bool {
        match self {
            Self::Given => key.push(term),
            Self::Wanted => answer.push(term),
            Self::Ignored => {}
            Self::Compound(name, holes) => {
                let Some(parts) = terms.open(term, *name, holes.len()) else { return false };
                return holes.iter().zip(parts).all(|(hole, &part)| hole.deal(terms, part, key, answer));
            }
        }
        true
    }
}

/// Which of a relation's rules answer a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    AllRules,
    Rule(usize),
    /// One rule, and an answer goes on with the value of each of [`crate::program::Rule::variables`].
    InstancesOf(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub relation: Relation,
    pub scope: Scope,
    pub holes: SmallVec<[Hole; 2]>,
}

impl Call {
    /// A call whose first arguments are given, and whose others are wanted.
    pub fn new(relation: Relation, given: usize, wanted: usize) -> Self {
        let holes = std::iter::repeat_n(Hole::Given, given).chain(std::iter::repeat_n(Hole::Wanted, wanted));
        Self { relation, scope: Scope::AllRules, holes: holes.collect() }
    }

    pub fn within(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    pub(super) fn count(&self, kind: Hole) -> usize {
        self.holes.iter().map(|hole| hole.count(&kind)).sum()
    }
}

/// Appends the terms that patterns stand for, given their variables' values.
#[inline]
pub(crate) fn build(terms: &mut Terms, patterns: &[Pattern], values: &[Term], out: &mut Row) -> Result<(), Fault> {
    for pattern in patterns {
        out.push(match pattern {
            Pattern::Constant(term) => *term,
            Pattern::Variable(variable) => values[variable.index()],
            Pattern::Compound(name, parts) => build_compound(terms, *name, parts, values)?,
        });
    }
    Ok(())
}

#[inline(never)]
fn build_compound(terms: &mut Terms, name: Term, parts: &[Pattern], values: &[Term]) -> Result<Term, Fault> {
    let mut arguments = Row::new();
    build(terms, parts, values, &mut arguments)?;
    terms.compound(name, &arguments)
}
