//! Conditions with their names resolved.

use crate::program::{Aggregate, Claim, Literal, Pattern, Variable, variables_in};

/// A condition with its names resolved.
#[derive(Clone)]
pub(super) enum Clause {
    Literal(Literal),
    Not(Box<Clause>),
    And(Vec<Clause>),
    Or(Vec<Clause>),
    /// The result is made of the values of `item` in all proofs of the condition.
    Aggregate {
        aggregate: Aggregate,
        item: Pattern,
        condition: Box<Clause>,
        result: Pattern,
    },
}

impl Clause {
    pub fn claim(claim: Claim, arguments: impl IntoIterator<Item = Pattern>) -> Self {
        Self::Literal(Literal::new(claim, arguments))
    }

    /// The variables that occur in it, with repeats.
    pub fn variables(&self) -> Vec<Variable> {
        match self {
            Self::Literal(literal) => literal.variables(),
            Self::Not(inner) => inner.variables(),
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::variables).collect(),
            Self::Aggregate { item, condition, result, .. } => {
                [variables_in([item, result]), condition.variables()].concat()
            }
        }
    }

    /// The variables that every proof of it binds.
    pub fn binds(&self) -> Vec<Variable> {
        match self {
            Self::Literal(Literal { claim: Claim::Test(_) | Claim::Fails(_), .. }) | Self::Not(_) => Vec::new(),
            Self::Literal(literal) => literal.variables(),
            Self::And(parts) => parts.iter().flat_map(Self::binds).collect(),
            Self::Or(parts) => {
                parts.iter().map(Self::binds).reduce(|one, other| among(one, &other)).unwrap_or_default()
            }
            Self::Aggregate { result, .. } => variables_in([result]),
        }
    }
}

/// Those of `variables` that `others` has, each once.
pub(super) fn among(mut variables: Vec<Variable>, others: &[Variable]) -> Vec<Variable> {
    variables.retain(|variable| others.contains(variable));
    variables.sort();
    variables.dedup();
    variables
}
