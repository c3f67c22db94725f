//! Safety: a variable that is concluded, negated or compared must get its values from somewhere.

use std::borrow::Cow;

use super::{Findings, Meaning, Outline};
use crate::syntax::{Condition, Effect, Sentence, Tree};

const BIND_IT: &str = "add a positive literal that has it, outside any `or`, or in each branch";

type Names<'a> = rustc_hash::FxHashSet<Cow<'a, str>>;

struct Safety<'a, 'b> {
    outline: &'b Outline<'a>,
    findings: &'b mut Findings,
    /// The variables of this sentence that have been reported.
    reported: Names<'a>,
}

pub(super) fn check(outline: &Outline<'_>, findings: &mut Findings) {
    for sentence in &outline.sheet.sentences {
        let mut safety = Safety { outline, findings, reported: Names::default() };
        match sentence {
            Sentence::Rule { head, body } if outline.is_epilog() => safety.epilog_rule(head, body),
            Sentence::Rule { head, body } => safety.gdl_rule(head, body),
            Sentence::Operation { head, effects } => safety.effects(effects, &safety.names(head)),
            Sentence::Definition { .. } => {}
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
                Meaning::Test(_) => Names::default(),
                Meaning::Function(call) => call.arguments().last().map(|last| self.names(last)).unwrap_or_default(),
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

    fn require(&mut self, tree: &'a Tree, bound: &Names<'a>, place: &str) {
        for variable in self.unbound(tree, bound) {
            let message =
                format!("`{}` is unsafe: it stands in {place}, and nothing binds it", self.outline.spell(variable));
            self.findings.error(variable.span, message, BIND_IT);
        }
    }

    fn gdl_rule(&mut self, head: &'a Tree, body: &'a [Condition]) {
        let bound = self.bound_by(body, &Names::default());
        self.require(head, &bound, "the head");
        body.iter().for_each(|part| self.gdl_condition(part, &bound));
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
                    let Meaning::Test(test) = self.outline.meaning(atom) else {
                        left.extend(self.binds(part));
                        continue;
                    };
                    for variable in self.unbound(test, &anywhere) {
                        let message = format!("nothing binds `{}`, which `{}` needs", variable.name(), test.name());
                        self.findings.warn(variable.span, message, BIND_IT);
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
