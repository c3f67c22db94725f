//! The bundled knowledge.

use std::collections::{HashMap, VecDeque};

use plywood_game::{Advisor, Estimate, Quiescence};
use plywood_games::{Backend, LoadedGame, NamedKnowledge, Registry, Source, load};

fn with_knowledge(game: &str, name: Option<&str>) -> (LoadedGame, NamedKnowledge) {
    let game = load(&Source::bundled(game).unwrap(), Backend::Compiler).unwrap();
    let knowledge = Registry::default().knowledge(&game, name).unwrap();
    (game, knowledge)
}

#[test]
fn the_estimates_never_overshoot_in_the_whole_8_puzzle() {
    let mut totals = Vec::new();
    for name in ["manhattan", "linear-conflict"] {
        let (loaded, NamedKnowledge { advisor: Advisor { knowledge, .. }, .. }) =
            with_knowledge("8-puzzle", Some(name));
        let game = loaded.game();
        // The goal has no moves, so the walk outward starts from its two neighbours.
        let starts = ["1 0 2 3 4 5 6 7 8", "3 1 2 0 4 5 6 7 8"].map(|text| game.parse_position(text).unwrap());
        let mut distances: HashMap<_, _> = starts.iter().map(|state| (state.as_state().signature(), 1)).collect();
        let (mut queue, mut total) = (VecDeque::from(starts), 0);
        while let Some(state) = queue.pop_front() {
            let (state, mut moves) = (state.as_state(), Vec::new());
            let (estimate, distance) = (knowledge.estimate(state).unwrap(), distances[&state.signature()]);
            assert!(estimate.moves <= distance, "{name} in {}", game.position_text(state));
            total += u64::from(estimate.moves);
            game.moves(state, &mut moves).unwrap();
            for child in moves.into_iter().map(|step| game.successor(state, step).unwrap()) {
                let mut updated = Estimate::default();
                knowledge.update_estimate(state, &estimate, child.as_state(), &mut updated).unwrap();
                assert_eq!(Ok(updated), knowledge.estimate(child.as_state()));
                if !child.as_state().has_ended() && !distances.contains_key(&child.as_state().signature()) {
                    distances.insert(child.as_state().signature(), distance + 1);
                    queue.push_back(child);
                }
            }
        }
        assert_eq!((distances.len(), distances.values().max()), (181_439, Some(&31)));
        totals.push(total);
    }
    assert!(totals[1] > totals[0] + 181_439, "linear conflicts add more than a move on average: {totals:?}");
}

#[test]
fn conflicts_and_the_last_move_each_add_two() {
    let estimates = |position| {
        ["manhattan", "linear-conflict"].map(|name| {
            let (game, named) = with_knowledge("8-puzzle", Some(name));
            named.advisor.knowledge.estimate(game.game().parse_position(position).unwrap().as_state()).unwrap().moves
        })
    };
    assert_eq!(estimates("1 0 2 3 4 5 6 8 7"), [3, 5], "8 and 7 conflict, and 1 is ready for the last move");
    assert_eq!(estimates("0 1 2 3 5 8 6 4 7"), [4, 6], "neither 1 nor 3 is ready");
}

#[test]
fn evaluations_prefer_the_better_position() {
    let othello = |first_rows: &str| format!("{first_rows:-<24}---OX------XO{} X", "-".repeat(27));
    let cases = [
        ("othello", othello("X"), othello("---------X")),
        ("checkers", "B:W21,22:B1,2,3".to_owned(), "B:W21,22:B1,2".to_owned()),
        ("checkers", "B:W21:B1,24".to_owned(), "B:W32:B1,8".to_owned()),
        ("chess", "4k3/8/8/8/3N4/8/4P3/4K3 w - -".to_owned(), "4k3/8/8/8/8/8/4P3/N3K3 w - -".to_owned()),
        ("chess", "4k3/8/8/8/8/8/p7/4K3 b - -".to_owned(), "4k3/p7/8/8/8/8/8/4K3 b - -".to_owned()),
        ("connect-four", "41".to_owned(), "14".to_owned()),
    ];
    for (name, better, worse) in cases {
        let (game, named) = with_knowledge(name, None);
        let [high, low] = [&better, &worse].map(|text| {
            named.advisor.knowledge.evaluate(game.game().parse_position(text).unwrap().as_state()).unwrap()
        });
        assert!(high > low, "{name}: {better} is {high} and {worse} is {low}");
    }
}

#[test]
fn the_initial_positions_are_even() {
    for name in ["othello", "checkers", "chess", "connect-four", "breakthrough", "gomoku"] {
        let (game, named) = with_knowledge(name, None);
        assert_eq!(named.advisor.knowledge.evaluate(game.game().initial().as_state()), Ok(0), "{name}");
    }
}

#[test]
fn a_capture_in_checkers_is_followed_past_the_horizon() {
    let (game, named) = with_knowledge("checkers", None);
    let calm = |text| named.advisor.knowledge.quiescence(game.game().parse_position(text).unwrap().as_state());
    assert_eq!([calm("B:W10:B6"), calm("W:W10:B6"), calm("B:W6:BK10")], [Quiescence::Forced; 3]);
    assert_eq!([calm("B:W10,15:B6"), calm("B:W6:B10")], [Quiescence::Quiet; 2]);
}

#[test]
fn knowledge_for_another_game_is_refused() {
    let (game, _) = with_knowledge("tic-tac-toe", None);
    for (name, expected) in [("chess", "does not fit"), ("chesss", "this game has none")] {
        let error = Registry::default().knowledge(&game, Some(name)).err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
