//! Mistakes in rulesheets.

use plywood_gdl::{Gdl, Rules};

use crate::load;

const SOUND: &str = "(role r) (init p) (legal r go) (<= (next q) (does r go)) (<= terminal (true q)) (goal r 100)\n";

#[test]
fn an_error_has_its_line_its_column_and_its_cause() {
    let deep = format!("(f {}x{})", "(g ".repeat(600), ")".repeat(600));
    let cases = [
        ("(<= (a ?x)\n  (b ?x)\n(<= c d)", 1, "never closed"),
        ("(<= (a ?x))\n  (b ?x))", 1, "one `)` too many"),
        ("(<= (next ?x) (true p))", 11, "`?x` is unsafe: it stands in the head"),
        ("(<= terminal (not (true (c ?y))))", 28, "`?y` is unsafe: it stands in a negation"),
        ("(<= terminal (distinct ?z 1))", 24, "`?z` is unsafe"),
        ("(<= (next ?x) (or (role ?x) (true p)))", 11, "`?x` is unsafe"),
        ("(<= a (not b)) (<= b (true p) a)", 5, "`a` needs the negation of `b`, which needs `a`"),
        ("(<= (sees r p) (true p))", 5, "GDL-II"),
        ("(<= (true p) (role r))", 5, "`true` cannot be a head"),
        ("(<= (legal r) (true p))", 5, "`legal` takes 2 arguments"),
        ("(<= (legal r x) a) (<= a (does r go))", 17, "legal -> a -> does"),
        ("(=> a terminal)", 1, "not how a rule is written"),
        ("% a remark", 1, "not how a comment begins"),
        ("(goal r 150)", 9, "from 0 to 100"),
        (&deep, 1501, "more than 500 deep"),
    ];
    for (text, column, cause) in cases {
        let errors = Rules::parse("bad", &format!("{SOUND}{text}")).and_then(Gdl::new).err().expect(text);
        let error = &errors.0[0];
        assert!((error.line, error.column) == (2, column) && error.message.contains(cause), "{error}");
    }
    let error = &Rules::parse("bad", "role(r)\nlegal(r,go) :- a(X &\n  b\nterminal").err().unwrap().0[0];
    assert_eq!((error.line, error.column), (2, 1), "{error}");
}

#[test]
fn what_still_has_a_meaning_is_a_warning() {
    let cases = [
        ("(<= a (rolle r))", "`rolle` is not defined"),
        ("(a 1) (a 1 2)", "has 2 arguments here, and 1 earlier"),
        ("(<= a (true z))", "`z` is not ever in the state"),
        ("(legal nobody go)", "`nobody` is not a role"),
        ("(n 0) (<= (n (s ?x)) (n ?x))", "recursion restriction"),
    ];
    for (text, cause) in cases {
        let warnings = load(&format!("{SOUND}{text}")).rules().warnings().to_vec();
        assert!(warnings.len() == 1 && warnings[0].message.contains(cause), "{text}: {warnings:?}");
    }
}

#[test]
fn negation_is_stratified_by_ground_atom() {
    let by_argument = "(<= (a 1) (not (a 2))) (<= (a 2) (true p))";
    let by_fact = "(succ 1 2) (succ 2 3) (<= (odd ?y) (succ ?x ?y) (not (odd ?x)))";
    for text in [by_argument, by_fact] {
        assert!(load(&format!("{SOUND}{text}")).rules().warnings().is_empty(), "{text}");
    }
    assert!(Rules::parse("bad", &format!("{SOUND}{by_fact} (succ 3 1)")).is_err());
}

#[test]
fn playing_finds_the_rest_and_gives_the_way_there() {
    let walk = "(role r) (init (at 0)) (succ 0 1) (succ 1 2) (<= (next (at ?y)) (true (at ?x)) (succ ?x ?y))";
    let cases = [
        ("(<= (legal r go) (true (at 0))) (<= terminal (true (at 2))) (goal r 0)", "r has no legal move", "'(go)'"),
        ("(legal r go) (<= terminal (true (at 2))) (<= (goal r 0) (true (at 1)))", "r has no goal", "'(go) (go)'"),
        (
            "(legal r go) (succ 2 1) (<= terminal (true (at 3))) (goal r 0)",
            "step 3 brings back the state after step 1",
            "'(go) (go) (go)'",
        ),
    ];
    for (rest, cause, steps) in cases {
        let found = load(&format!("{walk} {rest}")).try_out();
        assert!(found.len() == 1 && found[0].message.contains(cause) && found[0].hint.ends_with(steps), "{found:?}");
    }
    assert!(load(SOUND).try_out().is_empty());
    assert!(load(&format!("{SOUND} (init q)")).try_out()[0].message.contains("over before it begins"));
    let growing =
        load("(role r) (init z) (legal r go) (<= (next (s ?x ?x)) (true ?x)) (<= terminal (true y))").try_out();
    assert_eq!(growing[0].severity.to_string(), "error", "{growing:?}");
}
