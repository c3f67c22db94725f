//! A formula about one position as a formula about another.

use rustc_hash::FxHashMap;

use super::algebra::{Algebra, Amount, Atom, Formula, Number, Term};
use super::cube::Cube;
use crate::rules::VariableId;

/// Formulas and numbers nest no deeper than this, or the budget counts as spent. It bounds the stack.
const DEEPEST: u32 = 64;

/// What the smallest parts of a formula become.
pub(crate) trait Substitution {
    fn cube(&self, algebra: &mut Algebra, cube: &Cube) -> Vec<Term>;

    fn variable(&self, algebra: &mut Algebra, variable: VariableId) -> Amount;
}

/// Applies one substitution, and to a part that many formulas share only once.
pub(crate) struct Rewriter<'a, S> {
    pub substitution: &'a S,
    pub algebra: &'a mut Algebra,
    atoms: FxHashMap<Atom, Formula>,
    depth: u32,
}

impl<'a, S: Substitution> Rewriter<'a, S> {
    pub fn new(substitution: &'a S, algebra: &'a mut Algebra) -> Self {
        Self { substitution, algebra, atoms: FxHashMap::default(), depth: 0 }
    }

    pub fn formula(&mut self, formula: Formula) -> Formula {
        if formula <= Formula::TRUE || !self.descend() {
            return formula;
        }
        let mut all = Vec::new();
        for term in self.algebra.terms(formula).iter() {
            let mut terms = self.substitution.cube(self.algebra, &term.cube);
            for &atom in &term.atoms {
                let atom = self.atom(atom);
                terms = self.algebra.product(&terms, &self.algebra.terms(atom));
            }
            all.extend(terms);
        }
        self.depth -= 1;
        self.algebra.any_term(all)
    }

    pub fn amount(&mut self, amount: Amount) -> Amount {
        if !self.descend() {
            return amount;
        }
        let rewritten = match self.algebra.number(amount).clone() {
            Number::Variable(variable) => self.substitution.variable(self.algebra, variable),
            Number::Sum(constant, weights) => {
                let weights = weights.into_iter().map(|(formula, weight)| (self.formula(formula), weight)).collect();
                self.algebra.amount(Number::Sum(constant, weights))
            }
            Number::Binary(operator, left, right) => {
                let number = Number::Binary(operator, self.amount(left), self.amount(right));
                self.algebra.amount(number)
            }
        };
        self.depth -= 1;
        rewritten
    }

    fn atom(&mut self, atom: Atom) -> Formula {
        if let Some(&known) = self.atoms.get(&atom) {
            return known;
        }
        let rewritten = match atom {
            Atom::Not(inner) => {
                let inner = self.formula(inner);
                self.algebra.not(inner)
            }
            Atom::Compare(comparison, left, right) => {
                let (left, right) = (self.amount(left), self.amount(right));
                self.algebra.compare(comparison, left, right)
            }
        };
        self.atoms.insert(atom, rewritten);
        rewritten
    }

    fn descend(&mut self) -> bool {
        let may_go_on = self.algebra.afford(if self.depth < DEEPEST { 1 } else { u32::MAX as usize });
        self.depth += u32::from(may_go_on);
        may_go_on
    }
}
