//! What rules mean.

use plywood_game::{Fault, Record, Role};
use plywood_gdl::{Gdl, Proof};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::load;

const KIF_GAME: &str = "(role r) (legal r go) (<= terminal (true done)) (<= (next done) (does r go)) (goal r 100)";
pub const EPILOG_GAME: &str = "role(r) legal(go) go :: done terminal :- done";

pub fn answers(gdl: &Gdl, goal: &str) -> String {
    let answers = gdl.query(gdl.game().initial().as_state(), None, goal, false).unwrap().into_iter();
    let values = |answer: plywood_gdl::Answer| answer.bindings.into_iter().map(|it| it.1).collect::<Vec<_>>().join(",");
    let mut rows: Vec<_> = answers.map(|answer| format!("<{}>", values(answer))).collect();
    rows.sort();
    rows.concat()
}

#[test]
fn every_form_of_recursion_finds_the_transitive_closure() {
    let forms = [
        "(<= (path ?a ?c) (path ?a ?b) (true (edge ?b ?c)))",
        "(<= (path ?a ?c) (true (edge ?a ?b)) (path ?b ?c))",
        "(<= (path ?a ?c) (node ?b) (path ?a ?b) (path ?b ?c))",
        "(<= (path ?a ?c) (other ?a ?c)) (<= (other ?a ?c) (path ?b ?c) (path ?a ?b) (node ?b))",
    ];
    let pairs = || (0..7).flat_map(|from| (0..7).map(move |to| (from, to)));
    for seed in 0..200 {
        let mut random = SmallRng::seed_from_u64(seed);
        let mut path: [[bool; 7]; 7] = std::array::from_fn(|_| std::array::from_fn(|_| random.random_ratio(1, 6)));
        let edges: String =
            pairs().filter(|&(a, b)| path[a][b]).map(|(a, b)| format!("(init (edge {a} {b}))")).collect();
        let nodes: String = (0..7).map(|node| format!("(node {node})")).collect();
        let gdl = load(&format!(
            "{KIF_GAME} {nodes} {edges} (<= (path ?a ?b) (true (edge ?a ?b))) {}",
            forms[seed as usize % 4]
        ));
        for (via, (a, b)) in (0..7).flat_map(|via| pairs().map(move |pair| (via, pair))) {
            path[a][b] |= path[a][via] && path[via][b];
        }
        let expected =
            |is| pairs().filter(|&(a, b)| path[a][b] == is).map(|(a, b)| format!("<{a},{b}>")).collect::<String>();
        assert_eq!(answers(&gdl, "(path ?a ?b)"), expected(true), "seed {seed}");
        assert_eq!(answers(&gdl, "(not (path ?a ?b)) (node ?a) (node ?b)"), expected(false), "seed {seed}");
    }
}

#[test]
fn kif_has_its_habits() {
    let gdl = load(&format!(
        "{KIF_GAME} (n 0) (n 1) (n 2) (succ 0 1) (succ 1 2) (Colour darkRed) (pair 0 a) (single 1)
        (even 0) (<= (even ?x) (not (even ?y)) (succ ?y ?x))"
    ));
    for (goal, expected) in [
        ("(even ?x)", "<0><2>"),
        ("(colour ?c) (COLOUR DARKRED)", "<darkRed>"),
        ("(not (distinct ?x 1)) (n ?x)", "<1>"),
        ("(n ?x) (not (or (single ?x) (pair ?x a)))", "<2>"),
        ("(or (and (single ?x) (n ?x)) (pair ?x ?y))", "<0><1>"),
        ("(undefined ?x)", ""),
    ] {
        assert_eq!(answers(&gdl, goal), expected, "{goal}");
    }
}

#[test]
fn operations_read_the_old_state_and_additions_win() {
    let gdl = load(
        "role(r) init(p) init(q) init(kept) legal(go) terminal :- done goal(r,40) :- p goal(r,90)
        go :: p ==> ~p & inner(1)   go :: p ==> ~q   inner(N) :: q & done & seen(N)   go :: ~p ==> wrong",
    );
    let (game, end) = (&**gdl.game(), Record::read(&**gdl.game(), None, &["go".to_owned()]).unwrap());
    assert_eq!(end.state().signature(), game.parse_position("q kept done seen(1)").unwrap().as_state().signature());
    assert_eq!(game.goal(end.state(), Role(0)).unwrap().map(|goal| goal.points()), Some(90));
}

#[test]
fn a_proof_through_a_cycle_is_not_circular() {
    fn outline(proof: &Proof) -> String {
        format!(
            "{}@{:?}[{}]",
            proof.claim,
            proof.line.unwrap_or(0),
            proof.premises.iter().map(outline).collect::<String>()
        )
    }
    let gdl = load(&format!(
        "{KIF_GAME} (init lit)\n(<= p q)\n(<= q p)\n(<= q (or (true lit) (true done)) (not (true done)))"
    ));
    let answers = gdl.query(gdl.game().initial().as_state(), None, "p", true).unwrap();
    assert_eq!(outline(&answers[0].proofs[0]), "p@2[q@4[(true lit)@0[](not (true done))@0[]]]");
}

#[test]
fn rules_that_grow_without_end_meet_a_limit() {
    let fault = |rules: &str| {
        let gdl = load(&format!("(role r) (legal r go) (<= terminal (true done)) (goal r 0) (init (n 0)) {rules}"));
        let (game, mut record) = (&**gdl.game(), Record::new(gdl.game().initial()));
        (0..5000).find_map(|_| record.play(game, game.parse_move(record.state(), "(go)").unwrap()).err())
    };
    assert_eq!(fault("(<= (next (n (f ?x ?x))) (true (n ?x)))"), Some(Fault::TermTooLarge));
    assert_eq!(fault("(<= (next (n (s ?x))) (true (n ?x)))"), Some(Fault::TermTooLarge));
    assert_eq!(
        fault("(<= (next (n (a ?x))) (true (n ?x))) (<= (next (n (b ?x))) (true (n ?x)))"),
        Some(Fault::TooManyFacts)
    );
}
