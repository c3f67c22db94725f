//! Reads KIF.

use logos::Logos;
use plywood_diagnostic::{Problem, Span};

use super::ast::{Condition, Form, Sentence, Tree};
use super::nesting::{DEEPEST, Parsed, too_deep};

#[derive(Logos)]
#[logos(skip(r"[\s\u{feff}\x1a]+|;[^\n\r]*", allow_greedy = true))]
enum Token {
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token(",")]
    Comma,
    #[regex(r"[^\s\u{feff}(),;\x00-\x1f\x7f-\u{9f}]+")]
    Word,
}

struct Expression<'a> {
    /// `None` for a list.
    word: Option<&'a str>,
    items: Vec<Expression<'a>>,
    span: Span,
}

/// How many of the open lists are parentheses around a whole rulesheet: one, if the first begins with a list.
fn wrappers(open: &[Expression<'_>]) -> usize {
    usize::from(open.len() > 1 && open[0].items.first().is_none_or(|first| first.word.is_none()))
}

fn unclosed(open: &[Expression<'_>]) -> Problem {
    let span = open[wrappers(open)].span;
    Problem::new(span, "this parenthesis is never closed", "add the `)` that this sentence lacks")
}

/// A comma that touches a word or a parenthesis separates, as in Prolog. One that stands alone is kept as a word.
fn stands_alone(text: &str, comma: Span) -> Parsed<bool> {
    let ends_word = |symbol: char| symbol.is_whitespace() || "(),;".contains(symbol);
    let (before, after) = (&text[..comma.start], &text[comma.end..]);
    let words = [before.rsplit(ends_word).next(), after.split(ends_word).next()].map(Option::unwrap_or_default);
    if words.iter().all(|word| !word.is_empty() && !word.starts_with('?')) {
        let [left, right] = words.map(|word| word.escape_debug().to_string());
        let message = format!("the comma in `{left:.60},{right:.60}` could be part of one name, or stand between two");
        return Err(Problem::new(comma, message, "write a space between two names, or `_` inside one"));
    }
    Ok(before.ends_with(char::is_whitespace) && after.starts_with(|next: char| next.is_whitespace() || next == ')'))
}

/// No sentence is a comma, so among sentences one only separates.
fn without_commas<'e, 'a>(expressions: &'e [Expression<'a>]) -> Vec<&'e Expression<'a>> {
    expressions.iter().filter(|expression| expression.word != Some(",")).collect()
}

fn expressions(text: &str) -> Parsed<Vec<Expression<'_>>> {
    let (mut done, mut open) = (Vec::<Expression<'_>>::new(), Vec::<Expression<'_>>::new());
    for (token, range) in Token::lexer(text).spanned() {
        let (span, word) = (Span { start: range.start, end: range.end }, &text[range]);
        let finished = match token {
            Err(()) => {
                return Err(Problem::new(span, format!("`{}` cannot stand here", word.escape_debug()), "remove it"));
            }
            Ok(Token::Open) if open.len() >= DEEPEST => return Err(too_deep(span)),
            Ok(Token::Open) => {
                open.push(Expression { word: None, items: Vec::new(), span });
                continue;
            }
            Ok(Token::Close) => {
                let list = open.pop().ok_or_else(|| surplus(text, &done, span))?;
                Expression { span: list.span.to(span), ..list }
            }
            // A rule cannot stand inside another, so the one before it lacks its end.
            Ok(Token::Word) if word == "<=" && open.len() > 1 + wrappers(&open) => return Err(unclosed(&open)),
            Ok(Token::Comma) if !stands_alone(text, span)? => continue,
            Ok(Token::Word | Token::Comma) => Expression { word: Some(word), items: Vec::new(), span },
        };
        open.last_mut().map_or(&mut done, |list| &mut list.items).push(finished);
    }
    if open.is_empty() { Ok(done) } else { Err(unclosed(&open)) }
}

/// A rule that is closed too early spills its body, which is indented, or on the rule's own line.
fn surplus(text: &str, done: &[Expression<'_>], close: Span) -> Problem {
    let is_rule = |it: &Expression<'_>| it.items.first().is_some_and(|first| first.word == Some("<="));
    let begins = |it: &&Expression<'_>| is_rule(it) || it.span.start == 0 || text[..it.span.start].ends_with('\n');
    let Some(start) = done.iter().rev().find(begins).map(|sentence| sentence.span.start) else {
        return Problem::new(close, "this parenthesis closes nothing", "remove it");
    };
    let line = 1 + text[..close.start].matches('\n').count();
    let message = format!("this sentence has one `)` too many, which shows on line {line}");
    let first_symbol = Span { start, end: text.ceil_char_boundary(start + 1) };
    Problem::new(first_symbol, message, "remove it, or add a `(`")
}

fn term(expression: &Expression<'_>) -> Parsed<Tree> {
    let form = match (expression.word, expression.items.split_first()) {
        (Some(","), _) => {
            let message = "this comma could be an argument, or stand between two";
            return Err(Problem::new(expression.span, message, "remove it, or write a name in its place"));
        }
        (Some(word), _) => {
            word.strip_prefix('?').map_or_else(|| Form::Constant(word.into()), |name| Form::Variable(name.into()))
        }
        (_, Some((Expression { word: Some(name), .. }, parts))) if !name.starts_with('?') => {
            Form::Compound((*name).into(), parts.iter().map(term).collect::<Parsed<_>>()?)
        }
        _ => return Err(Problem::new(expression.span, "a name must follow `(`", "write it as `(name argument ...)`")),
    };
    Ok(Tree { form, span: expression.span })
}

fn atom(expression: &Expression<'_>) -> Parsed<Tree> {
    let Tree { form, span } = term(expression)?;
    match form {
        Form::Variable(_) => Err(Problem::new(span, "a variable cannot stand for a sentence", "name the relation")),
        Form::Compound(name, parts) if parts.is_empty() => Ok(Tree { form: Form::Constant(name), span }),
        form => Ok(Tree { form, span }),
    }
}

impl Expression<'_> {
    fn after(&self, keyword: &str) -> Option<Vec<&Self>> {
        let (first, rest) = self.items.split_first()?;
        first.word?.eq_ignore_ascii_case(keyword).then(|| without_commas(rest))
    }
}

fn conditions(expressions: &[&Expression<'_>]) -> Parsed<Vec<Condition>> {
    expressions.iter().copied().map(condition).collect()
}

fn condition(expression: &Expression<'_>) -> Parsed<Condition> {
    Ok(match (expression.after("not").as_deref(), expression.after("and"), expression.after("or")) {
        (Some([inner]), ..) => Condition::Not(Box::new(condition(inner)?)),
        (Some(_), ..) => {
            return Err(Problem::new(expression.span, "`not` takes one sentence", "join several with `and` or `or`"));
        }
        (_, Some(parts), _) => Condition::And(conditions(&parts)?),
        (.., Some(parts)) => Condition::Or(conditions(&parts)?),
        _ => Condition::Atom(atom(expression)?),
    })
}

fn is_arrow(word: &str) -> bool {
    ["<=", "=>", ":-", "<-", "⇐", "‹"].contains(&word)
}

pub(super) fn sentences(text: &str) -> Parsed<Vec<Sentence>> {
    let sentence = |expression: &Expression<'_>| match expression.after("<=").as_deref() {
        Some([head, body @ ..]) => Ok(Sentence::Rule { head: atom(head)?, body: conditions(body)? }),
        Some([]) => Err(Problem::new(expression.span, "this rule has no head", "write it as `(<= head body ...)`")),
        None if expression.word.is_some_and(|word| word.starts_with(['%', '#', '/'])) => {
            Err(Problem::new(expression.span, "this is not how a comment begins in KIF", "use `;`"))
        }
        None if expression.items.iter().chain([expression]).any(|it| it.word.is_some_and(is_arrow)) => {
            Err(Problem::new(expression.span, "this is not how a rule is written", "write it as `(<= head body ...)`"))
        }
        None => Ok(Sentence::Rule { head: atom(expression)?, body: Vec::new() }),
    };
    let all = expressions(text)?;
    let mut sentences = without_commas(&all);
    // A START message has its rules in one list.
    if let [only] = sentences[..]
        && only.items.first().is_some_and(|first| first.word.is_none())
    {
        sentences = without_commas(&only.items);
    }
    sentences.into_iter().map(sentence).collect()
}

pub(super) fn terms(text: &str) -> Parsed<Vec<Tree>> {
    expressions(text)?.iter().map(term).collect()
}

/// The terms in one pair of parentheses.
pub(super) fn list(text: &str) -> Parsed<Vec<Tree>> {
    match &expressions(text)?[..] {
        [Expression { word: None, items, .. }] => items.iter().map(term).collect(),
        _ => Err(Problem::new(Span::default(), "a step has each role's move in one pair of parentheses", "add them")),
    }
}

pub(super) fn goal(text: &str) -> Parsed<Condition> {
    match conditions(&without_commas(&expressions(text)?))? {
        parts if parts.is_empty() => Err(Problem::new(Span::default(), "there is nothing to prove", "give a sentence")),
        parts => Ok(Condition::And(parts)),
    }
}
