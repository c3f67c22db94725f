//! Safety: a variable that is concluded, negated or compared must get its values from somewhere.
//!
//! In KIF and infix, the callers of a rule may bind the variables of its head. They may not stand in for the rule's own
//! literals in a negation or a `distinct`: ggp-base's prover leaves such a test out, where other provers make it.

use std::borrow::Cow;
use std::sync::Arc;

use plywood_diagnostic::{Problem, Span};

use super::findings::{Findings, add};
use super::outline::{Meaning, Outline};
use crate::program::{Program, Relation};
use crate::prover::{Call, Prover};
use crate::syntax::{Condition, Effect, Sentence, Tree};
use crate::term::Terms;

/// The head of the rule that stands for a query.
pub(super) const GOAL: &str = "the goal";

const BIND_IT: &str = "add a positive literal that has it, outside any `or`, or in each branch";

type Names<'a> = rustc_hash::FxHashSet<Cow<'a, str>>;

struct Safety<'a, 'b> {
    outline: &'b Outline<'a>,
    findings: &'b mut Findings,
    /// The variables of this sentence that have been reported.
    reported: Names<'a>,
    /// Whether a game or a query can come to this sentence.
    is_used: bool,
}

/// A variable of a head that the body does not bind, and the head's place.
pub(super) struct OpenHead(Span, Problem);

/// Gives the heads that are safe only if their callers are, for [`check_calls`].
pub(super) fn check(outline: &Outline<'_>, findings: &mut Findings) -> Vec<OpenHead> {
    let roots = [("role", 1), ("init", 1), ("legal", 2), ("next", 1), ("goal", 2), ("terminal", 0), (GOAL, 0)];
    let (is_asked, mut open) = (outline.asked_by(roots), Vec::new());
    for sentence in &outline.sheet.sentences {
        let place = outline.relations.get_index_of(&outline.key(sentence.head()));
        let is_used = outline.is_epilog() || place.is_some_and(|place| is_asked[place]);
        let mut safety = Safety { outline, findings, reported: Names::default(), is_used };
        match sentence {
            Sentence::Rule { head, body } if outline.is_epilog() => safety.epilog_rule(head, body),
            Sentence::Rule { head, body } => open.extend(safety.gdl_rule(head, body)),
            Sentence::Operation { head, effects } => safety.effects(effects, &safety.names(head)),
            Sentence::Definition { .. } => {}
        }
    }
    open
}

/// An open head is an error if a game can ask it with the variable unbound, and otherwise a warning.
pub(super) fn check_calls(open: Vec<OpenHead>, program: &Arc<Program>, terms: &Terms, findings: &mut Findings) {
    if open.is_empty() {
        return;
    }
    let mut prover = Prover::new(program.clone(), terms.clone());
    let calls = [
        Call::new(program.role, 0, 1),
        Call::new(program.init, 0, 1),
        Call::new(Relation::LEGAL, 1, 1),
        Call::new(Relation::NEXT, 0, 1),
        Call::new(program.goals[0], 1, 1),
        Call::new(program.terminal, 0, 0),
    ];
    let is_safe = calls.iter().all(|call| prover.is_safe(call));
    let blamed: Vec<_> = calls.iter().flat_map(|call| prover.unsafe_sentences(call)).collect();
    let is_traced = open.iter().any(|OpenHead(head, _)| blamed.contains(head));
    for OpenHead(head, problem) in open {
        if !is_safe && (blamed.contains(&head) || !is_traced) {
            add(&mut findings.errors, || problem);
        } else {
            findings.warn(problem.span, format!("{} but the rule's callers", problem.message), problem.hint);
        }
    }
}

impl<'a> Safety<'a, '_> {
    fn names(&self, tree: &'a Tree) -> Names<'a> {
        let notation = self.outline.sheet.notation;
        let named = tree.variables().map(Tree::name).filter(|name| !notation.is_anonymous(name));
        named.map(|name| notation.fold(name)).collect()
    }

    /// The variables that every proof of a condition binds.
    fn binds(&self, condition: &'a Condition) -> Names<'a> {
        match condition {
            Condition::Atom(atom) => match self.outline.meaning(atom) {
                Meaning::Test(_) | Meaning::Closed => Names::default(),
                Meaning::Function(bound) => self.names(bound),
                _ => self.names(atom),
            },
            Condition::Not(_) => Names::default(),
            Condition::And(parts) => self.bound_by(parts, &Names::default()),
            Condition::Or(parts) => {
                parts.iter().map(|part| self.binds(part)).reduce(|one, other| &one & &other).unwrap_or_default()
            }
        }
    }

    fn bound_by(&self, parts: &'a [Condition], outer: &Names<'a>) -> Names<'a> {
        parts.iter().flat_map(|part| self.binds(part)).chain(outer.iter().cloned()).collect()
    }

    /// The variables of a term that are not `bound`, and have not been reported yet.
    fn unbound(&mut self, tree: &'a Tree, bound: &Names<'a>) -> Vec<&'a Tree> {
        let is_new = |variable: &&'a Tree| {
            let name = self.outline.key(variable).0;
            !bound.contains(&name) && self.reported.insert(name)
        };
        tree.variables().filter(is_new).collect()
    }

    fn unsafe_in(&mut self, tree: &'a Tree, bound: &Names<'a>, place: &str) -> Vec<Problem> {
        let each = self.unbound(tree, bound).into_iter().map(|variable| {
            let message =
                format!("`{}` is unsafe: it stands in {place}, and nothing binds it", self.outline.spell(variable));
            Problem::new(variable.span, message, BIND_IT)
        });
        each.collect()
    }

    fn require(&mut self, tree: &'a Tree, bound: &Names<'a>, place: &str) {
        for problem in self.unsafe_in(tree, bound, place) {
            add(if self.is_used { &mut self.findings.errors } else { &mut self.findings.warnings }, || problem);
        }
    }

    fn gdl_rule(&mut self, head: &'a Tree, body: &'a [Condition]) -> Vec<OpenHead> {
        let bound = self.bound_by(body, &Names::default());
        body.iter().for_each(|part| self.gdl_condition(part, &bound));
        if !self.is_used {
            self.require(head, &bound, "the head");
        }
        self.unsafe_in(head, &bound, "the head").into_iter().map(|problem| OpenHead(head.span, problem)).collect()
    }

    fn gdl_condition(&mut self, condition: &'a Condition, bound: &Names<'a>) {
        match condition {
            Condition::Atom(atom) => {
                if let Meaning::Test(_) = self.outline.meaning(atom) {
                    self.require(atom, bound, "`distinct`");
                }
            }
            Condition::Not(inner) => inner.atoms().into_iter().for_each(|atom| self.require(atom, bound, "a negation")),
            Condition::And(parts) => {
                let bound = self.bound_by(parts, bound);
                parts.iter().for_each(|part| self.gdl_condition(part, &bound));
            }
            Condition::Or(parts) => parts.iter().for_each(|part| self.gdl_condition(part, bound)),
        }
    }

    fn epilog_rule(&mut self, head: &'a Tree, body: &'a [Condition]) {
        let bound = self.bound_by(body, &Names::default());
        match (head.name(), head.arguments()) {
            ("role" | "init" | "legal" | "control", [asked]) | ("goal", [_, asked]) => {
                self.require(asked, &bound, "the head");
            }
            ("not" | "and" | "or", _) => return,
            _ => {}
        }
        if let Some(variable) = self.unbound(head, &bound).first() {
            let message = format!("only the caller binds `{}`, so this rule cannot list its answers", variable.name());
            self.findings.warn(variable.span, message, BIND_IT);
        }
        self.epilog_conditions(body, &self.names(head), &Names::default());
    }

    /// `left` is what is bound before these conditions, and `anywhere` what is bound around them.
    fn epilog_conditions(&mut self, parts: &'a [Condition], left: &Names<'a>, anywhere: &Names<'a>) {
        let (mut left, anywhere) = (left.clone(), self.bound_by(parts, &(left | anywhere)));
        for part in parts {
            match part {
                Condition::Atom(atom) => {
                    if let Meaning::Test(test) = self.outline.meaning(atom) {
                        let is_wildcard = |it: &&Tree| test.name() == "distinct" && it.name() == "_";
                        for variable in self.unbound(test, &anywhere).into_iter().filter(|it| !is_wildcard(it)) {
                            let message = format!("nothing binds `{}`, which `{}` needs", variable.name(), test.name());
                            self.findings.warn(variable.span, message, BIND_IT);
                        }
                    }
                }
                Condition::Not(inner) => {
                    let is_late = |it: &&Tree| !left.contains(it.name()) && anywhere.contains(it.name());
                    if let Some(variable) = inner.atoms().into_iter().flat_map(Tree::variables).find(is_late) {
                        let name = variable.name();
                        let message =
                            format!("`{name}` is bound only later, so this says that no `{name}` at all fits");
                        self.findings.warn(variable.span, message, "move the negation to the right");
                    }
                }
                Condition::And(inner) => self.epilog_conditions(inner, &left, &anywhere),
                Condition::Or(branches) => {
                    branches.chunks(1).for_each(|branch| self.epilog_conditions(branch, &left, &anywhere));
                }
            }
            left.extend(self.binds(part));
        }
    }

    fn effects(&mut self, effects: &'a [Effect], bound: &Names<'a>) {
        for effect in effects {
            match effect {
                Effect::Add(fact) => self.require(fact, bound, "an effect"),
                Effect::Delete(fact) => {
                    for variable in self.unbound(fact, bound) {
                        let message = format!("nothing binds `{}` in this deletion", variable.name());
                        self.findings.warn(variable.span, message, BIND_IT);
                    }
                }
                Effect::When(condition, inner) => {
                    let condition = std::slice::from_ref(condition);
                    self.epilog_conditions(condition, bound, bound);
                    self.effects(inner, &self.bound_by(condition, bound));
                }
            }
        }
    }
}
