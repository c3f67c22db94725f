//! Whether a board is over, against the games that led to it.

use plywood_game::{Record, Role};
use plywood_games::{Backend, Source, load, suites};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

const WALKERS: &str = r#"dimensions (3, 4) pieces { man 'X' 'O' king 'K' 'Q' } layout { "OQO" "..." "..." "XKX" }
    regions { far [a4 to c4] [a1 to c1] } walk = pickup, any direction, step, not points at own piece."#;
const PLACERS: &str = "dimensions (4, 4) pieces { stone 'X' 'O' } three = repeat 2 times [step, points at own stone].";

/// The boards of some random games that were read rightly without a result, and those that were refused.
fn read_and_refused(source: Source, games: usize) -> (usize, usize) {
    let loaded = load(&source, Backend::Compiler).unwrap_or_else(|error| panic!("{error}"));
    let (game, mut random, mut counts) = (&**loaded.game(), SmallRng::seed_from_u64(1), (0, 0));
    for _ in 0..games {
        let (mut record, mut moves) = (Record::new(game.initial()), Vec::new());
        for _ in 0..60 {
            moves.clear();
            game.moves(record.state(), &mut moves).unwrap();
            let Some(&step) = moves.choose(&mut random) else { break };
            record.play(game, step).unwrap();
            let (text, actual) = (game.position_text(record.state()), record.state().ending());
            assert_eq!(game.parse_position(&text).unwrap().as_state().ending(), actual, "{text}");
            match game.parse_position(text.split(" result:").next().unwrap()) {
                Ok(state) => {
                    assert_eq!(state.as_state().ending(), actual, "{text} in {}", source.text);
                    counts.0 += 1;
                }
                Err(error) => {
                    assert!(error.to_string().contains("result:none"), "{error}");
                    counts.1 += 1;
                }
            }
        }
    }
    counts
}

fn rules(declarations: &str, main: &str) -> Source {
    Source { name: "test".to_owned(), text: format!("{declarations} main = {main}.") }
}

#[test]
fn a_board_that_shows_its_result_is_read_without_one() {
    let bundled =
        ["tic-tac-toe", "connect-four", "breakthrough", "lines-of-action"].map(|it| Source::bundled(it).unwrap());
    let through =
        "[any direction, either three or [test [step, points at own stone], rotate 180, step, points at own stone]]";
    let written = [
        rules(WALKERS, "find own man, walk, putdown, try [points at far, win]"),
        rules(PLACERS, &format!("find empty field, replace by own stone, try [test {through}, win]")),
    ];
    for source in bundled.into_iter().chain(written) {
        let (text, (read, refused)) = (source.text.clone(), read_and_refused(source, 5));
        assert!(read > 20 && refused == 0, "{read} {refused} in {text}");
    }
}

#[test]
fn a_board_whose_result_depends_on_the_last_move_is_refused_and_never_misread() {
    let cases = [
        rules(
            WALKERS,
            "find own piece, walk, putdown, try [points at own man, test [north, step, points at opponent king], win]",
        ),
        rules(WALKERS, "find own piece, walk, try [points at opponent king, win], putdown"),
        rules(
            WALKERS,
            "either [find own man, pickup, east, step, points at opponent man, putdown, win] or [find own piece, walk, putdown]",
        ),
        rules(PLACERS, "find empty field, replace by own stone, try [test [any direction, three], win]"),
    ];
    for source in cases {
        let (text, (read, refused)) = (source.text.clone(), read_and_refused(source, 20));
        assert!(read > 20 && refused > 0, "{read} {refused} in {text}");
    }
}

#[test]
fn a_board_that_the_first_release_stored_keeps_its_result() {
    let source = rules(PLACERS, "find empty field, replace by own stone, try [test [any direction, three], win]");
    let loaded = load(&source, Backend::Compiler).unwrap();
    let read = |text: &str| suites::read_file(&loaded, text).unwrap().next().unwrap();
    assert!(read("XXX./OO../..../.... O").is_err());
    let record = read("# Plywood position, format 1\nXXX./OO../..../.... O").unwrap().record(&**loaded.game()).unwrap();
    assert_eq!(record.payoff(&**loaded.game(), Role(0)), Ok(Some(plywood_game::Payoff::Win)));
}
