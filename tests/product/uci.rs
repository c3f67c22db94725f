//! `plywood uci`. `tests/uci.py` plays whole games with it.

use std::io::Write;

use crate::processes::{Cluster, Process, read_until};
use crate::support::run;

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
         {mate} moves a1a8\ngo depth 1\nposition startpos moves e2e5\ngo depth 1\n"
    ));
    assert_eq!(moves, ["a1a8", "e1d1", "0000", "0000"], "{output}");
    for wanted in ["uciok", "score mate 1", "error: hash takes a number", "`e2e5` is not a legal move"] {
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
