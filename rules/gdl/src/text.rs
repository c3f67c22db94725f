//! Positions and moves as text.

use plywood_diagnostic::Problem;
use plywood_game::InputError;

use crate::syntax::{Form, Notation, Tree};
use crate::term::{Term, Terms};

/// A diagram's lines are about this long.
const LINE_WIDTH: usize = 100;

/// An error lists this many legal moves.
const MOST_LISTED: usize = 40;

pub(crate) fn unreadable(what: &str, text: &str, problem: &Problem) -> InputError {
    let column = text.get(..problem.span.start).unwrap_or(text).chars().count() + 1;
    InputError::new(format!("the {what} cannot be read at character {column}: {}", problem.message))
}

pub(crate) fn ground(terms: &mut Terms, tree: &Tree) -> Result<Term, InputError> {
    Ok(match &tree.form {
        Form::Variable(name) if terms.notation().is_anonymous(name) => Term::ANY,
        Form::Variable(name) => {
            let name = name.escape_debug();
            return Err(InputError::new(format!("`{name}` is a variable, which a fact or a move cannot have")));
        }
        Form::Constant(name) => terms.constant(name)?,
        Form::Compound(name, parts) => {
            let parts = parts.iter().map(|part| ground(terms, part)).collect::<Result<Vec<_>, _>>()?;
            let name = terms.constant(name)?;
            terms.compound(name, &parts)?
        }
    })
}

/// A fact of a position, which may be written inside `true`.
pub(crate) fn fact(terms: &mut Terms, tree: &Tree) -> Result<Term, InputError> {
    let tree = match &tree.form {
        Form::Compound(name, parts) if parts.len() == 1 && name.eq_ignore_ascii_case("true") => &parts[0],
        _ => tree,
    };
    for part in tree.parts().filter(|part| !part.is_variable()) {
        let name = terms.constant(part.name())?;
        if !terms.is_written(name) && !terms.makes_names && terms.number(name).is_none() {
            return Err(InputError::new(format!("the rules do not have the name `{}`", part.name().escape_debug())));
        }
    }
    ground(terms, tree)
}

pub(crate) fn step(notation: Notation, moves: &[String]) -> String {
    match notation {
        Notation::Kif => format!("({})", moves.join(" ")),
        Notation::Infix => format!("[{}]", moves.join(",")),
        Notation::Epilog => moves.concat(),
    }
}

pub(crate) fn illegal(name: &str, role: &str, legal: &[String]) -> InputError {
    let more =
        if legal.len() > MOST_LISTED { format!(" and {} more", legal.len() - MOST_LISTED) } else { String::new() };
    let listed = legal[..legal.len().min(MOST_LISTED)].join(" ");
    InputError::new(format!("`{}` is not a legal move for {role}, who has {listed}{more}", name.escape_debug()))
}

/// The facts, which are in order, with a paragraph for each name.
pub(crate) fn diagram(terms: &Terms, facts: &[Term]) -> String {
    let mut lines = Vec::<String>::new();
    let family = |fact: Term| (!terms.arguments(fact).is_empty()).then(|| terms.name(fact));
    for family in facts.chunk_by(|&one, &other| family(one) == family(other)) {
        let first = lines.len();
        for text in family.iter().map(|&fact| terms.text(fact)) {
            match lines[first..].last_mut() {
                Some(line) if line.len() + text.len() < LINE_WIDTH => *line += &format!(" {text}"),
                _ => lines.push(text),
            }
        }
    }
    if lines.is_empty() { "(no facts)".to_owned() } else { lines.join("\n") }
}
