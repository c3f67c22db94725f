//! Ways through a sentence.

use std::borrow::Cow;

use plywood_diagnostic::Span;

use super::ast::{Condition, Effect, Form, Notation, Sentence, Tree};

impl Notation {
    /// The form of a name that is compared.
    pub(crate) fn fold(self, name: &str) -> Cow<'_, str> {
        let has_case = self == Self::Kif && name.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
        if has_case { name.to_lowercase().into() } else { name.into() }
    }

    /// Whether a variable is a new one each time.
    pub(crate) fn is_anonymous(self, variable: &str) -> bool {
        self != Self::Kif && variable == "_"
    }
}

impl Tree {
    pub(crate) fn compound(name: &str, arguments: Vec<Self>, span: Span) -> Self {
        Self { form: Form::Compound(name.to_owned(), arguments), span }
    }

    pub(crate) fn name(&self) -> &str {
        let (Form::Variable(name) | Form::Constant(name) | Form::Compound(name, _)) = &self.form;
        name
    }

    pub(crate) fn arguments(&self) -> &[Self] {
        if let Form::Compound(_, arguments) = &self.form { arguments } else { &[] }
    }

    pub(crate) fn is_variable(&self) -> bool {
        matches!(self.form, Form::Variable(_))
    }

    /// Itself and every term in it, from left to right.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut left = smallvec::SmallVec::<[&Self; 16]>::from_slice(&[self]);
        std::iter::from_fn(move || left.pop().inspect(|tree| left.extend(tree.arguments().iter().rev())))
    }

    /// A term that stands where a condition is meant, as in `countofall`.
    pub(crate) fn as_condition(&self) -> Condition {
        match (&self.form, self.name(), self.arguments()) {
            (Form::Compound(..), "and", parts) => Condition::And(parts.iter().map(Self::as_condition).collect()),
            (Form::Compound(..), "or", parts) => Condition::Or(parts.iter().map(Self::as_condition).collect()),
            (_, "not", [inner]) => Condition::Not(Box::new(inner.as_condition())),
            _ => Condition::Atom(self.clone()),
        }
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = &Self> {
        self.parts().filter(|part| part.is_variable())
    }
}

impl Condition {
    /// Its atoms, from left to right.
    pub(crate) fn atoms(&self) -> Vec<&Tree> {
        match self {
            Self::Atom(tree) => vec![tree],
            Self::Not(inner) => inner.atoms(),
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::atoms).collect(),
        }
    }

    fn change_trees(&mut self, change: &mut impl FnMut(&mut Tree)) {
        match self {
            Self::Atom(tree) => change(tree),
            Self::Not(inner) => inner.change_trees(change),
            Self::And(parts) | Self::Or(parts) => parts.iter_mut().for_each(|part| part.change_trees(change)),
        }
    }
}

impl Effect {
    fn change_trees(&mut self, change: &mut impl FnMut(&mut Tree)) {
        match self {
            Self::Add(tree) | Self::Delete(tree) => change(tree),
            Self::When(condition, effects) => {
                condition.change_trees(change);
                effects.iter_mut().for_each(|effect| effect.change_trees(change));
            }
        }
    }
}

impl Sentence {
    pub(crate) fn head(&self) -> &Tree {
        let (Self::Rule { head, .. } | Self::Operation { head, .. } | Self::Definition { head, .. }) = self;
        head
    }

    /// An operation's effects, each followed by those inside it.
    pub(crate) fn effects(&self) -> impl Iterator<Item = &Effect> {
        let mut left = if let Self::Operation { effects, .. } = self { effects.iter().rev().collect() } else { vec![] };
        std::iter::from_fn(move || {
            let effect = left.pop()?;
            if let Effect::When(_, inner) = effect {
                left.extend(inner.iter().rev());
            }
            Some(effect)
        })
    }

    /// The head, and every atom, effect or value after it.
    pub(crate) fn trees(&self) -> Vec<&Tree> {
        let mut trees = vec![self.head()];
        match self {
            Self::Rule { body, .. } => trees.extend(body.iter().flat_map(Condition::atoms)),
            Self::Operation { .. } => self.effects().for_each(|effect| match effect {
                Effect::Add(tree) | Effect::Delete(tree) => trees.push(tree),
                Effect::When(condition, _) => trees.extend(condition.atoms()),
            }),
            Self::Definition { value, .. } => trees.push(value),
        }
        trees
    }

    /// Changes the head, and every atom, effect or value after it.
    pub(crate) fn change_trees(&mut self, change: &mut impl FnMut(&mut Tree)) {
        let (Self::Rule { head, .. } | Self::Operation { head, .. } | Self::Definition { head, .. }) = self;
        change(head);
        match self {
            Self::Rule { body, .. } => body.iter_mut().for_each(|part| part.change_trees(change)),
            Self::Operation { effects, .. } => effects.iter_mut().for_each(|part| part.change_trees(change)),
            Self::Definition { value, .. } => change(value),
        }
    }
}
