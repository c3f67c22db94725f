//! Chess as others write it: SAN, FEN and EPD. The expected values agree with python-chess.

use std::sync::LazyLock;

use plywood_game::{Record, Ruleset};
use plywood_games::{Backend, LoadedGame, Source, load};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

/// White can castle both ways, promote, take en passant, take on c5 with a pawn or a bishop, and has rival knights.
const BUSY: &str = "1n4k1/P7/8/2ppP3/1P6/1N2BN2/8/R3K2R w KQ d6 0 1";

fn chess() -> &'static dyn Ruleset {
    static CHESS: LazyLock<LoadedGame> =
        LazyLock::new(|| load(&Source::bundled("chess").unwrap(), Backend::Compiler).unwrap());
    &**CHESS.game()
}

fn name_of(text: &str) -> Result<String, String> {
    let state = chess().parse_position(BUSY).unwrap();
    let step = chess().parse_move(state.as_state(), text).map_err(|error| error.to_string())?;
    Ok(chess().step_name(state.as_state(), step).unwrap())
}

fn record(position: &str, moves: &str) -> Record {
    Record::read(chess(), Some(position), &moves.split_whitespace().map(str::to_owned).collect::<Vec<_>>()).unwrap()
}

#[test]
fn moves_are_read_as_people_and_programs_write_them() {
    let cases = [
        ("e1g1", "O-O|0-0|o-o|O-O+!?|OO|e1g1|e1h1|Ke1-g1|0–0"),
        ("e1c1", "O-O-O|0-0-0|e1a1"),
        ("a7a8q", "a8=Q|a8Q|a8q|a8(Q)|a8/Q|a7-a8=Q+|A7A8Q"),
        ("a7b8b", "axb8=B|ab8B|a7b8b|a7xb8B"),
        ("e5d6", "exd6|exd6e.p.|exd6 e.p.|exd6ep+|exd6+ e.p.|e5:d6|ed6"),
        ("b4c5", "bxc5|bc5|Pbxc5|b4xc5|B4C5"),
        ("e3c5", "Bxc5|Bc5|Bexc5|B3c5|Be3xc5!!|♗xc5"),
        ("f3d4", "Nfd4|Nf3d4|Nf3-d4|f3-d4|nfd4|NFD4"),
        ("b4b5", "b5|B5|b4-b5"),
    ];
    for (name, spellings) in cases {
        spellings.split('|').for_each(|text| assert_eq!(name_of(text).as_deref(), Ok(name), "{text}"));
    }
    for text in ["Nd4", "N3d4", "a8", "BXC5"] {
        assert!(name_of(text).unwrap_err().contains("could be any of"), "{text}");
    }
    for text in ["c5", "d6", "Kg1", "bd4", "B3d2x!e", "B4c5", "b5=Q", "a8=K", "Qf3d4", "", "--", "0000", "é"] {
        assert!(name_of(text).unwrap_err().contains("is not a legal move"), "{text}");
    }
}

#[test]
fn lines_are_displayed_in_san() {
    let cases = [
        ("startpos", "f2f3 e7e5 g2g4 d8h4", "f3 e5 g4 Qh4#"),
        ("r3k3/1P6/8/3pP3/8/8/8/4K2R w Kq d6", "e5d6 a8a1 e1e2 a1h1 b7b8q", "exd6 Ra1+ Ke2 Rxh1 b8=Q+"),
        ("r3k3/8/8/8/8/8/8/4K2R w Kq -", "e1g1 e8c8", "O-O O-O-O"),
        ("8/7k/8/8/8/Q7/8/Q1Q4K w - -", "a1b2", "Qa1b2"),
        ("8/7k/8/8/8/Q7/8/Q1Q4K w - -", "a3b2", "Q3b2"),
        ("8/7k/8/8/8/Q7/8/Q1Q4K w - -", "c1b2", "Qcb2"),
        ("4r2k/8/8/8/8/8/2N1N3/4K3 w - -", "c2d4", "Nd4"),
        ("7k/8/6K1/8/8/8/8/5Q2 w - -", "f1f7", "Qf7"),
    ];
    for (position, line, expected) in cases {
        let names: Vec<_> = line.split(' ').map(str::to_owned).collect();
        assert_eq!(chess().display_line(record(position, "").state(), &names).join(" "), expected);
    }
}

#[test]
fn san_reads_back_in_random_games() {
    let (game, mut random) = (chess(), SmallRng::seed_from_u64(3));
    let mut state = game.initial();
    for _ in 0..300 {
        let named = game.named_moves(state.as_state()).unwrap();
        for (step, name) in &named {
            let san = game.display_line(state.as_state(), std::slice::from_ref(name)).remove(0);
            assert!(san != *name && game.parse_move(state.as_state(), &san) == Ok(*step), "{san} for {name}");
        }
        state = named.choose(&mut random).map_or(game.initial(), |it| game.successor(state.as_state(), it.0).unwrap());
    }
}

#[test]
fn a_fen_loses_what_is_stale_and_nothing_else() {
    let board = "r3k3/8/8/3pP3/8/8/8/4K2R w";
    let cases = [
        ("KQkq d6 0 9", "Kq d6 0"),
        ("HAha c6", "Kq - 0"),
        ("Bg d3 7", "- - 7"),
        ("K - bm O-O", "K - 0"),
        ("K - 3 1 bm O-O; id \"a\";", "K - 3"),
        ("K - c0 \"a; hmvc 5\"; hmvc 12; fmvn 40;", "K - 12"),
        ("K - mine 1 2;", "K - 0"),
        ("K - 4 1 ;D1 20 ;D2 400", "K - 4"),
    ];
    for (rest, expected) in cases {
        let text = chess().position_text(record(&format!("{board} {rest}"), "").state());
        assert_eq!(text, format!("{board} {expected} 1"));
    }
    for rest in ["0 1 moves e1e2", "moves e1e2;", "0 1 17", "0 1 e1e2", "0 1 1-0", "mate in two"] {
        let error = chess().parse_position(&format!("{board} - - {rest}")).unwrap_err().to_string();
        assert!(error.contains("left over"), "{rest}: {error}");
    }
    assert!(chess().parse_position(&format!("{board} - - 0 1,2")).is_err());
    assert!(chess().parse_position("4k3/8/8/8/8/8/8/1R2K3 w B -").unwrap_err().to_string().contains("Chess960"));
}

#[test]
fn only_a_legal_capture_in_passing_makes_a_position_differ() {
    let cases = [
        ("7k/3p4/8/4P3/8/8/8/4K3", true),
        ("4r2k/3p4/8/4P3/8/8/8/4K3", false),
        ("4r2k/3p4/8/2P1P3/8/8/8/4K3", true),
        ("7k/3p4/8/K3P2r/8/8/8/8", false),
        ("1b5k/3p4/8/4P3/8/6K1/8/8", true),
        ("7k/3p2b1/8/4P3/8/2K5/8/8", false),
        ("2b4k/3p4/8/4P3/6K1/8/8/8", false),
        ("7k/3p4/8/4P3/4K3/8/8/8", true),
    ];
    for (board, is_legal) in cases {
        let played = record(&format!("{board} b - -"), "d5");
        let text = chess().position_text(played.state());
        assert_eq!(text.contains("d6"), is_legal, "{text}");
        let read = record(&text.replace("- - ", "- d6 "), "");
        assert_eq!(read.state().signature(), played.state().signature(), "{text}");
    }
}

#[test]
fn bishops_on_one_colour_cannot_mate() {
    let ranks = [("B1B5", true), ("1B1b1B2", true), ("N7", true), ("Bb6", false), ("BB6", false), ("B1n5", false)];
    for (rank, is_dead) in ranks {
        let state = chess().parse_position(&format!("4k3/8/8/8/8/8/{rank}/7K b - -")).unwrap();
        assert_eq!(chess().is_dead(state.as_state()), Ok(is_dead), "{rank}");
    }
}
