//! The keywords: where each may stand, with what arguments, and what it may depend on.

use plywood_diagnostic::Span;
use rustc_hash::FxHashSet;

use super::findings::Findings;
use super::outline::{Meaning, Outline};
use crate::syntax::{Form, Tree};

const GDL_ARITIES: [(&str, usize); 9] = [
    ("role", 1),
    ("init", 1),
    ("true", 1),
    ("does", 2),
    ("next", 1),
    ("legal", 2),
    ("goal", 2),
    ("terminal", 0),
    ("not", 1),
];

pub(super) fn check(outline: &Outline<'_>, findings: &mut Findings) {
    check_heads(outline, findings);
    check_arities(outline, findings);
    check_presence(outline, findings);
    check_dependencies(outline, findings);
    check_goals(outline, findings);
    check_roles(outline, findings);
}

fn check_heads(outline: &Outline<'_>, findings: &mut Findings) {
    for ((name, arity), relation) in &outline.relations {
        let span = relation.heads[0].span;
        match (&**name, outline.is_epilog()) {
            ("sees", _) if *arity == 2 => findings.error(
                span,
                "`sees` belongs to GDL-II, which is not supported",
                "only games of perfect information can be played",
            ),
            ("not" | "and" | "or", true) => {
                findings.warn(span, "this stands outside any rule, and has no effect", "look for a missing `&`");
            }
            ("true", false) => findings.error(span, "`true` cannot be a head", "use `init` or `next`"),
            ("does", false) => findings.error(span, "`does` cannot be a head", "use `legal`"),
            ("distinct" | "not" | "and" | "or", false) => {
                findings.error(span, format!("`{name}` cannot be a head"), "it belongs in the body of a rule");
            }
            _ => {}
        }
    }
}

fn check_arities(outline: &Outline<'_>, findings: &mut Findings) {
    if outline.is_epilog() {
        return;
    }
    let heads = outline.relations.values().map(|relation| relation.heads[0]);
    for atom in heads.chain(outline.atoms.iter().copied()) {
        let (name, given) = outline.key(atom);
        let wanted = GDL_ARITIES.iter().find(|keyword| keyword.0 == name).map(|keyword| keyword.1);
        if let Some(wanted) = wanted.or((name == "distinct").then_some(given.max(2))).filter(|&wanted| wanted != given)
        {
            let message = format!("`{name}` takes {}, and has {given} here", arguments(wanted));
            findings.error(atom.span, message, "look at its brackets");
        }
    }
}

pub(super) fn arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}

fn check_presence(outline: &Outline<'_>, findings: &mut Findings) {
    let start = Span::default();
    if outline.place("role", 1).is_none() {
        return findings.error(start, "the game has no roles", "give each player a `role` fact");
    }
    let needed = [
        ("legal", if outline.is_epilog() { 1 } else { 2 }, "there are no moves"),
        ("terminal", 0, "the game ends only when the moves run out"),
        ("goal", 2, "every role scores 0"),
    ];
    for (name, _, result) in needed.into_iter().filter(|&(name, arity, _)| outline.place(name, arity).is_none()) {
        findings.warn(start, format!("`{name}` has no rule, so {result}"), "add one");
    }
}

fn check_dependencies(outline: &Outline<'_>, findings: &mut Findings) {
    let keywords =
        [("role", 1, true), ("init", 1, true), ("legal", 2, false), ("goal", 2, false), ("terminal", 0, false)];
    for (name, arity, is_static) in keywords {
        let is_barred = |meaning| matches!(meaning, Meaning::Does) || is_static && matches!(meaning, Meaning::State(_));
        let Some(route) = outline.place(name, arity).and_then(|place| outline.route(place, is_barred)) else {
            continue;
        };
        let names: Vec<_> = route.iter().take(20).map(|atom| atom.name()).collect();
        let (what, hint) = if is_static {
            ("the state or the moves", "it is settled before the game begins")
        } else {
            ("the moves", "record the move with `next`, and read it with `true`")
        };
        let message = format!("`{name}` cannot depend on {what}: {name} -> {}", names.join(" -> "));
        if outline.is_epilog() {
            // To Epilog the state is empty before the game, so this has a meaning.
            findings.warn(route[0].span, message, hint);
        } else {
            findings.error(route[0].span, message, hint);
        }
    }
    for atom in outline.atoms.iter().filter(|atom| !outline.is_epilog() && outline.key(atom) == ("next".into(), 1)) {
        findings.warn(atom.span, "GDL does not allow `next` in a body", "other players may refuse these rules");
    }
}

fn check_goals(outline: &Outline<'_>, findings: &mut Findings) {
    for score in outline.heads_of("goal", 2).iter().map(|head| &head.arguments()[1]) {
        let is_number = matches!(score.form, Form::Constant(_))
            && score.name().parse().is_ok_and(|points: f64| (0.0..=100.0).contains(&points));
        if !is_number && !score.is_variable() {
            let message = format!("a goal is a number from 0 to 100, and `{}` is not", score.name());
            findings.error(score.span, message, "scale the scores");
        }
    }
}

fn check_roles<'a>(outline: &Outline<'a>, findings: &mut Findings) {
    let roles: Vec<_> = outline.heads_of("role", 1).iter().map(|head| &head.arguments()[0]).collect();
    if roles.is_empty() || roles.iter().any(|role| role.is_variable()) {
        return;
    }
    let mut known: FxHashSet<_> = roles.into_iter().map(|role| outline.key(role)).collect();
    let does = outline.atoms.iter().filter(|atom| matches!(outline.meaning(atom), Meaning::Does));
    let naming = outline.heads_of("legal", 2).iter().chain(outline.heads_of("goal", 2)).chain(does);
    for role in naming.map(|atom: &&'a Tree| &atom.arguments()[0]) {
        if !role.is_variable() && known.insert(outline.key(role)) {
            findings.warn(role.span, format!("`{}` is not a role", role.name()), "name a role, or add a `role` fact");
        }
    }
}
