//! Files of positions and games, as their fields write them.

use plywood_game::Payoff;
use plywood_games::suites::{self, Entry, Expected};
use plywood_games::{Backend, LoadedGame, Source, load};

const OTHELLO: &str = "--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO--";
const TILES: &str = "1 4 2 3 0 5 6 7 8 9 10 11 12 13 14 15";
const MATE: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w Q -";

fn game(name: &str) -> LoadedGame {
    load(&Source::bundled(name).unwrap(), Backend::Compiler).unwrap()
}

/// Each entry's position, id and answer, or else its error.
type Read = Vec<Result<(String, Option<String>, Expected), String>>;

fn read(loaded: &LoadedGame, text: &str) -> Read {
    let describe = |entry: Entry| {
        let position = loaded.game().position_text(entry.record(&**loaded.game()).unwrap().state());
        (position, entry.id, entry.expected)
    };
    match suites::read_file(loaded, text) {
        Ok(items) => items.map(|item| item.map(describe).map_err(|bad| bad.to_string())).collect(),
        Err(error) => vec![Err(error.to_string())],
    }
}

fn after(loaded: &LoadedGame, position: Option<&str>, moves: &str) -> String {
    let entry = Entry { position: position.map(str::to_owned), moves: suites::split_moves(moves), ..Entry::default() };
    loaded.game().position_text(entry.record(&**loaded.game()).unwrap().state())
}

/// Reads a file, which must read the same with other line ends and with empty rows.
fn positions(loaded: &LoadedGame, text: &str) -> Vec<String> {
    let all = read(loaded, text);
    assert_eq!(read(loaded, &format!("\n{}\n\n", text.replace('\n', "\r\n"))), all, "{text}");
    all.into_iter().map(|item| item.unwrap_or_else(|error| panic!("{error} in {text}")).0).collect()
}

fn only(loaded: &LoadedGame, text: &str) -> (String, Option<String>, Expected) {
    let [item] = <[_; 1]>::try_from(read(loaded, text)).unwrap_or_else(|all| panic!("{all:?} from {text}"));
    item.unwrap_or_else(|error| panic!("{error} in {text}"))
}

fn assert_refused(loaded: &LoadedGame, text: &str, cause: &str) {
    let all = read(loaded, text);
    assert!(all.iter().any(|item| item.as_ref().is_err_and(|error| error.contains(cause))), "{all:?} from {text}");
}

#[test]
fn a_score_beside_the_columns_is_never_a_move() {
    let four = game("connect-four");
    let (short, long) = (after(&four, None, "4 4"), after(&four, None, "4 4 5 3 5"));
    for text in
        ["44 3\n44535 2", "44\t3\n44535\t2", "44,3\n44535,-2", "Scores\n\nMoves;Score\n44;3\n44535;2", "4 4\n4 4 5 3 5"]
    {
        assert_eq!(positions(&four, text), [short.clone(), long.clone()], "{text}");
    }
    assert_eq!(positions(&four, "4 1\n44535 2")[0], after(&four, None, "4"));
    let Expected { outcome, plies, .. } = only(&four, "445566 18").2;
    assert_eq!((outcome, plies), (Some(Payoff::Win), Some(1)));
    assert_eq!(only(&four, "44556 -18").2.plies, Some(2));
}

#[test]
fn columns_counted_from_zero_and_floating_discs_are_refused() {
    let four = game("connect-four");
    assert_eq!(read(&four, "33425\n3302").len(), 1);
    assert_refused(&four, "33425\n3302", "counted from 0");
    assert_refused(&four, "......./......./......./......./X....../.O..... X", "empty field under it");
}

#[test]
fn a_column_after_a_position_is_its_id() {
    let (chess, checkers) = (game("chess"), game("checkers"));
    for text in
        [format!("{MATE}\t120"), format!("{MATE} 0 1,120"), format!("120\t{MATE}"), format!("{MATE} id \"120\";")]
    {
        let (position, id, _) = only(&chess, &text);
        assert_eq!((position, id.as_deref()), (after(&chess, Some(MATE), ""), Some("120")), "{text}");
    }
    let (position, id, _) = only(&checkers, "B:W21,22:B1,2\t7");
    assert_eq!((&*position, id.as_deref()), ("B:W21,22:B1,2", Some("7")));
    assert_refused(&chess, &format!("{MATE} 120"), "halfmove clock");
}

#[test]
fn moves_after_a_position_are_played_or_refused() {
    let chess = game("chess");
    assert_eq!(positions(&chess, &format!("{MATE} 0 1 moves a1a2 h6")), [after(&chess, Some(MATE), "a1a2 h7h6")]);
    assert_refused(&chess, &format!("{MATE} 0 1 a1a2"), "write `moves`");
}

#[test]
fn suites_give_their_answers() {
    let (chess, othello, tiles) = (game("chess"), game("othello"), game("15-puzzle"));
    let (_, id, expected) = only(&chess, &format!("% a comment\n{MATE} bm Ra8#; dm 1; id \"back rank\";"));
    assert_eq!((id.as_deref(), expected.best_moves, expected.plies), (Some("back rank"), vec!["Ra8#".into()], Some(1)));
    let expected = only(&othello, &format!("{OTHELLO} X; G8:+18; H1:+12;")).2;
    assert_eq!((expected.score, expected.move_scores.len()), (Some(18), 2));
    for text in [
        format!("7 {TILES} 3"),
        format!("ID,Tiles,Length\n7,{TILES},3"),
        format!("Korf\n\nid\ttiles\tplies\n7\t{TILES}\t3"),
    ] {
        let (position, id, expected) = only(&tiles, &text);
        assert_eq!((&*position, id.as_deref(), expected.plies), (TILES, Some("7"), Some(3)), "{text}");
    }
    let lichess = "PuzzleId,FEN,Moves,Rating\nab1,7k/5ppp/8/8/8/8/8/R3K3 b - - 0 1,h8g8 a1a8,900";
    let (position, id, expected) = only(&chess, lichess);
    assert_eq!((&position[..8], id.as_deref(), expected.plies), ("6k1/5ppp", Some("ab1"), Some(1)));
}

#[test]
fn rows_of_a_board_keep_their_order() {
    let (othello, tiles) = (game("othello"), game("8-puzzle"));
    let rows: Vec<_> = (0..8).map(|row| &OTHELLO[8 * row..][..8]).collect();
    assert_eq!(positions(&othello, &format!("{} X", rows.join("/"))), [format!("{OTHELLO} X")]);
    let generic: Vec<_> = rows.iter().rev().map(|row| row.replace('-', ".")).collect();
    assert_eq!(positions(&othello, &format!("{} X", generic.join("/"))), [format!("{OTHELLO} X")]);
    assert_eq!(positions(&tiles, "1 2 0\n3 4 5\n6 7 8\n\n312045678"), ["1 2 0 3 4 5 6 7 8", "3 1 2 0 4 5 6 7 8"]);
}

#[test]
fn a_game_gives_its_last_position() {
    let (chess, checkers, othello) = (game("chess"), game("checkers"), game("othello"));
    let pgn = format!(
        "[Event \"a (b) {{c}}\"]\n\n1. e4! {{a comment\nof two lines}} e5 $2 (1... c5 (1... e6) 2. Nf3) 2.Nf3 ; rest\n2... Nc6 1-0\n\n\
         [SetUp \"1\"]\n[FEN \"{MATE} 0 1\"]\n\n1. O-O-O *"
    );
    assert_eq!(
        positions(&chess, &pgn),
        [after(&chess, None, "e2e4 e7e5 g1f3 b8c6"), after(&chess, Some(MATE), "e1c1")]
    );
    let pdn = "[Event \"x\"]\n1. 11-15 22-18 2. 15x22 25x18 1/2-1/2";
    assert_eq!(positions(&checkers, pdn), [after(&checkers, None, "11-15 22-18 15x22 25x18")]);
    let ggf = "(;GM[Othello]PB[a]BO[8 -------- -------- -------- ---O*--- ---*O--- -------- -------- -------- *]B[F5//0.1]W[d6];)";
    for text in [ggf, "f5d6", "F5 D6"] {
        assert_eq!(positions(&othello, text), [after(&othello, None, "f5 d6")]);
    }
    // Black has no move after the eighth.
    assert_eq!(positions(&othello, "d3c3b3b2f5a3a1c1e3"), [after(&othello, None, "d3 c3 b3 b2 f5 a3 a1 c1 pass e3")]);
}

#[test]
fn a_bad_game_is_named_by_its_line_and_the_next_is_read() {
    let all = read(
        &game("chess"),
        "[Event \"a\"]\n\n1. e4 e5\n2. Ke3 *\n\n[Event \"b\"]\n\n1. d4 {open\n\n[Event \"c\"]\n1. c4 *",
    );
    let lines: Vec<_> = all.iter().map(|item| item.as_ref().err().map(|error| &error[..7])).collect();
    assert_eq!(lines, [Some("line 4:"), Some("line 8:"), None], "{all:?}");
}

#[test]
fn a_column_beside_moves_squares_or_facts_is_not_more_of_them() {
    let cases = [
        ("chess", "e2e4 e7e5", "g1f3"),
        ("othello", "f5d6c3", "d3"),
        ("checkers", "11-15 22-18", "15x22"),
        ("checkers", "B:W21 22:B1 2", "7"),
    ];
    for (name, text, column) in cases {
        let loaded = game(name);
        let (position, id, _) = only(&loaded, &format!("{text}\t{column}"));
        assert_eq!((position, id.as_deref()), (only(&loaded, text).0, Some(column)), "{text}");
    }
    assert_refused(&game("othello"), &format!("{OTHELLO}\t1"), "is not X, O or -");
    let text =
        "(role a) (init (at 1)) (legal a go) (<= (next (at 2)) (true (at 1))) (<= terminal (true (at 2))) (goal a 100)";
    let gdl = load(&Source { name: "walk.kif".to_owned(), text: text.to_owned() }, Backend::Interpreter).unwrap();
    let (position, id, _) = only(&gdl, "(at 1)\t7");
    assert_eq!((&*position, id.as_deref()), ("(at 1)", Some("7")));
}

#[test]
fn a_title_is_no_position_and_a_row_is_no_heading() {
    let (four, chess) = (game("connect-four"), game("chess"));
    for title in ["Connect Four, 7 x 6", "2024-01-02", "Scores\n======"] {
        assert_eq!(only(&four, &format!("{title}\nmoves,score,% solved\n4453,2,50")).0, after(&four, None, "4 4 5 3"));
    }
    assert_eq!(positions(&four, "first,4453\nsecond,44").len(), 2);
    assert_eq!(
        positions(&chess, "name,moves,status\nFool,f3 e5 g4 Qh4,mate\nShort,e4,resign"),
        [after(&chess, None, "f2f3 e7e5 g2g4 d8h4"), after(&chess, None, "e2e4")]
    );
}

#[test]
fn columns_complete_a_fen_or_lead_to_it() {
    let chess = game("chess");
    let board = "6k1/5ppp/8/8/8/8/8/R3K3";
    for (text, fen) in [
        (format!("fen,halfmove\n{MATE},99"), format!("{MATE} 99 1")),
        (format!("fullmove,ep,castling,turn,board\n40,,Q,White,{board}"), format!("{MATE} 0 1")),
        (format!("{board} b – – 0 1"), format!("{board} b - - 0 1")),
    ] {
        assert_eq!(positions(&chess, &text), [fen], "{text}");
    }
    let opening = "name\tpgn\tepd\nZukertort\t1. Nf3\trnbqkbnr/pppppppp/8/8/8/5N2/PPPPPPPP/RNBQKB1R b KQkq -";
    assert_eq!(positions(&chess, opening), [after(&chess, None, "g1f3")]);
}

#[test]
fn a_goal_beside_the_tiles_must_be_the_one_in_use() {
    let tiles = game("8-puzzle");
    for text in ["start,goal\n120345678,123456780", "120345678 123456780", "1 2 0 3 4 5 6 7 8\t1 2 3 4 5 6 7 8 0"] {
        assert_refused(&tiles, text, "add --goal");
    }
    for text in ["tiles,goal\n120345678,012345678", "120345678 012345678", "120\n345\n678", "1 2 _\n3 4 5\n6 7 8"] {
        assert_eq!(only(&tiles, text), ("1 2 0 3 4 5 6 7 8".to_owned(), None, Expected::default()), "{text}");
    }
}

#[test]
fn games_may_be_written_loosely() {
    let (chess, checkers) = (game("chess"), game("checkers"));
    let pgn = "[White \"a \"b\"] c\"]\n[Annotator \"x\"]\n[Annotator \"y\"]\n1 e4 e5+= 2 Nf3 N Nc6 *";
    assert_eq!(positions(&chess, pgn), [after(&chess, None, "e2e4 e7e5 g1f3 b8c6")]);
    let pdn = "1. 09-14 22 - 18 2. 11-15 18:11 *";
    assert_eq!(positions(&checkers, pdn), [after(&checkers, None, "9-14 22-18 11-15 18x11")]);
}
