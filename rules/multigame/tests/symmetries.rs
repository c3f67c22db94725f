//! Declared symmetries: which are proven, which refuted, and how they fold.

use std::collections::HashMap;

use plywood_multigame::{Backend, Generic, Multigame, RuleErrors, Rules};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

fn load(text: &str) -> Result<Multigame, RuleErrors> {
    Multigame::new(Rules::parse("mirror.mg", text)?, Box::new(Generic), Backend::Interpreter)
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Proven,
    Doubted,
    Refuted,
}

#[test]
fn only_a_proven_symmetry_is_folded() {
    use Verdict::*;
    let put = "find empty field, replace by own mark";
    let row = "repeat 2 times [step, points at own mark]";
    let cases = [
        ("columns rows diagonal", format!("main = {put}."), Proven),
        (
            "columns rows",
            format!("main = {put}, try [test [find own mark, either north or east, {row}], win]."),
            Proven,
        ),
        ("diagonal", format!("main = {put}, try [test [find own mark, east, {row}], win]."), Refuted),
        ("columns", format!("main = {put}, forward, either rotate 45 or rotate -45, try [step, remove]."), Proven),
        ("rows", format!("main = {put}, forward, try [step, remove]."), Refuted),
        ("rows", format!("main = {put}, try [step, remove]."), Refuted),
        (
            "rows",
            format!("main = {put}, try [count [repeat [orthogonal, step, points at own mark]] > 3, win]."),
            Proven,
        ),
        (
            "rows",
            format!("main = {put}, try hop. hop = orthogonal, step, points at any mark, remove, try hop."),
            Proven,
        ),
        ("rows", format!("main = {put}, try hop. hop = north, step, points at any mark, remove, try hop."), Refuted),
        ("columns", format!("main = remove, {put}."), Refuted),
        ("columns", format!("main = {put}, return to spot, remove. unused = remember spot."), Refuted),
        ("columns", format!("main = {put}, remember spot, find any field, return to spot, row > 1."), Proven),
        ("columns", format!("main = {put}, column < 3."), Refuted),
        ("columns", format!("main = {put}, either column = 1 or column = 4."), Doubted),
        ("columns", format!("regions {{ top [a4 to d4] }} main = {put}, try [points at top, win]."), Proven),
        ("columns", format!("main = {put}. no moves = try [test [go to a1, points at own mark], win]."), Doubted),
        ("columns", format!("main = {put}. draw when [go to a1, points at own mark]"), Doubted),
        ("columns", format!("layout {{ \"#...\" \"....\" \"....\" \"....\" }} main = {put}."), Refuted),
    ];
    for (declared, rules, expected) in cases {
        let verdict =
            match load(&format!("dimensions (4, 4) pieces {{ mark 'X' 'O' }} symmetries {{ {declared} }} {rules}")) {
                Ok(game) if game.game().profile().folds => Proven,
                Ok(game) => {
                    assert!(
                        game.try_out().iter().any(|warning| warning.message.contains("could not be proven")),
                        "{rules}"
                    );
                    Doubted
                }
                Err(errors) => {
                    assert!(errors.0[0].message.contains("not symmetric"), "{errors}");
                    Refuted
                }
            };
        assert_eq!(verdict, expected, "{declared}: {rules}");
    }
}

type Rows = Vec<Vec<char>>;

fn reflected(rows: &Rows, symmetry: &str) -> Rows {
    match symmetry {
        "columns" => rows.iter().map(|row| row.iter().rev().copied().collect()).collect(),
        "rows" => rows.iter().rev().cloned().collect(),
        _ => (0..rows.len()).rev().map(|column| rows.iter().rev().map(|row| row[column]).collect()).collect(),
    }
}

/// The boards have one word or several, and a plane for each piece or not, so every method is tried.
#[test]
fn a_state_folds_to_the_least_signature_of_its_images() {
    let cases = [
        ((7, 6), "columns", ""),
        ((5, 3), "columns rows", ""),
        ((8, 8), "rows diagonal", ""),
        ((4, 4), "diagonal", ""),
        ((9, 9), "columns diagonal", ""),
        ((4, 5), "rows", "wall '*'"),
    ];
    let mut random = SmallRng::seed_from_u64(1);
    for ((columns, rows), declared, more_pieces) in cases {
        let pieces = format!("pieces {{ mark 'X' 'O' {more_pieces} }} variables {{ n 0 to 3 }}");
        let multigame =
            load(&format!("dimensions ({columns}, {rows}) {pieces} symmetries {{ {declared} }} main = pass.")).unwrap();
        let symbols: Vec<char> = if more_pieces.is_empty() { "..XO" } else { "..XO*" }.chars().collect();
        for _ in 0..10 {
            let board: Rows =
                (0..rows).map(|_| (0..columns).map(|_| *symbols.choose(&mut random).unwrap()).collect()).collect();
            let mut images = vec![board];
            for symmetry in declared.split(' ').cycle().take(5) {
                images.extend(images.iter().map(|image| reflected(image, symmetry)).collect::<Vec<_>>());
            }
            let states = images.iter().map(|image| {
                let rows: Vec<String> = image.iter().map(String::from_iter).collect();
                multigame.game().parse_position(&format!("{} O n=2", rows.join("/"))).unwrap()
            });
            let states: Vec<_> = states.collect();
            let least = states.iter().map(|state| state.as_state().signature()).min();
            let mut by_orientation = HashMap::new();
            for state in &states {
                let folded = multigame.game().fold(state.as_state());
                assert_eq!(Some(folded.signature), least, "{declared}");
                assert_eq!(*by_orientation.entry(folded.orientation).or_insert(state), state, "{declared}");
            }
        }
    }
}
