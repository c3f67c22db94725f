//! The program under construction, with its names and variables.

use plywood_diagnostic::{Problem, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{Atom, Literal, Pattern, Program, Relation, Rule, Variable};
use crate::syntax::{Form, Notation, Tree};
use crate::term::{Term, Terms};
use crate::vocabulary::{Vocabulary, as_epilog_reads};

pub(super) type Lowered<T> = Result<T, Problem>;

pub(crate) struct Lowerer<'a> {
    pub(super) terms: &'a mut Terms,
    pub(super) program: Program,
    pub(super) relations: FxHashMap<(Term, usize), Relation>,
    /// The names that head a fact, a rule or an operation.
    pub(super) heads: FxHashSet<Term>,
    /// By name and arity, the relations that say which operations a step performs.
    pub(super) operations: FxHashMap<(Term, usize), Relation>,
    /// Likewise the functions defined with `:=`, and the relation of each of their cases so far.
    pub(super) functions: FxHashMap<(Term, usize), (Relation, Vec<Relation>)>,
    pub(super) vocabulary: Vocabulary,
    /// If the rules keep expressions as data, the relation between a term and its value.
    pub(super) value_of: Option<Relation>,
    /// Data that would need its conditions proven if it were evaluated.
    pub(super) stored_condition: Option<Span>,
    /// The variables of the sentence at hand. Those made up along the way have no name.
    pub(super) variables: Vec<Option<String>>,
    pub(super) span: Span,
}

impl<'a> Lowerer<'a> {
    pub(super) fn begin(&mut self, span: Span) {
        self.variables.clear();
        self.span = span;
    }

    /// Lowers something whose new variables are its own: the same names further right are other variables.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let known = self.variables.len();
        let lowered = crate::stack::deeper(|| lower(self));
        self.variables[known..].fill(None);
        lowered
    }

    pub(super) fn add_rule(&mut self, head: Atom, body: impl IntoIterator<Item = Literal>) {
        let mut distinct = Vec::new();
        for literal in body {
            distinct.extend((!distinct.contains(&literal)).then_some(literal));
        }
        self.program.add_rule(Rule { head, body: distinct, span: self.span });
    }

    pub(super) fn constant(&mut self, text: &str) -> Lowered<Term> {
        self.terms.constant(text).map_err(|fault| Problem::new(self.span, fault.to_string(), "use fewer names"))
    }

    pub(super) fn keyword(&mut self, keyword: &str, arity: usize) -> Lowered<Relation> {
        let name = self.constant(keyword)?;
        Ok(self.relation(name, arity))
    }

    pub(super) fn relation(&mut self, name: Term, arity: usize) -> Relation {
        *self.relations.entry((name, arity)).or_insert_with(|| self.program.add_relation(Some(name), arity))
    }

    pub(super) fn fresh(&mut self) -> Pattern {
        self.variables.push(None);
        Pattern::Variable(Variable(self.variables.len() as u32 - 1))
    }

    pub(super) fn pattern(&mut self, tree: &Tree) -> Lowered<Pattern> {
        let notation = self.terms.notation();
        Ok(match &tree.form {
            Form::Variable(name) if notation.is_anonymous(name) => self.fresh(),
            Form::Variable(name) => {
                let is_it = |known: &String| notation.fold(known) == notation.fold(name);
                let known = self.variables.iter().position(|known| known.as_ref().is_some_and(is_it));
                Pattern::Variable(Variable(known.unwrap_or_else(|| {
                    self.variables.push(Some(name.clone()));
                    self.variables.len() - 1
                }) as u32))
            }
            Form::Constant(name) => {
                let read = as_epilog_reads(name).filter(|_| notation == Notation::Epilog);
                Pattern::Constant(self.constant(read.as_ref().unwrap_or(name))?)
            }
            Form::Compound(..) => {
                let (name, arguments) = self.split(tree)?;
                Pattern::Compound(name, arguments)
            }
        })
    }

    /// An atom's name and arguments.
    pub(super) fn split(&mut self, tree: &Tree) -> Lowered<(Term, Box<[Pattern]>)> {
        let (name, arguments) = self.name_of(tree)?;
        Ok((name, arguments.iter().map(|argument| self.pattern(argument)).collect::<Lowered<_>>()?))
    }

    pub(super) fn name_of<'t>(&mut self, tree: &'t Tree) -> Lowered<(Term, &'t [Tree])> {
        if tree.is_variable() {
            return Err(Problem::new(tree.span, "a variable cannot stand for a sentence", "name the relation"));
        }
        Ok((self.constant(tree.name())?, tree.arguments()))
    }
}
