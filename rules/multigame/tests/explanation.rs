//! What the compiler tells an author about the parts of the rules that are not set operations.

use plywood_multigame::{Backend, Generic, Multigame, Rules};

const HEAD: &str = "dimensions (5, 5) pieces { mark 'X' 'O' }\n";

#[test]
fn a_note_points_at_each_slow_statement_and_says_why() {
    let put = "find empty field, replace by own mark";
    let cases = [
        (format!("main = {put}, try [test [find own mark, east, step, points at own mark], win]."), None),
        ("main = find own mark, pickup, orthogonal, step, points at empty field, putdown.".to_owned(), None),
        ("main = find own mark, pickup, find empty field, putdown.".to_owned(), Some(("find own", "one at a time"))),
        (format!("main = {put}, count own mark < 4."), Some(("count own", "each candidate move"))),
        (
            format!("main = {put}, not [find own mark, east, step, points at own mark]."),
            Some(("not [", "single moves")),
        ),
        (format!("main = {put}, east, repeat [step, remove]."), Some(("repeat", "this loop"))),
        (format!("main = {put}, test [remove, count own mark > 1]."), Some(("test", "changed itself"))),
        (
            "main = find empty field, row + column = 4, replace by own mark.".to_owned(),
            Some(("row +", "one field at a time")),
        ),
        (
            format!("main = {put}, try [count [repeat [orthogonal, step]] > 3, win]."),
            Some(("orthogonal", "nothing new")),
        ),
    ];
    for (rules, expected) in cases {
        let text = format!("{HEAD}{rules}");
        let game =
            Multigame::new(Rules::parse("slow.mg", &text).unwrap(), Box::new(Generic), Backend::Compiler).unwrap();
        let notes = game.explain().unwrap().notes;
        assert_eq!(notes.len(), usize::from(expected.is_some()), "{rules}: {notes:?}");
        for (note, (place, reason)) in notes.iter().zip(expected) {
            assert!(
                note.line == 2 && rules[note.column - 1..].starts_with(place) && note.message.contains(reason),
                "{note}"
            );
        }
    }
}

#[test]
fn the_limits_of_a_plan_are_named() {
    let cases = [
        ("main = repeat 4 times [find empty field, replace by own mark].", "three fields"),
        (
            "main = repeat 4 times [either north or east, either rotate 45 or rotate 90 or rotate 135, try step, replace by own mark].",
            "too many paths",
        ),
    ];
    for (rules, reason) in cases {
        let rules = Rules::parse("slow.mg", &format!("{HEAD}{rules}")).unwrap();
        let notes = Multigame::new(rules, Box::new(Generic), Backend::Compiler).unwrap().explain().unwrap().notes;
        assert!(notes.iter().any(|note| note.message.contains(reason)), "{notes:?}");
    }
}
