//! `plywood match`, `tournament` and their records.

use std::io::{Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::player::Endpoint;
use crate::support::run;

fn objects(line: &str, input: &str) -> Vec<Value> {
    let run = run(&format!("{line} --json"), &[], input);
    assert_eq!(run.status, Some(0), "{line}: {}", run.stderr);
    run.objects()
}

#[test]
fn a_remote_player_gets_scrambled_names_in_every_notation() {
    let player = Endpoint::start("");
    for game in ["tic-tac-toe-kif", "tic-tac-toe-infix", "tic-tac-toe-epilog"] {
        let line = format!(
            "match {game} --players http://{},legal --scramble --start-clock 20 --play-clock 20",
            player.address
        );
        let result = &objects(&line, "")[0];
        assert_eq!((&result["goals"], &result["errors"]), (&json!([100, 0]), &json!([0, 0])), "{result}");
    }
}

#[test]
fn a_player_that_hangs_or_talks_rubbish_has_its_moves_replaced() {
    let [silent, babbling] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let players = format!("http://{},http://{}", silent.local_addr().unwrap(), babbling.local_addr().unwrap());
    std::thread::spawn(move || {
        let replies = [
            "HTTP/1.0 200 OK\r\nContent-Length: 6\r\n\r\n(((\0?x",
            "no HTTP at all\r\n\r\n",
            "HTTP/1.0 200 OK\r\n\r\n(go 9)",
        ];
        for (mut stream, reply) in babbling.incoming().flatten().zip(replies.into_iter().cycle()) {
            let _ = stream.read(&mut [0; 4096]).and_then(|_| stream.write_all(reply.as_bytes()));
        }
    });
    let rules = "(role a) (role b) (role random) (init (at 0)) (succ 0 1) (succ 1 2) (<= (legal ?r (go ?n)) (role ?r) (succ ?n ?m))
        (<= (next (at ?n)) (true (at ?m)) (succ ?m ?n)) (<= terminal (true (at 2))) (<= (goal ?r 50) (role ?r))";
    let result = &objects(&format!("match - --players {players} --start-clock 1 --play-clock 1"), rules)[0];
    assert_eq!(
        (&result["errors"], &result["goals"], &result["players"][2]),
        (&json!([3, 3, 0]), &json!([50, 50, 50]), &Value::Null)
    );
}

#[test]
fn a_tournament_rotates_roles_and_its_records_replay() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().display();
    let games = "tic-tac-toe tic-tac-toe-epilog --start-clock 20s --play-clock 20s";
    let mut results = objects(&format!("tournament {games} --players plywood,random,minimax,onestep --out {path}"), "");
    let leaderboard = results.pop().unwrap();
    assert_eq!((results.len(), &objects(&format!("leaderboard {path}"), "")[0]), (24, &leaderboard));
    for result in &results {
        let end = objects(&format!("replay {}", result["record"].as_str().unwrap()), "").pop().unwrap();
        assert_eq!((&end["terminal"], &end["goals"]), (&json!(true), &result["goals"]));
        let is_perfect = |role: usize| ["plywood", "minimax"].contains(&result["players"][role].as_str().unwrap());
        assert!((0..2).all(|role| !is_perfect(role) || result["goals"][role] != 0), "{result}");
    }
    assert!(leaderboard["leaderboard"].as_array().unwrap().iter().all(|line| line["matches"] == 12));
}

#[test]
fn every_built_in_player_plays_puzzles_and_games_of_three() {
    let clocks = "--start-clock 200ms --play-clock 20ms";
    let players = "plywood,legal,random,onestep,minimax,minimaxdepth,minimaxid,mcs,mcts";
    let trios = ["plywood,mcs,mcts+no-batch", "minimax,minimaxdepth+depth=2,minimaxid"];
    let lines = trios.map(|trio| format!("match connect-three-trio --players {trio} {clocks}"));
    for line in lines.into_iter().chain([format!("tournament buttons-and-lights --players {players} {clocks}")]) {
        let run = run(&line, &[], "");
        assert!(
            run.status == Some(0) && !run.stderr.contains("WARN") && !run.stdout.contains("unfinished"),
            "{}",
            run.stderr
        );
    }
    assert_eq!(objects("match buttons-and-lights --players plywood --start-clock 20s", "")[0]["goals"], json!([100]));
}

#[test]
fn a_person_is_asked_again_after_an_illegal_move() {
    let run = run("match tic-tac-toe --players human,human --json", &[], "a1\na1\nb1\na2\nb2\na3\n");
    assert_eq!(run.objects()[0]["goals"], json!([100, 0]));
    assert!(run.stderr.contains("`a1` is not a legal move"), "{}", run.stderr);
}

#[test]
fn a_record_of_format_1_opens_and_a_forged_one_does_not() {
    let record = r#"{"format": 1, "id": "match-1-0", "game": "one.kif", "started": 1, "roles": ["r"], "players": ["legal"],
        "start_clock": 1.0, "play_clock": 1.0, "scrambled": false, "start_errors": [null],
        "steps": [{"step": "(go)", "seconds": [0.0], "errors": ["late"]}], "goals": [70],
        "rules": "(role r) (legal r go) (next done) (<= terminal (true done)) (goal r 70)"}"#;
    assert_eq!(objects("replay -", record)[1]["goals"], json!([70]));
    let line = &objects("leaderboard -", record)[0]["leaderboard"][0];
    assert_eq!((&line["score"], &line["errors"]), (&json!(70.0), &json!(1)));
    for (from, to, cause) in
        [("[70]", "[100]", "do not lead to its goals"), ("\"format\": 1", "\"format\": 2", "has format 2")]
    {
        let run = run("replay -", &[], record.replace(from, to));
        assert!(run.status == Some(2) && run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn nothing_is_played_for_a_person_who_leaves() {
    let run = run("match tic-tac-toe --players human,legal --json", &[], "b2\n");
    let played = &run.objects()[0];
    assert_eq!(
        (&played["steps"], &played["errors"], &played["goals"]),
        (&json!(["b2", "a1"]), &json!([0, 0]), &json!(null))
    );
}
