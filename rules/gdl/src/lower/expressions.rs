//! Epilog's expressions: what stands inside `evaluate`, and after `:=`.
//!
//! Each method gives what an expression comes to, once the `steps` that it adds are proven.

use indexmap::IndexMap;
use plywood_diagnostic::{Problem, Span};

use super::clause::Clause;
use super::epilog::{atom, refusal};
use super::lowerer::{Lowered, Lowerer};
use crate::builtins::{BuiltIn, CONS, NIL};
use crate::program::{Aggregate, Claim, Pattern, variables_in};
use crate::syntax::{Form, Sentence, Sheet, Tree};

/// One of each kind of compound term that the rules have as data, by name and arity.
type Stored<'s> = IndexMap<(&'s str, usize), &'s Tree>;

/// What a term means where it stands.
#[derive(Clone, Copy)]
enum Place {
    Condition,
    Expression,
    Data,
}

/// No rule text has a variable whose name is a number.
fn variable(number: usize, span: Span) -> Tree {
    Tree { form: Form::Variable(number.to_string()), span }
}

impl Lowerer<'_> {
    /// The first argument of `evaluate`.
    pub(super) fn evaluate(&mut self, expression: &Tree, steps: &mut Vec<Clause>) -> Lowered<Pattern> {
        if let Some(span) = self.stored_condition.filter(|_| expression.is_variable()) {
            let message = "this is kept as data, and Plywood cannot evaluate it through a variable";
            return Err(Problem::new(span, message, "write it inside `evaluate`, or after `:=`"));
        }
        self.value(expression, steps)
    }

    fn value(&mut self, expression: &Tree, steps: &mut Vec<Clause>) -> Lowered<Pattern> {
        let parts = match (&expression.form, self.value_of) {
            (Form::Compound(_, parts), _) => parts,
            (Form::Variable(_), Some(value_of)) => {
                let term = self.pattern(expression)?;
                return Ok(self.result_of(Claim::Holds(value_of), vec![term], steps));
            }
            _ => return self.pattern(expression),
        };
        match self.expression_built_in(expression) {
            Some((BuiltIn::If, _)) if !parts.is_empty() => self.first_case(parts, steps),
            Some((BuiltIn::Countofall, true)) => self.aggregate(Aggregate::Count, parts, steps),
            Some((BuiltIn::Setofall, true)) => self.aggregate(Aggregate::List, parts, steps),
            Some((BuiltIn::Map, true)) => {
                let (item, list) = (variable(0, expression.span), self.value(&parts[1], steps)?);
                let applied = Tree::compound(Self::mapped_name(&parts[0])?, vec![item.clone()], parts[0].span);
                self.map(&item, list, steps, |lowerer, steps| lowerer.value(&applied, steps))
            }
            _ => {
                let each = parts.iter().map(|part| crate::stack::deeper(|| self.value(part, steps)));
                let arguments = each.collect::<Lowered<_>>()?;
                self.apply(expression, arguments, steps)
            }
        }
    }

    /// The built-in that an expression names, and whether its arguments fit. A function of the rules' own comes first.
    fn expression_built_in(&mut self, expression: &Tree) -> Option<(BuiltIn, bool)> {
        let (built_in, arity) = BuiltIn::named(expression.name()).filter(|it| it.0.is_expression())?;
        let count = expression.arguments().len();
        (!self.defines(expression.name(), Some(count))).then(|| (built_in, arity.contains(&(count + 1))))
    }

    fn defines(&self, name: &str, arity: Option<usize>) -> bool {
        self.functions.keys().any(|key| self.terms.spelling(key.0) == name && arity.is_none_or(|it| it == key.1))
    }

    /// Applies an expression's function to these values. A name that is no function makes a term of them.
    fn apply(&mut self, expression: &Tree, arguments: Vec<Pattern>, steps: &mut Vec<Clause>) -> Lowered<Pattern> {
        let name = self.constant(expression.name())?;
        let defined = self.functions.get(&(name, arguments.len())).map(|function| function.0);
        let claim = match (defined, self.expression_built_in(expression)) {
            (Some(relation), _) => Claim::Holds(relation),
            (_, Some((BuiltIn::Function(function), true))) => Claim::Apply(function),
            _ if self.defines(expression.name(), None) => {
                Claim::Holds(self.program.add_relation(None, arguments.len() + 1))
            }
            (_, Some((built_in, _))) => return Err(refusal(expression, built_in)),
            (None, None) => return Ok(Pattern::Compound(name, arguments.into())),
        };
        Ok(self.result_of(claim, arguments, steps))
    }

    fn result_of(&mut self, claim: Claim, arguments: Vec<Pattern>, steps: &mut Vec<Clause>) -> Pattern {
        let result = self.fresh();
        steps.push(Clause::claim(claim, arguments.into_iter().chain([result.clone()])));
        result
    }

    /// `parts` begin with the item and its condition.
    pub(super) fn aggregate(
        &mut self,
        aggregate: Aggregate,
        parts: &[Tree],
        steps: &mut Vec<Clause>,
    ) -> Lowered<Pattern> {
        let result = self.fresh();
        let (item, condition) =
            self.scoped(|lowerer| Ok((lowerer.pattern(&parts[0])?, lowerer.clause(&parts[1].as_condition())?)))?;
        steps.push(Clause::Aggregate { aggregate, item, condition: Box::new(condition), result: result.clone() });
        Ok(result)
    }

    /// `if(condition,value,...,otherwise)`. The value gets its variables from the condition's first answer.
    fn first_case(&mut self, parts: &[Tree], steps: &mut Vec<Clause>) -> Lowered<Pattern> {
        let (result, mut denials, mut cases) = (self.fresh(), Vec::new(), Vec::new());
        for case in parts.chunks(2) {
            let (value, mut proof) = (&case[case.len() - 1], denials.clone());
            let value = self.scoped(|lowerer| {
                if let [condition, _] = case {
                    let denied = lowerer.scoped(|lowerer| lowerer.clause(&condition.as_condition()))?;
                    denials.push(Clause::Not(Box::new(denied)));
                    lowerer.first_answer(condition, value, &mut proof)?;
                }
                lowerer.value(value, &mut proof)
            })?;
            proof.push(Clause::claim(Claim::Same, [value, result.clone()]));
            cases.push(Clause::And(proof));
        }
        steps.push(Clause::Or(cases));
        Ok(result)
    }

    /// Proves a condition, and binds the variables that `user` needs from it to their first values.
    fn first_answer(&mut self, condition: &Tree, user: &Tree, steps: &mut Vec<Clause>) -> Lowered<()> {
        let is_new = |name: &str| name != "_" && !self.variables.iter().any(|known| known.as_deref() == Some(name));
        let is_needed = |it: &&Tree| is_new(it.name()) && user.variables().any(|used| used.name() == it.name());
        let needed: Vec<_> = condition.variables().filter(is_needed).cloned().collect();
        if needed.is_empty() {
            steps.push(self.scoped(|lowerer| lowerer.clause(&condition.as_condition()))?);
            return Ok(());
        }
        let parts = [Tree::compound(CONS, needed, user.span), condition.clone()];
        let first = self.aggregate(Aggregate::First, &parts, steps)?;
        steps.push(Clause::claim(Claim::Same, [first, self.pattern(&parts[0])?]));
        Ok(())
    }

    fn mapped_name(name: &Tree) -> Lowered<&str> {
        let refusal = || Problem::new(name.span, "Plywood's `map` needs a name here", "write a rule for each name");
        matches!(name.form, Form::Constant(_)).then(|| name.name()).ok_or_else(refusal)
    }

    /// `map` as a condition, which takes the first answer of a relation for each item.
    pub(super) fn map_relation(&mut self, name: &Tree, list: &Tree, steps: &mut Vec<Clause>) -> Lowered<Pattern> {
        let ([item, image], list) = ([0, 1].map(|number| variable(number, name.span)), self.pattern(list)?);
        let parts = [image.clone(), Tree::compound(Self::mapped_name(name)?, vec![item.clone(), image], name.span)];
        self.map(&item, list, steps, |lowerer, steps| lowerer.aggregate(Aggregate::First, &parts, steps))
    }

    /// The list of what `image` makes of each `item` of a list.
    fn map(
        &mut self,
        item: &Tree,
        list: Pattern,
        steps: &mut Vec<Clause>,
        image: impl FnOnce(&mut Self, &mut Vec<Clause>) -> Lowered<Pattern>,
    ) -> Lowered<Pattern> {
        let (cons, nil) = (self.constant(CONS)?, Pattern::Constant(self.constant(NIL)?));
        let (mapped, rest, mut body) = (self.program.add_relation(None, 2), self.fresh(), Vec::new());
        let (item, image) = self.scoped(|lowerer| Ok((lowerer.pattern(item)?, image(lowerer, &mut body)?)))?;
        let images = self.result_of(Claim::Holds(mapped), vec![rest.clone()], &mut body);
        self.add_rule(atom(mapped, [nil.clone(), nil]), []);
        let lists = [[item, rest], [image, images]].map(|it| Pattern::Compound(cons, it.into()));
        self.add_rules(&atom(mapped, lists), body)?;
        Ok(self.result_of(Claim::Holds(mapped), vec![list], steps))
    }

    /// One case of a function. The first case that matches a call, and has a value for it, answers it.
    pub(super) fn define(&mut self, head: &Tree, value: &Tree) -> Lowered<()> {
        self.begin(head.span);
        if let Form::Constant(_) = head.form {
            return Ok(());
        }
        let ((name, arguments), mut steps) = (self.split(head)?, Vec::new());
        let (case, result) = (self.program.add_relation(None, arguments.len() + 1), self.value(value, &mut steps)?);
        self.add_rules(&atom(case, arguments.iter().cloned().chain([result])), steps)?;

        let (function, earlier) = self.functions.get_mut(&(name, arguments.len())).expect("it was declared");
        earlier.push(case);
        let (function, cases, mut steps) = (*function, earlier.clone(), Vec::new());
        for &earlier in cases.iter().filter(|&&other| other != case) {
            let is_ground = |pattern| variables_in([pattern]).is_empty();
            let differ = |(one, other)| one != other && is_ground(one) && is_ground(other);
            // A long table of cases would otherwise deny each with all before it.
            if !self.program[earlier].rules.iter().all(|it| it.head.arguments.iter().zip(&arguments).any(differ)) {
                let mut answer = Vec::new();
                self.result_of(Claim::Holds(earlier), arguments.to_vec(), &mut answer);
                steps.push(Clause::Not(Box::new(Clause::And(answer))));
            }
        }
        let result = self.result_of(Claim::Holds(case), arguments.to_vec(), &mut steps);
        self.add_rules(&atom(function, arguments.into_iter().chain([result])), steps)
    }

    /// A variable's value is evaluated too. That changes it only if the rules have a call as data, which this looks for.
    pub(super) fn find_stored_expressions<'s>(&mut self, sheet: &'s Sheet) -> Stored<'s> {
        let (mut stored, mut left, mut evaluates) = (Stored::new(), Vec::new(), false);
        for sentence in &sheet.sentences {
            left.extend(sentence.head().arguments().iter().map(|part| (part, Place::Data)));
            let place = if let Sentence::Definition { .. } = sentence { Place::Expression } else { Place::Condition };
            left.extend(sentence.trees()[1..].iter().map(|&tree| (tree, place)));
        }
        while let Some((tree, place)) = left.pop() {
            evaluates |= matches!(place, Place::Expression);
            let Form::Compound(name, parts) = &tree.form else { continue };
            let built_in = BuiltIn::named(name).map(|it| it.0);
            let is_function = built_in.is_some_and(BuiltIn::is_expression) || self.defines(name, None);
            if matches!((place, is_function), (Place::Data, _) | (Place::Expression, false)) {
                stored.entry((name, parts.len())).or_insert(tree);
            }
            left.extend(parts.iter().enumerate().map(|(at, part)| {
                let inner = match (place, built_in, at) {
                    (Place::Data, ..) => Place::Data,
                    (_, Some(BuiltIn::Countofall | BuiltIn::Setofall | BuiltIn::Exists), 1) => Place::Condition,
                    (_, Some(BuiltIn::Countofall | BuiltIn::Setofall), _) => Place::Data,
                    (_, Some(BuiltIn::If), _) if at % 2 == 0 && at + 1 < parts.len() => Place::Condition,
                    (Place::Expression, ..) | (_, Some(BuiltIn::Evaluate), 0) => Place::Expression,
                    _ if ["and", "or", "not", "true"].contains(&&name[..]) => Place::Condition,
                    _ => Place::Data,
                };
                (part, inner)
            }));
        }
        let mut has_calls = false;
        stored.retain(|&(name, _), tree| match self.expression_built_in(tree) {
            Some((BuiltIn::Function(_), fits)) => {
                has_calls |= fits;
                fits
            }
            Some((built_in, fits)) => {
                self.stored_condition =
                    self.stored_condition.or((fits || built_in == BuiltIn::If).then_some(tree.span));
                false
            }
            None => {
                has_calls |= self.defines(name, None);
                true
            }
        });
        self.value_of = (has_calls && evaluates).then(|| self.program.add_relation(None, 2));
        stored
    }

    /// Writes the rules of `value_of`: a name is its own value, and each kind of compound term has a rule.
    pub(super) fn define_values(&mut self, stored: &Stored<'_>) -> Lowered<()> {
        let Some(value_of) = self.value_of else { return Ok(()) };
        for (&(name, arity), tree) in stored {
            self.begin(tree.span);
            let general =
                Tree::compound(name, (0..arity).map(|number| variable(number, tree.span)).collect(), tree.span);
            let (term, mut steps) = (self.pattern(&general)?, Vec::new());
            let value = self.value(&general, &mut steps)?;
            self.add_rules(&atom(value_of, [term, value]), steps)?;
        }
        let (name, span) = (variable(0, self.span), self.span);
        self.begin(span);
        let is_name =
            Tree::compound("hastype", vec![name.clone(), Tree { form: Form::Constant("symbol".into()), span }], span);
        let (has_type, _) = BuiltIn::named(is_name.name()).expect("it is a built-in");
        let (name, is_name) = (self.pattern(&name)?, self.built_in(&is_name, has_type)?);
        self.add_rules(&atom(value_of, [name.clone(), name]), vec![is_name])
    }
}
