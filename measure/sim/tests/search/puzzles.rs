//! Generated puzzles with rare moves and wild estimates, against breadth-first search.

use std::collections::{HashSet, VecDeque};

use plywood_game::{Payoff, Record, Role, Ruleset, Solvability, StateBuf};
use plywood_search::{Options, Outcome, Report, Verdict};
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};

use crate::support::schedules::Schedules;
use crate::support::{Subject, options, table};

const FIELDS: [&str; 6] = ["a1", "b1", "c1", "a2", "b2", "c2"];
const KINDS: [&str; 5] = ["one", "two", "three", "four", "five"];

fn board(symbols: &str, random: &mut SmallRng) -> String {
    let mut symbols = symbols.as_bytes().to_vec();
    symbols.shuffle(random);
    let symbols = String::from_utf8(symbols).unwrap();
    format!("{}/{}", &symbols[..3], &symbols[3..])
}

/// A move that few positions have.
fn rare_move(random: &mut SmallRng) -> String {
    let (mut fields, mut kinds) = (FIELDS, KINDS);
    fields.shuffle(random);
    kinds.shuffle(random);
    let tests = fields.iter().zip(kinds).take(random.random_range(1..=4));
    let tests: String = tests.map(|(field, kind)| format!("find {field}, points at any {kind}, ")).collect();
    fields.shuffle(random);
    let effects = [
        format!("cycle {} {}", fields[0], fields[1]),
        format!("cycle {} {} {}", fields[0], fields[1], fields[2]),
        format!("used = 0, set used to 1, cycle {} {}", fields[0], fields[1]),
        format!("find {}, replace by any {}", fields[0], kinds[4]).replace("by any", "by"),
    ];
    tests + effects.choose(random).unwrap()
}

fn wild_estimate(random: &mut SmallRng) -> String {
    let weights = |random: &mut SmallRng, most: i32| {
        let table: Vec<_> = FIELDS.iter().map(|_| random.random_range(0..=most).to_string()).collect();
        format!("weights any {} [{}]", KINDS.choose(random).unwrap(), table.join(" "))
    };
    match random.random_range(0..5) {
        0 => format!("{} * count misplaced piece", random.random_range(1..=8)),
        1 => format!("(count misplaced piece + {}) / {}", random.random_range(0..4), random.random_range(1..4)),
        2 => format!("{} + {}", weights(random, 12), weights(random, 12)),
        3 => weights(random, 400),
        _ => format!("{} * mobility", random.random_range(1..30)),
    }
}

/// The rules, and the symbols of a board.
fn generate(random: &mut SmallRng) -> (String, &'static str) {
    let symbols = *["12345.", "12345.", "12345.", "12345.", "12344.", "1234.."].choose(random).unwrap();
    let ways =
        ["orthogonal", "orthogonal", "any direction", "either north or east or southwest"].choose(random).unwrap();
    let slide = format!("[find any piece, pickup, {ways}, step, points at empty field, putdown]");
    let rare: Vec<_> = (0..random.random_range(0..=2)).map(|_| format!("[{}]", rare_move(random))).collect();
    let variables = if rare.concat().contains("used") { "variables { used 0 to 1 }" } else { "" };
    let main = if rare.is_empty() { slide } else { format!("either {slide} or {}", rare.join(" or ")) };
    let (target, estimate) = (board(symbols, random).replace('/', "\" \""), wild_estimate(random));
    let text = format!(
        "dimensions (3, 2) pieces {{ one '1' two '2' three '3' four '4' five '5' }} {variables}
        target {{ \"{target}\" }} evaluate = {estimate}. main = {main}."
    );
    (text, symbols)
}

fn shortest_by_breadth_first(game: &dyn Ruleset, start: StateBuf) -> Option<u16> {
    let (mut seen, mut queue) = (HashSet::from([start.clone()]), VecDeque::from([(start, 0)]));
    while let Some((state, distance)) = queue.pop_front() {
        let mut moves = Vec::new();
        game.moves(state.as_state(), &mut moves).unwrap();
        if moves.is_empty() && game.payoff(state.as_state(), Role(0)) == Ok(Payoff::Win) {
            return Some(distance);
        }
        let children = moves.into_iter().map(|step| game.successor(state.as_state(), step).unwrap());
        queue.extend(children.filter(|child| seen.insert(child.clone())).map(|child| (child, distance + 1)));
    }
    None
}

fn end_of(game: &dyn Ruleset, record: &Record, line: &[String]) -> Record {
    let mut record = record.clone();
    line.iter().for_each(|name| record.play_named(game, name).unwrap());
    record
}

fn assert_is_shortest(game: &dyn Ruleset, record: &Record, verdict: &Verdict, shortest: Option<u16>, rules: &str) {
    let outcome = if shortest.is_some() { Outcome::Win } else { Outcome::Loss };
    let position = game.position_text(record.state());
    assert_eq!((verdict.outcome, verdict.plies), (Some(outcome), shortest), "{position} in {rules}");
    if let Some(length) = shortest {
        let end = end_of(game, record, &verdict.line).payoff(game, Role(0));
        assert_eq!((verdict.line.len(), end), (length.into(), Ok(Some(Payoff::Win))), "{position} in {rules}");
    }
}

#[test]
fn solvability_and_length_are_those_of_breadth_first_search() {
    let (mut solved, mut refuted, mut exhausted) = (0, 0, 0);
    for seed in 0..150 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let (rules, symbols) = generate(random);
        let subject = Subject::new(&rules);
        let (game, table) = (&*subject.game, table());
        for round in 0..4 {
            let record = subject.record(&board(symbols, random), "");
            let shortest = shortest_by_breadth_first(game, record.state().to_buf());
            match (game.solvability(record.state()), shortest) {
                (Solvability::Unsolvable(_), None) => refuted += 1,
                (Solvability::Unknown, None) => exhausted += 1,
                (Solvability::Solvable | Solvability::Unknown, Some(_)) => solved += 1,
                (claim, _) => panic!("{claim:?} for {} in {rules}", game.position_text(record.state())),
            }
            let report = match round {
                0 => Schedules::default().analyze(&subject.set_up(&record, Options::default()), random),
                _ => subject.search(&record, options(|options| options.all_moves = round == 1), &table),
            };
            assert_is_shortest(game, &record, &report.verdict, shortest, &rules);
            for verdict in &report.moves {
                let child = end_of(game, &record, &verdict.line[..1]).state().to_buf();
                assert_is_shortest(
                    game,
                    &record,
                    verdict,
                    shortest_by_breadth_first(game, child).map(|it| it + 1),
                    &rules,
                );
            }
        }
    }
    assert!(solved > 100 && refuted > 30 && exhausted > 3, "{solved} {refuted} {exhausted}");
}

fn fifteen_puzzle(declaration: &str) -> Subject {
    let rules = plywood_games::Source::bundled("15-puzzle").unwrap().text;
    Subject::new(&rules.replace(r#"knowledge "pdb" "linear-conflict" "manhattan""#, declaration))
}

/// Three times the Manhattan distance: it finds some solution quickly.
fn greedy_estimate() -> String {
    let tile = |home: usize| {
        let distances = (0..16).map(|field: usize| (field % 4).abs_diff(home % 4) + (field / 4).abs_diff(home / 4));
        format!("weights any t{home} [{}]", distances.map(|it| (3 * it).to_string()).collect::<Vec<_>>().join(" "))
    };
    (1..16).map(tile).collect::<Vec<_>>().join(" + ")
}

#[test]
fn a_solution_that_is_not_confirmed_is_returned_unproven() {
    let kinds: String = (1..16).map(|tile| format!("t{tile} '{tile:X}' ")).collect();
    let rules = |declaration: &str| {
        format!(
            r#"dimensions (4, 4) pieces {{ {kinds} }} target {{ ".123" "4567" "89AB" "CDEF" }} notation "tiles"
            {declaration} = {}. main = find any piece, pickup, orthogonal, step, points at empty field, putdown."#,
            greedy_estimate()
        )
    };
    let solve = |declaration: &str| {
        let subject = Subject::new(&rules(declaration));
        let record = subject.record("14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3", "");
        let Report { verdict, .. } = subject.search(&record, options(|it| it.limits.nodes = Some(2_000_000)), &table());
        let end = end_of(&*subject.game, &record, &verdict.line).payoff(&*subject.game, Role(0));
        assert!(verdict.line.len() > 57 && end == Ok(Some(Payoff::Win)), "{verdict:?}");
        (verdict.outcome, verdict.assumption.is_some())
    };
    assert_eq!(solve("evaluate"), (None, false));
    assert_eq!(solve("admissible evaluate"), (Some(Outcome::Win), true));
}

/// The estimate is huge at the root alone, so its first pass would be a blind search of 200 moves.
#[test]
fn a_guide_that_leads_nowhere_does_not_hold_up_the_proof() {
    let subject = fifteen_puzzle("evaluate = weights empty field [0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 200].");
    let (position, unguided) = ("1 2 3 7 4 6 9 11 8 5 15 14 12 13 10 0", fifteen_puzzle(""));
    let record = subject.record(position, "");
    let shortest = unguided.search(&unguided.record(position, ""), Options::default(), &table()).verdict.plies;
    let limited = options(|options| options.limits.nodes = Some(20_000_000));
    assert!(shortest > Some(10));
    assert_eq!(subject.search(&record, limited, &table()).verdict.plies, shortest);
    let random = &mut SmallRng::seed_from_u64(0);
    assert_eq!(Schedules::default().analyze(&subject.set_up(&record, limited), random).verdict.plies, shortest);
}
