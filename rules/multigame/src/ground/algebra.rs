//! Formulas and numbers that depend on a position.
//!
//! A formula is a disjunction of terms, none of which follows from another. Negations and comparisons are not multiplied
//! out. Each formula is kept once, so those with the same number are equivalent, though not always the reverse.
//!
//! Work is counted and not timed, so that every machine derives the same. Once the budget is spent the results are
//! meaningless, and the caller must ask [`Algebra::is_spent`] before it believes any.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::cube::Cube;
use crate::geometry::Field;
use crate::rules::{Comparison, Operator, PieceSet, VariableId};

/// In comparisons of two terms.
const BUDGET: u64 = 100_000_000;
const TERM_COST: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Formula(u32);

impl Formula {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
}

/// A [`Number`] that is kept in an algebra.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Amount(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Number {
    /// A constant, and the weights of those formulas that hold.
    Sum(i64, Vec<(Formula, i64)>),
    Variable(VariableId),
    Binary(Operator, Amount, Amount),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Atom {
    Not(Formula),
    Compare(Comparison, Amount, Amount),
}

/// A conjunction. It sorts after those that follow from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term {
    size: u32,
    support: u64,
    pub cube: Cube,
    /// In rising order.
    pub atoms: Vec<Atom>,
}

impl Term {
    pub fn new(cube: Cube, atoms: Vec<Atom>) -> Self {
        let size = cube.0.iter().map(|fields| fields.count_ones()).sum::<u32>() + atoms.len() as u32;
        Self { size, support: cube.support(), cube, atoms }
    }

    #[inline]
    pub fn follows_from(&self, other: &Self) -> bool {
        self.support & !other.support == 0
            && self.cube.follows_from(&other.cube)
            && self.atoms.iter().all(|atom| other.atoms.contains(atom))
    }
}

pub(crate) struct Algebra {
    /// Every piece, and the empty field.
    pub anything: PieceSet,
    formulas: IndexSet<Rc<[Term]>, FxBuildHasher>,
    numbers: IndexSet<Number, FxBuildHasher>,
    spent: u64,
}

impl Algebra {
    pub fn new(anything: PieceSet) -> Self {
        let formulas = [Vec::new(), vec![Term::default()]].into_iter().map(Rc::from).collect();
        Self { anything, formulas, numbers: IndexSet::default(), spent: 0 }
    }

    pub fn is_spent(&self) -> bool {
        self.spent > BUDGET
    }

    /// For work that does not build on any whose budget ran out.
    pub fn renew_budget(&mut self) {
        self.spent = 0;
    }

    /// Takes the cost of making so many terms. False if the budget is spent.
    pub fn afford(&mut self, terms: usize) -> bool {
        plywood_limits::checkpoint();
        self.spent = self.spent.saturating_add(terms as u64 * TERM_COST);
        !self.is_spent()
    }

    pub fn terms(&self, formula: Formula) -> Rc<[Term]> {
        self.formulas[formula.0 as usize].clone()
    }

    /// Whether one of `terms` follows from `term`.
    pub fn covers(&mut self, terms: &[Term], term: &Term) -> bool {
        self.spent += terms.len() as u64;
        self.is_spent() || terms.iter().any(|other| other.follows_from(term))
    }

    /// The same disjunction in its shortest form.
    pub fn absorb(&mut self, mut terms: Vec<Term>) -> Vec<Term> {
        terms.sort_unstable();
        let mut kept = Vec::new();
        for term in terms {
            if !self.covers(&kept, &term) {
                kept.push(term);
            }
        }
        kept
    }

    /// The terms of a conjunction of two disjunctions, not yet absorbed.
    pub fn product(&mut self, left: &[Term], right: &[Term]) -> Vec<Term> {
        if !self.afford(left.len() * right.len()) {
            return Vec::new();
        }
        let both = |one: &Term, other: &Term| {
            let cube = Some(one.cube.and(&other.cube)).filter(|cube| cube.is_possible(self.anything))?;
            let mut atoms = [&one.atoms[..], &other.atoms].concat();
            atoms.sort_unstable();
            atoms.dedup();
            Some(Term::new(cube, atoms))
        };
        left.iter().flat_map(|one| right.iter().filter_map(move |other| both(one, other))).collect()
    }

    pub fn any_term(&mut self, terms: Vec<Term>) -> Formula {
        self.afford(1 + terms.len());
        let terms = self.absorb(terms);
        Formula(self.formulas.insert_full(terms.into()).0 as u32)
    }

    pub fn any(&mut self, each: impl IntoIterator<Item = Formula>) -> Formula {
        let terms = each.into_iter().flat_map(|formula| self.terms(formula).to_vec()).collect();
        self.any_term(terms)
    }

    pub fn and(&mut self, left: Formula, right: Formula) -> Formula {
        match (left.min(right), left.max(right)) {
            (Formula::FALSE, _) => Formula::FALSE,
            (Formula::TRUE, other) => other,
            _ => {
                let terms = self.product(&self.terms(left), &self.terms(right));
                self.any_term(terms)
            }
        }
    }

    /// The terms of: one of these pieces is on the field.
    pub fn holding(&self, field: Field, pieces: PieceSet) -> Vec<Term> {
        let cube = Cube::excluding(field, PieceSet(self.anything.0 & !pieces.0));
        Vec::from_iter(cube.is_possible(self.anything).then(|| Term::new(cube, Vec::new())))
    }

    pub fn not(&mut self, formula: Formula) -> Formula {
        let (mut opposite, mut rest) = (Formula::TRUE, Vec::new());
        for term in self.terms(formula).iter() {
            let negated = match (&term.atoms[..], term.support.count_ones()) {
                ([], 0) => Formula::FALSE,
                ([], 1) => {
                    let field = Field(term.support.trailing_zeros() as u16);
                    self.any_term(self.holding(field, term.cube.excluded(field)))
                }
                (&[Atom::Not(inner)], 0) => inner,
                _ => {
                    rest.push(term.clone());
                    continue;
                }
            };
            opposite = self.and(opposite, negated);
        }
        if rest.is_empty() {
            return opposite;
        }
        let rest = Atom::Not(self.any_term(rest));
        let rest = self.atom(rest);
        self.and(opposite, rest)
    }

    fn atom(&mut self, atom: Atom) -> Formula {
        self.any_term(vec![Term::new(Cube::default(), vec![atom])])
    }

    pub fn compare(&mut self, comparison: Comparison, left: Amount, right: Amount) -> Formula {
        match self.constant_of(left).zip(self.constant_of(right)) {
            Some((left, right)) if comparison.holds(left, right) => Formula::TRUE,
            Some(_) => Formula::FALSE,
            None => self.atom(Atom::Compare(comparison, left, right)),
        }
    }

    pub fn number(&self, amount: Amount) -> &Number {
        &self.numbers[amount.0 as usize]
    }

    pub fn constant_of(&self, amount: Amount) -> Option<i64> {
        match self.number(amount) {
            Number::Sum(constant, weights) if weights.is_empty() => Some(*constant),
            _ => None,
        }
    }

    /// Keeps a number, with its constant parts worked out.
    pub fn amount(&mut self, number: Number) -> Amount {
        let number = match number {
            Number::Sum(constant, mut weights) => {
                let certain = weights.extract_if(.., |it| it.0 == Formula::TRUE);
                let constant = certain.fold(constant, |sum, (_, weight)| sum.wrapping_add(weight));
                weights.retain(|&(formula, weight)| formula != Formula::FALSE && weight != 0);
                weights.sort_unstable();
                Number::Sum(constant, weights)
            }
            Number::Binary(operator, left, right)
                if let Some((left, right)) = self.constant_of(left).zip(self.constant_of(right)) =>
            {
                Number::Sum(operator.apply(left, right), Vec::new())
            }
            number => number,
        };
        self.afford(1);
        Amount(self.numbers.insert_full(number).0 as u32)
    }
}
