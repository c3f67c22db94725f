//! What Epilog adds: operations, facts that persist, built-ins and functions.

use super::conditions::Clause;
use super::{Lowered, Lowerer};
use crate::program::{Atom, Claim, Function, Literal, Pattern, Relation, Rule, Test};
use crate::syntax::{Condition, Effect, Form, Sentence, Sheet, Tree};
use crate::term::Term;

/// The one seat of an Epilog game.
const SEAT: Pattern = Pattern::Constant(Term::ANY);

fn atom(relation: Relation, arguments: impl IntoIterator<Item = Pattern>) -> Atom {
    Atom { relation, arguments: arguments.into_iter().collect() }
}

fn holds(relation: Relation, arguments: impl IntoIterator<Item = Pattern>) -> Literal {
    Literal::new(Claim::Holds(relation), arguments)
}

fn function(name: &str) -> Option<Function> {
    Some(match name {
        "plus" => Function::Plus,
        "minus" => Function::Minus,
        "times" => Function::Times,
        "quotient" => Function::Quotient,
        "floor" => Function::Floor,
        "max" => Function::Max,
        "min" => Function::Min,
        _ => return None,
    })
}

fn built_in(name: &str, arity: usize) -> Option<Claim> {
    Some(match (name, arity) {
        ("distinct", 2) | ("mutex", _) => Claim::Test(Test::Distinct),
        ("same", 2) => Claim::Same,
        ("leq", 2) => Claim::Test(Test::Leq),
        ("less", 2) => Claim::Test(Test::Less),
        ("symleq", 2) => Claim::Test(Test::Symleq),
        ("symless", 2) => Claim::Test(Test::Symless),
        (_, 1..) => Claim::Apply(function(name)?),
        _ => return None,
    })
}

/// A term that stands where a condition is meant, as in `countofall`.
fn as_condition(tree: &Tree) -> Condition {
    match &tree.form {
        Form::Compound(name, parts) if name == "and" => Condition::And(parts.iter().map(as_condition).collect()),
        Form::Compound(name, parts) if name == "or" => Condition::Or(parts.iter().map(as_condition).collect()),
        Form::Compound(name, parts) if name == "not" && parts.len() == 1 => {
            Condition::Not(Box::new(as_condition(&parts[0])))
        }
        _ => Condition::Atom(tree.clone()),
    }
}

impl Lowerer<'_> {
    pub(super) fn read_epilog(&mut self, sheet: &Sheet) -> Lowered<()> {
        sheet.sentences.iter().try_for_each(|sentence| self.declare(sentence))?;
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
        let any = self.fresh();
        let persists = [holds(Relation::TRUE, [any.clone()]), Literal::fails(atom(deleted, [any.clone()]))];
        self.add_rule(atom(Relation::NEXT, [any.clone()]), persists);
        let legal = self.keyword("legal", 1)?;
        self.add_rule(atom(Relation::LEGAL, [SEAT, any.clone()]), [holds(legal, [any.clone()])]);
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

    fn declare(&mut self, sentence: &Sentence) -> Lowered<()> {
        let (Sentence::Rule { head, .. } | Sentence::Operation { head, .. } | Sentence::Definition { head, .. }) =
            sentence;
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
            self.add_rule(performed, [holds(Relation::DOES, [SEAT, played])]);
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
                    let conditions = [conditions, &[self.clause(condition)?]].concat();
                    self.effects(inner, &conditions, deleted)?;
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
        if let Form::Variable(_) = tree.form {
            return Ok(Clause::Literal(holds(Relation::TRUE, [self.pattern(tree)?])));
        }
        let (name, parts) = self.name_of(tree)?;
        let spelling = self.terms.spelling(name).to_owned();
        let claim = match (&spelling[..], parts) {
            _ if self.heads.contains(&name) => Claim::Holds(self.relation(name, parts.len())),
            ("true", []) => return Ok(Clause::And(Vec::new())),
            ("true", [inner]) => return self.epilog_atom(inner),
            ("evaluate", [expression, result]) => {
                let mut steps = Vec::new();
                let same = [self.value(expression, &mut steps)?, self.pattern(result)?];
                steps.push(Clause::Literal(Literal::new(Claim::Same, same)));
                return Ok(Clause::And(steps));
            }
            ("countofall", [counted, condition, result]) => {
                let result = self.pattern(result)?;
                return self.count(counted, condition, result);
            }
            _ => match built_in(&spelling, parts.len()) {
                Some(claim) => claim,
                None => return Ok(Clause::Literal(holds(Relation::TRUE, [self.pattern(tree)?]))),
            },
        };
        Ok(Clause::Literal(Literal { claim, arguments: self.split(tree)?.1 }))
    }

    fn count(&mut self, counted: &Tree, condition: &Tree, result: Pattern) -> Lowered<Clause> {
        let (counted, condition) = (self.pattern(counted)?, Box::new(self.clause(&as_condition(condition))?));
        Ok(Clause::Count { counted, condition, result })
    }

    /// What an expression comes to, once the `steps` that this adds are proven.
    fn value(&mut self, expression: &Tree, steps: &mut Vec<Clause>) -> Lowered<Pattern> {
        if let Form::Variable(_) = expression.form {
            return self.pattern(expression);
        }
        let (name, parts) = self.name_of(expression)?;
        let result = self.fresh();
        if let ("countofall", [counted, condition]) = (self.terms.spelling(name), parts) {
            steps.push(self.count(counted, condition, result.clone())?);
            return Ok(result);
        }
        let arguments = parts.iter().map(|part| self.value(part, steps)).collect::<Lowered<Vec<_>>>()?;
        let claim = match (self.functions.get(&(name, parts.len())), function(self.terms.spelling(name))) {
            (Some(defined), _) => Claim::Holds(defined.0),
            _ if matches!(expression.form, Form::Constant(_)) => return Ok(Pattern::Constant(name)),
            (_, Some(function)) => Claim::Apply(function),
            _ => return Ok(Pattern::Compound(name, arguments.into())),
        };
        steps.push(Clause::Literal(Literal::new(claim, arguments.into_iter().chain([result.clone()]))));
        Ok(result)
    }

    /// The first definition that matches a call answers it.
    fn define(&mut self, head: &Tree, value: &Tree) -> Lowered<()> {
        self.begin(head.span);
        let (name, arguments) = self.split(head)?;
        let matches = self.program.add_relation(None, arguments.len());
        self.add_rule(atom(matches, arguments.clone()), []);
        let (function, earlier) = self.functions.get_mut(&(name, arguments.len())).expect("it was declared");
        let unanswered = earlier.iter().map(|&other| Clause::Literal(Literal::fails(atom(other, arguments.clone()))));
        let (function, mut steps) = (*function, unanswered.collect());
        earlier.push(matches);
        let result = self.value(value, &mut steps)?;
        self.add_rules(&atom(function, arguments.into_iter().chain([result])), steps)
    }
}
