//! Rules in the part of KIF that ggp-base reads as they are meant.
//!
//! It takes `and` for a relation, and `(not (or a b))` for `(or (not a) (not b))`. It ignores a third argument of
//! `distinct`, and finds the roles among the facts alone.

use plywood_diagnostic::Problem;

use crate::syntax::{Condition, Notation, Sentence, Tree};

/// The most rules that one sentence may become.
const MOST_RULES: usize = 4096;

/// Bodies of which one must hold. Each part is an atom, its negation, or an `or` of those.
type Bodies = Vec<Vec<Condition>>;

/// The same rules, with `roles` as facts.
pub(super) fn plain_rules(
    sentences: Vec<Sentence>,
    notation: Notation,
    mut roles: Vec<Tree>,
) -> Result<Vec<Sentence>, Problem> {
    let mut rules = Vec::new();
    for sentence in sentences {
        let Sentence::Rule { head, body } = sentence else { continue };
        if notation.fold(head.name()) == "role" {
            let fact = |role| Tree::compound("role", vec![role], head.span);
            rules.extend(roles.drain(..).map(|role| Sentence::Rule { head: fact(role), body: Vec::new() }));
            continue;
        }
        let bodies = bodies(&Condition::And(body), notation, false).ok_or_else(|| {
            let message = format!("without `and` this becomes more than {MOST_RULES} rules, which is the limit");
            Problem::new(head.span, message, "give some of its `or`s a relation of their own")
        })?;
        rules.extend(bodies.into_iter().map(|body| Sentence::Rule { head: head.clone(), body }));
    }
    Ok(rules)
}

/// `None` if there are too many.
fn bodies(condition: &Condition, notation: Notation, is_negated: bool) -> Option<Bodies> {
    let each = |parts: &[Condition]| -> Option<Vec<_>> {
        crate::stack::deeper(|| parts.iter().map(|part| bodies(part, notation, is_negated)).collect())
    };
    match (condition, is_negated) {
        (Condition::Atom(atom), _) if atom.arguments().len() > 2 && notation.fold(atom.name()) == "distinct" => {
            bodies(&pairwise(atom), notation, is_negated)
        }
        (Condition::Atom(_), false) => Some(vec![vec![condition.clone()]]),
        (Condition::Atom(_), true) => Some(vec![vec![Condition::Not(Box::new(condition.clone()))]]),
        (Condition::Not(inner), _) => crate::stack::deeper(|| bodies(inner, notation, !is_negated)),
        (Condition::And(parts), false) | (Condition::Or(parts), true) => all_of(each(parts)?),
        (Condition::Or(parts), false) | (Condition::And(parts), true) => Some(one_of(each(parts)?.concat())),
    }
}

fn pairwise(distinct: &Tree) -> Condition {
    let terms = distinct.arguments();
    let pairs = (0..terms.len()).flat_map(|other| (0..other).map(move |one| [one, other].map(|at| terms[at].clone())));
    let differ = |pair: [Tree; 2]| Tree::compound("distinct", pair.into(), distinct.span);
    Condition::And(pairs.map(differ).map(Condition::Atom).collect())
}

fn all_of(parts: Vec<Bodies>) -> Option<Bodies> {
    parts.into_iter().try_fold(vec![Vec::new()], |starts: Bodies, ends| {
        let joined = starts.iter().flat_map(|start| ends.iter().map(move |end| [&start[..], end].concat()));
        (starts.len() * ends.len() <= MOST_RULES).then(|| joined.collect())
    })
}

/// Branches of one part each stay in an `or`.
fn one_of(branches: Bodies) -> Bodies {
    if branches.len() < 2 || branches.iter().any(|branch| branch.len() != 1) {
        return branches;
    }
    let opened = |part| if let Condition::Or(inner) = part { inner } else { vec![part] };
    vec![vec![Condition::Or(branches.into_iter().flatten().flat_map(opened).collect())]]
}
