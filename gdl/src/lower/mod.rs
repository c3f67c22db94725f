//! Sentences to a [`Program`].

mod conditions;
mod epilog;
mod expressions;

use plywood_diagnostic::{Problem, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{Atom, Claim, Definition, Literal, Pattern, Program, Relation, Rule, Variable};
use crate::syntax::{Condition, Form, Notation, Sentence, Sheet, Tree};
use crate::term::{Term, Terms};
use crate::vocabulary::{Vocabulary, as_epilog_reads};
use conditions::Clause;

type Lowered<T> = Result<T, Problem>;

pub(crate) struct Lowerer<'a> {
    terms: &'a mut Terms,
    program: Program,
    relations: FxHashMap<(Term, usize), Relation>,
    /// The names that head a fact, a rule or an operation.
    heads: FxHashSet<Term>,
    /// By name and arity, the relations that say which operations a step performs.
    operations: FxHashMap<(Term, usize), Relation>,
    /// Likewise the functions defined with `:=`, and the relation of each of their cases so far.
    functions: FxHashMap<(Term, usize), (Relation, Vec<Relation>)>,
    vocabulary: Vocabulary,
    /// If the rules keep expressions as data, the relation between a term and its value.
    value_of: Option<Relation>,
    /// Data that would need its conditions proven if it were evaluated.
    stored_condition: Option<Span>,
    /// The variables of the sentence at hand. Those made up along the way have no name.
    variables: Vec<Option<String>>,
    span: Span,
}

impl<'a> Lowerer<'a> {
    pub fn read(sheet: &Sheet, terms: &'a mut Terms) -> Lowered<Self> {
        let definitions = [1, 2, 2, 1].map(|arity| Definition { arity, ..Definition::default() }).into();
        let unset = Relation::TRUE;
        let mut lowerer = Self {
            terms,
            program: Program {
                definitions,
                role: unset,
                init: unset,
                terminal: unset,
                goals: vec![],
                controls: vec![],
            },
            relations: FxHashMap::default(),
            heads: FxHashSet::default(),
            operations: FxHashMap::default(),
            functions: FxHashMap::default(),
            vocabulary: Vocabulary::default(),
            value_of: None,
            stored_condition: None,
            variables: Vec::new(),
            span: Span::default(),
        };
        if sheet.notation == Notation::Epilog {
            lowerer.read_epilog(sheet)?;
        } else {
            lowerer.read_gdl(sheet)?;
        }
        lowerer.program.role = lowerer.keyword("role", 1)?;
        lowerer.program.init = lowerer.keyword("init", 1)?;
        lowerer.program.terminal = lowerer.keyword("terminal", 0)?;
        Ok(lowerer)
    }

    /// Adds a relation whose answers are those of `goal`, and gives the names of its arguments.
    pub fn add_query(&mut self, goal: &Condition) -> Lowered<(Relation, Vec<String>)> {
        self.begin(Span::default());
        let clause = self.clause(goal)?;
        let named: Vec<_> = self.offered(&clause).into_iter().filter(|v| self.variables[v.index()].is_some()).collect();
        let head = self.program.add_helper(&named);
        let names = named.iter().filter_map(|variable| self.variables[variable.index()].clone()).collect();
        self.add_rules(&head, vec![clause])?;
        Ok((head.relation, names))
    }

    pub fn finish(mut self) -> Program {
        self.program.survey();
        self.program
    }

    fn read_gdl(&mut self, sheet: &Sheet) -> Lowered<()> {
        let keywords =
            [("true", Relation::TRUE), ("does", Relation::DOES), ("legal", Relation::LEGAL), ("next", Relation::NEXT)];
        for (keyword, relation) in keywords {
            let name = self.constant(keyword)?;
            self.program.definitions[relation.index()].name = Some(name);
            self.relations.insert((name, self.program[relation].arity), relation);
        }
        for sentence in &sheet.sentences {
            if let Sentence::Rule { head, body } = sentence {
                self.rule(head, body)?;
            }
        }
        self.program.goals = vec![self.keyword("goal", 2)?];
        Ok(())
    }

    fn begin(&mut self, span: Span) {
        self.variables.clear();
        self.span = span;
    }

    fn rule(&mut self, head: &Tree, body: &[Condition]) -> Lowered<()> {
        self.begin(head.span);
        let (name, arguments) = self.split(head)?;
        let head = Atom { relation: self.relation(name, arguments.len()), arguments };
        let mut body = body.iter().map(|condition| self.clause(condition)).collect::<Lowered<Vec<_>>>()?;
        // GDL asks for the moves and the goal of each role, so a variable that nothing binds there stands for any.
        if self.terms.notation() != Notation::Epilog
            && let [Pattern::Variable(role), _] = head.arguments[..]
            && ["legal", "goal", "input"].contains(&&*self.terms.canonical_text(name))
            && !body.iter().any(|clause| clause.binds().contains(&role))
        {
            body.insert(0, Clause::claim(Claim::Holds(self.keyword("role", 1)?), [Pattern::Variable(role)]));
        }
        self.add_rules(&head, body)
    }

    /// Lowers something whose new variables are its own: the same names further right are other variables.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let known = self.variables.len();
        let lowered = crate::deeper(|| lower(self));
        self.variables[known..].fill(None);
        lowered
    }

    fn add_rule(&mut self, head: Atom, body: impl IntoIterator<Item = Literal>) {
        let mut distinct = Vec::new();
        for literal in body {
            distinct.extend((!distinct.contains(&literal)).then_some(literal));
        }
        self.program.add_rule(Rule { head, body: distinct, span: self.span });
    }

    fn constant(&mut self, text: &str) -> Lowered<Term> {
        self.terms.constant(text).map_err(|fault| Problem::new(self.span, fault.to_string(), "use fewer names"))
    }

    fn keyword(&mut self, keyword: &str, arity: usize) -> Lowered<Relation> {
        let name = self.constant(keyword)?;
        Ok(self.relation(name, arity))
    }

    fn relation(&mut self, name: Term, arity: usize) -> Relation {
        *self.relations.entry((name, arity)).or_insert_with(|| self.program.add_relation(Some(name), arity))
    }

    fn fresh(&mut self) -> Pattern {
        self.variables.push(None);
        Pattern::Variable(Variable(self.variables.len() as u32 - 1))
    }

    fn pattern(&mut self, tree: &Tree) -> Lowered<Pattern> {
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
    fn split(&mut self, tree: &Tree) -> Lowered<(Term, Box<[Pattern]>)> {
        let (name, arguments) = self.name_of(tree)?;
        Ok((name, arguments.iter().map(|argument| self.pattern(argument)).collect::<Lowered<_>>()?))
    }

    fn name_of<'t>(&mut self, tree: &'t Tree) -> Lowered<(Term, &'t [Tree])> {
        match &tree.form {
            Form::Variable(_) => {
                Err(Problem::new(tree.span, "a variable cannot stand for a sentence", "name the relation"))
            }
            Form::Constant(name) => Ok((self.constant(name)?, &[])),
            Form::Compound(name, arguments) => Ok((self.constant(name)?, arguments)),
        }
    }
}
