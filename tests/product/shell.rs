//! `plywood shell`, at a terminal and from a pipe.

use rexpect::session::{Options, PtySession, spawn_with_options};
use serde_json::json;

use crate::FFO_1;
use crate::processes::Cluster;
use crate::support::{Run, plywood, run};

const PROMPT: &str = "plywood> ";

fn at_a_terminal(game: &str, state: &tempfile::TempDir) -> PtySession {
    let plain = plywood("shell --threads 1 --table-size 8MiB", &[game]);
    let mut command = std::process::Command::new(plain.get_program());
    command.args(plain.get_args()).env("TERM", "xterm").env("XDG_STATE_HOME", state.path());
    let options = Options::new().timeout_ms(Some(120_000)).strip_ansi_escape_codes(false);
    let mut terminal = spawn_with_options(command, options).unwrap();
    terminal.exp_string(PROMPT).unwrap();
    terminal
}

/// Types a line, and waits for the answer and the next prompt.
fn converse(terminal: &mut PtySession, keys: &str, answer: &str) {
    terminal.send_line(keys).unwrap();
    terminal.exp_string(answer).unwrap();
    terminal.exp_string(PROMPT).unwrap();
}

fn script(game: &str, flags: &str, lines: impl AsRef<[u8]>) -> Run {
    run(&format!("shell --threads 1 --table-size 8MiB {flags}"), &[game], lines)
}

#[test]
fn at_a_terminal_it_suggests_completes_remembers_and_survives_ctrl_c() {
    let state = tempfile::tempdir().unwrap();
    let mut terminal = at_a_terminal("chess", &state);
    converse(&mut terminal, "hnit", "did you mean `hint`?");
    converse(&mut terminal, "move e2e5", "the legal moves are a2a3 a2a4");
    converse(&mut terminal, "e2e5", "the legal moves are a2a3 a2a4");
    converse(&mut terminal, "set nodes off\rmove g1h\t", "black to move");
    terminal.send_line("set search depth to 99\ngive me a hint").unwrap();
    terminal.exp_string("depth   4").unwrap();
    terminal.send_control('c').unwrap();
    terminal.exp_string("interrupted after depth").unwrap();
    terminal.exp_string(PROMPT).unwrap();
    converse(&mut terminal, "sett\t", "depth      99");
    terminal.send_control('d').unwrap();
    terminal.exp_eof().unwrap();
    converse(&mut at_a_terminal("chess", &state), "\x1b[A", "depth      off");
}

#[test]
fn the_papers_sentences_work() {
    let run = script(
        "chess",
        "",
        "set search depth to 17\nposition 8/8/8/8/K7/8/7r/2k5 w - -\n\
         move king from a4 to b4\nshow\nposition 6k1/5ppp/8/8/8/8/8/R3K3 w - -\ngive me a hint\n\
         print transposition table statistics\nsettings",
    );
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    for wanted in ["position: 8/8/8/8/1K6/8/7r/2k5 b", "best move Ra8#: win in 1 ply", "hit rate", "depth      17"] {
        assert!(run.stdout.contains(wanted), "{wanted}: {}", run.stdout);
    }
}

#[test]
fn a_script_goes_on_after_a_bad_line_however_it_was_saved() {
    let text = "# opening\r\nb2  # the centre\r\n\r\nmove b2\r\nmove a1 a2\r\nundo\r\nshow\r\n";
    let utf16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let run = script("tic-tac-toe", "--json", bytes);
        assert!(run.stderr.starts_with("error: line 4: `b2` is not a legal move"), "{}", run.stderr);
        assert_eq!((run.status, &run.objects()[0]["position"]), (Some(2), &json!(".../.X./O.. crosses")));
    }
}

#[test]
fn a_saved_position_loads_and_so_does_one_that_looks_like_a_comment() {
    let folder = tempfile::tempdir().unwrap();
    let [rules, saved, typed] =
        ["holed.mg", "my position.txt", "typed.txt"].map(|name| folder.path().join(name).display().to_string());
    let text = "dimensions (2, 2)\nlayout { \"#.\" \"..\" }\npieces { mark 'X' 'O' }\nmain = find empty field, replace by own mark.";
    std::fs::write(&rules, text).unwrap();
    std::fs::write(&typed, "# a hole comes first\n#O/.. X\n").unwrap();
    let lines = format!("save {saved}\nsave {typed}\na1\nsave {saved}\nnew\nload {saved}\nshow\nload {typed}\nshow");
    let run = script(&rules, "--json", lines);
    let positions: Vec<_> = run.objects().iter().map(|shown| shown["position"].clone()).collect();
    assert_eq!(positions, ["../X. second", ".O/.. first"], "{}", run.stderr);
    assert!(run.stderr.contains("line 2: ") && run.stderr.contains("is there already"), "{}", run.stderr);
}

#[test]
fn the_engine_answers_in_gdl_and_searches_on_a_cluster() {
    let played = script("tic-tac-toe-kif", "", "engine o\n(mark 2 2)\nshow\nplay out");
    assert!(
        played.stdout.contains(" 2  b x b") && played.stdout.ends_with("x has 50, o has 50\n"),
        "{}",
        played.stdout
    );
    let mut cluster = Cluster::start();
    let _worker = cluster.add("worker --threads 1");
    let run = script(
        "othello",
        "",
        format!("connect {}\nposition {FFO_1}\nset time off\nset depth 30\nhint\nstats", cluster.address),
    );
    assert!(
        run.stdout.contains("best move g8: +18") && run.stdout.contains("\nworker-1 "),
        "{}{}",
        run.stdout,
        run.stderr
    );
}

#[test]
fn undo_goes_back_to_the_persons_turn() {
    let run = script("tic-tac-toe-kif", "--json", "engine o\nmove mark 2 2\ngive me a hint.\nundo\nshow");
    let position = run.objects().pop().unwrap()["position"].to_string();
    assert!(run.status == Some(0) && position.matches(" b)").count() == 9, "{position}{}", run.stderr);
}

#[test]
fn the_engine_gives_its_half_of_a_simultaneous_step() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bids.kif").display().to_string();
    let rules = "(role a) (role b) (role c) (legal c wait) (bid 10) (bid 70) (bid 30) (goal c 0)
        (<= (legal ?r (bid ?n)) (role ?r) (distinct ?r c) (bid ?n)) (<= (next (has ?r ?n)) (does ?r (bid ?n)))
        (<= terminal (true (has ?r ?n))) (<= (goal ?r ?n) (true (has ?r ?n)))";
    std::fs::write(&path, rules).unwrap();
    let run = script(&path, "", "engine b\n(bid 30)");
    assert!(run.stdout.ends_with("a has 30, b has 70, c has 0\n"), "{}{}", run.stdout, run.stderr);
}
