//! `plywood uci`. `tests/uci.py` plays whole games with it.

use std::io::Write;

use crate::processes::{Cluster, Process, read_until};
use crate::support::run;

/// Following its captures to their end takes hours.
const CROWDED: &str = "kr6/ppQ1q1Q1/1q1Q1q1Q/Q1q1Q1q1/1Q1q1Q1q/q1Q1q3/1q1Q2PP/6RK w - - 0 1";

fn best_moves(commands: &str) -> (Vec<String>, String) {
    let output = run("uci --threads 1 --table-size 8MiB", &[], commands).stdout;
    let moves = output.lines().filter_map(|line| line.strip_prefix("bestmove ")?.split(' ').next());
    (moves.map(str::to_owned).collect(), output)
}

#[test]
fn every_go_gets_one_best_move_whatever_came_before() {
    let mate = "position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";
    let (moves, output) = best_moves(&format!(
        "uci\r\nnonsense\nsetoption name Hash value lots\n{mate}\ngo depth 3\ngo depth 2 searchmoves e1d1\n\
         {mate} moves a1a8\ngo depth 1\n{mate} moves e1e5\ngo depth 2\n"
    ));
    assert_eq!(moves, ["a1a8", "e1d1", "0000", "a1a8"], "{output}");
    for wanted in ["uciok", "score mate 1", "error: hash takes a number", "`e1e5` is not a legal move"] {
        assert!(output.contains(wanted), "{wanted}: {output}");
    }
}

#[test]
fn a_game_goes_on_past_a_draw_that_nobody_claimed() {
    let (moves, output) =
        best_moves(&format!("position startpos moves {}\ngo depth 2\n", "g1f3 g8f6 f3g1 f6g8 ".repeat(3)));
    assert!(moves.len() == 1 && moves[0] != "0000" && !output.contains("error"), "{output}");
}

#[test]
fn commands_that_come_all_at_once_each_stop_their_own_search() {
    let mut engine = Process::start("uci --threads 1 --table-size 8MiB", &[]);
    engine.0.stdin.as_mut().unwrap().write_all("go infinite\nstop\n".repeat(3).as_bytes()).unwrap();
    let answers = [(); 3].map(|()| read_until(engine.0.stdout.as_mut().unwrap(), "bestmove"));
    assert!(answers.iter().all(|answer| !answer.contains("0000")), "{answers:?}");
}

#[test]
fn a_cluster_that_finds_nothing_in_time_does_not_cost_a_mate() {
    let cluster = Cluster::start();
    let commands = "position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1\ngo movetime 1\n";
    let output = run(&cluster.line("uci"), &[], commands).stdout;
    assert!(output.contains("error: ") && output.ends_with("bestmove a1a8\n"), "{output}");
}

#[test]
fn with_no_time_left_a_free_queen_is_still_taken() {
    let position = "position fen rnb1kbnr/pppp1ppp/8/4p1q1/3P4/8/PPP1PPPP/RNBQKBNR w KQkq - 0 3";
    let (moves, output) = best_moves(&format!("ucinewgame\nisready\n{position}\ngo wtime 0 btime 0\n").repeat(5));
    assert_eq!(moves, ["c1g5"; 5], "{output}");
}

#[test]
fn perft_is_divided_by_move_and_has_no_best_move() {
    let (moves, output) = best_moves("position startpos moves e2e4\ngo perft 4\ngo perft many\ngo perft 30\nstop\n");
    assert!(output.contains("\ne7e5: 24825\n") && output.contains("\n\nNodes searched: 405385\n"), "{output}");
    assert!(moves.is_empty() && output.contains("takes a depth") && output.contains("was stopped"), "{output}");
}

#[test]
fn positions_are_taken_as_other_programs_give_them() {
    let cases = [
        ("6k1/5ppp/8/8/8/8/8/R3K3 b - - 0 1 moves 0000", "a1a8"),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w KQkq e6 0 1", "a1a8"),
        ("7k/6pp/8/8/8/8/8/4K2R w H - 0 1 moves e1h1 0000", "f1f8"),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 120 90", "a1a8"),
    ];
    let commands = cases.map(|(position, _)| format!("position fen {position}\ngo depth 2\n")).concat();
    let (moves, output) = best_moves(&commands);
    assert!(moves == cases.map(|case| case.1) && !output.contains("error"), "{output}");
}

#[test]
fn there_is_a_best_move_wherever_there_is_a_move() {
    let searches = [
        "go depth 1".to_owned(),
        "position fen nonsense\ngo depth 1".to_owned(),
        "position\ngo depth 1 searchmoves a1a8 0000".to_owned(),
        "position fen 7k/8/8/8/8/8/8/KB6 w - - 0 1\ngo depth 3".to_owned(),
        "position fen 7k/8/8/8/8/8/8/K6r w - - 0 1 moves 0000\ngo nodes 0".to_owned(),
        format!("position fen {CROWDED}\ngo movetime 10"),
        format!("position fen {CROWDED}\ngo infinite searchmoves h2h3\nstop"),
    ];
    let (moves, output) = best_moves(&(searches.join("\n") + "\n"));
    assert!(moves.len() == searches.len() && moves.iter().all(|it| it != "0000") && moves[6] == "h2h3", "{output}");
}

#[test]
fn a_limit_on_nodes_holds_among_endless_captures() {
    for options in ["--threads 1", "--threads 2", "--threads 1 --all-moves", "--local 1 --all-moves"] {
        let line = format!("analyze chess --nodes 2000 --table-size 8MiB --json {options} --position");
        let result: serde_json::Value = serde_json::from_str(&run(&line, &[CROWDED], "").stdout).unwrap();
        let most = if options.contains("local") { 1_000_000 } else { 20_000 };
        assert!(result["best_move"].is_string() && result["nodes"].as_u64() < Some(most), "{options}: {result}");
    }
}
