//! What Epilog adds: operations, facts that persist, and built-in conditions.

use plywood_diagnostic::Problem;

use super::clause::Clause;
use super::lowerer::{Lowered, Lowerer};
use crate::builtins::{BuiltIn, Test, VALUES};
use crate::program::{Aggregate, Atom, Claim, Literal, Pattern, Relation, Rule};
use crate::syntax::{Effect, Form, Sentence, Sheet, Tree};
use crate::term::Term;
use crate::vocabulary::Vocabulary;

/// The one agent of an Epilog game.
const AGENT: Pattern = Pattern::Constant(Term::ANY);

pub(super) fn atom(relation: Relation, arguments: impl IntoIterator<Item = Pattern>) -> Atom {
    Atom { relation, arguments: arguments.into_iter().collect() }
}

fn holds(relation: Relation, arguments: impl IntoIterator<Item = Pattern>) -> Literal {
    Literal::new(Claim::Holds(relation), arguments)
}

/// Two terms that are the same part by part, so that each side can bind variables of the other.
fn same(one: &Pattern, other: &Pattern) -> Clause {
    match (one, other) {
        (Pattern::Compound(name, parts), Pattern::Compound(other, others)) => {
            if name != other || parts.len() != others.len() {
                return Clause::Or(Vec::new());
            }
            Clause::And(parts.iter().zip(others).map(|(one, other)| same(one, other)).collect())
        }
        _ => Clause::claim(Claim::Same, [one.clone(), other.clone()]),
    }
}

/// Why a call of a built-in cannot be made.
pub(super) fn refusal(call: &Tree, built_in: BuiltIn) -> Problem {
    let (name, count) = (call.name(), call.arguments().len());
    let (message, hint) = match built_in {
        BuiltIn::Lacking(why) => {
            (format!("Plywood lacks EpilogJS's `{name}`: {why}"), "write facts or rules in its place")
        }
        BuiltIn::If => {
            ("`if` is an expression that needs a condition and a value".to_owned(), "use it inside `evaluate`")
        }
        _ => (
            format!("the built-in `{name}` does not take {count} argument{} here", if count == 1 { "" } else { "s" }),
            "a function has its value as one more argument in a condition, and not inside `evaluate`",
        ),
    };
    Problem::new(call.span, message, hint)
}

impl Lowerer<'_> {
    pub(super) fn read_epilog(&mut self, sheet: &Sheet) -> Lowered<()> {
        self.vocabulary = Vocabulary::of(sheet);
        sheet.sentences.iter().try_for_each(|sentence| self.declare(sentence))?;
        let stored = self.find_stored_expressions(sheet);
        let deleted = self.program.add_relation(None, 1);
        for sentence in &sheet.sentences {
            match sentence {
                Sentence::Rule { head, body } => self.rule(head, body)?,
                Sentence::Definition { head, value } => self.define(head, value)?,
                Sentence::Operation { head, effects } => {
                    self.begin(head.span);
                    let (name, arguments) = self.split(head)?;
                    let performed = holds(self.operations[&(name, arguments.len())], arguments);
                    self.effects(effects, &[Clause::Literal(performed)], deleted)?;
                }
            }
        }
        self.define_values(&stored)?;
        self.note_computed_names()?;
        let any = self.fresh();
        let persists = [holds(Relation::TRUE, [any.clone()]), Literal::fails(atom(deleted, [any.clone()]))];
        self.add_rule(atom(Relation::NEXT, [any.clone()]), persists);
        let legal = self.keyword("legal", 1)?;
        self.add_rule(atom(Relation::LEGAL, [AGENT, any.clone()]), [holds(legal, [any.clone()])]);
        self.program.goals = self.rule_by_rule("goal", 2)?;
        self.program.controls = self.rule_by_rule("control", 1)?;
        let control = self.constant("control")?;
        if !self.heads.contains(&control) {
            let relation = self.program.add_relation(None, 1);
            let fact = Pattern::Compound(control, [any.clone()].into());
            self.add_rule(atom(relation, [any]), [holds(Relation::TRUE, [fact])]);
            self.program.controls.push(relation);
        }
        Ok(())
    }

    /// A position can have what the functions compute.
    fn note_computed_names(&mut self) -> Lowered<()> {
        let literals = self.program.definitions.iter().flat_map(|it| &it.rules).flat_map(|rule| &rule.body);
        let mut computes = false;
        for literal in literals {
            computes |= matches!(literal.claim, Claim::Apply(_) | Claim::Aggregate(Aggregate::List, _));
            self.terms.makes_names |= matches!(literal.claim, Claim::Apply(it) if BuiltIn::Function(it).makes_names());
        }
        VALUES.iter().filter(|_| computes).try_for_each(|name| self.constant(name).map(drop))
    }

    fn declare(&mut self, sentence: &Sentence) -> Lowered<()> {
        let head = sentence.head();
        self.begin(head.span);
        let (name, arguments) = self.name_of(head)?;
        let key = (name, arguments.len());
        if let Sentence::Definition { .. } = sentence {
            self.functions.entry(key).or_insert_with(|| (self.program.add_relation(None, key.1 + 1), Vec::new()));
            return Ok(());
        }
        self.heads.insert(name);
        if matches!(sentence, Sentence::Operation { .. }) && !self.operations.contains_key(&key) {
            let performed = atom(self.program.add_relation(None, key.1), arguments.iter().map(|_| self.fresh()));
            self.operations.insert(key, performed.relation);
            let played = match head.form {
                Form::Compound(..) => Pattern::Compound(name, performed.arguments.clone()),
                _ => Pattern::Constant(name),
            };
            self.add_rule(performed, [holds(Relation::DOES, [AGENT, played])]);
        }
        Ok(())
    }

    /// A relation for each of a keyword's rules, in order.
    fn rule_by_rule(&mut self, keyword: &str, arity: usize) -> Lowered<Vec<Relation>> {
        let whole = self.keyword(keyword, arity)?;
        let each = self.program[whole].rules.clone().into_iter().map(|rule| {
            let relation = self.program.add_relation(None, arity);
            self.program.add_rule(Rule { head: Atom { relation, ..rule.head }, ..rule });
            relation
        });
        Ok(each.collect())
    }

    fn effects(&mut self, effects: &[Effect], conditions: &[Clause], deleted: Relation) -> Lowered<()> {
        for effect in effects {
            let head = match effect {
                Effect::When(condition, inner) => {
                    self.scoped(|lowerer| {
                        let conditions = [conditions, &[lowerer.clause(condition)?]].concat();
                        lowerer.effects(inner, &conditions, deleted)
                    })?;
                    continue;
                }
                Effect::Delete(fact) => atom(deleted, [self.pattern(fact)?]),
                Effect::Add(tree) => {
                    let added = self.pattern(tree)?;
                    let operation = match &added {
                        Pattern::Constant(name) => Some((*name, &[][..])),
                        Pattern::Compound(name, arguments) => Some((*name, &arguments[..])),
                        Pattern::Variable(_) => None,
                    };
                    let expanded = operation.and_then(|(name, arguments)| {
                        Some(atom(*self.operations.get(&(name, arguments.len()))?, arguments.iter().cloned()))
                    });
                    expanded.unwrap_or_else(|| atom(Relation::NEXT, [added]))
                }
            };
            self.add_rules(&head, conditions.to_vec())?;
        }
        Ok(())
    }

    pub(super) fn epilog_atom(&mut self, tree: &Tree) -> Lowered<Clause> {
        if tree.is_variable() {
            return Ok(Clause::Literal(holds(Relation::TRUE, [self.pattern(tree)?])));
        }
        let (name, parts) = self.name_of(tree)?;
        let is_head = self.heads.contains(&name);
        match (self.vocabulary.built_in(tree), tree.name(), parts) {
            (Some((built_in, true)), ..) => self.built_in(tree, built_in),
            _ if is_head => Ok(Clause::claim(Claim::Holds(self.relation(name, parts.len())), self.split(tree)?.1)),
            (Some((built_in, false)), ..) => Err(refusal(tree, built_in)),
            (_, "true", []) => Ok(Clause::And(Vec::new())),
            (_, "false", []) => Ok(Clause::Or(Vec::new())),
            (_, "true", [inner]) => self.epilog_atom(inner),
            _ => Ok(Clause::Literal(holds(Relation::TRUE, [self.pattern(tree)?]))),
        }
    }

    /// The call has as many arguments as the built-in takes.
    pub(super) fn built_in(&mut self, call: &Tree, built_in: BuiltIn) -> Lowered<Clause> {
        let (parts, mut steps) = (call.arguments(), Vec::new());
        let has_wildcard = call.variables().any(|it| self.terms.notation().is_anonymous(it.name()));
        let value = match built_in {
            BuiltIn::Test(Test::Distinct) if has_wildcard && call.name() == "distinct" => {
                return Ok(Clause::Not(Box::new(self.built_in(call, BuiltIn::Same)?)));
            }
            BuiltIn::Test(test) => return Ok(Clause::claim(Claim::Test(test), self.split(call)?.1)),
            BuiltIn::Function(function) => return Ok(Clause::claim(Claim::Apply(function), self.split(call)?.1)),
            BuiltIn::Member => return Ok(Clause::claim(Claim::Member, self.split(call)?.1)),
            BuiltIn::Exists => return self.scoped(|lowerer| lowerer.clause(&parts[1].as_condition())),
            BuiltIn::If | BuiltIn::Lacking(_) => return Err(refusal(call, built_in)),
            BuiltIn::Same => self.pattern(&parts[0])?,
            BuiltIn::Evaluate => self.evaluate(&parts[0], &mut steps)?,
            BuiltIn::Countofall => self.aggregate(Aggregate::Count, parts, &mut steps)?,
            BuiltIn::Setofall => self.aggregate(Aggregate::List, parts, &mut steps)?,
            BuiltIn::Map => self.map_relation(&parts[0], &parts[1], &mut steps)?,
        };
        steps.push(same(&value, &self.pattern(&parts[parts.len() - 1])?));
        Ok(Clause::And(steps))
    }
}
