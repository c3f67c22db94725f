//! A rulesheet in another notation, or under other names.

mod names;
mod plain;
mod turns;

use plywood_diagnostic::{Problem, RuleErrors, Severity, Span};

use crate::rules::Rules;
use crate::syntax::{Notation, Tree, read_terms};
use crate::theory::Theory;
use names::Names;

/// The same game, written another way.
pub struct Conversion {
    rules: Rules,
    sentences: Vec<String>,
    names: Names,
}

impl Rules {
    /// Writes the rules in a notation, with nonsense words for names if there is a seed for them.
    ///
    /// Only Epilog can be written as Epilog. In the other notations its roles get a move to wait with.
    pub fn convert(&self, to: Notation, scramble: Option<u64>) -> Result<Conversion, RuleErrors> {
        let refuse = |problem| RuleErrors(vec![self.locate(problem, Severity::Error)]);
        let mut sheet = match (self.notation() == Notation::Epilog, to == Notation::Epilog) {
            (true, false) => turns::as_gdl(self.sheet()).map_err(refuse)?,
            (false, true) => {
                return Err(refuse(Problem::new(Span::default(), "GDL cannot be written as Epilog", "use infix")));
            }
            _ => self.sheet().clone(),
        };
        if to == Notation::Kif {
            let roles = self.roles().map_err(refuse)?;
            sheet.sentences = plain::plain_rules(sheet.sentences, sheet.notation, roles).map_err(refuse)?;
        }
        let names = Names::new(&sheet, self.notation(), to, scramble).map_err(refuse)?;
        sheet.sentences.iter_mut().for_each(|sentence| names.rename_sentence(sentence));
        let sentences: Vec<_> = sheet.sentences.iter().map(|sentence| to.sentence_text(sentence)).collect();
        let mut text = String::new();
        for (index, sentence) in sentences.iter().enumerate() {
            let is_new = index > 0 && sheet.sentences[index - 1].head().name() != sheet.sentences[index].head().name();
            text += &format!("{}{sentence}\n", if is_new { "\n" } else { "" });
        }
        let rules = Self::parse("", &text).map_err(|RuleErrors(errors)| {
            let rule = text.lines().nth(errors[0].line - 1).unwrap_or_default();
            let message = format!("these rules cannot be written that way: {}", errors[0].message);
            refuse(Problem::new(Span::default(), message, format!("look at the rule that becomes `{rule:.200}`")))
        })?;
        Ok(Conversion { rules, sentences, names })
    }

    fn roles(&self) -> Result<Vec<Tree>, Problem> {
        let theory = Theory::new(self.clone())?;
        let roles: Vec<_> = theory.roles.iter().map(|&role| theory.terms.text(role)).collect();
        read_terms(&roles.join(" "), self.notation())
    }
}

impl Conversion {
    /// The rulesheet.
    pub fn text(&self) -> &str {
        self.rules.text()
    }

    /// Its sentences.
    pub fn sentences(&self) -> &[String] {
        &self.sentences
    }

    /// A role or a move of the original, as it is written here. `None` if the text is not one term.
    pub fn translate(&self, term: &str) -> Option<String> {
        let [mut tree] = read_terms(term, self.names.from).ok()?.try_into().ok()?;
        self.names.rename(&mut tree, false);
        Some(self.names.to.term_text(&tree))
    }

    /// The reverse of [`Conversion::translate`]. `None` also if it has a name that these rules do not.
    pub fn restore(&self, term: &str) -> Option<String> {
        let [mut tree] = read_terms(term, self.names.to).ok()?.try_into().ok()?;
        self.names.back(&mut tree).then(|| self.names.from.term_text(&tree))
    }
}
