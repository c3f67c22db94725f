//! Generated games with boards that do not matter, mirror images and stages: metagaming must change no value.

use plywood_games::{Backend, Source, load};
use plywood_search::Report;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support::schedules::Schedules;
use crate::support::{Subject, options, table};

/// Three boards of four cells in a ring. Each choice keeps some structure, or breaks it in a way that is easily missed.
fn rulesheet(random: &mut SmallRng) -> String {
    let mut pick = |choices: &[&str]| (*choices.choose(random).unwrap()).to_owned();
    let parts = [
        pick(&["role(x) turn(x,x)", "role(x) role(o) turn(x,o) turn(o,x)"]),
        "init(control(x)) board(a) board(b) board(c) ring(1,2) ring(2,3) ring(3,4) ring(4,1)".to_owned(),
        "taken(B,N) :- cell(B,N,R)  free(B) :- board(B) & ring(N,M) & ~taken(B,N)  full(B) :- board(B) & ~free(B)"
            .to_owned(),
        "mark(B,N) :: control(R) ==> cell(B,N,R)  pair(B,R) :- ring(N,M) & cell(B,N,R) & cell(B,M,R)".to_owned(),
        "legal(mark(B,N)) :- board(B) & ring(N,M) & ~taken(B,N) & open(B)".to_owned(),
        pick(&[
            "open(B) :- board(B)",
            "open(B) :- board(B)",
            "open(a)  open(b) :- full(a)",
            "open(a) :- taken(c,1)  open(c)",
            "open(a) :- ~taken(c,1)  open(c)",
            "open(a) :- ~taken(a,1)  open(c)",
        ]),
        pick(&["mark(B,N)", "mark(a,N)", "mark(a,N)"]) + " :: control(R) & turn(R,S) ==> ~control(R) & control(S)",
        pick(&["", "", "mark(c,2) :: ~cell(a,2,x)"]),
        pick(&["terminal :- full(a)", "terminal :- full(a) & full(b)", "terminal :- pair(a,R)  terminal :- full(a)"]),
        pick(&[
            "won(R) :- pair(a,R)",
            "won(R) :- pair(a,R) & pair(b,R)",
            "won(R) :- cell(a,1,R) & cell(a,3,R)",
            "won(R) :- cell(a,2,R) & ~taken(b,1)",
        ]),
        pick(&[
            "goal(x,100) :- won(x)  goal(o,100) :- ~won(x)",
            "goal(R,70) :- won(R)  goal(R,20) :- role(R)",
            "goal(o,100) :- won(x)  goal(x,100) :- ~won(x)",
        ]),
    ];
    parts.join("\n")
}

#[test]
fn proven_values_are_the_same_with_and_without_it() {
    let (mut found, mut nodes) = ([0; 4], [0; 2]);
    for seed in 0..120 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let text = rulesheet(random);
        let loaded = load(&Source { name: "test.hrf".to_owned(), text: text.clone() }, Backend::Interpreter).unwrap();
        let metagame = loaded.gdl().unwrap().metagame().unwrap();
        let kinds =
            [metagame.irrelevant_facts, metagame.irrelevant_moves, metagame.symmetries - 1, metagame.stages - 1];
        found.iter_mut().zip(kinds).for_each(|(found, count)| *found += count.min(1));
        let subject = Subject::new(&text);
        let record = subject.random_record(random.random_range(0..2), random);
        let solving = |metagame| options(|it| (it.solve, it.metagame) = (true, metagame));
        let [with, without] = [true, false].map(|metagame| subject.search(&record, solving(metagame), &table()));
        let value = |report: &Report| (report.verdict.score, report.verdict.goals.clone(), report.verdict.role);
        assert!(with.verdict.outcome.is_some() && value(&with) == value(&without), "{with:?}\n{without:?}\n{text}");
        assert!(with.verdict.plies.is_none() || with.verdict.plies == without.verdict.plies, "{text}");
        nodes = [nodes[0] + with.work().nodes, nodes[1] + without.work().nodes];
        if seed % 6 == 0 {
            let shared = Schedules::default().analyze(&subject.set_up(&record, solving(true)), random);
            assert_eq!(value(&shared), value(&without), "{text}");
        }
    }
    assert!(found.iter().all(|&count| count >= 5) && 2 * nodes[0] < nodes[1], "{found:?} {nodes:?}");
}
