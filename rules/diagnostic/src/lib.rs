//! Errors and warnings that point into a rule file, for both front ends.
#![forbid(unsafe_code)]

use std::fmt;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource, Report};

/// A line longer than this is not quoted whole.
const LONGEST_QUOTED_LINE: usize = 300;

/// A stretch of rule text, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
}

impl Span {
    /// From the start of this to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

/// Something wrong at a place in the rule text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// Where it is.
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: String,
}

impl Problem {
    /// A problem with its hint.
    pub fn new(span: Span, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { span, message: message.into(), hint: hint.into() }
    }

    /// A name that is not among the `known` ones. The hint offers the nearest, or else is `advice`.
    pub fn unknown<'a>(span: Span, what: &str, name: &str, known: impl Iterator<Item = &'a str>, advice: &str) -> Self {
        let shown: String = name.chars().take(60).collect();
        let nearest = known.map(|other| (strsim::damerau_levenshtein(&shown, other), other)).min();
        let hint = match nearest {
            Some((distance, other)) if distance <= shown.len().div_ceil(3) => format!("did you mean `{other}`?"),
            _ => advice.to_owned(),
        };
        Self::new(span, format!("`{shown}` is not {what}"), hint)
    }

    /// Finds the line and column, and quotes the text.
    pub fn locate(self, file: &str, source: &str, severity: Severity) -> Diagnostic {
        let line_start = source[..self.span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = source[self.span.start..].find('\n').map_or(source.len(), |length| self.span.start + length);
        let end = self.span.end.min(line_end);
        let line = source[..line_start].matches('\n').count() + 1;
        let help = format!("  help: {}\n", self.hint);
        let mut neighbours = source.split('\n').skip(line.saturating_sub(2)).take(3);
        let detail = if neighbours.any(|quoted| quoted.len() > LONGEST_QUOTED_LINE) {
            let text: String = source[self.span.start..end].chars().take(60).collect();
            format!("  at `{}`\n{help}", text.escape_debug())
        } else {
            let label = LabeledSpan::underline(self.span.start..end);
            let report = Report::new(MietteDiagnostic::new("").with_label(label))
                .with_source_code(NamedSource::new(file, source.replace(is_unprintable, "?")));
            let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode_nocolor()).with_context_lines(1);
            let mut snippet = String::new();
            // Without a snippet the message, the place and the hint still stand.
            let _ = handler.render_report(&mut snippet, report.as_ref());
            // The report opens with a heading and the place, which the diagnostic's first line already gives.
            let quote = snippet.lines().skip_while(|row| !row.contains('╭')).skip(1).filter(|row| !row.contains('╰'));
            quote.flat_map(|row| [row, "\n"]).chain([help.as_str()]).collect()
        };
        Diagnostic {
            file: file.to_owned(),
            line,
            column: source[line_start..self.span.start].chars().count() + 1,
            severity,
            message: self.message,
            hint: self.hint,
            detail,
        }
    }
}

/// Control characters would reach the terminal as commands. Only one-byte ones are replaced, so spans keep their place.
fn is_unprintable(character: char) -> bool {
    character.is_ascii_control() && !matches!(character, '\n' | '\t')
}

/// Whether a diagnostic stops the rules from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The rules cannot be used.
    Error,
    /// The rules load, but may not say what their author meant.
    Warning,
    /// Nothing is wrong. It explains how the rules were compiled.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// An error, a warning or a note. It displays with its place, the offending text and a hint.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The name that the rules were loaded under.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column, in characters from 1.
    pub column: usize,
    /// Whether it is an error.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: String,
    detail: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, column, severity, message, detail, .. } = self;
        write!(f, "{file}:{line}:{column}: {severity}: {message}\n{}", detail.trim_end())
    }
}

/// Why a rule file cannot be used: one or more errors, in the order of the file.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
pub struct RuleErrors(pub Vec<Diagnostic>);
