//! Sentences to text. Their names must be valid in the notation.

use super::ast::{Condition, Effect, Form, Notation, Sentence, Tree};

/// A longer rule gets a line for each part of its body.
const LINE_WIDTH: usize = 100;

impl Notation {
    pub(crate) fn term_text(self, tree: &Tree) -> String {
        let parts =
            || crate::stack::deeper(|| tree.arguments().iter().map(|part| self.term_text(part)).collect::<Vec<_>>());
        match (&tree.form, self) {
            (Form::Variable(name), Self::Kif) => format!("?{name}"),
            (Form::Variable(name) | Form::Constant(name), _) => name.clone(),
            (Form::Compound(name, _), Self::Kif) => list(name, parts()),
            (Form::Compound(name, _), _) => format!("{name}({})", parts().join(",")),
        }
    }

    pub(crate) fn sentence_text(self, sentence: &Sentence) -> String {
        let head = self.term_text(sentence.head());
        let (open, parts, gap, close) = match sentence {
            Sentence::Rule { body, .. } if body.is_empty() => return head,
            Sentence::Rule { body, .. } if self == Self::Kif => (format!("(<= {head}"), self.conditions(body), "", ")"),
            Sentence::Rule { body, .. } => (format!("{head} :-"), self.conditions(body), " &", ""),
            Sentence::Definition { value, .. } => (format!("{head} :="), vec![self.term_text(value)], "", ""),
            Sentence::Operation { effects, .. } => match &effects[..] {
                [Effect::When(condition, inner)] => {
                    (format!("{head} :: {} ==>", self.whole_condition(condition)), self.effects(inner), " &", "")
                }
                _ => (format!("{head} ::"), self.effects(effects), " &", ""),
            },
        };
        let with = |space: &str| format!("{open}{space}{}{close}", parts.join(&format!("{gap}{space}")));
        Some(with(" ")).filter(|line| line.len() <= LINE_WIDTH).unwrap_or_else(|| with("\n    "))
    }

    fn conditions(self, parts: &[Condition]) -> Vec<String> {
        crate::stack::deeper(|| parts.iter().map(|part| self.condition(part)).collect())
    }

    /// Without the parentheses that an operand needs.
    fn whole_condition(self, condition: &Condition) -> String {
        match condition {
            Condition::And(parts) if parts.len() > 1 => self.conditions(parts).join(" & "),
            _ => self.condition(condition),
        }
    }

    fn condition(self, condition: &Condition) -> String {
        let (name, operator, parts) = match condition {
            Condition::Atom(tree) => return self.term_text(tree),
            Condition::Not(inner) => ("not", "", self.conditions(std::slice::from_ref(inner))),
            Condition::And(parts) => ("and", " & ", self.conditions(parts)),
            Condition::Or(parts) => ("or", " | ", self.conditions(parts)),
        };
        match &parts[..] {
            _ if self == Self::Kif => list(name, parts),
            [inner] if name == "not" => format!("~{inner}"),
            [] | [_] => format!("{name}({})", parts.concat()),
            _ => format!("({})", parts.join(operator)),
        }
    }

    fn effects(self, effects: &[Effect]) -> Vec<String> {
        let each = effects.iter().map(|effect| match effect {
            Effect::Add(fact) => self.term_text(fact),
            Effect::Delete(fact) => format!("~{}", self.term_text(fact)),
            Effect::When(condition, inner) => {
                format!("({} ==> {})", self.whole_condition(condition), self.effects(inner).join(" & "))
            }
        });
        if effects.is_empty() { vec!["and()".to_owned()] } else { crate::stack::deeper(|| each.collect()) }
    }
}

fn list(name: &str, parts: Vec<String>) -> String {
    parts.iter().fold(format!("({name}"), |text, part| text + " " + part) + ")"
}
