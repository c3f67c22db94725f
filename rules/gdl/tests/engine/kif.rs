//! KIF as other systems load it, and as it is written for them.

use plywood_gdl::{Notation, Rules};

use crate::load;
use crate::prover::answers;
use crate::reading::leaves;

/// Each of three lamps is lit once, so there are six games.
const LAMPS: &str = "(role ann) (lamp 1) (lamp 2) (lamp 3) (goal ann 100)
(<= (next (lit ?x)) (or (does ann (light ?x)) (true (lit ?x))))
(<= terminal (true (lit 1)) (true (lit 2)) (true (lit 3)))\n";

const LEGAL: &str = "(<= (legal ann (light ?x)) (lamp ?x) (not (true (lit ?x))))";

fn refusal(text: &str) -> (usize, usize, String) {
    let error = Rules::parse("bad", text).err().expect(text).0.remove(0);
    (error.line, error.column, error.message)
}

#[test]
fn outer_parentheses_and_commas_change_nothing() {
    let with_commas = [
        "(<= (legal ann, (light ?x)), (lamp ?x), (not (true (lit ?x))),),",
        "(<= (legal ann,(light,?x)) , (lamp ?x),(not (true (lit ?x)) , ))",
        "(<= (legal ann (light ?x)) (pair ?x,?y ,a) (not (true (lit ?y)))) , (<= (pair ?x,?x,a) (lamp ?x))",
    ];
    for legal in with_commas.into_iter().chain([LEGAL]) {
        for text in [format!("{LAMPS}{legal}"), format!("; Lamps\n({legal} {LAMPS})"), format!("({LAMPS}{legal}\n)")] {
            assert_eq!((leaves(&text, 3), load(&text).rules().warnings().len()), (6, 0), "{text}");
        }
    }
}

#[test]
fn a_comma_that_could_be_a_name_or_a_part_of_one_is_refused() {
    for (text, column) in [("(cell 1,2)", 8), ("(<= a b,c)", 8), ("(sign ,)", 7), ("(pair a , b)", 9)] {
        let (line, at, message) = refusal(&format!("{LAMPS}{text}"));
        assert!((line, at) == (4, column) && message.contains("comma"), "{text}: {message} at {at}");
    }
    let (line, column, message) = refusal(&format!("(\n{LAMPS}(<= a (b)\n{LEGAL})"));
    assert!((line, column) == (5, 1) && message.contains("never closed"), "{message} at {line}:{column}");
}

#[test]
fn unsafe_rules_with_one_meaning_are_played_with_a_warning() {
    for (rules, games) in [
        (format!("{LEGAL} (input ann (light ?x)) (<= (base (lit ?x)) (not (lamp ?x)))"), 6),
        (format!("{LEGAL} (<= (unused ?x) (distinct ?x ?y))"), 6),
        (LEGAL.replace("ann", "?r"), 6),
        (format!("{LEGAL} (<= (goal ?r 0) (not terminal))"), 6),
        ("(same ?x ?x) (<= (legal ann (light ?y)) (same ?x ?y) (lamp ?x) (not (true (lit ?y))))".to_owned(), 6),
        ("(same ?x ?x) (<= (legal ann (light ?x)) (lamp ?x) (not (same ?x 3)))".to_owned(), 8),
        ("(<= (fits ?x ?any) (lamp ?x)) (<= (legal ann (light ?x)) (fits ?x 7) (not (true (lit ?x))))".to_owned(), 6),
    ] {
        let text = format!("{LAMPS}{rules}");
        let gdl = load(&text);
        assert!(gdl.rules().warnings().iter().any(|it| it.message.contains("is unsafe")), "{rules}");
        assert_eq!(leaves(&text, 3), games, "{rules}");
        assert_eq!(answers(&gdl, "(legal ?who (light 1))"), "<ann>", "{rules}");
        let compiled = gdl.compile(&Default::default()).unwrap();
        assert!(compiled.audit(&gdl, &[compiled.game().initial().as_state(); 4], 4, 1).unwrap() > 0);
    }
    let gdl = load(&format!("{LAMPS}{LEGAL} (same ?x ?x)"));
    assert!(gdl.query(gdl.game().initial().as_state(), None, "(same ?a ?b)", false).is_err());
}

#[test]
fn unsafe_rules_without_one_meaning_are_errors() {
    for (rules, column) in [
        ("(legal ann (light ?x))", 19),
        ("(init (lit ?x))", 12),
        ("(goal ann ?points)", 11),
        ("(same ?x ?x) (any ?y) (<= (legal ann ?m) (any ?m) (same 1 1))", 19),
        ("(<= (legal ?r wait) (not (true (lit ?r))))", 37),
        ("(<= (other ?x ?y) (distinct ?x ?y)) (<= terminal (other 1 2))", 29),
    ] {
        let (line, at, message) = refusal(&format!("{LAMPS}{rules}"));
        assert!((line, at) == (4, column) && message.contains("is unsafe"), "{rules}: {message} at {at}");
    }
}

#[test]
fn converted_kif_has_nothing_that_ggp_base_misreads() {
    let rules = "(player ann) (<= (role ?r) (player ?r)) (role ann) (n 1) (n 2) (n 3) (odd 1) (odd 3) (big 3)
        (<= (legal ann (a ?x)) (and (n ?x) (not (or (big ?x) (not (odd ?x))))))
        (<= (legal ann (a ?x ?y)) (n ?x) (n ?y) (distinct ?x ?y 3))
        (<= (legal ann (b ?x)) (or (and (odd ?x) (not (big ?x))) (and (n ?x) (not (odd ?x)))))
        (<= (legal ann (c ?x)) (n ?x) (not (and (odd ?x) (not (distinct ?x 1 2)))))";
    let conversion = Rules::parse("test", rules).unwrap().convert(Notation::Kif, None).unwrap();
    let text = conversion.text();
    for misread in ["(and", "(not (or", "(not (not", "(<= (role", "?x ?y 3)", "(a ?x ?y)"] {
        assert!(!text.contains(misread), "{misread} in\n{text}");
    }
    assert_eq!(text.matches("(role ann)").count(), 1);
    let moves = "<(a 1)><(a 1 2)><(a 2 1)><(b 1)><(b 2)><(c 2)><(c 3)>";
    let mut restored: Vec<_> = (answers(&load(text), "(legal ann ?m)").split_terminator('>'))
        .map(|it| format!("<{}>", conversion.restore(&it[1..]).unwrap()))
        .collect();
    restored.sort();
    assert_eq!(restored.concat(), answers(&load(rules), "(legal ann ?m)"));
    assert!(restored.len() == 7 && restored.iter().all(|it| moves.contains(it)), "{restored:?}");
    assert_eq!(conversion.translate("(a 1 2)").unwrap(), "(a_2 1 2)");
}
