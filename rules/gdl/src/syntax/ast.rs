//! A rulesheet as it was written, whatever its notation.

use plywood_diagnostic::Span;

/// How a rulesheet is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `(<= (legal ?p noop) (true (control ?q)))`. Names compare without case.
    Kif,
    /// `legal(P,noop) :- true(control(Q))`. It means what KIF does, but case counts.
    Infix,
    /// Infix with operation rules, and one role in control at a time.
    Epilog,
}

impl std::fmt::Display for Notation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Kif => "KIF",
            Self::Infix => "infix",
            Self::Epilog => "Epilog",
        })
    }
}

/// A rulesheet.
#[derive(Clone, Debug)]
pub struct Sheet {
    /// How it is written.
    pub notation: Notation,
    /// Its sentences, in order.
    pub sentences: Vec<Sentence>,
}

/// A term, or an atom, which has the same shape.
#[derive(Clone, Debug)]
pub struct Tree {
    /// What it is.
    pub form: Form,
    /// Where it stands.
    pub span: Span,
}

/// The shapes of a [`Tree`]. Names are spelled as they were given.
#[derive(Clone, Debug)]
pub enum Form {
    /// A variable, without KIF's `?`. Outside KIF, each `_` is a new one.
    Variable(String),
    /// A name or a number.
    Constant(String),
    /// A name with its arguments. KIF's `(noop)` has none, and as a term it is not the constant `noop`.
    Compound(String, Vec<Tree>),
}

/// A part of a rule's body.
#[derive(Clone, Debug)]
pub enum Condition {
    /// An atom. `distinct`, `true`, `does` and Epilog's built-ins are atoms too, and `X != Y` is `distinct(X,Y)`.
    Atom(Tree),
    /// The condition has no proof.
    Not(Box<Condition>),
    /// All hold.
    And(Vec<Condition>),
    /// One holds.
    Or(Vec<Condition>),
}

/// A part of what an Epilog operation does.
#[derive(Clone, Debug)]
pub enum Effect {
    /// A fact to add, or an operation to expand in turn.
    Add(Tree),
    /// A fact to delete.
    Delete(Tree),
    /// `condition ==> effects`.
    When(Condition, Vec<Effect>),
}

/// One sentence.
#[derive(Clone, Debug)]
pub enum Sentence {
    /// A rule, or with no body a fact. The head is not a variable.
    Rule {
        /// What it concludes.
        head: Tree,
        /// What must all hold.
        body: Vec<Condition>,
    },
    /// Epilog's `move :: effects`.
    Operation {
        /// The moves that it is for.
        head: Tree,
        /// What they do.
        effects: Vec<Effect>,
    },
    /// Epilog's `function(X) := value`.
    Definition {
        /// The calls that it is for.
        head: Tree,
        /// The expression that they stand for.
        value: Tree,
    },
}
