//! GDL games through the commands.

use serde_json::{Value, json};

use crate::support::{per_worker, run};

fn object(line: &str, more: &[&str], input: impl AsRef<[u8]>) -> Value {
    let run = run(&format!("{line} --json"), more, input);
    run.objects().pop().unwrap_or_else(|| panic!("{line}: {}", run.stderr))
}

#[test]
fn tic_tac_toe_is_one_game_in_every_notation() {
    for game in ["tic-tac-toe-kif", "tic-tac-toe-infix", "tic-tac-toe-epilog"] {
        assert_eq!(object(&format!("check {game}"), &[], "")["diagnostics"], json!([]));
        for flag in ["", "--interpret"] {
            assert_eq!(object(&format!("perft {game} 6 {flag}"), &[], "")["leaves"], 54_720);
        }
        let scrambled = run(&format!("convert {game} --to kif --scramble"), &[], "").stdout;
        let solved = object("analyze - --solve --table-size 1MiB", &[], scrambled);
        assert_eq!((&solved["proven"], &solved["goals"]), (&json!(true), &json!([50, 50])));
        assert_eq!((&solved["claim"], &solved["assumption"]), (&json!("minimax"), &Value::Null));
    }
}

/// The goals add up to 100 unless both roles pass fifteen times in a row, which random games do not.
#[test]
fn a_proof_says_what_it_claims() {
    let counting: String = (0..30).map(|count| format!("(succ {count} {}) ", count + 1)).collect();
    let rules = counting
        + "(role a) (role b) (other a b) (other b a) (init (count 0)) (init (control a))
        (<= (legal ?r pass) (role ?r)) (<= (legal ?r grab) (true (control ?r)))
        (<= (next (control ?s)) (true (control ?r)) (other ?r ?s)) (<= (next (count ?n)) (true (count ?m)) (succ ?m ?n))
        (<= (next (took ?r)) (does ?r grab)) (<= taken (true (took ?r))) (<= terminal taken) (<= terminal (true (count 30)))
        (<= (goal ?r 60) (true (took ?r))) (<= (goal ?r 40) (other ?r ?s) (true (took ?s))) (<= (goal ?r 95) (role ?r) (not taken))";
    for (flags, score, claim, words) in [
        ("--threads 2", 95, "maxn", "max-n"),
        ("--local 2 --all-moves", 95, "maxn", "max-n"),
        ("--threads 1 --algorithm paranoid", 60, "guaranteed", "a is guaranteed"),
    ] {
        let line = format!("analyze - --solve --table-size 1MiB {flags}");
        let solved = object(&line, &[], &rules);
        assert_eq!((&solved["score"], &solved["claim"]), (&json!(score), &json!(claim)), "{flags}");
        assert!(solved["moves"].as_array().unwrap().iter().all(|each| each["claim"] == claim));
        assert!(run(&line, &[], &rules).stdout.contains(words), "{flags}");
    }
    assert_eq!(object("analyze - --depth 1 --algorithm maxn --table-size 1MiB", &[], &rules)["claim"], Value::Null);
}

#[test]
fn a_step_is_a_joint_move_except_in_epilog() {
    let cases = [
        ("tic-tac-toe-kif", "((mark 1 1) noop)", 1),
        ("tic-tac-toe-infix", "[mark(1, 1), noop]", 1),
        ("tic-tac-toe-epilog", "mark(1,1)", 0),
    ];
    for (game, step, waiting) in cases {
        let state = object(&format!("replay {game} -"), &[], step);
        let counts: Vec<_> = state["legal"].as_array().unwrap().iter().map(|it| it.as_array().unwrap().len()).collect();
        assert_eq!(counts, [waiting, 8]);
        assert_eq!(
            object(&format!("show {game}"), &["--position", state["position"].as_str().unwrap()], "")["legal"],
            state["legal"]
        );
    }
}

#[test]
fn a_query_has_answers_and_proofs() {
    let found = object("query tic-tac-toe-epilog legal(mark(1,N)) --moves mark(1,2) --explain", &[], "");
    let columns: Vec<_> = found["answers"].as_array().unwrap().iter().map(|it| &it["bindings"]["N"]).collect();
    assert_eq!(columns, ["1", "3"]);
    assert_eq!(found["answers"][0]["proof"][0]["claim"], "legal(mark(1,1))");
}

#[test]
fn both_workers_solve_a_game() {
    let columns = "4 4 4 4 4 4 3 2 3 3 5 6 3 3 5 5".split(' ');
    let moves: Vec<_> = columns.map(|column| format!("(drop {column})")).collect();
    let solve = |flags: &str| {
        object(
            &format!("analyze connect-four-kif --solve --table-size 16MiB {flags}"),
            &["--moves", &moves.join(" ")],
            "",
        )
    };
    let (alone, shared) = (solve("--threads 1"), solve("--local 2"));
    assert_eq!(
        (&shared["proven"], &shared["goals"], &shared["plies"]),
        (&json!(true), &alone["goals"], &alone["plies"])
    );
    assert!(per_worker(&shared, "nodes").iter().all(|&nodes| nodes > 0), "{shared}");
}

#[test]
fn a_game_that_does_not_compile_still_plays() {
    let wide: String = (0..40).map(|number| format!("(n {number})")).collect();
    let rules = format!(
        "(role r) {wide} (init (at 0 0 0 0 0)) (<= (legal r (go ?a)) (n ?a)) (<= terminal (true (at 1 ?b ?c ?d ?e)))
         (<= (next (at ?a ?b ?c ?d ?e)) (does r (go ?a)) (true (at ?b ?c ?d ?e ?f))) (goal r 100)"
    );
    let result = object("perft - 2 --compile-memory 64MiB", &[], rules);
    assert_eq!((&result["leaves"], &result["compiled"]), (&json!(39 * 40), &json!(false)));
}

#[test]
fn a_rulesheet_reads_as_people_save_it() {
    let text = run("games tic-tac-toe-kif", &[], "").stdout.replace('\n', "\r\n").to_uppercase();
    for start in [&b"\xef\xbb\xbf"[..], b"; Fran\xe7ois\r\n"] {
        assert_eq!(object("perft - 3", &[], [start, text.as_bytes()].concat())["leaves"], 504);
    }
}

#[test]
fn monte_carlo_search_keeps_its_tree_and_uses_every_worker() {
    let results =
        crate::support::results("analyze tic-tac-toe --algorithm mcts --solve --threads 1", &["X../.../... O"; 2]);
    assert_eq!([&results[0]["best_move"], &results[0]["outcome"], &results[1]["best_move"]], ["b2", "draw", "b2"]);
    assert!(results[0]["evaluations"] != 0 && results[1]["evaluations"] == 0);
    let shared = object(
        "analyze connect-four-kif --algorithm mcts --nodes 20000000 --local 2 --all-moves --table-size 1MiB",
        &[],
        "",
    );
    assert!(per_worker(&shared, "nodes").iter().all(|&nodes| nodes > 0), "{shared}");
    assert_eq!((&shared["proven"], shared["moves"].as_array().unwrap().len()), (&json!(false), 7));
}

#[test]
fn a_fitted_heuristic_takes_its_sign_from_the_game() {
    // The first move sets how many moves the role has later. Those all do the same, and many of them win or lose.
    for (rich, poor, best) in [(100, 0, "(wide noop)"), (0, 100, "(narrow noop)")] {
        let rules = format!(
            "(role a) (role b) (init (step 0)) (succ 0 1) (succ 1 2) (succ 2 3) (succ 3 4) (legal b noop)
             (<= (next (step ?n)) (true (step ?m)) (succ ?m ?n)) (<= terminal (true (step 4)))
             (<= (legal a wide) (true (step 0))) (<= (legal a narrow) (true (step 0))) (<= (legal a (go 9)) (not (true (step 0))))
             (<= (legal a (go ?n)) (true rich) (succ ?n ?m)) (<= (next rich) (or (does a wide) (true rich)))
             (<= (goal a {rich}) terminal (true rich)) (<= (goal a {poor}) terminal (not (true rich)))
             (<= (goal b {poor}) terminal (true rich)) (<= (goal b {rich}) terminal (not (true rich)))"
        );
        for knowledge in ["mobility", "playouts", "fitted"] {
            let result = object(&format!("analyze - --depth 1 --table-size 1MiB --knowledge {knowledge}"), &[], &rules);
            assert!(result["best_move"] == best && result["score"].as_i64() > Some(60), "{knowledge}: {result}");
        }
    }
}

#[test]
fn check_reports_what_metagaming_finds_whatever_the_names() {
    let rules = run("gardner three-counters", &[], "").stdout;
    for text in [run("convert - --scramble", &[], &rules).stdout, rules] {
        let found = &object("check -", &[], text)["metagame"];
        assert_eq!([&found["symmetries"], &found["most_steps"], &found["subgames"]], [8, 40, 1]);
    }
    assert_eq!(object("check tic-tac-toe-epilog", &[], "")["metagame"]["latches"], 27);
}

#[test]
fn the_gardner_variants_have_their_known_values_and_sizes() {
    for (variant, goals) in
        [("standard", [50, 50]), ("misere", [50, 50]), ("cube-3", [100, 0]), ("2 --bar-centre=false", [100, 0])]
    {
        let rules = run(&format!("gardner {variant}"), &[], "").stdout;
        assert_eq!(
            object("analyze - --solve --local 2 --table-size 4MiB", &[], rules)["goals"],
            json!(goals),
            "{variant}"
        );
    }
    for (variant, first_moves) in (1..).zip([9, 8, 8, 8, 16, 24, 9, 27, 64, 256, 625, 361]) {
        assert_eq!(object("perft - 1", &[], run(&format!("gardner {variant}"), &[], "").stdout)["leaves"], first_moves);
    }
    let square = "(mark 1 1) (mark 5 5) (mark 1 2) (mark 5 3) (mark 2 1) (mark 4 1) (mark 2 2)";
    assert_eq!(object("show -", &["--moves", square], run("gardner teeko", &[], "").stdout)["goals"], json!([100, 0]));
}

#[test]
fn roles_that_never_cooperate_by_chance_are_not_taken_for_rivals() {
    let rules = "(role a) (role b) (init (control a)) (init (at 0)) (succ 0 1) (succ 1 2) (succ 2 3) (succ 3 4)
        (digit 1) (digit 2) (digit 3) (digit 4) (digit 5) (digit 6) (digit 7) (digit 8)
        (<= (legal ?r (dial ?d)) (true (control ?r)) (digit ?d)) (<= (legal ?r wait) (role ?r) (not (true (control ?r))))
        (<= (next (control ?r)) (role ?r) (not (true (control ?r)))) (<= (next (at ?n)) (true (at ?m)) (succ ?m ?n))
        (<= (next jammed) (does ?r (dial ?d)) (distinct ?d 5)) (<= (next jammed) (true jammed)) (<= terminal (true (at 4)))
        (<= (goal ?r 10) (role ?r) (true jammed)) (<= (goal ?r 100) (role ?r) (not (true jammed)))";
    for flag in ["", "--no-metagame"] {
        assert_eq!(
            object(&format!("analyze - --solve --table-size 1MiB {flag}"), &[], rules)["goals"],
            json!([100, 100])
        );
    }
}
