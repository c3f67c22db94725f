//! Reads infix GDL and Epilog. A sentence has no terminator: it ends where no operator carries it on.

use logos::Logos;
use plywood_diagnostic::{Problem, Span};

use super::ast::{Condition, Effect, Form, Sentence, Tree};
use super::nesting::{DEEPEST, Parsed, too_deep};

#[derive(Logos, Clone, Copy, PartialEq, Eq)]
#[logos(skip(r"[\s\u{feff}\x1a]+|%[^\n\r]*", allow_greedy = true))]
enum Token {
    #[regex(r"[\p{Lu}_][\p{L}\p{N}_]*")]
    Variable,
    #[regex(r"([\p{Ll}\p{Lo}\p{N}]|[-.][0-9])([\p{L}\p{N}_*+/-]|\.[\p{L}\p{N}])*")]
    #[regex(r#""[^"\x00-\x1f\x7f-\u{9f}]*""#)]
    Name,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("[")]
    OpenList,
    #[token("]")]
    CloseList,
    #[token(",")]
    Comma,
    #[token(".")]
    Stop,
    #[token("~")]
    Not,
    #[token("!")]
    Cons,
    #[token("!=")]
    Differs,
    #[token("&")]
    And,
    #[token("|")]
    Or,
    #[token("==>")]
    Then,
    #[token(":=")]
    Is,
    #[token(":-")]
    If,
    #[token("::")]
    Does,
    End,
}

/// Operators are read as terms with the names that Epilog gives them.
const TRANSITION: &str = "transition";

struct Reader<'a> {
    text: &'a str,
    tokens: Vec<(Token, Span)>,
    at: usize,
    depth: usize,
    /// Where the sentence at hand begins.
    start: Span,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Parsed<Self> {
        let each = Token::lexer(text).spanned().map(|(token, range)| {
            let span = Span { start: range.start, end: text.ceil_char_boundary(range.end) };
            let hint =
                "the operators are `:-`, `::`, `==>`, `:=`, `&`, `|`, `~`, `!` and `!=`, and a comment begins with `%`";
            let message = || format!("`{}` cannot stand here", text[span.start..span.end].escape_debug());
            token.map(|token| (token, span)).map_err(|()| Problem::new(span, message(), hint))
        });
        let tokens =
            each.chain([Ok((Token::End, Span { start: text.len(), end: text.len() }))]).collect::<Parsed<_>>()?;
        Ok(Self { text, tokens, at: 0, depth: 0, start: Span::default() })
    }

    fn peek(&self) -> (Token, Span) {
        self.tokens[self.at]
    }

    fn take(&mut self, wanted: Token) -> bool {
        let is_it = self.peek().0 == wanted;
        // Rust 1.95 miscompiles this in release builds if it is written as `self.at += usize::from(is_it)`.
        if is_it {
            self.at += 1;
        }
        is_it
    }

    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at - 1].1)
    }

    fn unexpected(&self, wanted: &str) -> Problem {
        let (token, span) = self.peek();
        let found = match token {
            Token::End => "the end".to_owned(),
            _ => format!("`{:.60}`", &self.text[span.start..span.end]),
        };
        let message = format!("expected {wanted}, and found {found}");
        Problem::new(span, message, "look at the brackets and operators before it")
    }

    fn unbalanced(&self, what: &str) -> Problem {
        let line = 1 + self.text[..self.peek().1.start].matches('\n').count();
        let message = format!("this sentence {what}, which shows on line {line}");
        Problem::new(self.start, message, "balance its brackets, and check its commas")
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        let read =
            if self.depth > DEEPEST { Err(too_deep(self.peek().1)) } else { crate::stack::deeper(|| read(self)) };
        self.depth -= 1;
        read
    }

    /// What stands between commas, up to the closing bracket.
    fn items(&mut self, close: Token) -> Parsed<Vec<Tree>> {
        let mut items = Vec::new();
        while !self.take(close) {
            if !items.is_empty() && !self.take(Token::Comma) {
                return Err(self.unbalanced("lacks a comma or a closing bracket"));
            }
            items.push(self.nested(Self::expression)?);
        }
        Ok(items)
    }

    fn term(&mut self) -> Parsed<Tree> {
        let (start, first) = (self.peek().1, self.operand()?);
        if !self.take(Token::Cons) {
            return Ok(first);
        }
        Ok(Tree::compound("cons", vec![first, self.nested(Self::term)?], self.since(start)))
    }

    fn operand(&mut self) -> Parsed<Tree> {
        let (token, span) = self.peek();
        let name = &self.text[span.start..span.end];
        if !matches!(token, Token::Variable | Token::Name | Token::Open | Token::OpenList) {
            return Err(self.unexpected("a name"));
        }
        self.at += 1;
        Ok(match token {
            Token::Variable => Tree { form: Form::Variable(name.into()), span },
            Token::Name if self.take(Token::Open) => Tree::compound(name, self.items(Token::Close)?, self.since(span)),
            Token::Name => Tree { form: Form::Constant(name.into()), span },
            Token::Open => {
                let inner = self.nested(Self::expression)?;
                self.take(Token::Close).then_some(inner).ok_or_else(|| self.unbalanced("lacks a `)`"))?
            }
            _ => {
                let (items, span) = (self.items(Token::CloseList)?, self.since(span));
                if self.depth + items.len() > DEEPEST {
                    return Err(too_deep(span));
                }
                let nil = Tree { form: Form::Constant("nil".into()), span };
                items.into_iter().rfold(nil, |rest, item| Tree::compound("cons", vec![item, rest], span))
            }
        })
    }

    fn literal(&mut self) -> Parsed<Tree> {
        let start = self.peek().1;
        if self.take(Token::Not) {
            return Ok(Tree::compound("not", vec![self.nested(Self::literal)?], self.since(start)));
        }
        let term = self.term()?;
        if !self.take(Token::Differs) {
            return Ok(term);
        }
        Ok(Tree::compound("distinct", vec![term, self.term()?], self.since(start)))
    }

    fn chain(&mut self, operator: Token, name: &str, part: fn(&mut Self) -> Parsed<Tree>) -> Parsed<Tree> {
        let (start, mut parts) = (self.peek().1, vec![part(self)?]);
        while self.take(operator) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Tree::compound(name, parts, self.since(start)) })
    }

    fn expression(&mut self) -> Parsed<Tree> {
        let start = self.peek().1;
        let first = self.chain(Token::Or, "or", |reader| reader.chain(Token::And, "and", Self::literal))?;
        if !self.take(Token::Then) {
            return Ok(first);
        }
        Ok(Tree::compound(TRANSITION, vec![first, self.nested(Self::expression)?], self.since(start)))
    }

    fn sentence(&mut self) -> Parsed<Sentence> {
        self.start = self.peek().1;
        // A slip in a public rulesheet leaves the end of a body on its own. Epilog takes it for a fact of no use.
        if self.peek().0 == Token::Not {
            return Ok(Sentence::Rule { head: self.expression()?, body: Vec::new() });
        }
        if self.peek().0 != Token::Name {
            return Err(self.unexpected("a sentence, which begins with a name in lower case"));
        }
        let term = self.term()?;
        let head = atom(term.clone());
        let sentence = if self.take(Token::If) {
            Sentence::Rule { head, body: parts(self.expression()?).into_iter().map(condition).collect::<Parsed<_>>()? }
        } else if self.take(Token::Does) {
            Sentence::Operation { head, effects: effects(self.expression()?)? }
        } else if self.take(Token::Is) {
            Sentence::Definition { head: term, value: self.expression()? }
        } else {
            Sentence::Rule { head, body: Vec::new() }
        };
        let _ = self.take(Token::Stop);
        if self.peek().0 == Token::Close { Err(self.unbalanced("has one `)` too many")) } else { Ok(sentence) }
    }

    fn finish<T>(&self, read: T) -> Parsed<T> {
        if self.peek().0 == Token::End { Ok(read) } else { Err(self.unexpected("the end")) }
    }
}

fn atom(tree: Tree) -> Tree {
    match tree.form {
        Form::Compound(name, parts) if parts.is_empty() => Tree { form: Form::Constant(name), ..tree },
        _ => tree,
    }
}

/// The parts of a conjunction.
fn parts(tree: Tree) -> Vec<Tree> {
    match tree.form {
        Form::Compound(name, parts) if name == "and" => parts,
        _ => vec![tree],
    }
}

fn condition(tree: Tree) -> Parsed<Condition> {
    let each = |parts: Vec<Tree>| parts.into_iter().map(condition).collect::<Parsed<Vec<_>>>();
    Ok(match tree.form {
        Form::Compound(name, parts) if name == "and" => Condition::And(each(parts)?),
        Form::Compound(name, parts) if name == "or" => Condition::Or(each(parts)?),
        Form::Compound(name, mut parts) if name == "not" && parts.len() == 1 => {
            Condition::Not(Box::new(condition(parts.remove(0))?))
        }
        Form::Compound(name, parts)
            if name == TRANSITION && parts.len() == 2 && parts[0].span.start == tree.span.start =>
        {
            let message = "`==>` cannot stand in a condition";
            return Err(Problem::new(tree.span, message, "an operation begins with `move ::`"));
        }
        _ => Condition::Atom(atom(tree)),
    })
}

fn effects(tree: Tree) -> Parsed<Vec<Effect>> {
    let mut found = Vec::new();
    for part in parts(tree) {
        match part.form {
            Form::Compound(ref name, _) if name == "and" => found.extend(effects(part)?),
            Form::Compound(name, _) if name == "or" => {
                return Err(Problem::new(part.span, "an effect cannot have `|`", "write a rule for each case"));
            }
            Form::Compound(name, mut parts) if name == "not" && parts.len() == 1 => {
                found.push(Effect::Delete(parts.remove(0)))
            }
            Form::Compound(name, mut parts) if name == TRANSITION && parts.len() == 2 => {
                found.push(Effect::When(condition(parts.remove(0))?, effects(parts.remove(0))?));
            }
            _ => found.push(Effect::Add(part)),
        }
    }
    Ok(found)
}

pub(super) fn sentences(text: &str) -> Parsed<Vec<Sentence>> {
    let mut reader = Reader::new(text)?;
    std::iter::from_fn(|| (reader.peek().0 != Token::End).then(|| reader.sentence())).collect()
}

pub(super) fn terms(text: &str) -> Parsed<Vec<Tree>> {
    let (mut reader, mut terms) = (Reader::new(text)?, Vec::new());
    while reader.peek().0 != Token::End {
        terms.push(reader.term()?);
        let _ = reader.take(Token::Comma);
    }
    Ok(terms)
}

/// The terms in one pair of square brackets.
pub(super) fn list(text: &str) -> Parsed<Vec<Tree>> {
    let mut reader = Reader::new(text)?;
    if !reader.take(Token::OpenList) {
        return Err(reader.unexpected("each role's move between `[` and `]`"));
    }
    let items = reader.items(Token::CloseList)?;
    reader.finish(items)
}

pub(super) fn goal(text: &str) -> Parsed<Condition> {
    let mut reader = Reader::new(text)?;
    let goal = condition(reader.expression()?)?;
    reader.finish(goal)
}
