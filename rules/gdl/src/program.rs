//! Rules in the one form that the prover and the compiler read, whatever their notation.
//!
//! An *agent* makes one move in each step. In KIF and infix every role is one. An Epilog game has a single agent, which
//! acts for the role in control.

use std::ops::{BitOr, Index};

use petgraph::algo::kosaraju_scc;
use plywood_diagnostic::Span;

use crate::builtins::{Function, Test};
use crate::graph::{graph_of, reachable};
use crate::term::Term;

/// Makes one move in each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Agent(pub usize);

/// A rule's variable, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Variable(pub u32);

impl Variable {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pattern {
    Constant(Term),
    Variable(Variable),
    Compound(Term, Box<[Pattern]>),
}

impl Pattern {
    /// Visits each occurrence of a variable.
    pub fn each_variable(&self, visit: &mut impl FnMut(Variable)) {
        match self {
            Self::Constant(_) => {}
            Self::Variable(variable) => visit(*variable),
            Self::Compound(_, parts) => parts.iter().for_each(|part| part.each_variable(visit)),
        }
    }
}

/// The variables in some patterns, each once, in order of appearance.
pub(crate) fn variables_in<'a>(patterns: impl IntoIterator<Item = &'a Pattern>) -> Vec<Variable> {
    let mut found = Vec::new();
    for pattern in patterns {
        pattern.each_variable(&mut |variable| found.extend((!found.contains(&variable)).then_some(variable)));
    }
    found
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Relation(pub u32);

impl Relation {
    /// `true(Fact)`, which the state answers.
    pub const TRUE: Self = Self(0);
    /// `does(Agent, Move)`, which the step answers.
    pub const DOES: Self = Self(1);
    /// `legal(Agent, Move)`
    pub const LEGAL: Self = Self(2);
    /// `next(Fact)`
    pub const NEXT: Self = Self(3);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Atom {
    pub relation: Relation,
    pub arguments: Box<[Pattern]>,
}

/// What is made of all the answers to a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Aggregate {
    /// Their number.
    Count,
    /// The list of them, in order.
    List,
    /// The first. With no answers there is no value.
    First,
}

/// What a literal says of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Claim {
    Holds(Relation),
    Fails(Relation),
    /// The two are the same. Either binds the other.
    Same,
    Test(Test),
    /// The last is the function of the others.
    Apply(Function),
    /// The first is an item of the second, which is a list.
    Member,
    /// The last is made of the relation's answers that begin with the others.
    Aggregate(Aggregate, Relation),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Literal {
    pub claim: Claim,
    pub arguments: Box<[Pattern]>,
}

impl Literal {
    pub fn new(claim: Claim, arguments: impl IntoIterator<Item = Pattern>) -> Self {
        Self { claim, arguments: arguments.into_iter().collect() }
    }

    pub fn holds(atom: Atom) -> Self {
        Self { claim: Claim::Holds(atom.relation), arguments: atom.arguments }
    }

    pub fn fails(atom: Atom) -> Self {
        Self { claim: Claim::Fails(atom.relation), arguments: atom.arguments }
    }

    pub fn relation(&self) -> Option<Relation> {
        match self.claim {
            Claim::Holds(relation) | Claim::Fails(relation) | Claim::Aggregate(_, relation) => Some(relation),
            _ => None,
        }
    }

    pub fn variables(&self) -> Vec<Variable> {
        variables_in(&self.arguments)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub head: Atom,
    pub body: Vec<Literal>,
    /// The sentence that it comes from.
    pub span: Span,
}

impl Rule {
    pub fn variables(&self) -> Vec<Variable> {
        variables_in(self.head.arguments.iter().chain(self.body.iter().flat_map(|literal| &literal.arguments)))
    }

    /// One more than its highest variable.
    pub fn registers(&self) -> usize {
        self.variables().iter().map(|variable| variable.index() + 1).max().unwrap_or(0)
    }
}

/// What answers can change with: the step, and families of facts, which go by name and may share a bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sources(u64);

impl Sources {
    pub const NONE: Self = Self(0);
    pub const STEP: Self = Self(1 << 63);
    pub const STATE: Self = Self(!Self::STEP.0);

    pub fn family(name: Term) -> Self {
        Self(1 << (name.0 % 61))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_static(self) -> bool {
        self == Self::NONE
    }
}

impl BitOr for Sources {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// All that is said of one relation.
#[derive(Clone, Debug, Default)]
pub(crate) struct Definition {
    /// `None` for a helper, which the rule text does not have.
    pub name: Option<Term>,
    pub arity: usize,
    pub rules: Vec<Rule>,
    pub sources: Sources,
    /// Relations with the same number are defined through one another.
    pub component: usize,
    /// The order of its answers matters, so its bodies are proven from left to right.
    pub is_ordered: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub definitions: Vec<Definition>,
    pub role: Relation,
    pub init: Relation,
    pub terminal: Relation,
    /// `goal(Role, Points)`. In Epilog the first answer counts, so each of its rules is a relation here.
    pub goals: Vec<Relation>,
    /// Epilog's `control(Role)`, likewise.
    pub controls: Vec<Relation>,
}

impl Index<Relation> for Program {
    type Output = Definition;

    fn index(&self, relation: Relation) -> &Definition {
        &self.definitions[relation.index()]
    }
}

impl Program {
    pub fn add_relation(&mut self, name: Option<Term>, arity: usize) -> Relation {
        self.definitions.push(Definition { name, arity, ..Definition::default() });
        Relation(self.definitions.len() as u32 - 1)
    }

    /// The head of a new helper relation over these variables.
    pub fn add_helper(&mut self, variables: &[Variable]) -> Atom {
        let relation = self.add_relation(None, variables.len());
        Atom { relation, arguments: variables.iter().copied().map(Pattern::Variable).collect() }
    }

    pub fn add_rule(&mut self, rule: Rule) {
        self.definitions[rule.head.relation.index()].rules.push(rule);
    }

    pub fn sources_of(&self, literal: &Literal) -> Sources {
        match (literal.relation(), literal.arguments.first()) {
            (Some(Relation::TRUE), Some(Pattern::Constant(name) | Pattern::Compound(name, _))) => {
                Sources::family(*name)
            }
            (relation, _) => relation.map_or(Sources::NONE, |relation| self[relation].sources),
        }
    }

    pub fn sources_of_rule(&self, rule: &Rule) -> Sources {
        rule.body.iter().fold(Sources::NONE, |sources, literal| sources | self.sources_of(literal))
    }

    /// By relation, whether it is one of `roots`, or is used by one, directly or not.
    pub fn used_by(&self, roots: impl IntoIterator<Item = Relation>) -> Vec<bool> {
        reachable(self.definitions.len(), roots.into_iter().map(Relation::index), |relation| self.uses(relation))
    }

    /// The relations in the bodies of one relation's rules, all by number.
    fn uses(&self, relation: usize) -> impl Iterator<Item = usize> {
        let literals = self.definitions[relation].rules.iter().flat_map(|rule| &rule.body);
        literals.filter_map(Literal::relation).map(Relation::index)
    }

    /// Works out each relation's sources, component and need of order, once all rules are in.
    pub fn analyze(&mut self) {
        let literals = self.definitions.iter().flat_map(|it| &it.rules).flat_map(|rule| &rule.body);
        let is_ordered = self.used_by(literals.filter_map(|literal| match literal.claim {
            Claim::Aggregate(Aggregate::List | Aggregate::First, relation) => Some(relation),
            _ => None,
        }));
        self.definitions.iter_mut().zip(is_ordered).for_each(|(definition, is)| definition.is_ordered = is);
        let graph = graph_of(self.definitions.len(), |relation| self.uses(relation));
        self.definitions[Relation::TRUE.index()].sources = Sources::STATE;
        self.definitions[Relation::DOES.index()].sources = Sources::STEP;
        // Components come after those that they use.
        for (component, members) in kosaraju_scc(&graph).into_iter().enumerate() {
            let rules = members.iter().flat_map(|member| &self.definitions[member.index()].rules);
            let sources = rules.fold(Sources::NONE, |sources, rule| sources | self.sources_of_rule(rule));
            for member in members {
                let definition = &mut self.definitions[member.index()];
                (definition.sources, definition.component) = (definition.sources | sources, component);
            }
        }
    }
}
